"""Drops terminal escape sequences, and undoes the word wrap of `ollama run`.

To wrap, ollama moves back over the unfinished word, erases it, and writes it again on a new line.
The first copy has gone downstream by then, so it is the second that is dropped.
"""

import re

_ESCAPE = re.compile(
    rb"(?P<wrap>(?:\x1b\[(?P<columns>\d{1,3})D)?\x1b\[K\n)"
    rb"|\x1b\[[0-?]{0,64}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\x1b[()][0B]"
)
_UNFINISHED = re.compile(
    rb"(?:\x1b\[\d{1,3}D)?"
    rb"(?:\x1b(?:\[K|\[[0-?]{0,64}[ -/]{0,4}|\][^\x07\x1b\n]{0,2048}\x1b?|[()])?)?\Z"
)


class Escapes:
    def __init__(self) -> None:
        self.held = b""
        self._tail = b""
        self._repeated = ""
        """What is left of the word that the next text will repeat."""

    def feed(self, text: bytes) -> bytes:
        text, self.held = self.held + text, b""
        kept, pos = [], 0
        while (start := text.find(b"\x1b", pos)) >= 0:
            kept.append(self._plain(text[pos:start]))
            if _UNFINISHED.match(text, start):
                self.held = text[start:]
                return b"".join(kept)
            escape = _ESCAPE.match(text, start)
            pos = escape.end() if escape else start + 1
            if not escape:
                kept.append(self._plain(b"\x1b"))
            elif escape["columns"]:
                self._repeated = self._last_word(int(escape["columns"]))
            elif escape["wrap"] and self._tail[-1:] != b" " and self._tail[-1:].isascii():
                kept.append(self._plain(b"\n"))  # Ollama wraps with no move only between words.
        return b"".join([*kept, self._plain(text[pos:])])

    def _plain(self, text: bytes) -> bytes:
        if self._repeated and text:
            new = text.decode()
            while self._repeated and new.startswith(self._repeated[0]):
                new, self._repeated = new[1:], self._repeated[1:]
            text, self._repeated = new.encode(), "" if new else self._repeated
        self._tail = (self._tail + text[-1024:])[-1024:]
        return text

    def _last_word(self, columns: int) -> str:
        from unicodedata import combining, east_asian_width

        tail = self._tail.decode(errors="ignore")
        start = len(tail)
        while start and columns > 0:
            start -= 1
            columns -= 0 if combining(tail[start]) else 1 + (east_asian_width(tail[start]) in "WF")
        return tail[start:]
