"""Decides when to show the object that a parser is building, as far as that is certain.

Each partial value is a copy, which costs as much as the text is long. So past `_EVERY_CHUNK`
characters they are spaced by growth, and the total stays linear. Past `LONG_TEXT` they stop.
"""

import marshal
from collections.abc import Callable
from typing import Any

from ..jsonio import LONG_TEXT, Object, dumps, loads
from ..patterns import pattern
from ..reading.findings import Broken, Settings
from ..reading.parser import Parser, unescaped
from ..reading.text import Text

_EVERY_CHUNK, _GROWTH = 4096, 32
# The end of a string whose meaning the next characters may change: an unfinished escape, or the
# first half of a surrogate pair. With repair, also what may become a LaTeX command.
_UNSURE = r"(?<!\\)(?:\\\\)*(%s(?:\\u[dD][89abAB]..)?(?:\\(?:u.{0,3})?)?)\Z"
_UNSURE_END = {False: pattern(_UNSURE % ""), True: pattern(_UNSURE % r"\\[bfnrt][a-z]*|")}

Path = list[str | int] | None  # It leads to a string that is still growing.


class Preview:
    def __init__(self, show: Callable[[Object, Path], None], settings: Settings) -> None:
        self._show, self._settings = show, settings
        self._parser: Parser | None = None
        self._size = 0
        self._shown: tuple[bytes, Path] | None = None

    def update(self, parser: Parser, text: Text) -> None:
        if parser is not self._parser:
            self._parser, self._size, self._shown = parser, 0, None
        size = text.offset - parser.start
        is_due = size <= _EVERY_CHUNK or (size - self._size) * _GROWTH >= size
        if not (is_due and size <= LONG_TEXT and parser.open and type(parser.open[0]) is dict):
            return
        steps, self._size = list(zip(parser.open, parser.keys, strict=True)), size
        value: Any = None
        if parser.string_start is not None:
            value = self._string_so_far(text.since(parser.string_start))
        is_growing = value is not None and not text.window.startswith('"', text.pos)
        path = [len(each) if key is None else key for each, key in steps] if is_growing else None
        for container, key in reversed(steps):
            if value is None:
                value = container
            else:
                value = [*container, value] if key is None else {**container, key: value}
        self.show(parser, value, path)

    def _string_so_far(self, body: str) -> str | None:
        if "\\" not in body:
            return body
        repair = self._settings.repair
        unsure = _UNSURE_END[repair].search(body, max(0, len(body) - 64))
        try:
            return unescaped(body[: unsure and unsure.start(1)], not repair, self._settings)[0]
        except Broken:
            return None

    def show(self, parser: Parser, value: Any, path: Path = None) -> None:
        """Show a value, unless it is unchanged, or is a whole one that has had no partial ones."""
        if parser is not self._parser or not self._size:
            return
        unpack: Callable[[bytes], Any] = marshal.loads
        try:  # This is the fastest deep copy, and its version 2 gives equal values equal bytes.
            packed = marshal.dumps(value, 2)
        except ValueError:  # The value has a `Number`.
            packed, unpack = dumps(value, self._size), loads
        if (packed, path) != self._shown:
            self._shown = packed, path
            self._show(unpack(packed), path)
