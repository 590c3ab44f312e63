"""The read loop: parse, then write to the log, stdout and stderr, in that order."""

import os
from collections.abc import Iterable, Sequence
from typing import Protocol

from ..errors import SparkError
from ..events import End, Event
from ..parser import Parser
from ..sinks.files import WriteError, chunks, display_name, open_input
from ..sinks.stdout import Stdout
from ..sinks.turns import Turns
from ..sinks.views import View, finishing
from ..sinks.words import error_line


class Store(Protocol):
    """A file that gets the events before stdout does."""

    def append(self, events: Sequence[Event]) -> None: ...


class Run:
    def __init__(self, parser: Parser, stdout: Stdout, view: View, stores: list[Store]) -> None:
        self.codes = {0}
        """The exit code of each turn that ended while stdout had a reader, and 2 after an error."""
        self._parser = parser
        self._stdout = stdout
        self._view = view
        self._stores = stores
        self._has_reader = True
        self._turns = Turns()
        self._is_last_input = True

    def read(self, source: Iterable[bytes], chunk_size: int | None = None) -> set[int]:
        """Parse one input, and return the codes so far."""
        position, self._turns = 0, Turns()
        for data in source:
            position += len(data)
            step = chunk_size or len(data)
            for start in range(0, len(data), step):
                self._deliver(self._parser.feed(data[start : start + step]), position)
        self._deliver(self._parser.finish(), position)
        return self.codes

    def read_files(self, paths: list[str], chunk_size: int | None, with_filename: bool) -> int:
        """Parse each file, whatever became of the one before, and return the exit code."""
        with finishing(self._stdout, self._view):
            for number, path in enumerate(paths, 1):
                self._is_last_input = number == len(paths)
                self._read_file(path, chunk_size, with_filename)
        return 2 if 2 in self.codes else max(self.codes)

    def _read_file(self, path: str, chunk_size: int | None, with_filename: bool) -> None:
        name = display_name(path)
        try:
            with open_input(path) as file:
                self._view.begin(name, os.fstat(file.fileno()).st_size)
                self._parser.next_input(name if with_filename else None)
                self.read(chunks(file, name), chunk_size)
        except WriteError:
            raise
        except SparkError as error:
            self._deliver(self._parser.abandon(), 0)
            self._view.note(error_line(error, name))
            self.codes.add(2)

    def _deliver(self, events: list[Event], position: int) -> None:
        for store in self._stores:
            store.append(events)
        if not self._has_reader:
            return
        batches = [[event] for event in events] if self._view.is_shared and events else [events]
        try:
            for batch in batches:
                self._stdout.write(batch)
                if self._is_last_input and batch and type(batch[-1]) is End and batch[-1].is_last:
                    self._stdout.finish()  # A table comes before the summary.
                shown = self._turns.condense(batch)
                self._view.show(shown, self._turns.totals(self._parser.counts), position)
        except BrokenPipeError:
            if not (self._stores or self._parser.on_signal):
                raise
            self._has_reader = False
        else:
            self.codes.update([event.exit_code for event in events if type(event) is End])
