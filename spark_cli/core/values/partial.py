"""Partial values: the object that is being written, as far as it is certain.

A value is made by closing the settled part of the text and reading that. It costs as much as
the text is long, so past `EVERY_CHUNK` bytes values are spaced by growth, and the total stays
linear. Past `LARGE` they stop, since each would take as much memory as the record.
"""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...events import Partial
from ...jsonio import Object, loads, pointer
from ...scanners.scan import BACKSLASH
from ...scanners.syntax import Walker

if TYPE_CHECKING:
    from ...schema import Schema

EVERY_CHUNK = 4096
GROWTH = 32
LARGE = 2 << 20

_MOST_VALUES = 400_000
_HIGH_SURROGATE = re.compile(rb"\\u[dD][89abAB]\w\w")


class Preview:
    def __init__(self, emit: Callable[[Partial], None], schema: "Schema | None") -> None:
        self._emit = emit
        self._schema = schema
        self._walker: Walker | None = None
        self._end = 0
        self._shown: tuple[Object, str | None] | None = None
        self._pointer = (0, "")
        self._open_steps: list[str | int] = []

    def update(self, walker: Walker, text: bytearray) -> None:
        if walker is not self._walker:
            self._walker, self._end, self._shown, self._pointer = walker, 0, None, (0, "")
        in_string = walker.in_value_string
        end = walker.pos if in_string else walker.settled
        grown = end - self._end
        is_due = end <= EVERY_CHUNK or grown * GROWTH >= end or not walker.openers
        if grown > 0 and is_due and walker.pos <= LARGE:
            self._end = end
            self._show(walker, text, end, in_string)

    def finish(self, walker: Walker, text: bytearray) -> None:
        """Bring a value that has been shown up to the whole object."""
        if walker is self._walker:
            self.update(walker, text)

    def _show(self, walker: Walker, text: bytearray, end: int, in_string: bool) -> None:
        head, pointer = bytes(text[:end]), None
        if end > _MOST_VALUES and head.count(b",") > _MOST_VALUES:
            return
        if in_string:
            head, pointer = _without_half_pair(head) + b'"', self._open_string(walker)
        try:
            data = loads(head + walker.closers)
        except ValueError:
            return  # A number beyond all range: the reader reports it when the object ends.
        steps = self._open_steps if in_string else ()
        if self._schema:
            self._schema.shape.fill(data, steps)
        if (data, pointer) != self._shown:
            self._shown = data, pointer
            self._emit(
                Partial(data, pointer, self._schema.view(data, steps) if self._schema else data)
            )

    def _open_string(self, walker: Walker) -> str:
        if self._pointer[0] != walker.token:
            self._open_steps = walker.steps()
            self._pointer = walker.token, pointer(self._open_steps)
        return self._pointer[1]


def _without_half_pair(head: bytes) -> bytes:
    if BACKSLASH in head[-6:] and _HIGH_SURROGATE.fullmatch(head[-6:]):
        rest = head[:-6]
        if (len(rest) - len(rest.rstrip(b"\\"))) % 2 == 0:
            return rest
    return head
