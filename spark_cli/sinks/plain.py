"""Stderr when it is no terminal, or under `--quiet`: plain text with no escape codes."""

from collections.abc import Sequence
from contextlib import suppress

from ..events import Counts, End, Event, Problem, Prose, Reasoning, Record, Reset, Start
from . import words
from .files import STDERR, STDOUT, is_same_file, write_all, write_stdout
from .output import OutputFormat, for_terminal, render


def say(text: str) -> None:
    """Write to stderr. If that is closed or full, the records must still get through."""
    with suppress(OSError):
        write_all(STDERR, text.encode(errors="replace"))


class PlainView:
    def __init__(self, output: OutputFormat, quiet: bool, to_terminal: bool) -> None:
        self._output = output
        self._quiet = quiet
        self._to_terminal = to_terminal
        self._is_shared = not quiet and is_same_file(STDOUT, STDERR)
        self._name = ""
        self._gate = words.Floodgate()
        self._open: type | None = None
        """The kind of text on the line that is not yet ended."""

    def begin(self, name: str, size: int | None) -> None:
        self._name = name

    def write(self, events: Sequence[Event]) -> None:
        """Write stdout's part of the events. If that is stderr's file too, `show` does it."""
        if not self._is_shared:
            self._write(events)

    def show(self, events: Sequence[Event], counts: Counts, position: int) -> None:
        if self._is_shared:
            for event in events:
                if self._output != "records" or type(event) is Record:
                    say(self._end_line())
                    self._write([event])
                say(self._text(event))
        elif text := "".join([self._text(e) for e in events if type(e) is not Record]):
            say(text)

    def note(self, line: str) -> None:
        say(f"{self._end_line()}{line}\n")

    def close(self, interrupted: bool = False) -> None:
        say(self._end_line())

    def _write(self, events: Sequence[Event]) -> None:
        if data := render(events, self._output):
            write_stdout(for_terminal(data) if self._to_terminal else data)

    def _text(self, event: Event) -> str:
        if isinstance(event, End):
            return self._ending(event)
        if self._quiet:
            return ""
        if isinstance(event, Prose | Reasoning):
            start = "" if self._open is type(event) else self._end_line()
            self._open = None if event.text.endswith("\n") else type(event)
            return start + words.safe(event.text)
        if isinstance(event, Problem) and (problem := self._gate.admit(event)):
            return self._end_line() + "".join(words.problem_parts(self._name, problem)) + "\n"
        if isinstance(event, Reset):
            return f"{self._end_line()}{words.one_line(self._name)}: reset: the model starts over\n"
        if isinstance(event, Start):
            self._gate = words.Floodgate()
        return ""

    def _ending(self, end: End) -> str:
        text, name = self._end_line(), words.one_line(self._name)
        if end.error:
            text += f"{name}: error: {words.one_line(end.error)}\n"
        if not self._quiet:
            emotion = f" (emotion: {words.one_line(end.emotion)})" if end.emotion else ""
            text += f"{name}: {end.status}: {words.summary(end)}{emotion}\n"
        return text

    def _end_line(self) -> str:
        was_open, self._open = self._open, None
        return "\n" if was_open else ""
