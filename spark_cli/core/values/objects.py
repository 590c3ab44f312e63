"""Reads the text that holds JSON: values one after another, and what stands between them."""

from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING, Any

from ...events import Partial
from ...jsonio import LONG_TEXT, MAX_BYTES
from ...options import Options
from ...scanners import faults
from ...scanners.ahead import value_goes_on
from ...scanners.scan import (
    CLOSE_OBJECT,
    COMMA,
    LOOKAHEAD,
    NEWLINE,
    OPEN_LIST,
    OPEN_OBJECT,
    spaces,
    whitespace,
    width,
)
from ...scanners.whole import are_objects, leading_objects, one_object, split_object_lines
from .delivery import Delivery, Setting, Sink
from .states import (
    AtList,
    Broken,
    Walking,
    Whole,
    goes_on,
    is_nested_though_flat,
    may_have_closed_early,
    resumes_object,
)
from .unread import Place, Unread
from .value import ValueReader, ends_before_line

if TYPE_CHECKING:
    from .items import ListReader


class ObjectReader:
    """Takes text in pieces, each with its first line, and tells `sink` what it holds."""

    def __init__(self, sink: Sink, options: Options, emit: Callable[[Partial], None]) -> None:
        self._sink = sink
        self._options = options
        self._path = options.item_path
        self._delivery = Delivery(sink, options, emit)
        self._text = Unread()
        self._value = ValueReader(self._text, self, self._delivery, are_elements=False)
        self._list: ListReader | None = None
        self._is_eager = False
        """Whether text is read as it comes. Waiting for its line to end is faster."""
        self._last = 0
        """The latest byte that is not blank."""

    @property
    def is_idle(self) -> bool:
        return not self._text.data and not self._value.state

    @property
    def broken_indent(self) -> int | None:
        return self._value.broken_indent

    @property
    def is_whole(self) -> bool:
        """Whether the text so far is a finished value that only waits for what follows it."""
        return isinstance(self._value.state, Whole)

    @property
    def in_string(self) -> bool:
        return self._innermost.in_string

    @property
    def may_go_on_below(self) -> bool:
        """Whether the text below a fence could still show something about an unfinished value."""
        is_unfinished = self._value.state and not self.is_whole
        return bool(is_unfinished) and not self._expects_object_a_line

    def open(self, setting: Setting, indent: int = 0, opens_list: bool = False) -> None:
        self._delivery.open(setting, opens_list)
        self._is_eager = (
            self._options.partial or self._delivery.opens_lists or self._path is not None
        )
        self._text.indent, self._text.leads_line, self._text.is_final = indent, True, False
        self._value.forget_damage()

    def add_no_closers(self) -> None:
        """The text goes on with the unfinished value further down, so no repair may close it."""
        self._delivery.may_add_closers = False

    def write_in_string(self, lines: bytes, line: int) -> None:
        """`write` for whole lines that are known to lie inside the open string."""
        self._delivery.in_string_to = line + lines.count(b"\n")
        self.write(lines, line)

    def write(self, piece: bytes, line: int) -> None:
        if visible := piece.rstrip(b" \t\r\n"):
            self._last = visible[-1]
        if self._list:
            self._list.text.add(piece, line)
            self._list.drain()
            if not self._list.rest:
                return
        else:
            self._text.add(piece, line)
        if self._is_eager or piece.endswith(b"\n") or len(self._text.data) > MAX_BYTES:
            self.drain()

    def write_lines(self, text: bytes, line: int) -> None:
        """`write` for whole lines, with fast paths for an object a line, or one in all."""
        if self._is_clear:
            text, line = self._take_whole_objects(text, line)
        if text:
            self.write(text, line)

    def drain(self) -> None:
        """Take steps until one needs more text."""
        while self._text.data and self._step():
            pass

    def show(self) -> None:
        if self._list or self._path is None:
            self._innermost.show()

    def follows_closer(self) -> bool:
        """Whether the line so far ends in a closer or comma that is outside any string."""
        self.drain()
        return self._last in b"}]," and not self.in_string

    def wants(self, indent: int, first: int) -> bool:
        """Whether a line that starts so could go on with the unfinished value."""
        if self._list and self._list.wants(indent, first):
            return True
        value = self._innermost
        state = value.state
        if isinstance(state, Whole) and not self._list:
            return resumes_object(state, indent, first)
        if isinstance(state, Walking) and state.walker.is_torn and self._last not in b"}]":
            return True  # A string goes on past a raw newline.
        if first == OPEN_OBJECT:
            return not self.is_idle or self.broken_indent is not None
        return state is not None and goes_on(
            state.place, indent, first, self._last, value.in_string
        )

    def close(self, cut: bool = False) -> bool:
        """End the block. With `cut` the whole text ends here: returns whether inside an object."""
        text = self._list.text if self._list else self._text
        self._text.is_final = True
        if not (text.data.endswith(b"\n") if text.data else text.leads_line or not self._list):
            self.write(b"\n", text.line)
        is_inside = False
        self.drain()
        while not self.is_idle:
            if isinstance(state := self._value.state, Whole):
                self._take(state, len(self._text.data))
            elif not self._list:
                is_inside |= self._value.end(cut)
            else:
                self._list.end(cut, self._text.data)
                if cut:
                    self._text.take()
                    self._list, self._value.state, is_inside = None, None, True
            self.drain()
        return is_inside

    @property
    def _innermost(self) -> ValueReader:
        """The reader of the open list's elements, or else that of the top-level values."""
        return self._list.value if self._list else self._value

    @property
    def _expects_object_a_line(self) -> bool:
        is_named = self._delivery.setting == "named fence"
        return is_named and self._options.policy.expects_object_a_line

    @property
    def _is_clear(self) -> bool:
        """Whether the next object is a record whatever came before it."""
        return self.is_idle and self._path is None and self._value.broken_indent is None

    def _take_whole_objects(self, text: bytes, line: int) -> tuple[bytes, int]:
        """Returns the text that is left, and its line."""
        if text.startswith(b"{\n") and text.endswith(b"\n}\n") and len(text) < LONG_TEXT:
            if (value := one_object(text)) is None:
                return text, line
            self.deliver(value, line, text[:-1], False)
            return b"", line
        if self._delivery.expects_envelope and (first := text.find(b"\n") + 1) < len(text):
            self.write(text[:first], line)  # The first value tells whether the rest need a look.
            text, line = text[first:], line + 1
        if self._delivery.expects_envelope or not self._is_clear:
            return text, line
        size, lines = self._take_object_lines(text, line)
        return text[size:], line + lines

    def _take_object_lines(self, text: bytes, line: int) -> tuple[int, int]:
        """Fast path for the valid objects that each fill a line. Returns their size and number."""
        if not (lines := split_object_lines(text)):
            return 0, 0
        is_unread = self._sink.takes_unread(text)
        if not (is_unread and not self._delivery.expects_envelope and are_objects(lines)):
            values = leading_objects(lines, text)
            del lines[self._delivery.count_records(values) :]
        if not is_unread:
            deliver = self._sink.object
            for number, value, written in zip(count(line), values, lines, strict=False):
                deliver(value, number, written.strip(), True)
        elif lines:
            self._sink.unread_lines(list(map(bytes.strip, lines)))
        return sum(map(len, lines)) + len(lines), len(lines)

    def _step(self) -> bool:
        state = self._value.state
        if state is None:
            return self._between_values()
        if isinstance(state, Whole):
            return self._check_what_follows(state)
        if isinstance(state, Walking):
            return self._value.walk(state)
        if isinstance(state, AtList):
            return self._read_list(state)
        return self._value.skip(state)

    def _between_values(self) -> bool:
        text = self._text
        if text.data[0] in b"{[":
            self._begin()
        elif blank := whitespace(text.data).end():
            text.take(blank)
        else:
            self._value.begin(is_words=True)
        return True

    def _begin(self) -> None:
        is_open_list = self._text.data[0] == OPEN_LIST and self._delivery.opens_lists
        self._value.begin([] if is_open_list and self._path is None else self._path)

    def _check_what_follows(self, whole: Whole) -> bool:
        data = self._text.data
        after = whole.checked = spaces(data, whole.checked, MAX_BYTES + LOOKAHEAD).end()
        if after == len(data):
            return False
        if data[after] == NEWLINE and may_have_closed_early(data, after):
            return self._check_next_line(whole)
        if data[after] == COMMA and not whole.has_comma:
            whole.has_comma, whole.checked = True, after + 1
        elif data[after] in (NEWLINE, OPEN_OBJECT):
            self._take(whole, after + (data[after] == NEWLINE))
        else:
            return self._check_text_after(whole)
        return True

    def _check_text_after(self, whole: Whole) -> bool:
        self._value.state = Broken(whole.place, faults.CLOSED_EARLY, whole.end)
        return True

    def _check_next_line(self, whole: Whole) -> bool:
        data = self._text.data
        start = whitespace(data, whole.checked, whole.checked + LOOKAHEAD).end()
        if start == len(data):
            return False
        line_start = data.rfind(b"\n", 0, start) + 1
        indent = width(data[line_start:start])
        # If only its last closer follows, nothing is missing from it. Repair can say so itself.
        is_complete = data[start] == CLOSE_OBJECT and indent <= whole.place.indent
        if resumes_object(whole, indent, data[start]) and (self._options.repair or not is_complete):
            self._value.state = broken = Broken(whole.place, faults.CLOSED_EARLY, whole.end)
            broken.brackets.tangled = True  # Its brackets balance too soon to show where it ends.
        else:
            self._take(whole, line_start)
        return True

    def _take(self, whole: Whole, end: int) -> None:
        """Deliver a value, and drop the comma and blanks after it, up to `end`."""
        self._value.take(whole)
        self._text.take(end - whole.end)

    def _read_list(self, state: AtList) -> bool:
        """The text up to the list stays in the buffer, and a `ListReader` gets the rest."""
        text, start = self._text, state.walker.pos
        if not self._list:
            from .items import ListReader

            self._list = ListReader(state.place, self._delivery)
            line = text.line + text.data.count(b"\n", 0, start)
            self._list.text.add(bytes(text.data[start:]), line)
            del text.data[start:]
        self._list.drain()
        if not (rest := self._list.rest):
            return False
        self._list = None
        text.add_after_gap(rest.text, rest.line)
        self._value.forget_damage()
        if rest.damage:
            fault, line = rest.damage
            self._value.state = broken = Broken(Place(line, *state.place[1:]), fault, start)
            if rest.follows_element:  # In the buffer it follows the `[`, where a value is due.
                broken.brackets.scan(text.data, start)
                broken.brackets.last = CLOSE_OBJECT
        else:
            self._value.state = Walking(state.place, state.walker)
        return True

    def deliver(self, value: Any, line: int, text: bytes, as_written: bool) -> None:
        self._delivery.top_level(value, line, text, as_written)

    def ends_before_line(self, broken: Broken, indent: int, first: int) -> bool | None:
        data, brackets = self._text.data, broken.brackets
        ends = ends_before_line(broken, indent, first, self._lacks_quote(broken))
        if ends and first == OPEN_OBJECT and not self._expects_object_a_line:
            is_nested = is_nested_though_flat(broken, data, commas_count=True)
            if is_nested is not False:
                return None if is_nested is None else False
        if ends and self._options.repair and brackets.open and brackets.last not in b"{[,:":
            # A repair would close it here, which is wrong if the text goes on with it.
            takes_objects = brackets.open.endswith(b"[") and not self._expects_object_a_line
            resumes = value_goes_on(data, brackets.pos, self._text.is_final, takes_objects)
            return None if resumes is None else not resumes
        return ends

    def ends_within_line(self, broken: Broken, end: int) -> bool | None:
        return False

    def _lacks_quote(self, broken: Broken) -> bool:
        return False
