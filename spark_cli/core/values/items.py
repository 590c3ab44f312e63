"""Reads the elements of a list, from just after its `[`, each as a value of its own.

The reader stops at the list's `]`, or where damage hides the end of an element. It then hands
the rest of its text back, to be read as a part of the value that holds the list.
"""

import re
from typing import Any, NamedTuple

from ...jsonio import MAX_BYTES
from ...scanners import faults
from ...scanners.faults import Fault
from ...scanners.scan import (
    CLOSE_LIST,
    COMMA,
    LOOKAHEAD,
    OPEN_OBJECT,
    RETURN,
    run_of,
    spaces,
    whitespace,
)
from ...scanners.whole import whole_object
from .delivery import Delivery
from .states import Broken, Walking, Whole, is_nested_though_flat
from .unread import Place, Unread
from .value import ValueReader, ends_before_line

_separators = run_of(rb"[ \t\r\n,]*")
_COMMA = re.compile(rb",[ \t\n]*(?=\{)")
_COMMA_IN_LINE = re.compile(rb", *(?=\{)")


class Rest(NamedTuple):
    """The text that is handed back and its line. If the list is broken, why and on which line."""

    text: bytes
    line: int
    damage: tuple[Fault, int] | None = None
    follows_element: bool = False


class ListReader:
    """`outer` is where the value that holds the list starts."""

    def __init__(self, outer: Place, delivery: Delivery) -> None:
        self.text = Unread(leads_line=False)
        self.value = ValueReader(self.text, self, delivery, are_elements=True)
        self.rest: Rest | None = None
        self._outer = outer
        self._delivery = delivery
        self._has_containers = False
        self._has_broken_container = False
        self._expects_element = True
        self._after_damage = False
        self._margin = b""
        """The blanks that start the present line, which may have to be handed back."""
        self._indent: int | None = None
        """The indentation of the elements, if they start lines. Only then can damage be skipped."""

    def drain(self) -> None:
        while self.text.data and self._step():
            pass

    def wants(self, indent: int, first: int) -> bool:
        """Whether a line that starts so belongs to the list, whatever element is open."""
        is_due = self._expects_element and not self.value.state
        return is_due or indent > self._outer.indent or first in b"],"

    def end(self, cut: bool, outer_text: bytearray) -> None:
        """No more text comes. With `cut` the reply ends here, and the list is reported."""
        state = self.value.state
        if cut:
            line = (state.place if state else self._outer).line
            self._delivery.sink.malformed(line, faults.CUT_OFF, self.text.take() or outer_text)
        elif state:
            self.value.end(cut=False)
            self._note_damage(state)
        else:
            self._abandon(faults.NEVER_CLOSED, self._outer.line)

    def _step(self) -> bool:
        state = self.value.state
        if isinstance(state, Walking):
            return self.value.walk(state)
        if isinstance(state, Whole):
            return self._after_element(state)
        if isinstance(state, Broken):
            has_moved = self.value.skip(state)
            self._note_damage(state)
            return has_moved
        self._between_elements()
        return True

    def _between_elements(self) -> None:
        text = self.text
        if size := _separators(text.data).end():
            margin = self._margin if text.leads_line and text.indent else b""
            self._expects_element |= COMMA in (between := text.take(size))
            self._margin = (margin + between).rpartition(b"\n")[2][:LOOKAHEAD]
        elif text.data[0] == CLOSE_LIST:
            line = text.line
            self.rest = Rest(text.take(), line)
        elif self._is_past_list():
            self._abandon(faults.NEVER_CLOSED, self._outer.line)
        else:
            may_be_nested = self._after_damage and not (self._expects_element or text.leads_line)
            self._expects_element = self._after_damage = False
            if self._indent is None and text.leads_line:
                self._indent = text.indent
            self._has_containers |= text.data[0] in b"{["
            self.value.begin(may_be_nested=may_be_nested)

    def _is_past_list(self) -> bool:
        """Whether the model has left the list without closing it."""
        text = self.text
        if not text.leads_line or self._expects_element:
            return False
        lacks_only_a_comma = text.indent == self._indent and text.data[0] == OPEN_OBJECT
        return not lacks_only_a_comma and text.indent <= self._outer.indent

    def _after_element(self, whole: Whole) -> bool:
        data = self.text.data
        if data[0] != OPEN_OBJECT:  # A string before a colon shows that a brace closed early.
            after = spaces(data, whole.end, whole.end + LOOKAHEAD).end()
            if after == len(data):
                return False
            # Only more text shows that a number was not cut short by the end of the reply.
            is_last = whitespace(data, after, after + LOOKAHEAD).end() == len(data)
            if is_last and data[0] in b"-0123456789":
                return False
            if data[after] not in b",]\n":
                self.value.state = self.value.broken(whole.place, faults.BAD_ELEMENT, whole.end)
                return True
        self.value.take(whole)
        if whole.value is not None and self.value.broken_indent is None:
            self._take_whole_objects()
        return True

    def _take_whole_objects(self) -> None:
        """Fast path: the objects that have wholly arrived after this one, each after a comma."""
        data, deliver = self.text.data, self._delivery.sink.object
        # The first element that starts a line must show its indentation.
        comma = _COMMA_IN_LINE if self._indent is None else _COMMA
        pos, line = 0, self.text.line
        while between := comma.match(data, pos):
            end, value = whole_object(data, start := between.end())
            if value is None:
                break
            line += between[0].count(b"\n")
            breaks = (text := bytes(data[start:end])).count(b"\n")
            deliver(value, line, text, not breaks and RETURN not in text)
            pos, line = end, line + breaks
        self.text.take(pos)

    def _note_damage(self, state: object) -> None:
        if isinstance(state, Broken) and not self.value.state:
            self._after_damage = True
            self._has_broken_container |= (
                self._has_containers and self.value.broken_indent is not None
            )
            if self._indent is None:
                self.value.broken_indent = None

    def _abandon(self, fault: Fault, fault_line: int) -> None:
        text, line, margin = self.text, self.text.line, b""
        follows_element = not (self.value.state or self._expects_element)
        if text.leads_line and not self.value.state:  # The line break just passed goes back too.
            line, margin = line - 1, b"\n" + self._margin * bool(text.indent)
        self.rest = Rest(margin + text.take(), line, (fault, fault_line), follows_element)

    def deliver(self, value: Any, line: int, text: bytes, as_written: bool) -> None:
        if self._has_broken_container and not isinstance(value, dict):  # It may be a part of that.
            self._delivery.sink.malformed(line, faults.BAD_ELEMENT, text)
        else:
            self._delivery.element(value, line, text, as_written)

    def ends_before_line(self, broken: Broken, indent: int, first: int) -> bool:
        if broken.place.leads_line and not broken.brackets.quote:
            closes_list = first == CLOSE_LIST and b"[" not in broken.brackets.open[-1:]
            if indent < broken.place.indent or (closes_list and indent <= self._outer.indent):
                return True
        if first in b"{[" and is_nested_though_flat(broken, self.text.data, commas_count=False):
            return False
        return ends_before_line(broken, indent, first)

    def ends_within_line(self, broken: Broken, end: int) -> bool:
        data, brackets, limit = self.text.data, broken.brackets, min(end, MAX_BYTES)
        # A string that a curly quote closes upsets the count of brackets.
        valid = data[: min(broken.valid_to, LOOKAHEAD)]
        is_miscounted = self._indent is None and valid.count("”".encode()) > valid.count(
            "“".encode()
        )
        is_bracketed = data[0] in b"{[" and not (broken.head or is_miscounted)
        if is_bracketed and brackets.scan(data, limit, until_closed=True):
            if not _hides_brackets(data[: brackets.pos]):
                self.value.give_up(broken, went_on=False)
                return True
            brackets.tangled = True
        # A list of loosely written strings can be mended only as a whole.
        is_loose = (
            self._delivery.options.policy.reads_any_list
            and not self._has_containers
            and data[0] in b"\"'\xe2"
        )
        if is_loose or (
            self._indent is None and (not is_bracketed or brackets.tangled or end > limit)
        ):
            self._abandon(broken.fault, broken.place.line)
        return self.rest is not None


def _hides_brackets(text: bytearray) -> bool:
    """Whether a string has a bracket. If a quote is missing, that one may be real."""
    strings = re.sub(rb"\\.", b"", text).split(b'"')[1::2]
    return any(re.search(rb"[][{}]", string) for string in strings)
