"""Scores --repair, and json_repair alone, on two outside suites. Their answers are guesses too."""

import json
import os
import sys
from collections import Counter
from pathlib import Path

import json_repair

from spark_cli import Record, stream


def ours(text):
    """A text with no fence of its own is put in a block, so the model has gone on from it."""
    is_json = text.lstrip().startswith(("{", "["))
    reply = f"```spark\n{text}\n```\n" if is_json else text
    events = list(stream(reply, raw=True, anywhere=True, repair=True, from_="text"))
    return [event.data for event in events if isinstance(event, Record)]


def library(text):
    return _as_list(json_repair.loads(text))


def _as_list(value):
    return value if isinstance(value, list) else [value]


def score(folder):
    if not os.environ.get("SPARK_CORPUS"):
        yield ("skipped: SPARK_CORPUS is not set",)
        return
    for name in ("json_repair", "baml_jsonish"):
        lines = Path(os.environ["SPARK_CORPUS"], "sets", f"{name}.jsonl").read_bytes().splitlines()
        tally = Counter()
        for row in map(json.loads, lines):
            records = ours(row["text"])
            agrees = records == _as_list(row["expected"])
            verdict = "agrees" if agrees else "differs" if records else "refuses"
            tally[verdict] += 1
            if verdict == "differs":
                print(f"{row['name']}: {row['text'][:400]!r}", file=sys.stderr)
                print(f"  ours   {str(records)[:400]}", file=sys.stderr)
                print(f"  theirs {str(row['expected'])[:400]}", file=sys.stderr)
        yield name, *(f"{tally[v]} {v}" for v in ("agrees", "refuses", "differs"))
    yield from _library_on_the_cases()


def _library_on_the_cases():
    """Why json_repair doesn't see the data: what it makes of slips that have one plain reading."""
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from test_repair import MENDED

    for name, mend in (("--repair", ours), ("json_repair alone", library)):
        right = sum(mend(text) == _as_list(value) for text, value, _ in MENDED)
        yield name, f"{right} of {len(MENDED)} plain slips right"
