"""Scores a reader on the real replies under SPARK_CORPUS, by the rules that come with them."""

import re

from support import CORPUS, Result, rows

from spark_cli import stream

_CONTROL_FROM_LATEX = re.compile(r"[\b\f]|\t(?:imes|ext|heta)|\r(?:ight|ho)")


def replies():
    return rows(CORPUS / "wild" / "replies.jsonl") if CORPUS else []


def extract(text):
    """The records, and whether the reader claims success."""
    result = Result(list(stream(text, extract=True)))
    return result.records, result.end.exit_code == 0


def verdict(reply, records, succeeded):
    if reply["kind"] == "none":
        return "invented" if records else "silent" if succeeded else "refused"
    if not records:
        return "silent miss" if succeeded else "miss"
    is_right = (
        records == reply["records"]
        if reply["kind"] == "valid"
        else _is_faithful(records, reply["text"])
    )
    return "right" if is_right else "wrong"


def _is_faithful(records, text):
    strings = list(_strings(records))
    letters = iter(text)
    is_in_order = all(letter in letters for letter in "".join(strings) if letter.isalpha())
    has_answer = '"answer"' not in text or any("answer" in record for record in records)
    return is_in_order and has_answer and not any(map(_CONTROL_FROM_LATEX.search, strings))


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _strings(list(item) if isinstance(item, tuple) else item)
