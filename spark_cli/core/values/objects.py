"""Reads the text inside a block: values one after another, and what stands between them."""

from itertools import count
from typing import TYPE_CHECKING, Any

from ...jsonio import LONG_TEXT, MAX_BYTES, dig, dumps
from ...scanners import faults
from ...scanners.faults import Fault
from ...scanners.scan import COMMA, LOOKAHEAD, NEWLINE, OPEN_OBJECT, spaces, whitespace
from ...scanners.whole import are_objects, leading_objects, one_object, split_object_lines
from ..options import Options
from .states import AtList, Broken, Walking, Whole, goes_on
from .unread import Place, Unread
from .value import Sink, ValueReader, ends_before_line

if TYPE_CHECKING:
    from .items import ListReader
    from .partial import Preview


class ObjectReader:
    """Takes text in pieces, each with its first line, and tells `sink` what it holds."""

    def __init__(self, sink: Sink, options: Options, preview: "Preview | None" = None) -> None:
        self._sink = sink
        self._options = options
        self._preview = preview
        self._path = options.item_path
        self._text = Unread()
        self._value = ValueReader(self._text, self, sink, options.repair, preview)
        self._list: ListReader | None = None
        self._last = 0
        """The latest byte that is not blank."""

    @property
    def is_idle(self) -> bool:
        return not self._text.data and not self._value.state

    def write(self, piece: bytes, line: int) -> None:
        if visible := piece.rstrip():
            self._last = visible[-1]
        (self._list.text if self._list else self._text).add(piece, line)
        is_due = piece.endswith(b"\n") or len(self._text.data) > MAX_BYTES
        if is_due or self._preview or self._path is not None:
            self.drain()

    def write_lines(self, text: bytes, line: int) -> None:
        """`write` for whole lines, with fast paths for an object a line, or one in all."""
        if self.is_idle and self._path is None and self._value.broken_indent is None:
            text, line = self._take_whole_objects(text, line)
        if text:
            self.write(text, line)

    def _take_whole_objects(self, text: bytes, line: int) -> tuple[bytes, int]:
        """Returns the text that is left, and its line."""
        if text.startswith(b"{\n") and text.endswith(b"\n}\n") and len(text) < LONG_TEXT:
            if (value := one_object(text)) is None:
                return text, line
            self._sink.object(value, line, text, False)
            return b"", line
        if not (lines := split_object_lines(text)):
            return text, line
        if self._sink.takes_unread_lines and are_objects(lines):
            self._sink.unread_lines(list(map(bytes.strip, lines)))
            return b"", line
        values, deliver = leading_objects(lines, text), self._sink.object
        for number, value, written in zip(
            count(line), values, map(bytes.strip, lines), strict=False
        ):
            deliver(value, number, written, True)
        return text[sum(map(len, lines[: len(values)])) + len(values) :], line + len(values)

    def drain(self) -> None:
        """Take steps until one needs more text."""
        while self._text.data and self._step():
            pass

    def show(self) -> None:
        if self._list or self._path is None:
            (self._list.value if self._list else self._value).show()

    def follows_closer(self) -> bool:
        """Whether the line so far ends in a closer or comma that is outside any string."""
        self.drain()
        value = self._list.value if self._list else self._value
        return self._last in b"}]," and not value.in_string

    def wants(self, indent: int, first: int) -> bool:
        """Whether a line that starts so could go on with the unfinished value."""
        if self._list and self._list.wants(indent, first):
            return True
        value = self._list.value if self._list else self._value
        state = value.state
        return state is not None and goes_on(
            state.place, indent, first, self._last, value.in_string
        )

    def close(self, cut: bool = False) -> bool:
        """End the block. With `cut` the whole text ends here: returns whether inside an object."""
        text = self._list.text if self._list else self._text
        if text.data or not text.leads_line:
            self.write(b"\n", text.line)
        is_inside = False
        while not self.is_idle:
            if not self._list:
                is_inside |= self._value.end(cut)
            else:
                self._list.end(cut, self._text.data)
                if cut:
                    self._text.take()
                    self._list, self._value.state, is_inside = None, None, True
            self.drain()
        self._text.indent, self._text.leads_line, self._last = 0, True, 0
        self._value.forget_damage()
        return is_inside

    def _step(self) -> bool:
        state = self._value.state
        if state is None:
            return self._between_values()
        if isinstance(state, Whole):
            return self._check_rest_of_line(state)
        if isinstance(state, Walking):
            return self._value.walk(state)
        if isinstance(state, AtList):
            return self._read_list(state)
        return self._value.skip(state)

    def _between_values(self) -> bool:
        text = self._text
        if text.data[0] in b"{[":
            self._value.begin(self._path)
        elif blank := whitespace(text.data).end():
            text.take(blank)
        else:
            self._value.begin(is_words=True)
        return True

    def _check_rest_of_line(self, whole: Whole) -> bool:
        data = self._text.data
        after = whole.checked = spaces(data, whole.checked, MAX_BYTES + LOOKAHEAD).end()
        if after == len(data):
            return False
        if data[after] == COMMA and not whole.has_comma:
            whole.has_comma, whole.checked = True, after + 1
        elif data[after] in (NEWLINE, OPEN_OBJECT):
            taken = after + (data[after] == NEWLINE)
            self._value.take(whole)
            self._text.take(taken - whole.end)
        else:
            self._value.state = Broken(whole.place, faults.CLOSED_EARLY, whole.end)
        return True

    def _read_list(self, state: AtList) -> bool:
        """The text up to the list stays in the buffer, and a `ListReader` gets the rest."""
        text, start = self._text, state.walker.pos
        if not self._list:
            from .items import ListReader

            self._list = ListReader(state.place, self._sink, self._options.repair, self._preview)
            self._list.text.add(
                bytes(text.data[start:]), text.line + text.data.count(b"\n", 0, start)
            )
            del text.data[start:]
        self._list.drain()
        if not (rest := self._list.rest):
            return False
        self._list = None
        text.add_after_gap(rest.text, rest.line)
        self._value.forget_damage()
        if rest.damage:
            fault, line = rest.damage
            self._value.state = Broken(Place(line, *state.place[1:]), fault, start)
        else:
            self._value.state = Walking(state.place, state.walker)
        return True

    def deliver(self, value: Any, line: int, text: bytes, as_written: bool) -> None:
        if self._path is not None:
            self._deliver_elements(dig(value, *self._path), line, text)
        elif isinstance(value, dict):
            self._sink.object(value, line, text, as_written)
        elif self._options.repair and value and all(isinstance(item, dict) for item in value):
            self._sink.problem("repaired", line, "a list of objects in place of lines", text)
            self._deliver_elements(value, line, text)
        else:
            self._sink.malformed(line, faults.A_LIST, text)

    def _deliver_elements(self, elements: Any, line: int, text: bytes) -> None:
        if not isinstance(elements, list):
            self._sink.malformed(line, Fault("shape", f"no list at '{self._options.items}'"), text)
            return
        for element in elements:
            if isinstance(element, dict):
                self._sink.object(element, line, dumps(element), False)
            else:
                self._sink.malformed(line, faults.BAD_ELEMENT, dumps(element))

    def ends_before_line(self, broken: Broken, indent: int, first: int) -> bool:
        return ends_before_line(broken, indent, first)

    def ends_within_line(self, broken: Broken, end: int) -> bool:
        return False
