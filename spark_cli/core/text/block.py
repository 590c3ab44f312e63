"""Inside a block: passes its text to the object reader, and watches for its end."""

import re
from typing import Literal, NamedTuple

from ...scanners.scan import LOOKAHEAD, NEWLINE, OPEN_OBJECT, spaces, width
from ..values.objects import ObjectReader
from .cursor import Cursor
from .openers import WAIT, Fence, Undecided, fence_at

_QUOTE_MARK = re.compile(rb"[ \t]*> ?")


class Opening(NamedTuple):
    """An open fence: its run of marks, its place, and the depth of the quote that holds it."""

    marker: bytes
    line: int
    column: int = 0
    quotes: int = 0


class Reopened(NamedTuple):
    """Another opening fence, at `start`, stands inside the block."""

    fence: Fence
    start: int
    opening: Opening


Ending = Literal["closed", "left"]


class Block:
    """`is_doubled`: it opened inside another block, so the model may well close it twice."""

    def __init__(self, opening: Opening, reader: ObjectReader, is_doubled: bool = False) -> None:
        self.opening, self.reader, self.is_doubled = opening, reader, is_doubled

    def read(self, cursor: Cursor, names: frozenset[str]) -> Ending | Reopened | Undecided | None:
        """Read on. `names` are those of the fences that can open inside a block."""
        if not cursor.at_line_start:
            return write_line(cursor, self.reader, self.opening.marker)
        if not self.opening.quotes:  # Fast path: whole lines without a mark go down together.
            mark = min(cursor.find(b"`"), cursor.find(b"~"))
            if end := cursor.data.rfind(b"\n", cursor.pos, mark) + 1:
                line = cursor.line
                self.reader.write_lines(cursor.take(end), line)
                return None
        return self._start_line(cursor, names)

    def _start_line(
        self, cursor: Cursor, names: frozenset[str]
    ) -> Ending | Reopened | Undecided | None:
        data, opening, limit = cursor.data, self.opening, cursor.pos + LOOKAHEAD
        body, quotes = cursor.pos, 0
        while quotes < opening.quotes and (mark := _QUOTE_MARK.match(data, body, limit)):
            body, quotes = mark.end(), quotes + 1
        start = spaces(data, body, limit).end()
        if start == len(data):
            return WAIT
        first = data[start]
        fence = fence_at(cursor.peek_line(start), True, names) if first in b"`~" else None
        if fence is WAIT:
            return WAIT
        if fence and fence.closes(opening.marker):
            cursor.take(cursor.line_end())
            return "closed"
        is_outside_quote = quotes < opening.quotes and first not in (NEWLINE, OPEN_OBJECT)
        if is_outside_quote and (fence or not self.reader.wants(width(data[body:start]), first)):
            return "left"
        if fence and fence.name in names:
            return Reopened(
                fence, start, Opening(fence.marker, cursor.line, start - cursor.pos, quotes)
            )
        cursor.take(body)
        cursor.at_line_start = False
        return None


def write_line(cursor: Cursor, reader: ObjectReader, marker: bytes) -> Ending | Undecided | None:
    """Pass the rest of a line to the reader, but for a closing fence straight after a brace."""
    end, line = cursor.line_end(), cursor.line
    visible = cursor.data[cursor.pos : end].rstrip()
    if visible.endswith(marker[:1]):
        reader.write(cursor.take(cursor.pos + len(visible.rstrip(marker[:1]))), line)
        if end - cursor.pos < LOOKAHEAD and reader.follows_closer():
            if cursor.data[end - 1] != NEWLINE:
                return WAIT
            if cursor.data.startswith(marker, cursor.pos):
                cursor.take(end)
                return "closed"
    reader.write(cursor.take(end), line)
    return None
