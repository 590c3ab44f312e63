"""Inside a sure value that no fence surrounds: passes its text on until the prose resumes."""

from typing import Literal

from ...scanners.scan import LOOKAHEAD, NEWLINE, OPEN_OBJECT, spaces, width
from ...scanners.whole import whole_object
from ..values.objects import ObjectReader
from .cursor import Cursor
from .openers import WAIT, Undecided, fence_at


class Unfenced:
    def __init__(self, reader: ObjectReader, cursor: Cursor) -> None:
        self._reader = reader
        end = cursor.pos + 1
        if cursor.data[cursor.pos] == OPEN_OBJECT and cursor.pos >= cursor.guessed_to:
            # Fast path: an object that has wholly arrived goes down with all its lines at once.
            searched, value = whole_object(cursor.data, cursor.pos)
            if value is None:
                cursor.guessed_to = searched
            else:
                end = searched
        self._write(cursor, end)

    def read(self, cursor: Cursor) -> Literal["left"] | Undecided | None:
        data, reader = cursor.data, self._reader
        if cursor.at_line_start:
            start = spaces(data, cursor.pos, cursor.pos + LOOKAHEAD).end()
            if start == len(data):
                return WAIT
            first, indent = data[start], width(data[cursor.pos : start])
            fence = fence_at(cursor.peek_line(start), True, frozenset()) if first in b"`~" else None
            if fence is WAIT:
                return WAIT
            if fence or not (first == NEWLINE or reader.wants(indent, first)):
                return "left"
        self._write(cursor, cursor.piece_end())
        return "left" if reader.words else None

    def _write(self, cursor: Cursor, end: int) -> None:
        line = cursor.line
        self._reader.write(cursor.take(end), line)
