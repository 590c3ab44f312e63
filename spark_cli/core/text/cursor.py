"""A position in the part of a reply that is not yet sorted into prose and JSON."""

from ...scanners.scan import LOOKAHEAD, NEWLINE

PIECE = 1024
BACKTICK, TILDE = b"`~"


class Cursor:
    """What a reader can't judge yet it leaves here, and meets again with the next text."""

    def __init__(self) -> None:
        self.data = b""
        self.pos = 0
        self.line = 1
        self.at_line_start = True
        self.is_final = False
        """The reply is over, and the last newline in `data` only stands for its end."""
        self._found: dict[bytes, int] = {}

    def add(self, text: bytes) -> None:
        self.data, self.pos = self.data[self.pos :] + text, 0
        self._found.clear()

    def pass_over(self, text: bytes) -> bool:
        """Fast path: let a token from the middle of a line go by, if it has no fence mark."""
        is_plain = not self.at_line_start and self.pos == len(self.data) and len(text) < PIECE
        if not is_plain or NEWLINE in text or BACKTICK in text or TILDE in text:
            return False
        self.data, self.pos = b"", 0
        return True

    def put_back(self, text: bytes, line: int, at_line_start: bool) -> None:
        """Take back the text that a reader was given past the end of its value."""
        if self.data.endswith(text, 0, self.pos):
            self.pos -= len(text)
            self._found = {byte: at for byte, at in self._found.items() if byte not in text}
        else:
            self.data, self.pos = text + self.data[self.pos :], 0
            self._found.clear()
        self.line, self.at_line_start = line, at_line_start

    def find(self, byte: bytes) -> int:
        """The next place of a byte, or the end. It is remembered, so no text is searched twice."""
        found = self._found.get(byte, -1)
        if found < self.pos:
            found = self.data.find(byte, self.pos)
            found = self._found[byte] = len(self.data) if found < 0 else found
        return found

    def line_end(self) -> int:
        """Just past the newline, or the end of what has come of this line."""
        end = self.find(b"\n")
        return end + (end < len(self.data))

    def piece_end(self, size: int = PIECE) -> int:
        """Like `line_end`, but near, for a reader that may stop early."""
        return self.whole_character(min(self.line_end(), self.pos + size))

    def whole_character(self, end: int) -> int:
        """The nearest place from `end` on that splits no character."""
        while end < len(self.data) and self.data[end] & 0xC0 == 0x80:
            end += 1
        return end

    def unmarked_lines_end(self, limit: int) -> int:
        """The end of the whole lines before `limit` that can't be fences, or else 0."""
        mark = min(self.find(b"`"), self.find(b"~"), limit)
        return self.data.rfind(b"\n", self.pos, mark) + 1

    def peek_line(self, start: int) -> bytes:
        return self.data[start : min(self.line_end(), start + LOOKAHEAD)]

    def take(self, end: int) -> bytes:
        if text := self.data[self.pos : end]:
            self.pos = end
            self.line += text.count(NEWLINE)
            self.at_line_start = text[-1] == NEWLINE
        return text

    def take_prose(self, end: int) -> bytes:
        text = self.take(end)
        return text[:-1] if self.is_final and end == len(self.data) else text
