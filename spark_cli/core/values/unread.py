"""The text that a reader has been given and has not yet disposed of."""

from typing import NamedTuple

from ...scanners.scan import spaces, width


class Place(NamedTuple):
    """Where a value starts."""

    line: int
    indent: int
    leads_line: bool


class Unread:
    """A buffer that knows the line, indentation and offset of its first byte."""

    __slots__ = ("data", "indent", "is_final", "leads_line", "line", "offset")

    def __init__(self, leads_line: bool = True) -> None:
        self.data = bytearray()
        self.line = 1
        self.indent = self.offset = 0
        self.leads_line = leads_line
        self.is_final = False
        """No more text will come."""

    def add(self, text: bytes, line: int) -> None:
        if not self.data:
            self.line = line
        self.data += text

    def add_after_gap(self, text: bytes, line: int) -> None:
        """Add text that starts on `line`, when another reader has had the lines before it."""
        self.line = line - self.data.count(b"\n")
        self.data += text

    def take(self, size: int | None = None) -> bytes:
        text = bytes(self.data[:size])
        del self.data[:size]
        self.offset += len(text)
        line_start = text.rfind(b"\n") + 1
        if line_start:
            self.line += text.count(b"\n")
            self.indent, self.leads_line = 0, True
        if self.leads_line and line_start < len(text):
            blank = spaces(text, line_start)
            self.indent += width(blank[0])
            self.leads_line = blank.end() == len(text)
        return text
