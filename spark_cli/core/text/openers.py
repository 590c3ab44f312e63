"""Tells what a run of backticks or tildes is: a fence, plain text, or too early to say.

A verdict rests on at most `LOOKAHEAD` bytes from the run, so it is the same for any chunking.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ...scanners.scan import LOOKAHEAD, lazy, run_of

_FENCE = re.compile(rb"(`{3,}|~{3,})([ \t]*)([^\s`{\[]*)")
TOKEN = rb"<[^<>`\n]{1,80}>|\[\|?/?[A-Z][A-Z_]{2,30}\|?\]|\[\|endofturn\|\]"
"""A tag, or one of a model's special tokens."""

_tokens = run_of(rb"(?:\s|%s)*" % TOKEN)
_TOKEN = re.compile(TOKEN)
_HALF_A_TOKEN = lazy(rb"<[^<>`]{0,80}|\[[|/\w]{0,35}")
_FEW_MARKS = re.compile(rb"`{1,2}|~{1,2}")
_JSON_START = re.compile(rb"""[ \t]*(?=(?:\[[ \t]*)?\{[ \t]*["'\n]|\[[ \t]*\n|\{\}|\{\w+:)""")
_MAYBE_JSON_START = lazy(rb"[\s\[]*(?:\{[ \t]*\w*)?")
_ENDS_LIKE_JSON = lazy(rb"[{}\[\],](?:[ \t]*(?:```+|~~~+))?\s*$")


class Undecided(Enum):
    WAIT = auto()


WAIT = Undecided.WAIT


class Fence(NamedTuple):
    marker: bytes
    name: str
    body: int | None = None
    """If JSON starts on the fence's own line, how far from the first mark."""
    is_bare: bool = False

    def closes(self, marker: bytes) -> bool:
        return self.is_bare and self.marker.startswith(marker)


@lru_cache(maxsize=32)  # A reply uses the same few fence lines again and again.
def fence_at(
    line: bytes, leads_line: bool, names: frozenset[str] = frozenset()
) -> Fence | Undecided | None:
    """Judge the run that starts `line`: the rest of a line, or up to `LOOKAHEAD` bytes of it."""
    is_whole = line.endswith(b"\n")
    wait = WAIT if not is_whole and len(line) < LOOKAHEAD else None
    match = _FENCE.match(line)
    if not match:
        return wait if _FEW_MARKS.fullmatch(line) else None
    marker, name, rest = match[1], match[3].decode(errors="ignore").casefold(), match.end()
    if not leads_line and (match[2] or not name):
        return wait if match.end(1) == len(line) else None
    if name in names and (json := _JSON_START.match(line, rest)):
        # After prose, only the end of the line tells a block from an example in a sentence.
        if not leads_line and (wait or (is_whole and not _ENDS_LIKE_JSON.search(line, rest))):
            return wait
        return Fence(marker, name, json.end())
    if leads_line and _TOKEN.match(line, match.end(2)):  # As after a closing fence.
        return Fence(marker, "", is_bare=True)
    if leads_line:
        if marker.startswith(b"`") and line.find(b"`", rest) >= 0:
            return None
        return Fence(marker, name, None, not line[match.end(1) :].strip()) if is_whole else wait
    if is_whole:
        return None if line[rest:].strip() else Fence(marker, name)
    return wait if _MAYBE_JSON_START.fullmatch(line, rest) else None


def without_tokens(text: bytes, is_whole: bool) -> bytes:
    """What is left after the blanks and tokens that start a text. It may end in half a token."""
    rest = text[_tokens(text).end() :]
    return b"" if not is_whole and _HALF_A_TOKEN.fullmatch(rest) else rest


def closer_after_code(line: bytes, marker: bytes) -> Fence | Undecided | None:
    """Judge a run that follows code on its line: it closes the fence if it ends the line."""
    if line.rstrip() != marker:
        return None
    return (
        Fence(marker, "", is_bare=True)
        if line.endswith(b"\n")
        else WAIT
        if len(line) < LOOKAHEAD
        else None
    )
