"""The fence scanner: sends each piece of a reply to the prose or to the object reader.

It is in one state at a time. A step reads from the cursor and may change the state, or returns
`WAIT` if it takes more text to decide.
"""

import re
from typing import NamedTuple, Protocol

from ...events import ProblemKind
from ...scanners.scan import LOOKAHEAD, NEWLINE, OPEN_OBJECT, Buffer, run_of, spaces, width
from ..options import Options
from ..values.objects import ObjectReader
from .block import Block, Opening, Reopened
from .cursor import Cursor
from .openers import WAIT, Fence, Undecided, fence_at
from .unfenced import Unfenced, starts_json

_JSON_FENCES = frozenset({"json", "jsonl", "ndjson", ""})

_containers = run_of(rb"(?:[ \t\r>]|[-+*][ \t]|\d{1,9}[.)][ \t])*")
_HALF_A_BULLET = re.compile(rb"[-+*]?|\d{1,9}[.)]?")
# Three marks, or fewer at the end. Starting with one character class makes the search fast.
_MARKS = re.compile(rb"([`~])(?:\1\1|\1?\Z)")
_run = run_of(rb"`+|~*")


class Sink(Protocol):
    def prose(self, text: bytes) -> None: ...

    def block(self) -> None:
        """A block of a wanted name opens."""

    def problem(self, kind: ProblemKind, line: int, reason: str, text: Buffer = b"") -> None: ...


class _Code:
    """Inside a fence of another name, whose text is prose."""

    def __init__(self, opening: Opening, may_be_mention: bool) -> None:
        self.opening, self.may_be_mention = opening, may_be_mention
        self.is_doubled = False


class _ClosedOnce(NamedTuple):
    """After a doubled fence has closed once, until the next line that is not blank."""

    closed: Block | _Code


class _RestOfLine(NamedTuple):
    """A line has had its one fence, so the rest of it is prose."""

    then: _Code | _ClosedOnce | None


class Scanner:
    def __init__(self, sink: Sink, reader: ObjectReader, options: Options) -> None:
        self.cursor = Cursor()
        self.read_json = False
        """There was a block, or unfenced JSON that was read."""
        self.passed_json = False
        """There was JSON that only `anywhere` would have read."""
        self._sink = sink
        self._reader = reader
        self._anywhere = options.anywhere
        self._names = frozenset(name.casefold() for name in options.fences)
        self._wanted = self._names | _JSON_FENCES if options.anywhere else self._names
        self._reopeners = self._names | {"json", "jsonl"}
        self._state: Block | Unfenced | _Code | _ClosedOnce | _RestOfLine | None = None
        """None in ordinary prose."""

    def feed(self, text: bytes) -> None:
        cursor = self.cursor
        cursor.add(text)
        while cursor.pos < len(cursor.data) and self._step() is not WAIT:
            pass

    def finish(self) -> bool:
        """End the text. Returns whether it ended inside an object."""
        self.cursor.is_final = True
        self.feed(b"\n")
        is_inside = self._reader.close(cut=True)
        if isinstance(self._state, Block) and not is_inside:
            self._warn_of_open(self._state)
        return is_inside

    def _step(self) -> Undecided | None:
        state = self._state
        if isinstance(state, Block):
            return self._in_block(state)
        if isinstance(state, Unfenced):
            if (ending := state.read(self.cursor)) is WAIT:
                return WAIT
            if ending:
                self._reader.close()
                self._state = None
        elif isinstance(state, _RestOfLine):
            self._prose(self.cursor.line_end())
            self._state = state.then if self.cursor.at_line_start else state
        else:
            return self._start_line() if self.cursor.at_line_start else self._within_line()
        return None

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
            self._open(ending.fence, ending.start, Block(ending.opening, self._reader, not is_ours))
        else:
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
            self._prose(cursor.line_end())
            return None
        if first in b"{[" and not isinstance(state, _Code) and (taken := self._start_json(first)):
            return WAIT if taken is WAIT else None
        is_marked = data.startswith((b"`", b"~"), start)
        fence = fence_at(cursor.peek_line(start), True, self._wanted) if is_marked else None
        if fence is WAIT:
            return WAIT
        closed = state.closed if isinstance(state, _ClosedOnce) else None
        if closed or (
            isinstance(state, _Code) and data.count(b">", pos, start) < state.opening.quotes
        ):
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
            self._fence_in_prose(fence, start, opening, leads_line=True)
        return None

    def _start_json(self, first: int) -> bool | Undecided:
        state = self._state
        if (
            first == OPEN_OBJECT
            and isinstance(state, _ClosedOnce)
            and isinstance(state.closed, Block)
        ):
            self._state = Block(state.closed.opening, self._reader)
        elif (is_json := starts_json(self.cursor)) is not True:
            return is_json
        elif self._anywhere:
            self._state, self.read_json = Unfenced(self._reader), True
        else:
            self.passed_json = True
            return False
        self.cursor.at_line_start = False
        return True

    def _within_line(self) -> Undecided | None:
        cursor = self.cursor
        data, pos, end = cursor.data, cursor.pos, cursor.line_end()
        while marks := _MARKS.search(data, pos, end):
            start = marks.start()
            if fence := fence_at(cursor.peek_line(start), False, self._wanted):
                self._prose(start)
                if fence is WAIT:
                    return WAIT
                opening = Opening(fence.marker, cursor.line)
                self._fence_in_prose(fence, start, opening, leads_line=False)
                return None
            pos = _run(data, start, start + LOOKAHEAD).end()
        self._prose(end)
        return None

    def _fence_in_prose(self, fence: Fence, start: int, opening: Opening, leads_line: bool) -> None:
        code = self._state if isinstance(self._state, _Code) else None
        is_ours = fence.name in self._names
        if code and fence.closes(code.opening.marker) and opening.column < code.opening.column + 4:
            is_doubled = code.is_doubled and fence.marker == code.opening.marker
            self._state = _RestOfLine(_ClosedOnce(code) if is_doubled else None)
        elif code and not (is_ours and code.may_be_mention):
            if is_ours:
                code.is_doubled = fence.marker.startswith(code.opening.marker)
                reason = f"a {fence.name} block quoted inside another fence is prose"
                self._sink.problem("warning", opening.line, reason)
            self._state = _RestOfLine(code)
        elif fence.name in self._wanted:
            if not leads_line:
                self._sink.prose(b"\n")
            self._sink.block()
            self._open(fence, start, Block(opening, self._reader))
        else:
            self._state = _RestOfLine(_Code(opening, may_be_mention=not leads_line))
            self.passed_json |= fence.name in _JSON_FENCES - {""}

    def _open(self, fence: Fence, start: int, block: Block) -> None:
        self._state, self.read_json = block, True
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
