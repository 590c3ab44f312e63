"""Answers shaped like real ones, each with one brace or closer lost or one closer doubled."""

import json
import random
import re
from collections import Counter

from support import feed

WORDS = "sage dill north bed row water early check plan seed light frost shed gate".split()
SETTINGS = {
    "fenced": [
        "```json\n%s\n```",
        "Here it is:\n\n```json\n%s\n```\n\nAnything else?",
        "```\n%s\n```\n",
    ],
    "unfenced": [
        "%s",
        "%s\n",
        "Here it is:\n%s\n\nAnything else?",
        "Sure: %s\nBye.",
        "<answer>%s</answer>",
    ],
}
_BRACKET = re.compile(r'"[^"]*"|([]{}])')


def _maker(rng, depth):
    """A function that makes values of one shape."""
    kind = rng.choice(
        ["text", "text", "number", "flag", *["object", "texts", "rows"] * (depth < 3)]
    )
    if kind == "object" or not depth:
        fields = {name: _maker(rng, depth + 1) for name in rng.sample(WORDS, rng.randint(1, 4))}
        return lambda: {name: make() for name, make in fields.items()}
    if kind == "rows":
        row = _maker(rng, depth + 1)
        return lambda: [row() for _ in range(rng.randint(1, 3))]
    return {
        "text": lambda: " ".join(rng.sample(WORDS, rng.randint(1, 5))),
        "number": lambda: rng.randrange(500),
        "flag": lambda: rng.random() < 0.5,
        "texts": lambda: rng.sample(WORDS, rng.randint(1, 3)),
    }[kind]


def answer(rng, indent):
    """The records, and their text: one object, one after another, or a list."""
    make, layout = _maker(rng, 0), rng.choice(["one", "several", "list"])
    records = [make() for _ in range(1 if layout == "one" else rng.randint(2, 4))]
    if layout != "list":
        return records, "\n".join(json.dumps(each, indent=indent) for each in records)
    if not indent and rng.random() < 0.5:
        return records, "[\n  " + ",\n  ".join(map(json.dumps, records)) + "\n]"
    return records, json.dumps(records, indent=indent)


def damaged(rng, text):
    """A bracket that has a line to itself may take the line along, or be doubled on a new one."""
    at = rng.choice([match.start() for match in _BRACKET.finditer(text) if match[1]])
    before, bracket, after = text[:at], text[at], text[at + 1 :]
    margin = re.search(r"\n *\Z", before)[0] if re.search(r"\n *\Z", before) else ""
    margin *= rng.random() < 0.5
    if bracket in "}]" and rng.random() < 0.4:
        return before + bracket + margin + bracket + after
    return before.removesuffix(margin) + after


def outcomes(count, setting, indent, seed=0):
    """Each reply, with `exact`, `reported`, or else `silent`: wrong with exit 0."""
    rng = random.Random(seed)
    for _ in range(count):
        records, text = answer(rng, indent)
        reply = rng.choice(SETTINGS[setting]) % damaged(rng, text)
        result = feed([reply], extract=True)
        is_reported = result.end.exit_code
        is_exact = result.records == records and not result.end.exit_code
        yield reply, "exact" if is_exact else "reported" if is_reported else "silent"


def tally(count, setting, indent, seed=0):
    return Counter(outcome for _, outcome in outcomes(count, setting, indent, seed))
