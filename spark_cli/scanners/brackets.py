"""A tolerant count of brackets, to guess where a broken object ends."""

import re

from .scan import BACKSLASH, QUOTE, Buffer

_OUTSIDE = re.compile(rb"""[\[{]+|"[^"\\]*"|[\]}"']""")
_INSIDE = re.compile(rb"""[\\"']""")


class Brackets:
    """Follows brackets and quotes over a growing buffer, and nothing else of the grammar."""

    __slots__ = ("_escaped", "last", "open", "pos", "quote", "tangled")

    def __init__(self) -> None:
        self.pos = 0
        self.open = bytearray()
        self.quote = 0
        """The quote of the open string, or 0."""
        self.last = 0
        """The latest byte that is not blank."""
        self.tangled = False
        """A closer matched no opener, so the count can't be trusted."""
        self._escaped = -1

    @property
    def balanced(self) -> bool:
        return not (self.open or self.quote or self.tangled)

    def scan(self, text: Buffer, end: int, until_closed: bool = False) -> bool:
        """Go on to `end`. With `until_closed`, stop early and say so if the brackets close."""
        pos = self.pos
        while match := (_INSIDE if self.quote else _OUTSIDE).search(text, pos, end):
            at, pos = match.span()
            byte = text[at]
            if self.quote:
                if at != self._escaped and byte == BACKSLASH:
                    self._escaped = pos
                elif at != self._escaped and byte == self.quote:
                    self.quote = 0
            elif byte in b"[{":
                self.open += match[0]
            elif byte in b"]}":
                if not self.open or self.open.pop() + 2 != byte:
                    self.tangled = True
                if until_closed and self.balanced:
                    self.skim(text, pos)
                    return True
            elif byte == QUOTE:
                self.quote = QUOTE if pos == at + 1 else 0  # A longer match is a whole string.
            else:
                self.skim(text, at)
                self.quote = byte if self.last in b"{[,:" else 0  # Else it is an apostrophe.
        self.skim(text, end)
        return False

    def skim(self, text: Buffer, end: int) -> None:
        """Go on to `end` without counting."""
        if end > self.pos and (passed := text[self.pos : end].rstrip()):
            self.last = passed[-1]
        self.pos = end
