"""Inside a value that no fence surrounds, sure or doubtful.

The object reader finds where the value ends, and hands back the text that it got beyond that.
"""

from collections.abc import Callable
from typing import Literal

from ...scanners.scan import LOOKAHEAD, spaces
from ..values.prose import ProseReader
from .block import ends_at_fence
from .cursor import PIECE, Cursor
from .openers import WAIT, Undecided, fence_at


class Unfenced:
    """A doubtful value stays in the prose, so its text also goes to `echo`."""

    def __init__(self, reader: ProseReader, echo: Callable[[bytes], None] | None) -> None:
        self.is_doubtful = echo is not None
        self._reader = reader
        self._echo = echo
        self._unshown = bytearray()
        self._size = 0

    def read(self, cursor: Cursor) -> Literal["left"] | Undecided | None:
        data = cursor.data
        if cursor.at_line_start:
            start = spaces(data, cursor.pos, cursor.pos + LOOKAHEAD).end()
            if start == len(data):
                return WAIT
            if data[start] in b"`~" and (fence := fence_at(cursor.peek_line(start), True)):
                if fence is WAIT or self.is_doubtful:
                    return WAIT if fence is WAIT else "left"
                ends = ends_at_fence(cursor, self._reader)
                if ends is not False:
                    return WAIT if ends is WAIT else "left"
                return "left" if self._reader.rest else None
        # Pieces grow with the value, so that what is handed back costs no more than it did.
        size, line = max(PIECE, self._size), cursor.line
        end = cursor.unmarked_lines_end(cursor.pos + size) or cursor.piece_end(size)
        self.write(cursor.take(end), line, cursor.is_final)
        return "left" if self._reader.rest else None

    def write(self, text: bytes, line: int, is_final: bool = False) -> None:
        self._size += len(text)
        self._reader.write(text, line)
        if self._echo:
            self._unshown += text
            if not (is_final or self._reader.rest):
                self._show(len(self._unshown) - self._reader.may_hand_back)

    def leave(self, cursor: Cursor, is_cut: bool) -> bool:
        """Returns whether the text ends inside the value."""
        is_inside = self._reader.close(is_cut)
        if rest := self._reader.rest:
            cursor.put_back(*rest)
        is_at_end = cursor.is_final and cursor.pos == len(cursor.data)
        self._show(len(self._unshown) - len(rest.text if rest else b"") - is_at_end)
        return is_inside

    def _show(self, size: int) -> None:
        while 0 < size < len(self._unshown) and self._unshown[size] & 0xC0 == 0x80:
            size -= 1
        if self._echo and size > 0:
            self._echo(bytes(self._unshown[:size]))
            del self._unshown[:size]
