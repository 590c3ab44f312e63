"""Reads a value that no fence surrounds, sure or doubtful, and stops where the prose resumes."""

from typing import NamedTuple

from ...jsonio import MAX_BYTES
from ...scanners.scan import LOOKAHEAD, NEWLINE, OPEN_OBJECT, run_of, spaces, width
from .delivery import Setting
from .objects import ObjectReader
from .states import AFTER_VALUE, Broken, Walking, Whole, has_more_members

_object_lines = run_of(rb"(?:\{[^\n]*\}\n){0,256}")
_MOST_EARLY_MENDS = 4


class Rest(NamedTuple):
    """The text that came after the JSON. Reading has stopped there."""

    text: bytes
    line: int
    at_line_start: bool


class ProseReader(ObjectReader):
    """It may be given more than the value. What it has no use for, it leaves in `rest`."""

    rest: Rest | None = None

    def open(self, setting: Setting, indent: int = 0, opens_list: bool = False) -> None:
        super().open(setting, indent, opens_list)
        self.rest, self._is_eager = None, True
        self.blank_lines = 0
        """How many have come since the latest value."""
        self._openers = b""
        """The first byte of the first value and, if there are more, of the latest."""

    @property
    def may_hand_back(self) -> int:
        """At most this many of the latest bytes will turn out to be the `rest`."""
        state, data = self._value.state, self._text.data
        if isinstance(state, Walking) and len(data) < LOOKAHEAD and NEWLINE not in data:
            return 0
        return len(data) + (len(self._list.text.data) if self._list else 0) + LOOKAHEAD

    def drain(self) -> None:
        super().drain()
        if self._delivery.setting == "sentence" and self._openers and not self._value.state:
            self._stop()

    def show(self) -> None:
        if self._delivery.setting != "sentence":
            super().show()

    def _begin(self) -> None:
        self._openers, self.blank_lines = self._openers[:1] + self._text.data[:1], 0
        super()._begin()

    def _between_values(self) -> bool:
        return self._after_value() if self._openers else super()._between_values()

    def _after_value(self) -> bool:
        """Blank lines go with a sure value. So does an object on its line, or below damage."""
        text = self._text
        start = spaces(text.data, 0, LOOKAHEAD).end()
        if self._delivery.setting == "sentence":
            self._stop()
        elif start == len(text.data):
            return False
        elif text.data[start] == NEWLINE:
            self.blank_lines += self._is_at_line_start
            text.take(start + 1)
        elif text.data[start] == OPEN_OBJECT and (
            self.broken_indent is not None or not self._is_at_line_start
        ):
            text.take(start)
            self._begin()
        elif not self._take_lines_below():
            self._stop()
        return True

    @property
    def _is_at_line_start(self) -> bool:
        return self._text.leads_line and not self._text.indent

    def _take_lines_below(self) -> bool:
        """Below an unfenced object, each line that is a valid object is as sure as it was."""
        text = self._text
        if self._openers != b"{" or self._path is not None or not self._is_at_line_start:
            return False
        size, _ = self._take_object_lines(bytes(_object_lines(text.data)[0]), text.line)
        if size:
            self.blank_lines = 0
        return bool(text.take(size))

    def _check_text_after(self, whole: Whole) -> bool:
        if (are_words := self._are_words_at(whole.end)) is None:
            return False
        if not are_words:
            return super()._check_text_after(whole)
        self._value.take(whole)
        self._stop()
        return True

    def _are_words_at(self, start: int) -> bool | None:
        """Whether prose follows a value that ends here. None if it is too early to say."""
        rest, newline, _ = bytes(self._text.data[start : start + AFTER_VALUE]).partition(b"\n")
        if not newline and len(rest) < AFTER_VALUE:
            return None
        return rest.strip(b" \t\r,")[:1] not in (b"", b"{") and not has_more_members(rest)

    def _stop(self) -> None:
        if not self.rest:
            line, at_line_start = self._text.line, self._is_at_line_start
            self.rest = Rest(self._text.take(), line, at_line_start)

    def _lacks_quote(self, broken: Broken) -> bool:
        """A string that is still open after its line's last closer holds no more lines."""
        return broken.brackets.last in b"}]" and broken.valid_to >= broken.brackets.pos

    def ends_within_line(self, broken: Broken, end: int) -> bool | None:
        data, brackets = self._text.data, broken.brackets
        if broken.is_words or broken.head:
            return False
        while broken.has_just_closed or brackets.scan(data, min(end, MAX_BYTES), until_closed=True):
            are_words = self._are_words_at(brackets.pos)
            broken.has_just_closed = are_words is None
            if are_words is None:
                return None
            if are_words:
                self._value.give_up(broken, went_on=False)
                self._stop()
                return True
        is_miscounted = data[end - 1] == NEWLINE and end < MAX_BYTES and not brackets.balanced
        return is_miscounted and self._ends_if_mended(broken, end)

    def _ends_if_mended(self, broken: Broken, end: int) -> bool:
        """A stray quote upsets the count of brackets, and no fence ends an unfenced value. So it
        ends at a line's last closer if repair can account for all up to there.
        """
        data = self._text.data
        start = data.rfind(b"\n", 0, end - 1) + 1
        size = max(data.rfind(b"}", start, end), data.rfind(b"]", start, end)) + 1
        is_outermost = width(spaces(data, start)[0]) <= broken.place.indent
        if not (size and is_outermost and broken.early_mends < _MOST_EARLY_MENDS):
            return False
        broken.early_mends += 1
        text = bytes(data[:size])
        rest = bytes(data[size:end])
        if rest.startswith(b",") or has_more_members(rest) or not self._delivery.can_mend(text):
            return False
        broken.brackets.pos = size if rest.strip() else end
        self._value.give_up(broken, went_on=False)
        return True
