"""The fence scanner: sends each piece of a reply to the prose or to the object reader.

It is in one state at a time. A step reads from the cursor and may change the state, or returns
`WAIT` if it takes more text to decide.
"""

import re
from collections.abc import Callable
from typing import NamedTuple, Protocol

from ...events import ProblemKind
from ...jsonio import MAX_BYTES
from ...options import Options
from ...scanners.faults import TOO_MUCH_HELD, Fault
from ...scanners.scan import LOOKAHEAD, NEWLINE, OPEN_OBJECT, Buffer, run_of, spaces, width
from ..values.objects import ObjectReader
from ..values.unread import Place
from .block import Block, Opening, Reopened
from .cursor import Cursor
from .doubtful import Doubtful
from .finder import Finder
from .finder import Sink as FinderSink
from .openers import WAIT, Fence, Undecided, closer_after_code, fence_at
from .unfenced import Unfenced

_JSON_FENCES = frozenset({"json", "jsonl", "ndjson", "jsonc", "json5", ""})

_containers = run_of(rb"(?:[ \t\r>]|[-+*][ \t]|\d{1,9}[.)][ \t])*")
_HALF_A_BULLET = re.compile(rb"[-+*]?|\d{1,9}[.)]?")
# Three marks, or fewer at the end. Starting with one character class makes the search fast.
_MARKS = re.compile(rb"([`~])(?:\1\1|\1?\Z)")
_run = run_of(rb"`+|~*")


class Sink(FinderSink, Protocol):
    @property
    def nothing(self) -> Callable[[], None]:
        """A block is closed, which is an answer even if it is empty."""

    @property
    def malformed(self) -> Callable[[int, Fault, Buffer], None]: ...

    def block(self) -> None:
        """A block of a wanted name opens."""

    def problem(self, kind: ProblemKind, line: int, reason: str, text: Buffer = b"") -> None: ...


class _Code:
    """Inside a fence of another name, whose text is prose."""

    def __init__(self, name: str, opening: Opening, may_be_mention: bool) -> None:
        self.name, self.opening, self.may_be_mention = name, opening, may_be_mention
        self.is_doubled = False
        self.text: bytearray | None = bytearray()
        """A copy of what it holds, for as long as that may be nothing but JSON."""

    def copy(self, piece: bytes) -> None:
        if self.text is not None:
            self.text += piece
            first = self.text[:LOOKAHEAD].lstrip()[:1]
            if first not in b"{[`~" or len(self.text) > MAX_BYTES:
                self.text = None


class _ClosedOnce(NamedTuple):
    """After a doubled fence has closed once, until the next line that is not blank."""

    closed: Block | _Code


class _RestOfLine(NamedTuple):
    """A line has had its one fence, so the rest of it is prose."""

    then: _Code | _ClosedOnce | None


class Scanner:
    def __init__(self, sink: Sink, reader: ObjectReader, options: Options) -> None:
        self.cursor = Cursor()
        self._finder = Finder(sink, options.anywhere, takes_any_list=options.policy.reads_any_list)
        self._sink = sink
        self._reader = reader
        self._anywhere = options.anywhere
        self._names = frozenset(name.casefold() for name in options.fence)
        self._wanted = self._names | _JSON_FENCES if options.anywhere else self._names
        self._reopeners = self._names | {"json", "jsonl"}
        self._state: Block | Unfenced | Doubtful | _Code | _ClosedOnce | _RestOfLine | None = None
        """None in ordinary prose."""

    @property
    def may_be_in_value(self) -> bool:
        is_undecided = self.cursor.data.startswith((b"{", b"["), self.cursor.pos)
        return is_undecided or isinstance(self._state, Doubtful) or not self._reader.is_idle

    def note_other_answer(self) -> None:
        """A tool call is a sure answer too, so doubtful values in the text are not used."""
        self._finder.note_sure()

    def feed(self, text: bytes) -> None:
        cursor, state = self.cursor, self._state
        if isinstance(state, (Block, Unfenced)) and cursor.pass_over(text):
            self._reader.write(text, cursor.line)
            if not self._reader.words:
                return
            self._leave_unfenced(cut=False)
        else:
            cursor.add(text)
        while cursor.pos < len(cursor.data) and self._step() is not WAIT:
            pass

    def finish(self) -> bool:
        """End the text. Returns whether it ended inside an object."""
        self.cursor.is_final = True
        self.feed(b"\n")
        is_inside = False
        while isinstance(self._state, Unfenced):
            is_inside |= self._leave_unfenced(cut=True)
            self.feed(b"")
        state = self._state
        if isinstance(state, Block) and not (
            is_inside := self._reader.close(cut=True) or is_inside
        ):
            self._warn_of_open(state)
        elif isinstance(state, Doubtful):
            self._finder.end_doubtful(state, is_cut=True)
        elif isinstance(state, _Code):
            self._leave_code(state, None)
        return self._read_doubtful_values() or is_inside

    def _read_doubtful_values(self) -> bool:
        is_inside = False
        for held in self._finder.answers():
            self._sink.answer()
            self._reader.open("alone")
            self._reader.write(held.text, held.line)
            is_inside |= self._reader.close(held.is_cut)
        if line := self._finder.overflow_line:
            self._sink.malformed(line, TOO_MUCH_HELD, b"")
        return is_inside

    def _step(self) -> Undecided | None:
        state, cursor = self._state, self.cursor
        if isinstance(state, Block):
            return self._in_block(state)
        if isinstance(state, Unfenced):
            if (ending := state.read(cursor)) is WAIT:
                return WAIT
            if ending:
                self._leave_unfenced(cut=False)
        elif isinstance(state, Doubtful):
            if (end := state.read(cursor)) is WAIT:
                return WAIT
            self._prose(end)
            if state.is_over:
                self._finder.end_doubtful(
                    state, is_cut=cursor.is_final and not cursor.data[cursor.pos :].strip()
                )
                self._state = None
        elif isinstance(state, _RestOfLine):
            self._prose(cursor.line_end())
            self._state = state.then if cursor.at_line_start else state
        else:
            return self._start_line() if cursor.at_line_start else self._within_line()
        return None

    def _leave_unfenced(self, cut: bool) -> bool:
        is_inside = self._reader.close(cut)
        if self._reader.words:
            self.cursor.put_back(*self._reader.words)
        self._finder.context.add_value(self._reader.broken_indent, self.cursor.at_line_start)
        self._state = None
        return is_inside

    def _in_block(self, block: Block) -> Undecided | None:
        ending = block.read(self.cursor, self._reopeners)
        if ending is None or ending is WAIT:
            return ending
        if ending == "left":
            self._warn_of_open(block)
        self._reader.close()
        if isinstance(ending, Reopened):
            is_ours = ending.fence.name in self._names
            if is_ours:
                self._sink.block()
                self._finder.note_sure()
            self._open(ending.fence, ending.start, Block(ending.opening, self._reader, not is_ours))
        else:
            self._sink.nothing()
            self._state = _ClosedOnce(block) if block.is_doubled and ending == "closed" else None
        return None

    def _start_line(self) -> Undecided | None:
        cursor, state = self.cursor, self._state
        data, pos, limit = cursor.data, cursor.pos, cursor.pos + LOOKAHEAD
        start = _containers(data, pos, limit).end()
        if len(data) < limit and _HALF_A_BULLET.fullmatch(data, start):
            return WAIT
        first = data[spaces(data, pos, limit - 1).end()]
        if first == NEWLINE:
            return self._text(cursor.line_end())
        closed = state.closed if isinstance(state, _ClosedOnce) else None
        if first == OPEN_OBJECT and isinstance(closed, Block):
            self._reader.open("named fence")
            self._state, cursor.at_line_start = Block(closed.opening, self._reader), False
            return None
        is_marked = data.startswith((b"`", b"~"), start)
        fence = fence_at(cursor.peek_line(start), True, self._wanted) if is_marked else None
        if fence is WAIT:
            return WAIT
        is_in_code = (
            isinstance(state, _Code) and data.count(b">", pos, start) >= state.opening.quotes
        )
        is_wanted: bool | Undecided = bool(fence and fence.name in self._wanted)
        if fence and is_wanted and not (fence.name or fence.body or is_in_code or closed):
            is_wanted = self._finder.opens_with_json(cursor)
        if is_wanted is WAIT:
            return WAIT
        if isinstance(state, _Code) and not is_in_code:
            self._leave_code(state, None)
        elif closed:
            self._state = None
        if not fence:
            cursor.at_line_start = False
            return self._within_line()
        if closed and fence.closes(closed.opening.marker[:3]):
            (self._prose if isinstance(closed, _Code) else cursor.take)(cursor.line_end())
        elif isinstance(closed, Block) and fence.name in self._reopeners - self._names:
            self._open(fence, start, closed)
        else:
            margin = data[pos:start]
            opening = Opening(fence.marker, cursor.line, width(margin), margin.count(b">"))
            self._fence_in_prose(fence, start, opening, True, is_wanted)
        return None

    def _within_line(self) -> Undecided | None:
        cursor, code = self.cursor, self._state if isinstance(self._state, _Code) else None
        data, pos, end = (
            cursor.data,
            cursor.pos,
            cursor.piece_end() if self._anywhere else cursor.line_end(),
        )
        while (marks := _MARKS.search(data, pos, end + 2)) and (start := marks.start()) < end:
            line = cursor.peek_line(start)
            fence = fence_at(line, False, self._wanted)
            if code and self._anywhere and not fence:
                fence = closer_after_code(line, code.opening.marker)
            if fence and start > cursor.pos:
                return self._text(start)
            if fence is WAIT:
                return WAIT
            if fence:
                opening = Opening(fence.marker, cursor.line)
                self._fence_in_prose(fence, start, opening, False, fence.name in self._wanted)
                return None
            pos = _run(data, start, start + LOOKAHEAD).end()
        return self._text(max(pos, end))

    def _text(self, end: int) -> Undecided | None:
        """Pass on text that has no fence in it, unless a value starts there."""
        cursor, state = self.cursor, self._state
        if isinstance(state, _Code):
            if self._anywhere:
                state.copy(cursor.data[cursor.pos : end])
            self._prose(end)
        elif (found := self._finder.read(cursor, end)) is WAIT:
            return WAIT
        elif isinstance(found, Place):
            self._reader.open("prose", found.indent)
            self._state = Unfenced(self._reader, cursor)
        elif found:
            self._state = found
        return None

    def _fence_in_prose(
        self, fence: Fence, start: int, opening: Opening, leads_line: bool, is_wanted: bool
    ) -> None:
        code = self._state if isinstance(self._state, _Code) else None
        is_ours = fence.name in self._names
        if code and fence.closes(code.opening.marker) and opening.column < code.opening.column + 4:
            is_doubled = code.is_doubled and fence.marker == code.opening.marker
            self._leave_code(code, _RestOfLine(_ClosedOnce(code) if is_doubled else None))
        elif code and not (code.may_be_mention and is_wanted and fence.name):
            if is_ours:
                code.is_doubled = fence.marker.startswith(code.opening.marker)
                reason = f"a {fence.name} block quoted inside another fence is prose"
                self._sink.problem("warning", opening.line, reason)
            code.copy(b"```%s\n" % fence.name.encode())
            self._state = _RestOfLine(code)
        elif is_wanted:
            if not leads_line:
                self._sink.prose(b"\n")
            self._sink.block()
            self._finder.note_sure()
            self._open(fence, start, Block(opening, self._reader))
        else:
            self._state = _RestOfLine(_Code(fence.name, opening, may_be_mention=not leads_line))

    def _leave_code(self, code: _Code, then: _RestOfLine | None) -> None:
        self._state = then
        if self._anywhere:
            self._finder.end_fence(code.name, bytes(code.text or b""), code.opening.line + 1)

    def _open(self, fence: Fence, start: int, block: Block) -> None:
        self._state = block
        is_named = fence.name in self._names or block.is_doubled
        self._reader.open("named fence" if is_named else "other fence")
        if fence.body is None:
            self.cursor.take(self.cursor.line_end())
        else:
            self.cursor.take(start + fence.body)
            indent = 0 if block.opening.quotes else block.opening.column
            block.reader.write(b" " * indent, self.cursor.line)

    def _prose(self, end: int) -> None:
        self._sink.prose(self.cursor.take_prose(end))

    def _warn_of_open(self, block: Block) -> None:
        self._sink.problem("warning", block.opening.line, "the block is never closed")
