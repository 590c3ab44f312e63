"""Drops terminal escape sequences, and undoes the word wrap of `ollama run`.

To wrap, ollama moves back over the unfinished word, erases it, and writes it again on a new line.
The first copy has gone downstream by then, so it is the second that is dropped.
"""

from ..patterns import pattern

# A wrap, a colour or cursor code, a window's title, or a choice of character set.
_ESCAPE = pattern(
    r"(?P<wrap>(?P<back>\x1b\[\d{1,3}D)?\x1b\[K\n)"
    r"|\x1b\[[0-?]{0,64}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\x1b[()][0B]"
)
# The start of one of those, at the end of the text so far.
_UNFINISHED = pattern(
    r"(?:\x1b\[\d{1,3}D)?"
    r"(?:\x1b(?:\[K|\[[0-?]{0,64}[ -/]{0,4}|\][^\x07\x1b\n]{0,2048}\x1b?|[()])?)?\Z"
)
_LONGEST_WORD = 512


class TerminalCodes:
    _held = _tail = ""
    """The start of an escape sequence, and the end of the text that has gone downstream."""
    _word = _repeat = ""
    """After a wrap: the word before it, and the text so far that may repeat the end of that."""

    def remove(self, text: str, final: bool = False) -> str:
        if not (self._held or self._word or "\x1b" in text):
            self._tail = (self._tail + text[-_LONGEST_WORD:])[-_LONGEST_WORD:]
            return text
        text, self._held = self._held + text, ""
        kept, pos = [], 0
        while (start := text.find("\x1b", pos)) >= 0:
            kept.append(self._plain(text[pos:start]))
            if _UNFINISHED.match(text, start):
                self._held, pos = text[start:], len(text)
                break
            escape = _ESCAPE.match(text, start)
            pos = escape.end() if escape else start + 1
            if not escape:
                kept.append(self._plain("\x1b"))
            elif escape["back"]:
                kept.append(self._plain("", final=True))
                self._word = self._tail.rpartition(" ")[2].rpartition("\n")[2]
            elif escape["wrap"] and self._tail[-1:] != " " and self._tail[-1:].isascii():
                kept.append(self._plain("\n"))  # Ollama wraps with no move only between words.
        return "".join([*kept, self._plain(text[pos:], final)])

    def _plain(self, text: str, final: bool = False) -> str:
        """Drops the longest end of the word that the text repeats."""
        text, self._repeat = self._repeat + text, ""
        while self._word and not text.startswith(self._word):
            if self._word.startswith(text) and not final:
                self._repeat = text
                return ""
            self._word = self._word[1:]
        text, self._word = text[len(self._word) :], ""
        self._tail = (self._tail + text[-_LONGEST_WORD:])[-_LONGEST_WORD:]
        return text
