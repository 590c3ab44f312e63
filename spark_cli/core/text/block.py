"""Inside a block: passes its text to the object reader, and watches for its end."""

import re
from typing import Literal, NamedTuple

from ...scanners.ahead import end_of_fence_in_string, value_goes_on
from ...scanners.scan import LOOKAHEAD, NEWLINE, OPEN_OBJECT, spaces, width
from ..values.objects import ObjectReader
from .cursor import Cursor
from .openers import WAIT, Fence, Undecided, fence_at, without_tokens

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
        if self.opening.quotes or not (end := cursor.unmarked_lines_end(len(cursor.data))):
            return self._start_line(cursor, names)
        # Fast path: whole lines without a mark go down together, and a plain closing fence too.
        line, closer = cursor.line, self.opening.marker + b"\n"
        self.reader.write_lines(cursor.take(end), line)
        if self.reader.is_idle and cursor.data.startswith(closer, end):
            cursor.take(end + len(closer))
            return "closed"
        return None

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
        is_closer = fence and fence.closes(opening.marker)
        is_telling = fence and (is_closer or fence.name in names or self.reader.in_string)
        if (
            is_telling
            and not opening.quotes
            and (ends := ends_at_fence(cursor, self.reader)) is not True
        ):
            return ends or None
        if fence and is_closer:
            take_closer(cursor, start + len(fence.marker))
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


def take_closer(cursor: Cursor, end: int) -> None:
    """Take a closing fence whose marks end at `end`. A token after them is prose."""
    cursor.take(end if cursor.peek_line(end).strip() else cursor.line_end())


def ends_at_fence(cursor: Cursor, reader: ObjectReader) -> bool | Undecided:
    """Whether the fence on this line ends the reader's text. If not, it has been read past.

    An unfinished value may go on below: its string may hold the fence, or members may follow.
    """
    if not reader.may_go_on_below:
        return True
    data, pos, line = cursor.data, cursor.pos, cursor.line
    end = end_of_fence_in_string(data, pos, cursor.is_final) if reader.in_string else 0
    if end:
        reader.write_in_string(cursor.take(end), line)
        return False
    if end is None or (goes_on := value_goes_on(data, pos, cursor.is_final, False)) is None:
        return WAIT
    if goes_on:
        reader.add_no_closers()
    return True


def write_line(cursor: Cursor, reader: ObjectReader, marker: bytes) -> Ending | Undecided | None:
    """Pass the rest of a line to the reader, but for a closing fence straight after a brace."""
    end, line = cursor.line_end(), cursor.line
    if 0 <= (last := cursor.data.rfind(marker[:1], cursor.pos, end)) > end - LOOKAHEAD:
        after = cursor.data[last + 1 : end]
        is_whole = after.endswith(b"\n")
        if not without_tokens(after, is_whole):
            before = cursor.data[cursor.pos : last].rstrip(marker[:1])
            reader.write(cursor.take(cursor.pos + len(before)), line)
            if end - cursor.pos < LOOKAHEAD and reader.follows_closer():
                if not is_whole:
                    return WAIT
                if cursor.data.startswith(marker, cursor.pos):
                    take_closer(cursor, last + 1)
                    return "closed"
    reader.write(cursor.take(end), line)
    return None
