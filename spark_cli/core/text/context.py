"""What the prose before a bracket says about it, and which lines of prose are bits of JSON."""

from ...scanners.ahead import MEMBER_LINE
from ...scanners.scan import lazy, spaces, width
from .openers import TOKEN

_KEPT = 256

_BULLET = rb"[-+*][ \t]|\xe2\x80\xa2|\d{1,9}[.)]"
_NO_WORDS = lazy(
    rb"(?:<\|(?:start|channel)\|>.*<\|message\|>)?(?:[\s>,;]|`{3}|%s|%s)*(?:<\w{1,30})?"
    % (TOKEN, _BULLET)
)
_CODE_BEFORE = lazy(
    rb"""(?x) (?: (?: [=(] | => | \breturn | \byield | \w\(.*\) ) [ \t]*
               | ["'\\$%@^_] | [A-Za-z0-9](?<!json)(?<!JSON) ) \Z
      | \w\( (?: [^()] | \([^()]*\) )* \Z
      | \A[ \t]*//
      | (?: \A[ \t]* | [{,:>][ \t]* ) "[^"]*" [ \t]* : [ \t]* \Z"""
)
_CODE_GOES_ON = lazy(
    rb"""(?x) (?: [\[{(] | [^=]=>? | \breturn | [=(][ ]?["'`]+ | [ ]'
                | <<-?[ ]?["']?\w+["']? ) \Z"""
)
_ASIDE = lazy(rb'[^=(]*[A-Za-z,] [("]')
_WORDS_THEN_RETURN = lazy(rb"[^=(]*(?:[A-Za-z,] (?:return|yield)|\w =>)[ \t]*")
NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"{}[]()")
_CLOSERS_OR_MEMBERS = lazy(rb"""[\s,]*[}\]]|.*["']\s*:|.*\w:.*[}\]][\s,]*\Z""")
_INSIDE_JSON = lazy(rb"""\s*(?:["'{}\[\]]|-?\d[\d.]*,?\s*\Z|true|false|null)""")


def has_words(text: bytes) -> bool:
    """Whether a text is more than spaces, bullets, numbers, tags and special tokens."""
    return len(text) > _KEPT or not _NO_WORDS.fullmatch(text)


def may_be_code(prose: bytes) -> bool:
    """Whether a bracket after this prose could be taken for a part of some code."""
    above, _, line = prose.rpartition(b"\n")
    if line.startswith((b" ", b"\t")) and above.strip():
        return True
    if len(line) > _KEPT or line.translate(None, NOT_BRACKETS) or _CODE_BEFORE.search(line):
        return True
    ending = above[above.rfind(b"\n") + 1 :].rstrip()[-24:]
    return ending.endswith(b",") or bool(_CODE_GOES_ON.search(ending))


class Leftover:
    """Lines of members or closers that have no opening bracket."""

    def __init__(self, head: bytes) -> None:
        self.head, self.lines = head, 0
        self.is_reported = False


class _Line:
    """The two ends of a line of prose, and its brackets."""

    __slots__ = ("has_stray_closer", "head", "open", "tail")

    def __init__(self) -> None:
        self.head = self.tail = b""
        self.open = bytearray()
        self.has_stray_closer = False

    @property
    def depth(self) -> int:
        return len(self.open) - self.open.count(b"(")


class Context:
    """Is given the prose outside fences, in pieces that each lie within one line."""

    def __init__(self, at_line_start: bool = True) -> None:
        self.lines_with_words = 0
        self.line_above = b""
        """The last byte of the latest line that was not blank, unless a value came after it."""
        self.indent = 0
        self._line = _Line()
        self._is_mid_line = not at_line_start
        self._open_above = 0
        self._code_indent: int | None = None
        """The indentation of the line that opened the code. Deeper lines are inside it."""
        self._code_goes_on = False
        self._leftover: Leftover | None = None
        self.is_below_value = False
        """The line above, or the start of this one, is the end of an unfenced value."""

    @property
    def is_blank(self) -> bool:
        """Whether the line so far is only its indentation."""
        return not (self._is_mid_line or self._line.tail.strip(b" \t"))

    @property
    def leads_line(self) -> bool:
        return not has_words(self._line.tail)

    @property
    def follows_opener(self) -> bool:
        return self._line.tail.endswith((b"{", b"["))

    @property
    def follows_colon(self) -> bool:
        return self._line.tail.rstrip(b" \t*`").endswith(b":")

    @property
    def is_inside_code(self) -> bool:
        """Whether a bracket here is nested in something that was not taken for JSON."""
        return self._line.depth > 0 or self._is_code_line()

    @property
    def follows_code(self) -> bool:
        return bool(_CODE_BEFORE.search(self._line.tail))

    @property
    def opens_aside(self) -> bool:
        """Whether what looks like code may be a sentence: `see (`, `say "` or `I'd return`."""
        tail = self._line.tail
        return bool(_ASIDE.fullmatch(tail) or _WORDS_THEN_RETURN.fullmatch(tail))

    def add(self, text: bytes) -> Leftover | None:
        """Returns the leftover lines that end here, once they are known to be no mere notes."""
        line = self._line
        if self.is_blank:
            self.indent = min(_KEPT, self.indent + width(spaces(text)[0]))
        for bracket in text.translate(None, NOT_BRACKETS):
            self._count(bracket)
        line.head += text[: _KEPT - len(line.head)]
        line.tail = (line.tail + text)[-_KEPT - 1 :]
        return self._end_line() if text.endswith(b"\n") else None

    def add_value(self, ends_line: bool, broken_indent: int | None = None) -> None:
        """A value has been read. Lines deeper than a broken one may be parts of it."""
        self._line, self._open_above, self.line_above = _Line(), 0, b""
        self._code_indent, self._code_goes_on = broken_indent, False
        self._is_mid_line, self._leftover, self.is_below_value = not ends_line, None, False
        if ends_line:
            self.indent = 0

    def _count(self, bracket: int) -> None:
        """Any closer matches any opener, as in the interval [0, 1), but `)` matches no `{`."""
        opened = self._line.open
        if bracket in b"{[(":
            opened += bytes([bracket]) * (len(opened) < _KEPT)
        elif bracket == ord(")"):
            del opened[len(opened) - opened.endswith((b"(", b"[")) :]
        elif self._line.depth:
            del opened[len(opened.rstrip(b"(")) - 1 :]
        elif opened and bracket == ord("]"):
            opened.pop()
        elif self._open_above:
            self._open_above -= 1
        else:
            self._line.has_stray_closer = True

    def _is_code_line(self) -> bool:
        return self._code_goes_on or (
            self._code_indent is not None and self.indent > self._code_indent
        )

    def _end_line(self) -> Leftover | None:
        line, is_code = self._line, self._is_code_line()
        text, depth = line.tail.rstrip(), line.depth
        if _CODE_GOES_ON.search(text[-24:]):
            goes_on = is_code or not _WORDS_THEN_RETURN.fullmatch(text)
        else:
            goes_on = text.endswith(b",") and (is_code or depth > 0)
        leftover = self._follow_leftover(line, is_code)
        if text:
            self.line_above = text[-1:]
            self.lines_with_words += not self._leftover and has_words(line.tail)
            if not is_code:
                self._code_indent = self.indent if goes_on or depth else None
        self._line, self.indent, self._code_goes_on = _Line(), 0, goes_on
        self._open_above += depth
        self._is_mid_line = self.is_below_value = False
        return leftover

    def _follow_leftover(self, line: _Line, is_code: bool) -> Leftover | None:
        """Members alone may be a model's notes, unless they directly follow a value."""
        if not (self._leftover and _INSIDE_JSON.match(line.head)):
            if line.has_stray_closer:
                starts = _CLOSERS_OR_MEMBERS.match(line.head)
            else:
                starts = None if is_code or self._open_above else MEMBER_LINE.match(line.head)
            self._leftover = Leftover(line.head) if starts else None
        if not (leftover := self._leftover) or leftover.is_reported:
            return None
        leftover.lines += 1
        leftover.is_reported = line.has_stray_closer or self.is_below_value
        return leftover if leftover.is_reported else None
