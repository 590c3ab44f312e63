"""The view on a terminal. A thread draws, so a slow terminal never holds records back.

Final lines are printed once and scroll away like any output. Below them is a small live region,
and between frames the cursor rests at its top. A frame erases only from the cursor down, so it
can't erase what another program in the pipeline has printed to the same terminal.

The terminal may be resized at any moment, and may say so late. So nothing here relies on its
size to find the top of the region again.
"""

import os
import stat
import sys
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from copy import copy

from rich.console import Console
from rich.text import Text

from ..events import Counts, End, Event, Partial, Problem, Prose, Reasoning, Record, Start
from . import words
from .files import STDERR, STDOUT, is_same_file, write_all, write_stdout
from .plain import PlainView
from .screen import Screen, Shown

_ERASE_BELOW = "\r\x1b[K\x1b[C\x1b[J\r"
"""This row, then all from its second column: tmux saves a screen erased from the first cell."""
_WRAP, _NO_WRAP = "\x1b[?7h", "\x1b[?7l"
_START_OF_ROW_ABOVE = "\r\x1b[A"
_FRAME = 1 / 25
_MAKE_WAY = 0.1
"""How long the live region stays away after a record, for the next program to print."""
_LONGEST_AWAY = 0.5
_LONG_FILE = 1 << 20
_MOST_BACKLOG = 8 << 20
_SKIPPED = Text("… the terminal fell behind, so some text is not shown", "yellow")


class _Name(str):
    """The name of the input that the following events come from."""


class LiveView:
    """Draws on `terminal`. If that is stdout's alone, `beside` is the view that stderr gets."""

    def __init__(
        self, terminal: int, shown: Shown, quiet: bool, beside: PlainView | None = None
    ) -> None:
        self.is_shared = is_same_file(STDOUT, terminal)
        self._terminal = terminal
        self._beside = beside
        self._quiet = quiet
        self._screen = Screen(
            Console(stderr=terminal == STDERR, force_terminal=True, highlight=False), shown
        )
        self._limit = words.ProblemLimit()
        self._eraser = _open_eraser()
        self._size: int | None = None
        self._has_bar = False
        self._began = time.monotonic()
        # The reading thread writes these, and the drawing thread only reads or pops.
        self._queue: deque[Event | Text | bytes | _Name | None] = deque()
        """Bytes are stdout's lines, and None ends the present run of prose."""
        self._counts: Counts | None = None
        self._position = 0
        self._blocks = 0
        self._printed = b""
        """What stdout has for the event that is shown next, if it is this terminal."""
        self._duplicates = self._changes = 0
        self._queued = 0
        self._is_skipping = False
        self._follows_partial = False
        self._record_time = self._away_since = 0.0
        self._stop = threading.Event()
        # The drawing thread writes these.
        self._drawn = 0
        self._is_visible = False
        self._drawn_state: object = None
        sys.setswitchinterval(0.0002)  # Rendering must give way at once when input arrives.
        self._thread = threading.Thread(target=self._draw_until_stopped, daemon=True)
        self._thread.start()

    def begin(self, name: str, size: int | None) -> None:
        self._size, self._has_bar = size, bool(size and size >= _LONG_FILE)
        self._began = time.monotonic()
        self._queue.append(_Name(name))
        if self._beside:
            self._beside.begin(name, size)

    def print_stdout(self, data: bytes) -> None:
        if self.is_shared:
            self._printed += data
            return
        if self._eraser is not None:
            now = time.monotonic()
            if now - self._record_time > _MAKE_WAY:
                self._away_since = now
            self._record_time = now
            if self._is_visible:
                self._is_visible = False
                with suppress(OSError):
                    os.write(self._eraser, _ERASE_BELOW.encode())
        write_stdout(data)

    def show(self, events: Sequence[Event], counts: Counts, position: int) -> None:
        self._queue_printed(keeps_prose=bool(events) and isinstance(events[0], Prose | Reasoning))
        if rows := self._screen.rows:
            rows.take(events)
            if counts.duplicates != self._duplicates:  # The open record turned out to be one.
                self._duplicates = counts.duplicates
                rows.open = rows.open if events and isinstance(events[-1], Partial) else None
            self._changes += bool(events)
        if self._beside:
            self._beside.show(events, counts, position)
        for event in events:
            is_failure = isinstance(event, End) and event.exit_code and not self._beside
            if (is_failure or not self._quiet) and (
                not isinstance(event, Record) or self._follows_partial
            ):
                self._show(event)
        if counts.blocks != self._blocks:  # Settle the prose above whatever the records cause.
            self._blocks = counts.blocks
            self._queue.append(None)
        is_over = bool(events) and isinstance(events[-1], End)
        self._counts, self._position = None if is_over else counts, position

    def progress(self, so_far: str, latest: str) -> None:
        self._screen.progress, self._has_bar = so_far, bool(self._size)
        self._changes += 1
        if self._beside:
            self._beside.progress(so_far, latest)

    def note(self, line: str) -> None:
        self._queue_printed()
        if self._beside:
            self._beside.note(line)
        else:
            self._queue.append(Text(line, "red"))

    def close(self, interrupted: bool = False) -> None:
        self._queue_printed()
        if self._beside:
            self._beside.close(interrupted)
        if interrupted and self._counts:
            self._queue.append(Text(f"✗ interrupted: {words.tally(self._counts)}", "yellow"))
        self._counts = None
        self._stop.set()
        self._thread.join(1 if interrupted else None)
        if self._eraser is not None:
            os.close(self._eraser)

    def _queue_printed(self, keeps_prose: bool = False) -> None:
        """With `keeps_prose`, the lines are the prose's own events, which must not break it up."""
        if data := self._printed:
            self._printed = b""
            while self._is_behind() and self._thread.is_alive():
                time.sleep(_FRAME)  # The terminal is stdout, and no record may be skipped.
            if not keeps_prose:
                self._queue.append(None)
            self._enqueue(data, len(data))

    def _show(self, event: Event) -> None:
        self._follows_partial = isinstance(event, Partial)
        if isinstance(event, Start):
            self._limit = words.ProblemLimit()
        elif isinstance(event, Problem):
            if problem := self._limit.admit(event):
                self._queue.append(problem)
        elif isinstance(event, Prose | Reasoning | Partial):
            was_skipping, self._is_skipping = self._is_skipping, self._is_behind()
            if not self._is_skipping:
                self._enqueue(event, _weight(event))
            elif not was_skipping:
                self._queue.append(_SKIPPED)
        else:
            self._queue.append(event)

    def _enqueue(self, item: Event | bytes, weight: int) -> None:
        self._queued += weight
        self._queue.append(item)

    def _is_behind(self) -> bool:
        return self._queued - self._drawn > _MOST_BACKLOG

    def _draw_until_stopped(self) -> None:
        while not self._stop.wait(_FRAME):
            self._draw()
        self._draw(last=True)

    def _draw(self, last: bool = False) -> None:
        queued, counts = self._queued, copy(self._counts)
        state = (counts, self._has_bar and self._position, self._changes, self._screen.size)
        is_stale = state != self._drawn_state or not self._is_visible
        if not (last or self._queue or (counts and is_stale and not self._is_away())):
            return
        self._take_queue()
        if last:
            self._screen.end_prose()
        size = self._size if self._has_bar else None
        done = min(1, self._position / size) if size else None
        final, live = self._screen.take(counts, done, time.monotonic() - self._began)
        # Ctrl-C drops unread output, which may be the end of a frame that turned wrapping off.
        frame = _ERASE_BELOW + _WRAP + "".join(f"{line}\n" for line in final)
        was_visible, self._is_visible = self._is_visible, bool(live) and not self._is_away()
        if self._is_visible:
            frame += _region(live)
            self._away_since = time.monotonic()
        if final or was_visible or self._is_visible:
            with suppress(OSError):
                write_all(self._terminal, frame.encode(errors="replace"))
        self._drawn, self._drawn_state = queued, state

    def _is_away(self) -> bool:
        """Whether the next program may be about to print. A flood still shows its progress."""
        now = time.monotonic()
        return now - self._record_time < _MAKE_WAY and now - self._away_since < _LONGEST_AWAY

    def _take_queue(self) -> None:
        screen = self._screen
        for _ in range(len(self._queue)):
            item = self._queue.popleft()
            if item is None:
                screen.end_prose()
            elif isinstance(item, _Name):
                screen.name = item
            elif isinstance(item, Text):
                screen.line(item)
            elif isinstance(item, bytes):
                screen.raw([item.decode().removesuffix("\n")])
            else:
                screen.add(item)


def _region(lines: list[str]) -> str:
    """Draws the lines from the cursor's row down, and ends where it began.

    With wrapping off, a line takes one row whatever the width. The rows are made blank and filled
    from the bottom, so that no text scrolls away, or is rewrapped above the cursor, on the way.
    """
    blank_rows = "\n" * (len(lines) - 1)
    return f"{blank_rows}{_NO_WRAP}{_START_OF_ROW_ABOVE.join(reversed(lines))}\r{_WRAP}"


def _weight(event: Prose | Reasoning | Partial) -> int:
    """Roughly the memory that a queued event holds."""
    return 1000 if isinstance(event, Partial) else 100 + len(event.text)


def _open_eraser() -> int | None:
    """If stdout is a pipe, a way to the terminal that never blocks, to clear the live region."""
    with suppress(OSError, AttributeError):
        if stat.S_ISFIFO(os.fstat(STDOUT).st_mode):
            return os.open(os.ttyname(STDERR), os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)
    return None
