"""Stderr when it is no terminal, or under `--quiet`: plain text with no escape codes."""

from collections.abc import Sequence
from contextlib import suppress

from ..events import Counts, End, Event, Problem, Prose, Reasoning, Record, Reset, Start
from . import words
from .files import STDERR, STDOUT, is_same_file, write_all, write_stdout


def say(text: str) -> None:
    """Write to stderr. If that is closed or full, the records must still get through."""
    with suppress(OSError):
        write_all(STDERR, text.encode(errors="replace"))


class PlainView:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self.is_shared = not quiet and is_same_file(STDOUT, STDERR)
        self._name = ""
        self._limit = words.ProblemLimit()
        self._open: type | None = None
        """The kind of text on the line that is not yet ended."""

    def begin(self, name: str, size: int | None) -> None:
        self._name = name

    def print_stdout(self, data: bytes) -> None:
        if self.is_shared:
            say(self._end_line())
        write_stdout(data)

    def show(self, events: Sequence[Event], counts: Counts, position: int) -> None:
        if text := "".join([self._text(e) for e in events if type(e) is not Record]):
            say(text)

    def progress(self, so_far: str, latest: str) -> None:
        if latest and not self._quiet:
            self.note(latest)

    def note(self, line: str) -> None:
        say(f"{self._end_line()}{line}\n")

    def close(self, interrupted: bool = False) -> None:
        say(self._end_line() + "spark: interrupted\n" * (interrupted and self._quiet))

    def _text(self, event: Event) -> str:
        if isinstance(event, End):
            return self._ending(event)
        if isinstance(event, Start):
            self._limit = words.ProblemLimit()
        if self._quiet:
            return ""
        if isinstance(event, Prose | Reasoning):
            start = "" if self._open is type(event) else self._end_line()
            self._open = None if event.text.endswith("\n") else type(event)
            return start + words.safe(event.text)
        if isinstance(event, Problem) and (problem := self._limit.admit(event)):
            return self._end_line() + "".join(words.problem_parts(self._name, problem)) + "\n"
        if isinstance(event, Reset):
            return f"{self._end_line()}{words.one_line(self._name)}: reset: the model starts over\n"
        return ""

    def _ending(self, end: End) -> str:
        text, name = self._end_line(), words.one_line(self._name)
        if end.error:
            text += f"{name}: error: {words.one_line(end.error)}\n"
        elif self._quiet and end.exit_code:
            why = words.one_line(end.why_failed)
            text += f"{name}: error: {why}; {words.summary(end)}\n"
        if not self._quiet:
            emotion = f" (emotion: {words.one_line(end.emotion)})" if end.emotion else ""
            text += f"{name}: {end.status}: {words.summary(end)}{emotion}\n"
        return text

    def _end_line(self) -> str:
        was_open, self._open = self._open, None
        return "\n" if was_open else ""
