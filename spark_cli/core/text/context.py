"""What the prose before a bracket says about it: that it starts its line, or is part of code."""

import re

from ...scanners.scan import spaces, width

_KEPT = 256

_TOKEN = rb"<[^<>\n]{1,80}>|\[\|?/?[A-Z][A-Z_]{2,30}\|?\]|\[\|endofturn\|\]|`{3}"
_BULLET = rb"[-+*][ \t]|\xe2\x80\xa2|\d{1,9}[.)]"
_NO_WORDS = re.compile(
    rb"(?:<\|(?:start|channel)\|>.*<\|message\|>)?(?:[\s>,]|%s|%s)*(?:<\w{1,30})?"
    % (_TOKEN, _BULLET)
)
_CODE_BEFORE = re.compile(
    rb"""(?x) (?: (?: [=(] | => | \breturn | \byield | \w\(.*\) ) [ \t]*
               | ["'\\$%@^_] | [A-Za-z0-9](?<!json)(?<!JSON) ) \Z
      | \w\( (?: [^()] | \([^()]*\) )* \Z
      | \A[ \t]*//
      | (?: \A[ \t]* | [{,][ \t]* ) "[^"]*" [ \t]* : [ \t]* \Z"""
)
_CODE_GOES_ON = re.compile(
    rb"""(?x) (?: [\[{(] | [^=]=>? | \breturn | [=(][ ]?["'`]+ | [ ]'
                | <<-?[ ]?["']?\w+["']? ) \Z"""
)
_ENDS_NO_CODE = (b".", b";", b":", b")", b"*", b"}", b",")  # These spare most lines the search.
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"{}[]")


def has_words(text: bytes) -> bool:
    """Whether a text is more than spaces, bullets, numbers, tags and special tokens."""
    return len(text) > _KEPT or not _NO_WORDS.fullmatch(text)


class Context:
    """Is given the prose outside fences, in pieces that each lie within one line."""

    def __init__(self, at_line_start: bool = True) -> None:
        self.lines_with_words = 0
        self.last_line = b""
        """The end of the latest line that was not blank. A value counts as a line of its own."""
        self.indent = 0
        self._line = b""
        self._is_mid_line = not at_line_start
        self._depth = 0
        self._code_indent: int | None = None
        """The indentation of the line that opened the code. Deeper lines are inside it."""
        self._code_goes_on = False

    @property
    def is_blank(self) -> bool:
        """Whether the line so far is only its indentation."""
        return not (self._is_mid_line or self._line.strip(b" \t"))

    @property
    def leads_line(self) -> bool:
        return not has_words(self._line)

    @property
    def is_inside_code(self) -> bool:
        """Whether a bracket here is nested in something that was not taken for JSON."""
        return self._depth > 0 or self._is_code_line()

    @property
    def follows_code(self) -> bool:
        return bool(_CODE_BEFORE.search(self._line))

    def add(self, text: bytes) -> None:
        if self.is_blank:
            self.indent = min(_KEPT, self.indent + width(spaces(text)[0]))
        for bracket in text.translate(None, _NOT_BRACKETS):
            self._depth = self._depth + 1 if bracket in b"{[" else max(0, self._depth - 1)
        self._line = (self._line + text)[-_KEPT - 1 :]
        if text.endswith(b"\n"):
            self._end_line()

    def add_value(self, broken_indent: int | None = None, ends_line: bool = False) -> None:
        """A value has been read. Lines deeper than a broken one may be parts of it."""
        self._line, self._depth, self.last_line = b"", 0, b""
        self._code_indent, self._code_goes_on = broken_indent, False
        self._is_mid_line = not ends_line
        if ends_line:
            self.indent = 0

    def _is_code_line(self) -> bool:
        return self._code_goes_on or (
            self._code_indent is not None and self.indent > self._code_indent
        )

    def _end_line(self) -> None:
        line, is_code = self._line.rstrip(), self._is_code_line()
        goes_on = (not line.endswith(_ENDS_NO_CODE) and bool(_CODE_GOES_ON.search(line[-24:]))) or (
            line.endswith(b",") and (is_code or self._depth > 0)
        )
        if line:
            self.last_line = line
            self.lines_with_words += has_words(self._line)
            if not is_code:
                self._code_indent = self.indent if goes_on or self._depth else None
        self._line, self._depth, self.indent, self._code_goes_on = b"", 0, 0, goes_on
        self._is_mid_line = False
