"""Decides when to show the object that a parser is building, as far as that is certain.

Each partial value is a copy, which costs as much as the text is long. So past `_EVERY_CHUNK`
characters they are spaced by growth, and the total stays linear. Past `LONG_TEXT` they stop.
"""

from collections.abc import Callable
from contextlib import suppress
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
        size, repair = text.offset - parser.start, self._settings.repair
        is_due = size <= _EVERY_CHUNK or (size - self._size) * _GROWTH >= size
        if not (is_due and size <= LONG_TEXT and parser.open and type(parser.open[0]) is dict):
            return
        steps, self._size = list(zip(parser.open, parser.keys, strict=True)), size
        value: Any = None
        if parser.string_start is not None:
            body = text.since(parser.string_start)
            unsure = _UNSURE_END[repair].search(body, max(0, len(body) - 64))
            with suppress(Broken):
                value = unescaped(body[: unsure and unsure.start(1)], not repair, self._settings)[0]
        is_growing = value is not None and not text.window.startswith('"', text.pos)
        path = [len(container) if key is None else key for container, key in steps]
        for container, key in reversed(steps):
            if value is None:
                value = container
            else:
                value = [*container, value] if key is None else {**container, key: value}
        self.show(parser, value, path if is_growing else None)

    def show(self, parser: Parser, value: Any, path: Path = None) -> None:
        """Show a value, unless it is unchanged, or is a whole one that has had no partial ones."""
        if parser is self._parser and self._size and (shown := (dumps(value), path)) != self._shown:
            self._shown = shown
            self._show(loads(shown[0]), path)
