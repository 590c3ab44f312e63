"""JSON outside any fence: where it starts, and where the prose after it does."""

import re

from ...scanners.scan import LOOKAHEAD, NEWLINE, OPEN_OBJECT, spaces, width
from ..values.objects import ObjectReader
from .block import Ending, write_line
from .cursor import Cursor
from .openers import WAIT, Undecided, fence_at

_START = re.compile(rb"[ \t\r]*(?:\[[ \t\r\n]*)?(\{|\Z)")


def starts_json(cursor: Cursor) -> bool | Undecided:
    """Whether the line begins with `{`, or with `[` and then `{`."""
    limit = cursor.pos + LOOKAHEAD
    match = _START.match(cursor.data, cursor.pos, limit)
    if match and not match[1] and match.end() < limit and not cursor.is_final:
        return WAIT
    return bool(match and match[1])


class Unfenced:
    def __init__(self, reader: ObjectReader) -> None:
        self.reader = reader

    def read(self, cursor: Cursor) -> Ending | Undecided | None:
        data = cursor.data
        if cursor.at_line_start:
            start = spaces(data, cursor.pos, cursor.pos + LOOKAHEAD).end()
            if start == len(data):
                return WAIT
            first, indent = data[start], width(data[cursor.pos : start])
            fence = fence_at(cursor.peek_line(start), True, frozenset()) if first in b"`~" else None
            if fence is WAIT:
                return WAIT
            if fence or not (first in (NEWLINE, OPEN_OBJECT) or self.reader.wants(indent, first)):
                return "left"
            cursor.at_line_start = False
        return write_line(cursor, self.reader, b"```")
