"""Tells what a run of backticks or tildes is: a fence, plain text, or too early to say.

A verdict rests on at most `LOOKAHEAD` bytes from the run, so it is the same for any chunking.
"""

import re
from collections.abc import Container
from enum import Enum, auto
from typing import NamedTuple

from .scan import LOOKAHEAD

_FENCE = re.compile(rb"(`{3,}|~{3,})([ \t]*)([^\s`{\[]*)")
_FEW_MARKS = re.compile(rb"`{1,2}|~{1,2}")
_JSON_START = re.compile(rb"""[ \t]*(?=(?:\[[ \t]*)?\{[ \t]*["'\n]|\[[ \t]*\n|\{\}|\{\w+:)""")
_MAYBE_JSON_START = re.compile(rb"[\s\[]*(?:\{[ \t]*\w*)?")
_ENDS_LIKE_JSON = re.compile(rb"[{}\[\],][ \t]*(?:```+|~~~+)?\s*$")


class Undecided(Enum):
    WAIT = auto()


WAIT = Undecided.WAIT


class Fence(NamedTuple):
    marker: bytes
    name: str
    body: int | None = None
    """Where JSON starts on the fence's own line."""
    is_bare: bool = False

    def closes(self, marker: bytes) -> bool:
        return self.is_bare and self.marker.startswith(marker)


def fence_at(
    line: bytes, start: int, leads_line: bool, names: Container[str]
) -> Fence | Undecided | None:
    """Judge the run at `start` of a line, which ends in a newline only if it is whole."""
    end = min(len(line), start + LOOKAHEAD)
    is_whole = line[end - 1 : end] == b"\n"
    wait = WAIT if not is_whole and end < start + LOOKAHEAD else None
    match = _FENCE.match(line, start, end)
    if not match:
        return wait if _FEW_MARKS.fullmatch(line, start, end) else None
    marker, name, rest = match[1], match[3].decode(errors="ignore").casefold(), match.end()
    if not leads_line and (match[2] or not name):
        return wait if match.end(1) == end else None
    json = _JSON_START.match(line, rest, end) if name in names else None
    if json and leads_line:
        return Fence(marker, name, json.end())
    if json:  # After prose, only the end of the line tells a block from an example in a sentence.
        if wait or (is_whole and not _ENDS_LIKE_JSON.search(line, rest, end)):
            return wait
        return Fence(marker, name, json.end())
    if leads_line:
        if marker.startswith(b"`") and line.find(b"`", rest, end) >= 0:
            return None
        return Fence(marker, name, is_bare=not line[match.end(1) :].strip()) if is_whole else wait
    if is_whole:
        return None if line[rest:].strip() else Fence(marker, name)
    return wait if _MAYBE_JSON_START.fullmatch(line, rest, end) else None
