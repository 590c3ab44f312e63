"""Drivers that the tests share."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from warm import warm

from spark_cli import End, Parser, Partial, Problem, Prose, Reasoning, Record

TESTS = Path(__file__).parent
ROOT = TESTS.parent
SAMPLES = ROOT / "samples"
BIN = Path(sys.executable).parent
PATH = f"{BIN}{os.pathsep}{os.environ['PATH']}"
SPARK = [sys.executable, "-m", "spark_cli"]
CORPUS = Path(os.environ["SPARK_CORPUS"]) if os.environ.get("SPARK_CORPUS") else None

needs_corpus = pytest.mark.skipif(not CORPUS, reason="SPARK_CORPUS is not set")


def rows(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def corpus_rows(name):
    return rows(CORPUS / "sets" / name) if CORPUS else []


def block(*lines):
    return "```spark\n" + "".join(f"{line}\n" for line in lines) + "```\n"


def split(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)] if size else [data]


class Result:
    """The events of one run, sorted by kind."""

    def __init__(self, events):
        self.events = events
        self.records = [event.data for event in self.of(Record)]
        self.problems = self.of(Problem)
        self.partials = self.of(Partial)
        self.prose = "".join(event.text for event in self.of(Prose))
        self.reasoning = "".join(event.text for event in self.of(Reasoning))
        self.ends = self.of(End)
        self.end = self.ends[-1] if self.ends else None

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def outcome(self):
        """All that must not depend on the chunks."""
        lines = [event.json for event in self.of(Record)]
        return lines, self.problems, self.prose, self.reasoning, self.ends


def feed(chunks, **options):
    parser = Parser(**options)
    return Result([event for chunk in chunks for event in parser.feed(chunk)] + parser.finish())


def parse(text, sizes=(1, 7), **options):
    """Parse a text whole, and check that these chunk sizes give the same."""
    data = text.encode() if isinstance(text, str) else text
    whole = feed([data], **options)
    for size in sizes:
        assert feed(split(data, size), **options).outcome == whole.outcome, f"chunks of {size}"
    return whole


def raw(text, **options):
    return parse(text, raw=True, **options)


def spark(*args, input=b"", **options):
    """Run the real command. `records` is its stdout as JSON Lines.

    Its process is forked with the imports done, unless `options` say how it is to be started.
    """
    done = subprocess.run(
        [*(SPARK if options else [warm("spark")]), *map(str, args)],
        input=input.encode() if isinstance(input, str) else input,
        capture_output=True,
        timeout=120,
        **options,
    )
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return Done(done.returncode, done.stdout, done.stderr.decode())


@cache
def _command():
    from typer.main import get_command

    from spark_cli.cli.app import app

    return get_command(app)


def in_process(capture, *args):
    """`spark` without the cost of a new process. `capture` is pytest's `capfdbinary`."""
    with pytest.raises(SystemExit) as stop:
        _command()(list(map(str, args)))
    output = capture.readouterr()
    return Done(stop.value.code, output.out, output.err.decode())


def shell(command, folder=None, **variables):
    """Run a line of bash in which `spark` is the real command."""
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd=folder,
        env={**os.environ, "PATH": PATH, **variables},
        timeout=120,
    )
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return Done(done.returncode, done.stdout, done.stderr.decode())


class Done:
    def __init__(self, code, stdout, stderr):
        self.code, self.stdout, self.stderr = code, stdout, stderr

    @property
    def records(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


def run(*args, timeout=900, **options):
    """The stdout of a command that must succeed."""
    done = subprocess.run(args, capture_output=True, encoding="utf-8", timeout=timeout, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def start(*args, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*SPARK, *map(str, args)], bufsize=0, **{**pipes, **options})


def grows(old, new):
    """Whether a partial value could go on to become `new`."""
    if old is None:
        return True
    if isinstance(old, dict):
        return isinstance(new, dict) and all(k in new and grows(v, new[k]) for k, v in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and len(old) <= len(new) and all(map(grows, old, new))
    if isinstance(old, str):
        return isinstance(new, str) and new.startswith(old)
    return old == new
