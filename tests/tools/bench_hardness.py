"""Hostile sizes under a memory cap. After each, a good record must still come."""

import json
import subprocess
import time

from measure import SPARK, timed

CAP = 250_000_000
MB = 1_000_000
OPEN = b"```spark\n"
GOOD = b'{"good": true}\n```\n'


def _sse(text):
    return b"data: %s\n\n" % json.dumps({"type": "text", "text": text.decode()}).encode()


def _line(start, unit):
    return lambda: OPEN + start + unit * (100 * MB // len(unit)) + b"\n" + GOOD


INPUTS = {
    "a 100 MB line, one string": _line(b'{"v": "', b"x"),
    "a 100 MB line of numbers": _line(b'{"v": [', b"1,"),
    "a 100 MB line of small objects": _line(b'{"v": [', b'{"a":1},'),
    "a 100 MB line of brackets": _line(b'{"v": ', b"[]"),
    "a 100 MB line of text": _line(b"", b"word "),
    "a 15 MiB string": lambda: OPEN + b'{\n"v": "%s"\n}\n' % (b"x" * (15 << 20)) + GOOD,
    "a million elements": lambda: OPEN + b'{\n"v": [%s1]\n}\n' % (b"1," * MB) + GOOD,
    "100,000 levels": lambda: OPEN + b'{"v":' * 100_000 + b"1" + b"}" * 100_000 + b"\n" + GOOD,
    "50,000 unclosed lines": lambda: OPEN + b'{"v": [\n' * 50_000 + GOOD,
    "200,000 malformed lines": lambda: OPEN + b'{"v": oops}\n' * 200_000 + GOOD,
    "300 MB of prose on one line": lambda: b"word " * (60 * MB) + b"\n" + OPEN + GOOD,
    "300 MB of reasoning": lambda: b"<think>" + b"hmm.\n" * (60 * MB) + b"</think>" + OPEN + GOOD,
    "a 300 MB SSE line": lambda: (
        _sse(b"Hi\n") + b"data: " + b"x" * (300 * MB) + b"\n\n" + _sse(OPEN + GOOD)
    ),
}


def hardness(folder):
    path = folder / "input"
    for name, make in INPUTS.items():
        path.write_bytes(make())
        for flags in ("parse --raw", "parse --raw --repair --partial", "extract"):
            command, peak = timed(f"{SPARK} {flags} {path} 2>{folder}/stderr")
            start = time.perf_counter()
            done = subprocess.run(
                f"ulimit -v {CAP // 1024}; {command} | tail -n 3", shell=True, capture_output=True
            )
            seconds = time.perf_counter() - start
            verdict = "record" if b'{"good": true}' in done.stdout else "NO RECORD"
            yield name, flags, f"{seconds:.1f} s", f"{peak() / 2**20:.0f} MiB", verdict
