"""The scanner: sends each piece of a reply to the prose, the reasoning or the object reader.

It is in one state at a time. A step reads from the cursor and may change the state, or returns
`WAIT` if it takes more text to decide.
"""

import re
from typing import NamedTuple, Protocol

from ...events import Partial
from ...options import Options
from ...scanners.scan import LOOKAHEAD, NEWLINE, OPEN_OBJECT, lazy, run_of, spaces, width
from ..answer.candidate import Candidate
from ..answer.chooser import Chooser
from ..answer.places import Standing, Within
from ..values.objects import ObjectReader
from ..values.prose import ProseReader
from ..values.states import AFTER_VALUE
from .block import Block, Opening, Reopened, take_closer
from .code import Code, read_alone
from .context import has_words
from .cursor import Cursor
from .finder import Finder
from .openers import WAIT, Fence, Undecided, closer_after_code, fence_at
from .reasoning import FIRST_BYTES, Section, read_section, section_at
from .starts import json_below
from .unfenced import Unfenced

_JSON_FENCES = frozenset({"json", "jsonl", "ndjson", "jsonc", "json5", ""})

_STARTS_A_MARGIN = b" \t\r>-+*0123456789"
_containers = run_of(rb"(?:[ \t\r>]|[-+*][ \t]|\d{1,9}[.)][ \t])*")
_HALF_A_BULLET = re.compile(rb"[-+*]?|\d{1,9}[.)]?")
# Three marks, or fewer at the end. Starting with one character class makes the search fast.
_MARKS = re.compile(rb"([`~])(?:\1\1|\1?\Z)")
_run = run_of(rb"`+|~*")
_CLOSING_MARKS = lazy(rb"[`*]|(?<=</answer>)\.")
_up_to_next_value = run_of(rb"[^{\n]*")


class Sink(Protocol):
    def prose(self, text: bytes) -> None: ...

    def reasoning(self, text: bytes) -> None: ...

    def partial(self, event: Partial) -> None: ...

    def block(self) -> None:
        """A block of a wanted name opens."""

    def warn(self, line: int, reason: str) -> None: ...


class _ClosedOnce(NamedTuple):
    """After a doubled fence has closed once, until the next line that is not blank."""

    closed: Block | Code


class _RestOfLine(NamedTuple):
    """A line has had its one fence, so the rest of it is prose."""

    then: Code | _ClosedOnce | None


class Scanner:
    def __init__(self, sink: Sink, chooser: Chooser, options: Options) -> None:
        self.cursor = Cursor()
        self.ends_in_block = False
        """The text has ended inside a fence that holds JSON."""
        self._sink = sink
        self._chooser = chooser
        self._reader = ObjectReader(chooser, options, sink.partial)
        self._prose_reader = ProseReader(chooser, options, sink.partial)
        self._reads_any_list = options.policy.reads_any_list
        # Under `--tool` the records are in the calls, so all the text is prose.
        self._anywhere = options.anywhere and not options.tool
        self._finder = Finder(chooser, sink.prose, self._anywhere, options.policy)
        self._names = frozenset(name.casefold() for name in options.fence if not options.tool)
        self._wanted = self._names | _JSON_FENCES if self._anywhere else self._names
        self._reopeners = self._names | {"json", "jsonl"}
        self._state: Block | Unfenced | Section | Code | _ClosedOnce | _RestOfLine | None = None
        """None in ordinary prose."""
        self._is_at_start = True
        """Only blanks have come since the start of the reply, or since a section of reasoning."""

    @property
    def reader(self) -> ObjectReader:
        """The one that has the latest text."""
        return self._prose_reader if isinstance(self._state, Unfenced) else self._reader

    @property
    def may_be_in_value(self) -> bool:
        is_undecided = self.cursor.data.startswith((b"{", b"["), self.cursor.pos)
        return (is_undecided and not self.is_in_reasoning) or not self.reader.is_idle

    @property
    def is_in_reasoning(self) -> bool:
        return isinstance(self._state, Section)

    def feed(self, text: bytes) -> None:
        cursor, state = self.cursor, self._state
        if isinstance(state, Block) and cursor.pass_over(text):
            self._reader.write(text, cursor.line)
            return
        if isinstance(state, Unfenced) and cursor.pass_over(text):
            state.write(text, cursor.line)
            if self._prose_reader.rest:
                self._leave_unfenced(state, is_cut=False)
        else:
            cursor.add(text)
        while cursor.pos < len(cursor.data) and self._step() is not WAIT:
            pass

    def finish(self) -> bool:
        """End the text. Returns whether its prose had words, after any closing tag of reasoning."""
        self.cursor.is_final = True
        self.feed(b"\n")
        while isinstance(self._state, Unfenced):
            self._leave_unfenced(self._state, is_cut=True)
            self.feed(b"")
        state = self._state
        if isinstance(state, Block):
            self.ends_in_block = True
            self._chooser.end(self.cursor.line, is_cut := self._reader.close(cut=True))
            if not is_cut:
                self._warn_of_open(state)
        elif isinstance(state, Code):
            self._leave_code(state, None, is_cut=True)
        return self._finder.context.lines_with_words > 0

    def _step(self) -> Undecided | None:
        state, cursor = self._state, self.cursor
        if isinstance(state, Block):
            return self._in_block(state)
        if isinstance(state, Unfenced):
            if (ending := state.read(cursor)) != "left":
                return ending
            self._leave_unfenced(state, is_cut=False)
        elif isinstance(state, Section):
            if (found := read_section(state, cursor)) is WAIT:
                return WAIT
            self._sink.reasoning(found[0])
            if found[1]:
                self._state, self._is_at_start, cursor.at_line_start = None, True, True
        elif isinstance(state, _RestOfLine):
            self._prose(cursor.line_end())
            self._state = state.then if cursor.at_line_start else state
        else:
            return self._start_line() if cursor.at_line_start else self._within_line()
        return None

    def _enter_unfenced(self, candidate: Candidate) -> None:
        context, is_sure = self._finder.context, candidate.rule.verdict == "sure"
        # After a label or a tag, a list that is laid out over lines only frames its objects.
        opens_list = (
            is_sure and candidate.is_list and candidate.at.ends_line and not context.is_blank
        )
        self._prose_reader.open("prose" if is_sure else "sentence", context.indent, opens_list)
        self._state = Unfenced(self._prose_reader, None if is_sure else self._sink.prose)

    def _leave_unfenced(self, state: Unfenced, is_cut: bool) -> None:
        cursor, context, candidate = self.cursor, self._finder.context, self._chooser.current
        is_inside = state.leave(cursor, is_cut)
        after = _up_to_next_value(cursor.data, cursor.pos, cursor.pos + AFTER_VALUE)[0]
        words_follow = not cursor.at_line_start and has_words(_CLOSING_MARKS.sub(b"", after))
        last_line = cursor.line - cursor.at_line_start - self._prose_reader.blank_lines
        is_in_sentence = state.is_doubtful and (candidate.is_broken or not candidate.at.leads_line)
        self._chooser.end(last_line, is_inside, words_follow)
        context.add_value(
            cursor.at_line_start and not is_in_sentence, self._prose_reader.broken_indent
        )
        context.is_below_value = not (is_in_sentence or self._prose_reader.blank_lines)
        if is_in_sentence:
            context.add(b"(a value)\n" if cursor.at_line_start else b"(a value) ")
        self._state = None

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
                self._begin_block(ending.fence, ending.opening)
            self._open(ending.fence, ending.start, Block(ending.opening, self._reader, not is_ours))
        else:
            self._chooser.nothing()
            is_doubled = block.is_doubled and ending == "closed" and self.cursor.at_line_start
            self._state = _ClosedOnce(block) if is_doubled else None
        return None

    def _start_line(self) -> Undecided | None:
        cursor, state = self.cursor, self._state
        data, pos, limit = cursor.data, cursor.pos, cursor.pos + LOOKAHEAD
        start = margin_end = pos
        if data[pos] in _STARTS_A_MARGIN:
            start = _containers(data, pos, limit).end()
            if len(data) < limit and _HALF_A_BULLET.fullmatch(data, start):
                return WAIT
            margin_end = spaces(data, pos, limit - 1).end()
        if data[margin_end] == NEWLINE:
            return self._text(cursor.line_end())
        if data[margin_end] in FIRST_BYTES and (opens := self._open_section(margin_end)):
            return WAIT if opens is WAIT else None
        closed = state.closed if isinstance(state, _ClosedOnce) else None
        if data[margin_end] == OPEN_OBJECT and isinstance(closed, Block):
            self._reader.open("named fence")
            self._state, cursor.at_line_start = Block(closed.opening, self._reader), False
            return None
        is_marked = data.startswith((b"`", b"~"), start)
        fence = fence_at(cursor.peek_line(start), True, self._wanted) if is_marked else None
        is_in_code = (
            isinstance(state, Code) and data.count(b">", pos, start) >= state.opening.quotes
        )
        is_wanted = isinstance(fence, Fence) and fence.name in self._wanted
        if isinstance(fence, Fence) and not (fence.name or fence.body or is_in_code or closed):
            named = json_below(cursor, fence, start, self._wanted)
            fence, is_wanted = named or fence, bool(named)
        if fence is WAIT:
            return WAIT
        self._is_at_start = False
        if isinstance(state, Code) and not is_in_code:
            self._leave_code(state, None)
        elif closed:
            self._state = None
        if not fence:
            cursor.at_line_start = False
            return self._within_line()
        if closed and fence.closes(closed.opening.marker[:3]):
            if isinstance(closed, Code):
                self._prose(cursor.line_end())
            else:
                take_closer(cursor, start + len(fence.marker))
        elif isinstance(closed, Block) and fence.name in self._reopeners - self._names:
            self._open(fence, start, closed)
        else:
            margin = data[pos:start]
            opening = Opening(fence.marker, cursor.line, width(margin), margin.count(b">"))
            self._fence_in_prose(fence, start, opening, True, is_wanted)
        return None

    def _open_section(self, start: int) -> bool | Undecided:
        """Open the reasoning that starts on this line, unless the line is code."""
        cursor = self.cursor
        found = section_at(cursor.data, start, self._is_at_start)
        if not found or isinstance(self._state, Code):
            return False
        is_indented = width(cursor.data[cursor.pos : start]) >= 4
        if not self._is_at_start and (is_indented or self._finder.context.is_inside_code):
            return False
        if found is WAIT:
            return WAIT
        section, end = found
        self._prose(start)
        cursor.take(end)
        cursor.at_line_start = True
        if any(section):
            self._chooser.begin(Standing(cursor.line, "reasoning"))
            self._state = section
        else:
            self._is_at_start = False
        return True

    def _within_line(self) -> Undecided | None:
        cursor, code = self.cursor, self._state if isinstance(self._state, Code) else None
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
        if isinstance(state, Code):
            if self._anywhere:
                state.copy(cursor.data[cursor.pos : end])
            self._prose(end)
        elif (found := self._finder.read(cursor, end)) is WAIT:
            return WAIT
        elif found:
            self._enter_unfenced(found)
        return None

    def _fence_in_prose(
        self, fence: Fence, start: int, opening: Opening, leads_line: bool, is_wanted: bool
    ) -> None:
        code = self._state if isinstance(self._state, Code) else None
        if code and fence.closes(code.opening.marker) and opening.column < code.opening.column + 4:
            is_doubled = code.is_doubled and fence.marker == code.opening.marker
            self._prose(start + len(fence.marker))
            has_token = self.cursor.peek_line(self.cursor.pos).strip()
            then = _RestOfLine(_ClosedOnce(code) if is_doubled else None)
            self._leave_code(code, None if has_token else then)
        elif code and not (code.may_be_mention and is_wanted and fence.name):
            if fence.name in self._names:
                code.is_doubled = fence.marker.startswith(code.opening.marker)
                reason = f"a {fence.name} block quoted inside another fence is prose"
                self._sink.warn(opening.line, reason)
            code.copy(b"```%s\n" % fence.name.encode())
            self._state = _RestOfLine(code)
        elif is_wanted:
            if not leads_line:
                self._sink.prose(b"\n")
            self._begin_block(fence, opening)
            self._open(fence, start, Block(opening, self._reader))
        else:
            self._chooser.begin(Standing(opening.line, "code"))
            self._state = _RestOfLine(Code(fence.name, opening, may_be_mention=not leads_line))

    def _leave_code(self, code: Code, then: _RestOfLine | None, is_cut: bool = False) -> None:
        self._state, context = then, self._finder.context
        if not self._anywhere:
            return
        text, start = code.json()
        is_json = start == "member" or (start in ("strings", "list") and self._reads_any_list)
        if start == "leftover":
            self._finder.report_leftover(code.opening.line + 1, text)
        if is_json:
            at = self._finder.standing(code.opening.line + 1, code.within, start)
            is_json = read_alone(text, at, is_cut, self._chooser, self._reader)
            self.ends_in_block = is_json and is_cut
        context.lines_with_words += not is_json
        context.add_value(ends_line=True)

    def _begin_block(self, fence: Fence, opening: Opening) -> None:
        self._sink.block()
        within: Within = "block" if fence.name in self._names else "json fence"
        self._chooser.begin(self._finder.standing(opening.line, within))
        if self._anywhere:
            self._finder.context.add_value(ends_line=True)

    def _open(self, fence: Fence, start: int, block: Block) -> None:
        self._state = block
        is_named = fence.name in self._names or block.is_doubled
        self._reader.open("named fence" if is_named else "other fence")
        if fence.body is None:
            self.cursor.take(self.cursor.line_end())
        elif self.cursor.take(start + fence.body) and not self.cursor.at_line_start:
            indent = 0 if block.opening.quotes else block.opening.column
            block.reader.write(b" " * indent, self.cursor.line)

    def _prose(self, end: int) -> None:
        self._sink.prose(self.cursor.take_prose(end))

    def _warn_of_open(self, block: Block) -> None:
        self._sink.warn(block.opening.line, "the block is never closed")
