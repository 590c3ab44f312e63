"""The read loop: parse, then write to the log, stdout and stderr, in that order."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Protocol

from ..errors import SparkError
from ..events import Counts, End, Event
from ..parser import Parser
from ..sinks.files import WriteError, chunks, display_name, open_input
from ..sinks.stdout import Stdout
from ..sinks.turns import Turns
from ..sinks.words import error_line

if TYPE_CHECKING:
    from ..sinks.log import Log


class View(Protocol):
    """What a person sees on stderr."""

    is_shared: bool
    """Stdout goes to the same place, so the two must take turns, event by event."""

    def begin(self, name: str, size: int | None) -> None: ...

    def print_stdout(self, data: bytes) -> None:
        """Write to stdout without garbling what is shown."""

    def show(self, events: Sequence[Event], counts: Counts, position: int) -> None: ...

    def note(self, line: str) -> None: ...

    def close(self, interrupted: bool = False) -> None: ...


class Run:
    def __init__(self, parser: Parser, stdout: Stdout, view: View, log: "Log | None") -> None:
        self.codes = {0}
        """The exit code of each turn that ended while stdout had a reader, and 2 after an error."""
        self._parser = parser
        self._stdout = stdout
        self._view = view
        self._log = log
        self._has_reader = True
        self._turns = Turns()
        stdout.send = view.print_stdout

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
        interrupted = False
        try:
            for path in paths:
                self._read_file(path, chunk_size, with_filename)
        except BrokenPipeError:
            pass
        except KeyboardInterrupt:
            interrupted = True
            raise
        finally:
            self._view.close(interrupted)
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
            self._view.note(error_line(error, name))
            self.codes.add(2)

    def _deliver(self, events: list[Event], position: int) -> None:
        if self._log:
            self._log.append(events)
        if not self._has_reader:
            return
        try:
            for batch in (
                [[event] for event in events] or [[]] if self._view.is_shared else [events]
            ):
                self._stdout.write(batch)
                shown = self._turns.condense(batch)
                self._view.show(shown, self._turns.totals(self._parser.counts), position)
        except BrokenPipeError:
            if not (self._log or self._parser.on_signal):
                raise
            self._has_reader = False
        else:
            self.codes.update([event.exit_code for event in events if type(event) is End])
