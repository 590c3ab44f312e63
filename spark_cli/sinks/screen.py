"""What the live view looks like: turns events into final lines, and a few that may change."""

import os
from datetime import timedelta
from typing import Literal

from rich.console import Console
from rich.text import Text

from ..events import Counts, End, Event, Partial, Problem, Prose, Reasoning, Record, Reset
from ..jsonio import dumps
from . import words
from .markdown import Flow, lines_of
from .rows import Rows
from .table import live_lines

_COLOURS = {
    "completed": "green",
    "partial": "yellow",
    "failed": "red",
    "malformed": "red",
    "invalid": "red",
    "repaired": "cyan",
}
_MARKS = {"completed": "✓", "partial": "!", "failed": "✗"}
_PARTIAL_LINES = 6
_NEWEST_LINES = 9
_BAR = 10
_TIME_TO_TELL = 0.5
"""Before this many seconds, the time that is left would be a wild guess."""

Shown = Literal["partial", "newest", "table"]
"""What the live region has of the records: the open one as JSON, a few rows, or all that fit."""


class Screen:
    def __init__(self, console: Console, shown: Shown) -> None:
        self.name = ""
        self.progress = ""
        self.rows = None if shown == "partial" else Rows(most=100)
        self._shown = shown
        self._console = console
        self._final: list[str] = []
        self._flow: Flow | None = None
        self._partial: Partial | None = None
        self._follows_prose = False

    @property
    def size(self) -> tuple[int, int]:
        return self._console.size

    def add(self, event: Event) -> None:
        if isinstance(event, Prose | Reasoning):
            dim = isinstance(event, Reasoning)
            if not self._flow or self._flow.dim != dim:
                self.end_prose()
                self._flow = Flow(self._console, dim, self._follows_prose)
            self._flow.add(event.text)
        elif isinstance(event, Partial):
            self._partial = event
        elif isinstance(event, Record):
            self._partial = None
        elif isinstance(event, Problem):
            self._problem(event)
        elif isinstance(event, Reset):
            self.line(Text("↺ the model starts over", "yellow"))
        elif isinstance(event, End):
            self._end(event)

    def line(self, text: Text) -> None:
        self.end_prose()
        self.raw(lines_of(self._console, text))

    def raw(self, lines: list[str]) -> None:
        """Add final lines as they are, above any prose that is still forming."""
        self._partial, self._follows_prose = None, False
        self._final += lines

    def end_prose(self) -> None:
        if self._flow:
            lines = self._flow.take_all()
            self._final += lines
            self._flow, self._follows_prose = None, self._follows_prose or bool(lines)

    def take(
        self, counts: Counts | None, done: float | None, seconds: float
    ) -> tuple[list[str], list[str]]:
        """The new final lines, and the live ones. The share `done` of the input took `seconds`."""
        below = [*self._record_lines(), self._status(counts, done, seconds)] if counts else []
        final, live = self._final, list[str]()
        if self._flow:
            finished, live = self._flow.take(max(0, self._console.height - len(below) - 2))
            final += finished
        self._final = []
        return final, live + below

    def _problem(self, problem: Problem) -> None:
        place, kind, reason = words.problem_parts(self.name, problem)
        self.line(
            Text.assemble((place, "dim"), (kind, _COLOURS.get(problem.kind, "yellow")), reason)
        )
        if problem.text:
            self._final.append(self._cropped(Text("  " + words.one_line(problem.text), "dim")))

    def _end(self, end: End) -> None:
        if end.emotion:
            self._emotion(Text(f"({words.one_line(end.emotion)})", "italic magenta"))
        if end.error:
            self.line(Text.assemble(("error: ", "bold red"), words.one_line(end.error)))
        mark = "✗" if end.exit_code == 1 else _MARKS[end.status]
        colour = "red" if end.exit_code == 1 else _COLOURS[end.status]
        self.line(Text.assemble((f"{mark} {end.status}: ", f"bold {colour}"), words.summary(end)))

    def _emotion(self, label: Text) -> None:
        """Beside the prose's last line, if that is not yet printed and there is room."""
        self.end_prose()
        last = self._final[-1] if self._final and self._follows_prose else None
        if last and Text.from_ansi(last).cell_len + label.cell_len < self._console.width:
            self._final[-1] += " " + "".join(lines_of(self._console, label))
        else:
            self.line(label)

    def _record_lines(self) -> list[str]:
        if not self.rows:
            return self._partial_lines()
        height = self._console.height
        if self._shown == "newest":
            most = min(_NEWEST_LINES, height // 2)
        elif os.environ.get("TERM", "").startswith(("tmux", "screen")):
            # When tmux narrows, rewrapped rows push the top ones into the scrollback, where
            # nothing can erase them. This leaves room for each row to become two.
            most = height // 2 - 1
        else:
            most = height - 4
        return live_lines(self.rows, self._console.width - 1, max(1, most))

    def _partial_lines(self) -> list[str]:
        if not self._partial:
            return []
        most = max(1, min(_PARTIAL_LINES, self._console.height // 3))
        text = dumps(self._partial.data).decode()[-most * self._console.width :]
        rows = Text(words.safe(text), "cyan", overflow="fold")
        return lines_of(self._console, rows)[-most:]

    def _status(self, counts: Counts, done: float | None, seconds: float) -> str:
        start, parts = "…", [self.progress] * bool(self.progress)
        if done is not None:
            filled = int(done * _BAR)
            start = f"{'━' * filled}{'·' * (_BAR - filled)} {done:.0%}"
            if parts and done and seconds > _TIME_TO_TELL:
                parts.append(f"{timedelta(seconds=round(seconds / done - seconds))} left")
        line = Text(f"{start} " + "".join(f"{part}, " for part in parts), "cyan")
        return self._cropped(line.append(words.tally(counts), "red" if counts.malformed else "dim"))

    def _cropped(self, text: Text) -> str:
        text.truncate(max(1, self._console.width - 1), overflow="ellipsis")
        return "".join(lines_of(self._console, text))
