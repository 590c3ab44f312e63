"""Finds JSON outside the fences that announce it, and judges it sure, doubtful or no answer."""

import re
from collections.abc import Iterator
from typing import Protocol

from ...scanners.scan import LOOKAHEAD, OPEN_LIST, run_of
from ...scanners.syntax import Walker
from ..values.unread import Place
from .context import Context
from .cursor import Cursor
from .doubtful import Doubtful, Held, HeldValues, values_in
from .openers import WAIT, Undecided
from .reasoning import LateTags
from .starts import Start, start_at

_OPENERS = re.compile(rb"[\[{]")
_openers = run_of(rb"[\[{]*")
_margin = run_of(rb"[\s>]*")
_ENDS_LINE = re.compile(rb"(?:\[[ \t]*)?[\[{][ \t]*\n")
_OBJECT = re.compile(rb'[\s\[]*\{\s*"')
_PLAIN_FENCES = frozenset({"markdown", "md", "text", "txt", "plaintext"})
"""In these, damaged JSON can't be mistaken for a literal of a programming language."""
_INNER_FENCE = re.compile(rb"\A\s*(?:```|~~~)+json\w?\s", re.IGNORECASE)


class Sink(Protocol):
    def prose(self, text: bytes) -> None: ...

    def answer(self) -> None:
        """A block, a list or a run of adjacent objects begins."""

    def reasoning_tag(self, line: int, is_closer: bool) -> None: ...


class Finder:
    """Gets all the prose outside fences. Unless `is_on`, it only watches for reasoning tags."""

    def __init__(self, sink: Sink, is_on: bool, takes_any_list: bool) -> None:
        self.context = Context()
        self._sink = sink
        self._is_on = is_on
        self._takes_any_list = takes_any_list
        self._tags = LateTags()
        self._held = HeldValues()
        self._margin = b""
        """The indentation of a bracket that is yet to be judged. A value's own is no prose."""
        self._has_sure = False
        self._before_reasoning = (False, 0)
        """`_has_sure` and the number of held values, where the latest reasoning began."""
        self._run_words: int | None = None
        """The count of lines with words at the latest unfenced object."""

    def read(self, cursor: Cursor, end: int) -> Place | Doubtful | Undecided | None:
        """Pass on prose up to `end`, or up to a value. A `Place` is the start of a sure one."""
        data, pos = cursor.data, cursor.pos
        found: Place | Doubtful | Undecided | None = None
        noted = pos
        while self._is_on and (opener := _OPENERS.search(data, pos, end)):
            self.note(data[noted : opener.start()], cursor.line)
            noted = opener.start()
            if not self.context.is_inside_code and (found := self._judge(cursor, noted)):
                end = noted
                break
            pos = _openers(data, noted, end).end()
        self.note(data[noted:end], cursor.line)
        prose, self._margin = self._margin + cursor.take_prose(end), b""
        if found is WAIT and self.context.is_blank:
            self._margin = prose
        elif not (isinstance(found, Place) and self.context.is_blank):
            self._sink.prose(prose)
        return found

    def note(self, text: bytes, line: int) -> None:
        noted = 0
        for end, is_closer in self._tags.find(text):
            self._sink.reasoning_tag(line, is_closer)
            if is_closer:
                self._has_sure, kept = self._before_reasoning
                self._held.withdraw(kept)
                self.context, self._run_words, noted = Context(at_line_start=False), None, end
            self._before_reasoning = self._has_sure, len(self._held.values)
        if self._is_on and noted < len(text):
            self.context.add(text[noted:])

    def opens_with_json(self, cursor: Cursor) -> bool | Undecided:
        """Whether the unnamed fence on this line holds JSON."""
        body = cursor.line_end()
        start = _margin(cursor.data, body, body + LOOKAHEAD).end()
        if start == len(cursor.data) < body + LOOKAHEAD and not cursor.is_final:
            return WAIT
        if not cursor.data.startswith((b"{", b"["), start):
            return False
        kind = start_at(cursor, start, leads_line=True)
        return WAIT if kind is WAIT else kind in (Start.LIKELY, Start.EMPTY, Start.CUT)

    def note_sure(self) -> None:
        self._sink.answer()
        self._has_sure, self._run_words = True, None
        self.context.add_value(ends_line=True)

    def end_doubtful(self, value: Doubtful, is_cut: bool) -> None:
        text, is_closed = bytes(value.text), value.brackets.balanced
        if not value.is_bare_list:
            self._hold(Held(text, value.place.line, is_cut and not is_closed))
        elif not value.words_follow and self._hold_list(text, value.place.line, is_cut):
            self.context.add_value(ends_line=text.endswith(b"\n"))
            return
        self.context.add_value(None if is_closed else value.place.indent)
        self.context.add(b"(a value)\n" if text.endswith(b"\n") else b"(a value) ")

    def end_fence(self, name: str, text: bytes, line: int) -> None:
        """A fence of another name is over. `text` is all of it, if it may be JSON."""
        text = _INNER_FENCE.sub(b"\n", text)
        try:
            values = list(values_in(text))
        except ValueError:
            values = []
        firsts = [value[0] if value and isinstance(value, list) else value for value in values]
        has_objects = firsts and all(first and isinstance(first, dict) for first in firsts)
        if has_objects or (name in _PLAIN_FENCES and _OBJECT.match(text) and _can_mend(text)):
            self._hold(Held(text, line))
        elif not (len(values) == 1 and self._hold_list(text, line, is_cut=False)):
            self.context.lines_with_words += 1
        self._run_words = None
        self.context.add_value(ends_line=True)

    def answers(self) -> Iterator[Held]:
        """At the end of the reply, the doubtful values that turn out to be its answer."""
        for held in [] if self._has_sure else self._held.values:
            if not (held.needs_whole_reply and self.context.lines_with_words):
                yield held

    @property
    def overflow_line(self) -> int | None:
        return None if self._has_sure else self._held.overflow_line

    def _judge(self, cursor: Cursor, at: int) -> Place | Doubtful | Undecided | None:
        context = self.context
        leads_line = context.leads_line
        if not leads_line and context.follows_code:
            return None
        # A reply that opens with `{` alone on a line means to be JSON, whatever follows.
        opens_reply = (
            leads_line and not context.lines_with_words and cursor.data.startswith(b"{\n", at)
        )
        kind = Start.LIKELY if opens_reply else start_at(cursor, at, leads_line)
        if kind is WAIT:
            return WAIT
        place = Place(cursor.line, context.indent, leads_line)
        if kind is Start.LIST:
            return Doubtful(place, True) if leads_line and self._takes_any_list else None
        if not leads_line:
            if kind not in (Start.MEMBER, Start.CUT):
                return None
            if not _ENDS_LINE.match(cursor.data, at):
                return Doubtful(place, False)
        elif kind is Start.PROSE or (kind is Start.EMPTY and context.last_line[-1:] not in b":>"):
            return None
        is_list = cursor.data[at] == OPEN_LIST
        if is_list or not leads_line or self._run_words != context.lines_with_words:
            self._sink.answer()
        self._has_sure, self._run_words = True, None if is_list else context.lines_with_words
        return place

    def _hold(self, held: Held) -> None:
        if not self._has_sure:
            self._held.add(held)

    def _hold_list(self, text: bytes, line: int, is_cut: bool) -> bool:
        """Hold a list with no objects if it is all strings, or may be the whole reply."""
        if not self._takes_any_list or not text.lstrip().startswith(b"["):
            return False
        try:
            (elements,) = values_in(text)
            is_strings = bool(elements) and all(isinstance(each, str) for each in elements)
            is_cut = False
        except ValueError:
            is_strings, is_cut = False, is_cut and Walker().run(text) == "more"
            if self.context.lines_with_words or not (is_cut or _can_mend(text)):
                return False
        if is_held := is_strings or not self.context.lines_with_words:
            self._hold(Held(text, line, is_cut, needs_whole_reply=not is_strings))
        return is_held


def _can_mend(text: bytes) -> bool:
    from ...repair import mend

    return mend(text, went_on=False) is not None
