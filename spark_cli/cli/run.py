"""The loop of `spark parse`: read, parse, then log, stdout and stderr, in that order."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from ..errors import SparkError
from ..events import Counts, End, Event
from ..parser import Parser
from ..sinks.files import WriteError, chunks, display_name, open_input
from ..sinks.words import error_line

if TYPE_CHECKING:
    from ..sinks.log import Log


class View(Protocol):
    def begin(self, name: str, size: int | None) -> None: ...

    def write(self, events: Sequence[Event]) -> None: ...

    def show(self, events: Sequence[Event], counts: Counts, position: int) -> None: ...

    def note(self, line: str) -> None: ...

    def close(self, interrupted: bool = False) -> None: ...


class Run:
    def __init__(
        self, parser: Parser, view: View, log: "Log | None", chunk_size: int | None, label: bool
    ) -> None:
        self._parser = parser
        self._view = view
        self._log = log
        self._chunk_size = chunk_size
        self._label = label
        self._position = 0
        self._codes = {0}
        self._reader_left = False

    def read_all(self, paths: list[str]) -> int:
        """Read every input, and return the exit code."""
        interrupted = False
        try:
            for path in paths:
                self._read_or_report(path)
        except KeyboardInterrupt:
            interrupted = True
            raise
        finally:
            self._view.close(interrupted)
        return 2 if 2 in self._codes else 0 if self._reader_left else max(self._codes)

    def _read_or_report(self, path: str) -> None:
        try:
            self._read(path)
        except WriteError:
            raise
        except SparkError as error:
            self._view.note(error_line(str(error), display_name(path)))
            self._codes.add(2)

    def _read(self, path: str) -> None:
        name, parser = display_name(path), self._parser
        with open_input(path) as file:
            self._view.begin(name, os.fstat(file.fileno()).st_size)
            parser.next_input(name if self._label else None)
            self._position = 0
            for data in chunks(file, name):
                self._position += len(data)
                step = self._chunk_size or len(data)
                for start in range(0, len(data), step):
                    self._deliver(parser.feed(data[start : start + step]))
            self._deliver(parser.finish())

    def _deliver(self, events: list[Event]) -> None:
        if self._log:
            self._log.append(events)
        if self._reader_left:
            return
        try:
            self._view.write(events)
            self._view.show(events, self._parser.counts, self._position)
        except BrokenPipeError:
            if not (self._log or self._parser.on_signal):
                raise
            self._reader_left = True
        self._codes.update([event.exit_code for event in events if type(event) is End])
