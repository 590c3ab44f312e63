"""The one buffer. A method that may need more text is a generator, and yields to wait for it.

Readers see a window onto the text. It moves on whenever they wait, so across a `yield` they keep
only offsets from the start of the whole text, never an index into the window. A reader decides
nothing on a match that touches the window's end, which is why chunks don't matter.
"""

import re
import sys
from collections import deque
from collections.abc import Callable, Generator
from typing import TypeVar

from ..jsonio import TOO_LARGE
from ..patterns import pattern
from .findings import Broken

T = TypeVar("T")
Waits = Generator[None, None, T]
Viewer = Callable[[str], None]

BEHIND = 512  # How far a reader may look back.
LOST = "\x1a"  # Stands for text that a stream has lost. No value may hold it, even with repair.
NO_LIMIT = sys.maxsize
MARGIN = " \t>"  # What may indent a line. A `>` marks a Markdown quote.
_PIECE = 1 << 16
BLANKS = pattern(r"[ \t\r\n]*")


class Text:
    def __init__(self, whole: str | None = None, line: int = 1) -> None:
        self.window, self.has_ended = whole or "", whole is not None
        self.start = 0  # The offset of the window's first character.
        self.pos = 0  # The index in the window up to which the text has been read.
        self.limit = NO_LIMIT  # A reader that goes past this offset is stopped with `Broken`.
        self.kept: list[str] | None = None  # What the window has left behind since `keep`.
        self._queue: deque[str] = deque()  # What the window has yet to reach.
        self._viewer: Viewer | None = None
        self._line, self._counted_to, self._shown_to = line, 0, 0

    def add(self, chunk: str) -> None:
        for at in range(0, len(chunk), _PIECE):
            self._queue.append(chunk[at : at + _PIECE])

    @property
    def offset(self) -> int:
        return self.start + self.pos

    @property
    def line(self) -> int:
        self._line += self.window.count("\n", self._counted_to - self.start, self.pos)
        self._counted_to = self.start + self.pos
        return self._line

    @property
    def indent(self) -> int:
        return len(line := self.line_before()) - len(line.lstrip(MARGIN))

    @property
    def leads_line(self) -> bool:
        return not self.line_before().strip(MARGIN)

    def before(self, since: int) -> str:
        """The text just before here, back to an offset or as far as a reader may look."""
        return self.window[max(0, self.pos - BEHIND, since - self.start) : self.pos]

    def line_before(self) -> str:
        first = self.pos - BEHIND if self.pos > BEHIND else 0
        return self.window[self.window.rfind("\n", first, self.pos) + 1 or first : self.pos]

    def after(self, match: re.Match[str]) -> str:
        """The character after a match. It is "" at the end, which is `in` any string."""
        return self.window[match.end() : match.end() + 1]

    def more(self) -> Waits[bool]:
        """Make the window longer. Returns False if the text has ended."""
        if self.start + self.pos > self.limit:
            raise Broken(TOO_LARGE)
        if self._viewer and (self._queue or not self.has_ended):
            self._show(self._viewer, with_margin=False)
        while not self._queue:
            if self.has_ended:
                return False
            yield
        if (size := self.pos - BEHIND - 1) > BEHIND:  # A reader may step back by one.
            self._line = self.line
            if self.kept is not None:
                self.kept.append(self.window[:size])
            self.window, self.pos, self.start = self.window[size:], BEHIND + 1, self.start + size
        self.window += self._queue.popleft()
        return True

    def peek(self, ahead: re.Pattern[str]) -> Waits[re.Match[str]]:
        """Match here. The pattern must be short, and take as much as fits, be that nothing."""
        while match := ahead.match(self.window, self.pos):
            if match.end() < len(self.window) or not (yield from self.more()):
                return match
        raise AssertionError(ahead.pattern)

    def skip(self, run: re.Pattern[str]) -> Waits[str]:
        """Go past a run of any length. Returns the next character, or "" at the end."""
        while True:
            self.pos = match.end() if (match := run.match(self.window, self.pos)) else self.pos
            if self.pos < len(self.window) or not (yield from self.more()):
                return self.window[self.pos : self.pos + 1]

    def find(self, mark: re.Pattern[str]) -> Waits[str]:
        """Go to the next mark and return it, or "". One that the window cuts off must match too."""
        while True:
            match = mark.search(self.window, self.pos)
            self.pos = match.start() if match else len(self.window)
            if (match and match.end() < len(self.window)) or not (yield from self.more()):
                return match[0] if match else ""

    def keep(self) -> int:
        """Keep the text from here on, for `since` and `rewind`. Returns the offset."""
        self.kept = []
        return self.start + self.pos

    def release(self) -> None:
        self.kept, self.limit = None, NO_LIMIT

    def since(self, offset: int) -> str:
        pieces, first = [self.window[max(0, offset - self.start) : self.pos]], self.start
        while first > offset and self.kept:
            first -= len(piece := self.kept[-len(pieces)])
            pieces.append(piece[max(0, offset - first) :])
        return "".join(reversed(pieces))

    def rewind(self, offset: int) -> None:
        self.show_to(self._viewer)
        self._line, self._counted_to = self.line - self.since(offset).count("\n"), offset
        while self.kept and self.start > offset - BEHIND:
            self._queue.appendleft(self.window)
            piece, size = self.kept.pop(), self.start - offset + BEHIND + 1
            self.window = piece[-size:]  # Taking back more would let the window grow for ever.
            self.kept += filter(None, [piece[:-size]])
            self.start -= len(self.window)
        self.pos = offset - self.start
        while len(self.window) <= self.pos and self._queue:
            self.window += self._queue.popleft()

    def show_to(self, viewer: Viewer | None) -> None:
        """Who gets the text that is read from here on. None hides it, with this line's margin."""
        if self._viewer:
            self._show(self._viewer, with_margin=viewer is not None)
        elif viewer:
            self._shown_to = max(self._shown_to, self.start + self.pos)
        self._viewer = viewer

    def _show(self, viewer: Viewer, with_margin: bool) -> None:
        first, end = self._shown_to - self.start, self.pos
        if first < end and not with_margin and self.window[end - 1] in MARGIN:
            line = self.line_before()
            end -= len(line) if len(line) < BEHIND and not line.strip(MARGIN) else 0
        if first < end:
            self._shown_to = self.start + end
            viewer(self.window[first:end])
