"""Framing for `--items`: the records are the elements of one list.

While the list is open, the text before it (the envelope) is set aside and each element is
framed as a value of its own. When the list closes the envelope is put back, with the list
empty, and read to its end like any other object. If damage hides where an element ends, the
rest of the list goes back into the envelope, to be mended or reported with it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..jsonio import MAX_BYTES, Reader, dig, dumps
from .brackets import Brackets
from .objects import CUT_OFF, NEVER_CLOSED, Draft, Framer, Sink
from .scan import CLOSE_LIST, COMMA, LOOKAHEAD, OPEN_OBJECT, spaces, whitespace
from .syntax import Verdict

if TYPE_CHECKING:
    from .partial import Preview

_NOT_AN_OBJECT = "an element that is not an object"


@dataclass(slots=True)
class _Envelope:
    draft: Draft
    text: bytes
    expects_element: bool = True
    after_damage: bool = False
    indent: int | None = None
    """The indentation of the elements, if they start lines. Only then can damage be skipped."""


class ItemFramer(Framer):
    def __init__(
        self, sink: Sink, path: str, repair: bool = False, preview: "Preview | None" = None
    ) -> None:
        super().__init__(sink, repair, preview)
        self._eager = True
        self._name = path
        self._path = [step for step in path.split(".") if step]
        self._envelope: _Envelope | None = None

    @property
    def idle(self) -> bool:
        return super().idle and self._envelope is None

    def take_objects(self, lines: Iterator[bytes], read: Reader) -> bytes | None:
        return next(lines, None)

    def wants(self, indent: int, first: int) -> bool:
        if self._envelope and (indent > self._envelope.draft.indent or first in b"],"):
            return True
        if self._envelope and not self._draft:
            return self._envelope.expects_element
        return super().wants(indent, first)

    def _take_object(self, line: bytes, read: Reader) -> bool:
        return False

    def _new_draft(self, list_at: list[str] | None = None) -> Draft:
        return super()._new_draft(None if self._envelope else self._path)

    def _is_record(self) -> bool:
        return self._envelope is not None and super()._is_record()

    def _between(self) -> bool:
        envelope, buffer = self._envelope, self._buffer
        if not envelope:
            return super()._between()
        if blank := whitespace(buffer).end():
            self._take(blank)
        elif buffer[0] == COMMA:
            self._take(1)
            envelope.expects_element = True
        elif buffer[0] == CLOSE_LIST:
            self._leave_list()
        elif self._is_past(envelope):
            self._abandon_list(envelope.draft.line, NEVER_CLOSED)
        else:
            self._begin_element(envelope)
        return True

    def _begin_element(self, envelope: _Envelope) -> None:
        is_adrift = envelope.after_damage and not (envelope.expects_element or self._line_is_blank)
        envelope.expects_element = envelope.after_damage = False
        if envelope.indent is None and self._line_is_blank:
            envelope.indent = self._indent
        self._lift_shadow()
        draft = self._new_draft()
        if is_adrift or self._shadow is not None:
            self._overshadow(draft)
            assert draft.brackets
            draft.brackets.tangled = is_adrift
        elif self._offset in self._doomed:
            self._break(draft, NEVER_CLOSED)

    def _is_past(self, envelope: _Envelope) -> bool:
        """Whether the model has left the list without closing it."""
        if not self._line_is_blank or envelope.expects_element:
            return False
        if self._indent == envelope.indent and self._buffer[0] == OPEN_OBJECT:
            return False  # Only a comma is missing.
        return self._indent <= envelope.draft.indent

    def _walked(self, draft: Draft, verdict: Verdict) -> None:
        if verdict == "at list":
            self._envelope = _Envelope(draft, self._take(draft.walker.pos))
            self._draft = None
            self._doomed.clear()
        elif not self._envelope:
            super()._walked(draft, verdict)
        elif self._buffer[0] == OPEN_OBJECT:
            self._finish(draft)
        else:
            self._step = self._check_other_element

    def _check_other_element(self, draft: Draft) -> bool:
        """A string before a colon is no element: it shows that a brace closed early."""
        after = spaces(self._buffer, draft.walker.pos, draft.walker.pos + LOOKAHEAD).end()
        if after == len(self._buffer):
            return False
        if self._buffer[after] in b",]\n":
            self._finish(draft)
        else:
            self._break(draft, _NOT_AN_OBJECT)
        return True

    def _deliver(self, value: Any, line: int, text: bytes, as_written: bool) -> None:
        if self._envelope and isinstance(value, dict):
            self._sink.object(value, line, text if as_written else None)
            return
        if self._envelope:
            self._sink.problem("malformed", line, _NOT_AN_OBJECT, text)
            return
        value = dig(value, *self._path)
        if not isinstance(value, list):
            self._sink.problem("malformed", line, f"no list at '{self._name}'", text)
            return
        for item in value:
            if isinstance(item, dict):
                self._sink.object(item, line, None)
            else:
                self._sink.problem("malformed", line, _NOT_AN_OBJECT, dumps(item))

    def _continues(self, draft: Draft, indent: int, first: int) -> bool:
        assert draft.brackets
        if self._envelope and draft.leads_line and not draft.brackets.quote:
            closes_list = first == CLOSE_LIST and b"[" not in draft.brackets.open[-1:]
            if indent < draft.indent or (closes_list and indent <= self._envelope.draft.indent):
                return False
        return super()._continues(draft, indent, first)

    def _pass_over(self, draft: Draft, brackets: Brackets, end: int) -> bool:
        if not self._envelope:
            return super()._pass_over(draft, brackets, end)
        bound = min(end, MAX_BYTES)
        is_bracketed = self._buffer[0] in b"{[" and not draft.head
        if is_bracketed and brackets.scan(self._buffer, bound, until_closed=True):
            if not _hides_brackets(self._buffer[: brackets.pos]):
                self._give_up(draft, went_on=False)
                return True
            brackets.tangled = True
        lost = not is_bracketed or brackets.tangled or end > bound
        if lost and self._envelope.indent is None:
            self._abandon_list(draft.line, draft.fault)
            return True
        return super()._pass_over(draft, brackets, end)

    def _give_up(self, draft: Draft, went_on: bool) -> None:
        super()._give_up(draft, went_on)
        if self._envelope:
            self._envelope.after_damage = True
            if self._envelope.indent is None:
                self._shadow = None

    def _end_draft(self, cut: bool) -> bool:
        if self._envelope and cut:
            draft, self._draft = self._draft or self._envelope.draft, None
            text = self._take(len(self._buffer)) or self._envelope.text
            self._envelope = None
            self._sink.problem("malformed", draft.line, CUT_OFF, text)
            return True
        if self._envelope and not self._draft:
            self._abandon_list(self._envelope.draft.line, NEVER_CLOSED)
            return False
        return super()._end_draft(cut)

    def _leave_list(self) -> Draft:
        envelope = self._envelope
        assert envelope
        self._buffer[:0] = envelope.text
        self.line -= envelope.text.count(b"\n")
        self._offset -= len(envelope.text)
        self._shadow, self._owed = None, 0
        self._envelope, self._draft, self._step = None, envelope.draft, self._walk
        return envelope.draft

    def _abandon_list(self, line: int, fault: str) -> None:
        if self._line_is_blank and not self._draft:  # Put back the line break just passed.
            self._buffer[:0] = b"\n" + b" " * min(self._indent, LOOKAHEAD)
            self.line -= 1
            self._doomed.clear()
        draft = self._leave_list()
        draft.line = line
        self._break(draft, fault)


def _hides_brackets(text: bytearray) -> bool:
    """Whether a string has a bracket. If a quote is missing, that one may be real."""
    strings = re.sub(rb"\\.", b"", text).split(b'"')[1::2]
    return any(re.search(rb"[][{}]", string) for string in strings)
