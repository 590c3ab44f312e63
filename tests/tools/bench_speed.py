"""Speed and memory. Each section yields the rows of a table."""

import asyncio
import json
import os
import pty
import random
import subprocess
import sys
import threading
import time
from contextlib import suppress
from statistics import median

from measure import SPARK, best, peak_memory, ratios, times

from spark_cli import stream

LINES = 200_000
SED = "LC_ALL=C sed {} '/^```spark/,/^```/{{/^```/!p}}'"


_random = random.Random(0)


def _words(letters, shortest, longest):
    return [
        "".join(_random.choices(letters, k=_random.randint(shortest, longest))) for _ in range(5000)
    ]


WORDS = {
    "ja-JP": _words("改札口出入駅東西南北線乗換のりばはこちらですカタナ", 2, 4),
    "ko-KR": _words("개찰구동쪽출입역서남북선환승타는곳여기니다", 2, 4),
    "es-ES": _words("aeiouaeioulnrstdcmpñáéó", 3, 8),
}


def phrase(language, count=3):
    return " ".join(_random.choices(WORDS[language], k=count))


def line(n):
    """A vocabulary line of varied Japanese, Korean and Spanish words, with a key of its own."""
    source, target = _random.sample(list(WORDS), 2)
    record = {
        "type": "line" if n % 2 else "expression",
        "n": n,
        "source": phrase(source).capitalize(),
        "translation": phrase(target),
        "pronunciation": phrase("es-ES", 2),
        "language": source,
        "translation_language": target,
    }
    return json.dumps(record, ensure_ascii=False) + "\n"


def indented(folder, count, as_list=False):
    """Blocks of one indented object of about 1.4 KB, or of the list that is inside it."""
    path = folder / f"indented-{as_list}.txt"
    with path.open("w", encoding="utf-8") as file:
        for n in range(count):
            rows = [
                {
                    "name": phrase("es-ES", 2),
                    "note": phrase("ja-JP"),
                    "price": n / 4,
                    "tags": ["a", "b"],
                }
                for _ in range(7)
            ]
            value = {"id": n, "title": phrase("ko-KR"), "paid": True, "rows": rows}
            text = json.dumps(rows if as_list else value, indent=2, ensure_ascii=False)
            file.write(f"Here is the next one.\n```spark\n{text}\n```\n")
    return path


def reply(folder, count):
    path = folder / f"reply-{count}.txt"
    with path.open("w", encoding="utf-8") as file:
        for first in range(0, count, 50):
            lines = "".join(map(line, range(first, first + 50)))
            file.write(f"Here are fifty more.\n```spark\n{lines}```\n")
    return path


def throughput(folder):
    lines, objects = reply(folder, LINES), indented(folder, 10_000)
    for name, path, command, jq in (
        ("indented objects", objects, "parse -q --raw", "."),
        ("their elements", objects, "parse -q --raw --items rows", ".rows[]"),
        ("lines", lines, "parse -q --raw", "."),
        ("lines", lines, "parse -q", "."),
    ):
        peer, ours = times(
            [f"{SED.format('-n')} {path} | jq -c '{jq}'", f"{SPARK} {command} {path}"], 7
        )
        size = f"{path.stat().st_size / 1e6:.0f} MB"
        yield (
            name,
            size,
            command,
            f"{median(ours):.2f} s against {median(peer):.2f} s",
            ratios(ours, peer),
        )


def _nested(n):
    """A record of about 150 bytes."""
    place = {"city": phrase("es-ES", 1), "lat": round(_random.uniform(-90, 90), 3)}
    tags = phrase("es-ES", 2).split()
    return {
        "id": n,
        "name": phrase("es-ES", 2),
        "note": phrase("ja-JP", 2),
        "place": place,
        "tags": tags,
    }


def _as_deltas(text):
    for at in range(0, len(text) + 4, 4):
        piece = text[at : at + 4]
        choice = {
            "index": 0,
            "delta": {"content": piece} if piece else {},
            "logprobs": None,
            "finish_reason": None if piece else "stop",
        }
        chunk = {
            "id": "chatcmpl-9f2c41d7e0b84a56",
            "object": "chat.completion.chunk",
            "created": 1_700_000_000,
            "model": "gpt-4o-mini",
            "choices": [choice],
        }
        yield f"data: {json.dumps(chunk, ensure_ascii=False, separators=(',', ':'))}\n\n"
    yield "data: [DONE]\n\n"


def unfenced(folder):
    """What JSON modes return."""
    records = [_nested(n) for n in range(60_000)]
    lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in records]
    deltas = "sed -n 's/^data: {/{/p' %s | jq -j '.choices[0].delta.content // empty' | jq -c ."
    for name, text, jq in (
        ("JSON Lines", "".join(lines), "jq -c . %s"),
        ("one indented list", json.dumps(records, indent=2, ensure_ascii=False), "jq -c '.[]' %s"),
        ("1,500 as OpenAI SSE", "".join(_as_deltas("".join(lines[:1500]))), deltas),
    ):
        (path := folder / "reply").write_text(text, encoding="utf-8")
        peer, ours = times([jq % path, f"{SPARK} extract -q {path}"], 7)
        size = f"{path.stat().st_size / 1e6:.0f} MB"
        yield name, size, f"{median(ours):.2f} s against {median(peer):.2f} s", ratios(ours, peer)


def startup(folder):
    (folder / "one").write_text(f"```spark\n{line(1)}```\n", encoding="utf-8")
    commands = [
        f"{sys.executable} -c 'import typer, orjson'",
        f"{SPARK} parse {folder}/one 2>/dev/null",
    ]
    peer, ours = zip(*(best(commands, rounds=10, measure="wall") for _ in range(5)), strict=True)
    yield (
        "start-up",
        f"{median(ours) * 1000:.0f} ms against {median(peer) * 1000:.0f} ms",
        ratios(ours, peer),
    )


def _delays(command, count):
    """From each line's newline to its record, with stderr on a terminal and prose in between."""
    terminal, stderr = pty.openpty()

    def read_terminal():
        with suppress(OSError):
            while os.read(terminal, 1 << 16):
                pass

    threading.Thread(target=read_terminal, daemon=True).start()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    env = {**os.environ, "TERM": "xterm-256color"}
    with subprocess.Popen(command, shell=True, bufsize=0, env=env, **pipes) as child:
        os.close(stderr)
        time.sleep(1)
        for n in range(count):
            if n % 50 == 0:
                child.stdin.write(b"```\n" * bool(n) + b"Here are **fifty** more.\n```spark\n")
            text = line(n).encode()
            time.sleep(0.005)
            start = time.perf_counter()
            child.stdin.write(text)
            assert child.stdout.read(1 << 16).endswith(b"\n")
            yield time.perf_counter() - start
        child.stdin.close()


def latency(folder):
    commands = (f"{SED.format('-un')} | jq --unbuffered -c .", f"{SPARK} parse")
    delays = [[], []]
    for _ in range(3):
        for found, command in zip(delays, commands, strict=True):
            found += _delays(command, 1000)
    for name, share in (("p50", 0.5), ("p99", 0.99)):
        peer, ours = (sorted(found)[int(len(found) * share)] * 1e6 for found in delays)
        yield f"latency {name}", f"{ours:.0f} µs against {peer:.0f} µs", f"{ours / peer:.2f} x"


def _item_list(size):
    item = {"name": "Yunnan", "capital": "Kunming", "rank": 12, "tags": ["tea", "lakes"]}
    text = json.dumps({"items": [item] * (size // (len(json.dumps(item)) + 2))})
    return [text[at : at + 4] for at in range(0, len(text), 4)]


def _cpu(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def partial(folder):
    import jsonriver

    def ours(chunks, **options):
        return lambda: sum(
            1 for _ in stream(chunks, raw=True, anywhere=True, partial=True, **options)
        )

    async def river():
        async def source():
            for chunk in large:
                yield chunk

        async for _ in jsonriver.parse(source()):
            pass

    small, large = _item_list(100_000), _item_list(1_000_000)
    works = [lambda: asyncio.run(river()), ours(large, items="items"), ours(large), ours(small)]
    peer, *others = zip(*([_cpu(work) for work in works] for _ in range(5)), strict=True)
    for name, taken in zip(("--partial --items", "--partial, one object"), others, strict=False):
        yield name, f"{median(taken):.2f} s against {median(peer):.2f} s", ratios(taken, peer)
    yield "1 MB against 100 KB", ratios(*others[1:])


def scaling(folder):
    def write(name, text):
        (folder / name).write_text(text, encoding="utf-8")
        return folder / name

    def records(scale):
        return f"{SPARK} parse -q {reply(folder, 40_000 * scale)}"

    def one_object(scale):
        text = json.dumps({"rows": [{"n": 1, "text": "words " * 5}] * (15_000 * scale)}, indent=1)
        return f"{SPARK} parse -q --raw {write(f'object{scale}', f'```spark{text}```')}"

    def prose_line(scale):
        text = "a few `words` " * (2_000_000 * scale)
        return f"{SPARK} parse {write(f'prose{scale}', text)} 2>/dev/null"

    def long_string(scale):
        text = json.dumps({"text": 'Some "words",\n' * (30_000 * scale)})
        return f"{SPARK} extract -q --chunk-size 4 {write(f'string{scale}', text)}"

    def log(scale):
        path = folder / f"log{scale}"
        subprocess.run(f"{records(scale)} --log {path} >/dev/null", shell=True, check=True)
        return f"{SPARK} current {path}"

    for command in (records, one_object, prose_line, long_string, log):
        one, ten = best([command(1), command(10)], rounds=3)
        yield command.__name__, f"{one:.2f} s, then {ten:.2f} s", f"{ten / one:.1f} x"


def batch(folder):
    def write(count):
        with (folder / f"batch{count}").open("w", encoding="utf-8") as file:
            for n in range(count):
                message = {"role": "assistant", "content": f"```json\n{line(n)}```"}
                body = {"id": f"c{n}", "choices": [{"message": message, "finish_reason": "stop"}]}
                response = {"status_code": 200, "body": body}
                print(json.dumps({"id": "r", "custom_id": str(n), "response": response}), file=file)
        return f"{SPARK} extract -q --with-turn {file.name}"

    commands = [write(5000), write(50_000)]
    one, ten = times(commands, rounds=3)
    peaks = ", ".join(f"{peak_memory(command) / 2**20:.0f} MiB" for command in commands)
    yield (
        "5,000 and 50,000 replies",
        f"{median(one):.2f} s, then {median(ten):.2f} s",
        ratios(ten, one),
        peaks,
    )


def ask(folder):
    """The stand-in reads its prompt and answers at once. xargs only starts it as often."""
    model = folder / "model"
    model.write_text("#!/bin/sh\ncat >/dev/null\necho '{\"n\": 1}'\n")
    model.chmod(0o755)
    commands = []
    for count in (2000, 20_000):
        (folder / str(count)).write_text(
            "".join(f"{phrase('es-ES')}\n" for _ in range(count)), "utf-8"
        )
        commands.append(
            f"{SPARK} ask -q --each-line --schema 'n int' --via {model} Count {folder}/{count}"
        )
    peer, ours = times([f"xargs -d '\\n' -n 1 {model} <{folder}/2000", commands[0]], measure="wall")
    yield (
        "2,000 documents",
        f"{median(ours):.2f} s against {median(peer):.2f} s",
        ratios(ours, peer),
    )
    yield "2,000 and 20,000", ", ".join(f"{peak_memory(c) / 2**20:.0f} MiB" for c in commands)


def floods(folder):
    for unit in (
        "{",
        "[",
        "{\n",
        "<a>",
        "</think>",
        'so {"a": 1} ',
        '<a>{"a": 1}</a>',
        '{"a": [\n',
        '<answer>{"a": 1}</answer> or ',
        '{"a": 1}\nso {"a": 2}\n',
    ):

        def work(size, unit=unit):
            return min(
                _cpu(lambda: sum(1 for _ in stream(unit * size, extract=True))) for _ in range(2)
            )

        one, ten = work(8000), work(80_000)
        yield repr(unit), f"{one:.3f} s, then {ten:.3f} s", f"{ten / one:.1f} x"


def memory(folder):
    small, large = reply(folder, LINES // 10), reply(folder, LINES)
    raw = [peak_memory(f"{SPARK} parse -q --raw {path}") for path in (small, large)]
    yield "--raw, a tenth and all", ", ".join(f"{peak / 2**20:.0f} MiB" for peak in raw)
    keyed = peak_memory(f"{SPARK} parse -q {large}")
    yield "each distinct key", f"{(keyed - raw[1]) / LINES:.0f} bytes"
