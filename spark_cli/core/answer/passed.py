"""Keeps the start of what was passed over, to name a value in it if the reply has no answer."""

import re
from itertools import pairwise

from ...events import Problem
from ...scanners.brackets import Brackets
from ...scanners.scan import excerpt
from .candidate import Candidate

_MOST_BYTES = 1 << 18
_MOST_CANDIDATES = 10_000
_QUOTED = 60
_LOOKS_LIKE_JSON = rb"""(?x)
    (?:\[\s*)? \{{1,2}\s* (?: " [^"\n]{0,80} " | ' [^'\n]{0,80} ' | \w+ ) \s*:
  | \[ \s* (?: " | [\[\s]* -?\d[\d.]* \s* , )"""


class PassedOver:
    def __init__(self) -> None:
        self._text = bytearray()
        self._starts: list[tuple[int, Candidate]] = []

    def add(self, text: bytes) -> None:
        """More prose or reasoning."""
        self._text += text[: _MOST_BYTES - len(self._text)]

    def begin(self, candidate: Candidate) -> None:
        """The text from here to the next candidate has this one's verdict."""
        if len(self._starts) < _MOST_CANDIDATES and len(self._text) < _MOST_BYTES:
            self._starts.append((len(self._text), candidate))

    def first(self) -> Problem | None:
        """The first value, with its rule's reason."""
        pattern, ends = re.compile(_LOOKS_LIKE_JSON), [start for start, _ in self._starts]
        spans = pairwise([*ends, len(self._text)])
        for (start, end), (_, candidate) in zip(spans, self._starts, strict=True):
            line, text = candidate.at.line, candidate.first if candidate.answer else b""
            is_section = candidate.at.within in ("code", "reasoning")
            found = (
                pattern.search(self._text, start, end)
                if is_section
                else pattern.match(self._text, start)
            )
            if found and start < end and not text:
                line += self._text.count(b"\n", start, found.start())
                text = bytes(self._text[found.start() : found.start() + 4 * _QUOTED])
            if text and candidate.rule.verdict == "never":
                return Problem("warning", line, candidate.rule.reason, quote(text))
        return None


def quote(text: bytes) -> str:
    """The start of a value, on one line."""
    (brackets := Brackets()).scan(text, min(len(text), 4 * _QUOTED), until_closed=True)
    words = " ".join(excerpt(text[: brackets.pos]).split())
    return words if len(words) <= _QUOTED else words[:_QUOTED] + "…"
