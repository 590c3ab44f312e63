"""A fence of another name. Its text is prose, but if that is all JSON it is a candidate too."""

import re

from ...jsonio import MAX_BYTES
from ...scanners.ahead import MEMBER_LINE
from ...scanners.scan import LOOKAHEAD, lazy
from ..answer.chooser import Chooser
from ..answer.places import Standing, Start, Within
from ..values.objects import ObjectReader
from .block import Opening

_PLAIN_FENCES = frozenset({"markdown", "md", "text", "txt", "plaintext"})
_INNER_FENCE = lazy(rb"\A\s*(?:```|~~~)+json\w?\s", re.IGNORECASE)
_START = lazy(rb'(?P<member>[\s\[]*\{\s*")|(?P<strings>\s*\[\s*")|(?P<list>\s*\[)')


class Code:
    """`may_be_mention`: it opened after words, so a wanted fence inside it is a real one."""

    def __init__(self, name: str, opening: Opening, may_be_mention: bool) -> None:
        self.opening, self.may_be_mention = opening, may_be_mention
        self.within: Within = "text fence" if name in _PLAIN_FENCES else "other fence"
        self.is_doubled = False
        self._text: bytearray | None = bytearray()
        """A copy of what it holds, for as long as that may be nothing but JSON."""

    def copy(self, piece: bytes) -> None:
        if self._text is not None:
            self._text += piece
            first = self._text[:LOOKAHEAD].lstrip()[:1]
            if first not in b'{["`~' or len(self._text) > MAX_BYTES:
                self._text = None

    def json(self) -> tuple[bytes, Start]:
        """Its text and how that starts, once it is over."""
        text = _INNER_FENCE.sub(b"\n", self._text or b"")
        start = _START.match(text)
        if not start:
            has_lost_brace = MEMBER_LINE.match(text.lstrip()) and text.count(b"}") > text.count(
                b"{"
            )
            return text, "leftover" if has_lost_brace else "prose"
        return text, "member" if start["member"] else "strings" if start["strings"] else "list"


def read_alone(
    text: bytes, at: Standing, is_cut: bool, chooser: Chooser, reader: ObjectReader
) -> bool:
    """Read a candidate that has wholly arrived, up to any damage. Returns whether it had none."""
    candidate = chooser.begin(at)
    if candidate.rule.verdict == "never":
        return False
    reader.open("alone")
    for number, line in enumerate(text.splitlines(keepends=True), at.line):
        reader.write(line, number)
        if candidate.is_broken:
            break
    chooser.end(at.line, reader.close(is_cut))
    return not candidate.is_broken
