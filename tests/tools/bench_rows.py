"""The cost of one reply: tables through `extract --field`, and `Extractor`."""

import csv
import json
import random
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from bench_speed import phrase
from measure import SPARK, peak_memory, ratios, times

import spark_cli

sys.path.insert(0, str(Path(__file__).parents[1]))

import wild

ANSWERED = ("valid", "broken")
LOOP = """
import json, sys
import json_repair

for line in open(sys.argv[1], encoding="utf-8"):
    row = json.loads(line)
    value = json_repair.loads(row.pop("reply"))
    for each in value if isinstance(value, list) else [value]:
        fields = each if isinstance(each, dict) else {"value": each}
        print(json.dumps({**row, **fields}, ensure_ascii=False))
"""


def _real(kinds):
    return [each for name in wild.SETS for each in wild.replies(name) if each["kind"] in kinds]


def real_rows(count):
    for number, each in enumerate(islice(cycle(_real(ANSWERED)), count)):
        yield {"row": number, "source": each["model"], "reply": each["text"]}


def short_rows(count):
    rng = random.Random(0)
    for number in range(count):
        label = rng.choice(["positive", "negative", "neutral"])
        answer = {"label": label, "score": round(rng.random(), 2), "reason": phrase("es-ES", 5)}
        yield {"row": number, "gold": label, "reply": json.dumps(answer, ensure_ascii=False)}


def _inputs():
    if wild.replies():
        yield "real replies", real_rows, 8000
    yield "short valid replies", short_rows, 100_000


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        for number, row in enumerate(rows):
            if path.suffix == ".csv":
                csv.writer(file).writerows([row.values()] if number else [row, row.values()])
            elif path.suffix == ".json":
                file.write(("," if number else "[") + json.dumps(row, ensure_ascii=False))
            else:
                file.write(json.dumps(row, ensure_ascii=False) + "\n")
        file.write("]" * (path.suffix == ".json"))
    return path


def _extract(path):
    """Some real replies fail, which is exit 1, 3 or 4."""
    return f"{SPARK} extract -q --field reply {path} 2>/dev/null; test $? != 2"


def speed(folder):
    (loop := folder / "loop.py").write_text(LOOP)
    for name, rows, count in _inputs():
        path = write(folder / "rows.jsonl", rows(count))
        peer, ours = times([f"{sys.executable} {loop} {path}", _extract(path)], 9)
        taken = f"{median(ours):.2f} s against {median(peer):.2f} s"
        yield f"{count:,} {name}", taken, ratios(ours, peer)


def memory(folder):
    for name, rows, count in _inputs():
        for form in ("jsonl", "json", "csv"):
            paths = (write(folder / f"rows.{form}", rows(size)) for size in (count, 10 * count))
            peaks = [f"{peak_memory(_extract(path)) / 2**20:.0f} MiB" for path in paths]
            yield f"{count:,} {name}, then ten times", form, ", ".join(peaks)


def growth(folder):
    """Inputs on which a search or a second reading could take the square of the time."""
    extract = "extract -q --field reply"
    answer = folder / "answer"
    ask = f"ask -q --schema a --via 'cat {answer}' Go"

    def table(row):
        return lambda size: "n,reply\n" + "".join(row.format(n=n) + "\n" for n in range(size))

    def wide(size):
        return (
            ",reply," + ",".join(map("c{}".format, range(size))) + ("\n1,{a:1}" + ",x" * size) * 30
        )

    def words(size):
        answer.write_text(
            json.dumps([{"a": a} for n in range(size // 10) for a in ("in", f"t{n}")])
        )
        return " ".join(f"inside thinking t{n}" for n in range(size)) + " in"

    for name, make, size, command in [
        ("CSV rows with a stray quote", table('{n},"say {n}'), 10_000, extract),
        ('CSV rows with `\\"`', table('{n},"{{\\"a\\": {n}}}"'), 10_000, extract),
        ("torn JSON rows", lambda size: '{"reply": "cut\n' * size, 10_000, extract),
        ("columns, one of them unnamed", wide, 3000, extract),
        ("phrases under `--verbatim`", words, 10_000, f"{ask} --verbatim a"),
        (
            "characters under `--split`",
            lambda size: "語" * size,
            600_000,
            f"{ask} --split 2000 --dry-run",
        ),
    ]:
        taken = []
        for factor in (1, 10):
            (path := folder / "input").write_text(make(size * factor), "utf-8")
            taken.append(
                median(times([f"{SPARK} {command} {path} 2>/dev/null; test $? != 2"], 3)[0])
            )
        yield f"{size:,} {name}", *(f"{each:.2f} s" for each in taken), f"{taken[1] / taken[0]:.1f}"


def _replies():
    if wild.replies():
        yield "all the real ones", [each["text"] for each in _real((*ANSWERED, "none", "cut"))]
        yield "those with an answer", [each["text"] for each in _real(ANSWERED)]
    short = [row["reply"] for row in short_rows(5000)]
    yield "short, bare", short
    yield "short, fenced", [f"```json\n{each}\n```" for each in short]
    yield "short, in a sentence", [f"My answer is {each}, I think." for each in short]
    yield "short, with a trailing comma", [each[:-1] + ",}" for each in short]
    yield "short, in Python's quotes", [repr(json.loads(each)) for each in short]
    long = json.dumps({"rows": list(map(json.loads, short[:175]))}, indent=2, ensure_ascii=False)
    yield f"{len(long) // 1000} KB with a trailing comma", [long[:-2] + ",\n}"] * 30


def extractor(folder):
    import json_repair

    def each_takes(read, replies):
        start = time.process_time()
        for reply in replies:
            read(reply)
        return (time.process_time() - start) / len(replies) * 1e6

    readers = json_repair.loads, spark_cli.Extractor()
    for name, replies in _replies():
        rounds = [[each_takes(read, replies) for read in readers] for _ in range(10)][1:]
        theirs, ours = zip(*rounds, strict=True)
        yield name, f"{median(ours):.1f} µs against {median(theirs):.1f} µs", ratios(ours, theirs)
