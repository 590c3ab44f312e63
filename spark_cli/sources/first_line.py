"""Refuses an event stream that has lost its line breaks. As text, its events would be records."""

import re

from ..errors import UnreadableInput

_FIELDS = ("data:", "event:", "id:", "retry:", ": ")
_ANOTHER_FIELD = re.compile(r'[\w}] {0,4}data: ?\{ ?"\w{1,40}" ?:')
"""No string of valid JSON can hold this, since its quotes would be escaped."""
_OVERLAP = 64


class FirstLine:
    def __init__(self) -> None:
        self._end = ""
        """The last characters of the line so far."""
        self._is_field = False

    def feed(self, data: str) -> bool:
        """Returns whether it needs to see more."""
        text = self._end + data
        if not self._is_field:
            text = text.lstrip()
            self._is_field = text.startswith(_FIELDS)
            if not (self._is_field or any(field.startswith(text) for field in _FIELDS)):
                return False
        line, *line_break = re.split(r"[\r\n]", text, maxsplit=1)
        if _ANOTHER_FIELD.search(line):
            raise UnreadableInput(
                "this is an event stream with no line breaks; pass its bytes as they came, "
                "as from iter_bytes() or iter_content(), or put a newline after each line"
            )
        self._end = line[-_OVERLAP:]
        return not line_break
