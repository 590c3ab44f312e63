"""Coverage-guided fuzzing with atheris, with the five promises as the oracle. Not a test.

    python tests/tools/fuzz.py TARGET [-max_total_time=600] [CORPUS_FOLDER]

TARGET is parser, text, items, partial, repair, extract or streams. The first two bytes of an
input choose the flags and the chunk size.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))

with atheris.instrument_imports(include=["spark_cli"]):
    import spark_cli.core.calls
    import spark_cli.core.left_in_reasoning
    import spark_cli.sources.stream
    from spark_cli import Parser, Partial, Problem, Record
    from spark_cli.sources.formats import NAMES, formats

    formats()

from support import TESTS, Result, feed, grows, rows, split
from test_envelopes import FIXTURES
from test_one_value import agrees
from test_parser import SETTINGS, agree

OPEN = b"```spark\n"
GOOD = b'{"good": 1}\n'


def chunks_do_not_matter(data, size, **options):
    result = feed(split(data, size), **options)
    assert result.outcome == feed([data], **options).outcome
    return result


def is_written(record, data):
    """Whether some stretch of the input is this object."""
    text, decoder = data.decode(errors="replace"), json.JSONDecoder()
    for brace in re.finditer("{", text):
        try:
            if decoder.raw_decode(text, brace.start())[0] == record:
                return True
        except (ValueError, RecursionError):
            pass
    return bool(
        re.search(r"\\u[dD]|\d[eE]\+?\d{3}|[>\r]", text)
    )  # Values that Python reads otherwise.


def are_written(records, data):
    return all(list(record) == ["value"] or is_written(record, data) for record in records)


def unfenced(data):
    return data.replace(b"`", b"x").replace(b"~", b"x")


def inside_a_block(body, size, **options):
    body = unfenced(body)
    result = chunks_do_not_matter(OPEN + body + b"\n" + GOOD + b"```\n", size, raw=True, **options)
    assert result.records[-1] == {"good": 1}, "damage stays local"
    if body.strip(b" \t\r\n") and b"{" in body:
        assert len(result.records) > 1 or result.problems, "nothing vanishes"
    return result


def parser(flags, size, data):
    agree(f"[{data.decode()}]", SETTINGS[flags % len(SETTINGS)], size)


def text(flags, size, data):
    result = chunks_do_not_matter(data, size, raw=True, anywhere=bool(flags & 1), from_="text")
    assert are_written(result.records, data), "nothing is invented"
    chunks_do_not_matter(data, size, from_="text")
    inside_a_block(data, size)
    reader = Parser(raw=True)
    reader.feed(OPEN + unfenced(data) + b"\nnull null\n")
    assert Result(reader.feed(GOOD)).records[-1] == {"good": 1}, "nothing waits"


def items(flags, size, data):
    start, path = (b'{"items": [', "items") if flags & 1 else (b"[", ".")
    options = {"items": path, "repair": bool(flags & 2), "anywhere": bool(flags & 4)}
    reply = (b"" if flags & 4 else OPEN) + (start if flags & 8 else b"") + data
    result = chunks_do_not_matter(reply, size, raw=True, from_="text", **options)
    assert flags & 2 or are_written(result.records, reply)


def partial(flags, size, data):
    options = {"items": "items" if flags & 1 else None, "raw": True}
    result = chunks_do_not_matter(OPEN + data, size, partial=True, **options)
    assert result.records == feed([OPEN + data], **options).records
    keys = re.findall(rb'("(?:[^"\\]|\\.)*")\s*:', data)
    if len(set(keys)) < len(keys) or b"\\" in b"".join(keys) or not data.isascii():
        return  # A repeated key withdraws a partial value.
    shown = {}
    for event in result.events:
        if isinstance(event, Partial | Record):
            assert grows(shown, event.data), "partial values only grow"
            shown = event.data if isinstance(event, Partial) else {}
        elif isinstance(event, Problem) and event.kind != "warning":
            shown = {}


def repair(flags, size, data):
    if re.search(r"\{\s*\{", data.decode()):  # In doubled braces, any line may be an element's.
        return
    mended = inside_a_block(data, size, repair=True)
    remaining = iter(mended.records)
    # Repair may find that a broken value goes on, and an object below may then be a part of it.
    if not any("\n" in problem.text or "…" in problem.text for problem in mended.problems):
        assert all(record in remaining for record in inside_a_block(data, 0, schema={}).records)
    words = set(re.findall(r"[a-z]+", unfenced(data).decode(errors="replace")))
    for record in mended.records[:-1] if b"\\" not in data else ():
        written = json.dumps(record, default=str)
        found = re.findall(r"[a-z]+", re.sub(r"\\u....|\\.", " ", written))
        assert not data.isascii() or set(found) <= words | {"true", "false", "null", "e"}


def extract(flags, size, data):
    options = {"extract": True, "repair": bool(flags & 1), "last": bool(flags & 2), "from_": "text"}
    result = chunks_do_not_matter(data, size, **options)
    agrees(data.decode(), repair=bool(flags & 1), strict=bool(flags & 4))
    if not flags & 1 and b"\x1b" not in data:
        assert are_written(result.records, data), "nothing is invented"
    assert result.records or result.end.exit_code or re.search(rb"\[|```|~~~", data), "a miss shows"


def streams(flags, size, data):
    name = NAMES[flags >> 3] if flags >> 3 < len(NAMES) else "auto"
    try:
        chunks_do_not_matter(
            data, size, raw=True, extract=bool(flags & 3), last=flags & 7 == 7, from_=name
        )
    except spark_cli.SparkError as error:
        assert re.search("format|line breaks", str(error))


def main():
    targets = (parser, text, items, partial, repair, extract, streams)
    target = {each.__name__: each for each in targets}[sys.argv.pop(1)]

    def run(data):
        if len(data) > 2:  # A bad byte only ends a run.
            target(data[0], data[1] % 9 + 1, data[2:].decode(errors="ignore").encode())

    with tempfile.TemporaryDirectory() as folder:
        cases = [row["input"] for path in (TESTS / "cases").glob("*") for row in rows(path)]
        seeds = [case.encode() for case in cases]
        if target is streams:
            seeds += [path.read_bytes() for path in (TESTS / "bodies").glob("*")]
            seeds += [text.encode() for text, _, _ in FIXTURES.values()]
        elif target not in (text, extract):
            seeds = [seed.partition(OPEN)[2].partition(b"```")[0] for seed in seeds]
        for number, seed in enumerate(seeds):
            Path(folder, str(number)).write_bytes(
                bytes([255 - number % 64, number % 256]) + seed[:600]
            )
        atheris.Setup([*sys.argv, "-max_len=600", "-timeout=10", folder], run)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
