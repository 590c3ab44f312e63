"""Values that may be only examples. They stay in the prose, and a copy is held."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...jsonio import MAX_BYTES, loads
from ...scanners.brackets import Brackets
from ...scanners.scan import LOOKAHEAD, NEWLINE, OPEN_OBJECT, spaces, whitespace, width
from ...scanners.syntax import Walker
from ..values.states import AFTER_VALUE, goes_on, has_more_members
from ..values.unread import Place
from .context import has_words
from .cursor import Cursor
from .openers import WAIT, Undecided

_MOST_VALUES = 100_000


class Held(NamedTuple):
    text: bytes
    line: int
    is_cut: bool = False
    needs_whole_reply: bool = False


class HeldValues:
    def __init__(self) -> None:
        self.values: list[Held] = []
        self.overflow_line: int | None = None
        """The line of the first value for which there was no room."""
        self._size = 0

    def add(self, held: Held) -> None:
        if self._size + len(held.text) <= MAX_BYTES and len(self.values) < _MOST_VALUES:
            self._size += len(held.text)
            self.values.append(held)
        elif self.overflow_line is None:
            self.overflow_line = held.line

    def withdraw(self, keep: int = 0) -> None:
        self._size -= sum(len(held.text) for held in self.values[keep:])
        self.overflow_line = None
        del self.values[keep:]


class Doubtful:
    """The scanner's state inside such a value. Its end is found by counting brackets."""

    def __init__(self, place: Place, is_bare_list: bool) -> None:
        self.place = place
        self.is_bare_list = is_bare_list
        self.text = bytearray()
        self.brackets = Brackets()
        self.is_over = False
        self.words_follow = False
        self._is_closed = False

    def read(self, cursor: Cursor) -> int | Undecided:
        """Copy some more. Returns where that text ends, for the caller to pass it on as prose."""
        if self._is_closed:
            return self._after_closer(cursor)
        data, pos = cursor.data, cursor.pos
        if cursor.at_line_start and self.text:
            start = spaces(data, pos, pos + LOOKAHEAD).end()
            if start == len(data):
                return WAIT
            if self._ends_before_line(width(data[pos:start]), data[start]):
                self.is_over = True
                return pos
        end, copied = cursor.piece_end(), len(self.text)
        self.text += data[pos:end]
        if self.brackets.scan(self.text, min(len(self.text), MAX_BYTES + 1), until_closed=True):
            self._is_closed = True
        del self.text[self.brackets.pos :]
        if self._is_closed:
            return pos + len(self.text) - copied
        self.is_over = len(self.text) > MAX_BYTES and data[end - 1] == NEWLINE
        return end

    def _ends_before_line(self, indent: int, first: int) -> bool:
        last, in_string = self.brackets.last, bool(self.brackets.quote)
        if first in b"\n`~":
            return True
        if first == OPEN_OBJECT:
            return indent <= self.place.indent and last not in b"[,:"
        return not goes_on(self.place, indent, first, last, in_string)

    def _after_closer(self, cursor: Cursor) -> int | Undecided:
        rest = cursor.peek_line(cursor.pos)[:AFTER_VALUE]
        if len(rest) < AFTER_VALUE and not rest.endswith(b"\n"):
            return WAIT
        if has_more_members(rest):
            self._is_closed, self.brackets.tangled = False, True
        else:
            self.is_over, self.words_follow = True, has_words(rest)
        return cursor.pos


def values_in(text: bytes) -> Iterator[Any]:
    """The objects and lists of a text. Raises ValueError if it holds anything else."""
    pos = whitespace(text).end()
    while pos < len(text):
        walker = Walker()
        walker.pos = pos
        if text[pos] not in b"{[" or walker.run(text) != "whole":
            raise ValueError("not only JSON")
        yield loads(text[pos : walker.pos])
        pos = whitespace(text, walker.pos + text.startswith(b",", walker.pos)).end()
