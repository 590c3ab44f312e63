"""Scores a reader on the real replies under SPARK_CORPUS, by the rules that come with them."""

import re
from collections import Counter

from support import CORPUS, Result, rows

from spark_cli import stream

_FIRST_KEY = re.compile(r"""\{\s*["'“]?([^"'”:]*)""")
_CONTROL_FROM_LATEX = re.compile(r"[\b\f]|\t(?:imes|ext|heta)|\r(?:ight|ho)")
SETS = ("replies", "tasks", "habits")


def replies(name="replies"):
    return rows(CORPUS / "wild" / f"{name}.jsonl") if CORPUS else []


def extract(text):
    """The records and the exit code."""
    result = Result(list(stream(text, extract=True)))
    return result.records, result.end.exit_code


def score(replies, read):
    """How many got each verdict. `silent` and `false alarms` count those that exit wrongly."""
    found = Counter()
    for reply in replies:
        records, code = read(reply["text"])
        found[name := _verdict(reply, records, code)] += 1
        found["answered"] += reply["kind"] in ("valid", "broken")
        found["silent"] += name != "right" and not code
        found["false alarms"] += name == "right" and code != 0
    return found


def _verdict(reply, records, code):
    if reply["kind"] == "none":
        return "invented" if records else "refused"
    if reply["kind"] == "cut":
        return "refused" if not records or code == 3 else "invented"
    if not records and (code or reply.get("records") != []):
        return "missed"
    is_right = records == reply["records"] if "records" in reply else _is_faithful(records, reply)
    return "right" if is_right else "wrong"


def _is_faithful(records, reply):
    strings, text = list(_strings(records)), reply["text"][reply.get("answer_from", 0) :]
    if "answer_from" in reply:
        first_key = _FIRST_KEY.search(text)[1].replace("\\_", "_")
        if strings[:1] != [first_key] or any("\\_" in string for string in strings):
            return False
    letters = iter(text)
    is_in_order = all(letter in letters for letter in "".join(strings) if letter.isalpha())
    has_answer = '"answer"' not in text or "answer" in strings
    return is_in_order and has_answer and not any(map(_CONTROL_FROM_LATEX.search, strings))


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _strings(list(item) if isinstance(item, tuple) else item)
