"""A position in the part of a reply that is not yet sorted into prose and JSON."""

from ...scanners.scan import LOOKAHEAD, NEWLINE

_PIECE = 1024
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
        self.guessed_to = 0
        """No value before here is guessed at, which keeps failed guesses linear."""
        self._found: dict[bytes, int] = {}

    def add(self, text: bytes) -> None:
        self.data, self.pos = self.data[self.pos :] + text, 0
        self.guessed_to = 0
        self._found.clear()

    def pass_over(self, text: bytes) -> bool:
        """Fast path: let a token from the middle of a line go by, if it has no fence mark."""
        is_plain = not self.at_line_start and self.pos == len(self.data) and len(text) < _PIECE
        if not is_plain or NEWLINE in text or BACKTICK in text or TILDE in text:
            return False
        self.data, self.pos = b"", 0
        return True

    def put_back(self, text: bytes, line: int) -> None:
        """Step back over the text that was taken last, from the middle of `line` on."""
        if len(text) <= self.pos:
            self.pos -= len(text)
            if NEWLINE in text[:-1] or any(mark in text for mark in b"`~"):
                self._found.clear()
            elif text.endswith(b"\n"):
                self._found[b"\n"] = self.pos + len(text) - 1
        else:
            self.data, self.pos = text + self.data[self.pos :], 0
            self.add(b"")
        self.line, self.at_line_start = line, False

    def find(self, byte: bytes) -> int:
        """The next place of a byte, or the end. It is remembered, so no text is searched twice."""
        found = self._found.get(byte, -1)
        if found < self.pos:
            found = self.data.find(byte, self.pos)
            found = self._found[byte] = len(self.data) if found < 0 else found
        return found

    def line_end(self) -> int:
        """Just past the newline, or the end of what has come of this line."""
        return min(self.find(b"\n") + 1, len(self.data))

    def piece_end(self) -> int:
        """Like `line_end`, but near, for a reader that may stop early. No character is split."""
        end = min(self.line_end(), self.pos + _PIECE)
        while end < len(self.data) and self.data[end] & 0xC0 == 0x80:
            end += 1
        return end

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
