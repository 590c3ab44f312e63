"""The fence scanner: sends each piece of a reply to the prose or to the object framer.

Text is handled a line, or the available part of a line, at a time. A handler that can't decide
yet puts its text in `_held`, and meets it again at the front of the next piece.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from ..events import ProblemKind
from ..jsonio import reader_for
from .objects import Framer
from .openers import WAIT, Fence, fence_at
from .scan import LOOKAHEAD, NEWLINE, OPEN_LIST, OPEN_OBJECT, Buffer, run_of, spaces, width

_JSON_FENCES = frozenset({"json", "jsonl", "ndjson", ""})

_containers = run_of(rb"(?:[ \t\r>]|[-+*][ \t]|\d{1,9}[.)][ \t])*")
_HALF_A_BULLET = re.compile(rb"[-+*]?|\d{1,9}[.)]?")
_QUOTE_MARK = re.compile(rb"[ \t]*> ?")
# Three marks, or fewer at the end. Starting with one character class makes the search fast.
_MARKS = re.compile(rb"([`~])(?:\1\1|\1?\Z)")
_RUN = re.compile(rb"`+|~+")


class Sink(Protocol):
    def prose(self, text: bytes) -> None: ...

    def block(self) -> None:
        """A block of a wanted name opens."""

    def problem(self, kind: ProblemKind, line: int, reason: str, text: Buffer = b"") -> None: ...


@dataclass(slots=True, eq=False, repr=False)
class _Open:
    """An open fence."""

    marker: bytes
    line: int
    column: int = 0
    quotes: int = 0
    is_doubled: bool = False
    """Another fence opened inside it, so the model may well close it twice."""
    is_prose: bool = False
    is_weak: bool = False
    """It may be only a mention at the end of a sentence."""


class Scanner:
    def __init__(self, sink: Sink, framer: Framer, names: Iterable[str], anywhere: bool) -> None:
        self.line = 1
        self.read_json = False
        """There was a block, or unfenced JSON that was read."""
        self.passed_json = False
        """There was JSON that only `anywhere` would have read."""
        self._sink = sink
        self._framer = framer
        self._names = frozenset(name.casefold() for name in names)
        self._wanted = self._names | _JSON_FENCES if anywhere else self._names
        self._reopeners = self._names | {"json", "jsonl"}
        self._anywhere = anywhere
        self._held = b""
        self._at_start = True
        self._line_is_judged = False
        """The line has had its one fence, so the rest of it is prose."""
        self._is_added = False
        """The piece's newline is not the model's: it stands for the end of the text."""
        self._block: _Open | None = None
        self._is_unfenced = False
        self._other: _Open | None = None
        """An open fence that is not ours. Its text is prose."""
        self._ajar: _Open | None = None
        """A doubled fence that has just closed once."""
        self._bracket = b""
        """A line with only `[`, until the next shows whether it opens a list of objects."""

    def feed(self, text: bytes) -> None:
        if NEWLINE not in text:
            self._piece(text)
            return
        *whole, rest = text.split(b"\n")
        lines, read = iter(whole), reader_for(text)
        for line in lines:
            self._piece(line + b"\n")
            self.line += 1
            while (block := self._block) and not block.quotes and not self._is_unfenced:
                before = self._framer.line
                other = self._framer.take_objects(lines, read)
                self.line += self._framer.line - before
                if other is None:
                    break
                self._piece(other + b"\n")
                self.line += 1
        if rest:
            self._piece(rest)

    def finish(self) -> bool:
        """End the text. Returns whether it ended inside an object."""
        if self._block or self._bracket or self._held:
            self._is_added = True
            self._piece(b"\n")
        self._release_bracket()
        if not self._block:
            return False
        inside = self._framer.close(cut=True)
        if not inside and not self._is_unfenced:
            self._sink.problem("warning", self._block.line, "the block is never closed")
        return inside

    def _piece(self, text: bytes) -> None:
        text, self._held = self._held + text, b""
        if self._block:
            (self._block_start if self._at_start else self._block_text)(text, self._block)
        elif self._line_is_judged:
            self._prose(text)
        else:
            (self._prose_start if self._at_start else self._prose_text)(text)
        if text[-1] == NEWLINE:
            self._at_start, self._line_is_judged = True, False

    def _prose(self, text: bytes) -> None:
        self._sink.prose(text.removesuffix(b"\n") if self._is_added else text)

    def _prose_start(self, text: bytes) -> None:
        start = _containers(text, 0, LOOKAHEAD).end()
        if len(text) < LOOKAHEAD and _HALF_A_BULLET.fullmatch(text, start):
            self._held = text
            return
        fence = (
            fence_at(text, start, True, self._wanted)
            if text.startswith((b"`", b"~"), start)
            else None
        )
        if fence is WAIT:
            self._held = text
        elif text[spaces(text, 0, LOOKAHEAD).end() :] == b"\n":
            self._blank_prose(text)
        elif not self._starts_json(text):
            self._release_bracket()
            self._at_start = False
            self._prose_line(text, start, fence)

    def _blank_prose(self, text: bytes) -> None:
        if self._bracket and len(self._bracket) + len(text) < LOOKAHEAD:
            self._bracket += b"" if self._is_added else text
        else:
            self._release_bracket()
            self._prose(text)

    def _starts_json(self, text: bytes) -> bool:
        """Take up a line that starts unfenced JSON, or may."""
        start = spaces(text, 0, LOOKAHEAD).end()
        first = text[start : start + 1]
        if self._other or first not in (b"{", b"["):
            return False
        if text[start] == OPEN_LIST:
            after = spaces(text, start + 1, LOOKAHEAD).end()
            first = text[after : after + 1] if after < LOOKAHEAD else b" "
            if first not in (b"", b"\n", b"{"):
                return False
        if not first:
            self._held = text
            return True
        block = self._ajar
        if text[start] == OPEN_OBJECT and block and not block.is_prose and not self._bracket:
            block.is_doubled = False
            self._enter(block, text)
            return True
        self.passed_json |= first == b"{"
        if not self._anywhere:
            return False
        if text[start] == OPEN_LIST:
            self._release_bracket()
        if first == b"\n":
            self._bracket = text.removesuffix(b"\n") if self._is_added else text
            return True
        bracket, self._bracket = self._bracket, b""
        self._is_unfenced = True
        self._framer.line = self.line - bracket.count(b"\n")
        for line in bracket.splitlines(keepends=True):
            self._framer.write(line)
        self._enter(_Open(b"```", self.line), text)
        return True

    def _release_bracket(self) -> None:
        if self._bracket:
            self._sink.prose(self._bracket)
            self._bracket = b""

    def _prose_line(self, text: bytes, start: int, fence: Fence | None) -> None:
        ajar, self._ajar = self._ajar, None
        margin = text[:start]
        if self._other and margin.count(b">") < self._other.quotes:
            self._other = None
        if not fence:
            self._prose_text(text)
        elif ajar and fence.closes(ajar.marker[:3]):
            self._prose(text if ajar.is_prose else b"")
        elif ajar and not ajar.is_prose and fence.name in self._reopeners - self._names:
            self._open(fence, text, ajar)
        else:
            opened = _Open(fence.marker, self.line, width(margin), margin.count(b">"))
            self._fence_in_prose(fence, text, 0, opened)

    def _prose_text(self, text: bytes) -> None:
        pos = 0
        while marks := _MARKS.search(text, pos):
            start = marks.start()
            fence = fence_at(text, start, False, self._wanted)
            if fence is WAIT:
                self._prose(text[:start])
                self._held = text[start:]
                return
            if fence:
                self._prose(text[:start])
                opened = _Open(fence.marker, self.line, is_weak=True)
                self._fence_in_prose(fence, text, start, opened)
                return
            run = _RUN.match(text, start, start + LOOKAHEAD)
            pos = run.end() if run else len(text)
        self._prose(text)

    def _fence_in_prose(self, fence: Fence, text: bytes, start: int, opened: _Open) -> None:
        other = self._other
        is_ours = fence.name in self._names
        if other and fence.closes(other.marker) and opened.column < other.column + 4:
            self._other = None
            if other.is_doubled and fence.marker == other.marker:
                self._ajar = other
        elif other and not (is_ours and other.is_weak):
            if is_ours:
                other.is_doubled = fence.marker.startswith(other.marker)
                reason = f"a {fence.name} block quoted inside another fence is prose"
                self._sink.problem("warning", self.line, reason)
        elif fence.name in self._wanted:
            if opened.is_weak:
                self._sink.prose(b"\n")
            self._other, opened.is_weak = None, False
            self._sink.block()
            self._open(fence, text, opened)
            return
        else:
            self._other, opened.is_prose = opened, True
            self.passed_json |= fence.name in _JSON_FENCES - {""}
        self._line_is_judged = True
        self._prose(text[start:])

    def _open(self, fence: Fence, text: bytes, block: _Open) -> None:
        if fence.body is None:
            self._block, self.read_json = block, True
            self._framer.line = self.line + 1
        else:
            self._enter(block, b" " * (0 if block.quotes else block.column) + text[fence.body :])

    def _enter(self, block: _Open, text: bytes) -> None:
        """Go into a block on this line, which has `text` for the framer."""
        self._block, self.read_json, self._ajar, self._at_start = block, True, None, False
        if self._framer.idle:
            self._framer.line = self.line
        self._block_text(text, block)

    def _block_start(self, text: bytes, block: _Open) -> None:
        body = quotes = 0
        while quotes < block.quotes and (mark := _QUOTE_MARK.match(text, body, LOOKAHEAD)):
            body, quotes = mark.end(), quotes + 1
        start = spaces(text, body, LOOKAHEAD).end()
        if start == len(text):
            self._held = text
            return
        first = text[start]
        fence = fence_at(text, start, True, self._reopeners) if first in b"`~" else None
        if fence is WAIT:
            self._held = text
        elif self._is_left(block, quotes, width(text[body:start]), first, fence):
            if not self._is_unfenced:
                self._sink.problem("warning", block.line, "the block is never closed")
            self._close()
            self._prose_start(text)
        elif fence and fence.closes(block.marker):
            self._close_at_fence(block)
        elif fence and fence.name in self._reopeners:
            self._framer.close()
            is_ours = fence.name in self._names
            if is_ours:
                self._sink.block()
            self._open(fence, text, _Open(fence.marker, self.line, start, quotes, not is_ours))
        else:
            self._at_start = False
            self._block_text(text[body:], block)

    def _is_left(
        self, block: _Open, quotes: int, indent: int, first: int, fence: Fence | None
    ) -> bool:
        """Whether a line is outside the unfenced JSON, or the quote, that holds the block."""
        if first in (NEWLINE, OPEN_OBJECT) or not (self._is_unfenced or quotes < block.quotes):
            return False
        if fence:
            return self._is_unfenced or not fence.closes(block.marker)
        return not self._framer.wants(indent, first)

    def _block_text(self, text: bytes, block: _Open) -> None:
        """Pass text to the framer, but for a closing fence straight after a brace."""
        mark = block.marker[:1]
        body = text.rstrip()
        if not body.endswith(mark):
            self._framer.write(text)
            return
        cut = len(body.rstrip(mark))
        self._framer.write(text[:cut])
        tail = text[cut:]
        if len(tail) >= LOOKAHEAD or not self._framer.follows_closer():
            self._framer.write(tail)
        elif text[-1] != NEWLINE:
            self._held = tail
        elif tail.startswith(block.marker):
            self._close_at_fence(block)
        else:
            self._framer.write(tail)

    def _close_at_fence(self, block: _Open) -> None:
        self._close()
        self._ajar = block if block.is_doubled else None

    def _close(self) -> None:
        self._framer.close()
        self._block, self._is_unfenced = None, False
