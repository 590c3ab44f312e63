"""The read loop: parse, then write to the log, stdout and stderr, in that order."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ..core.verdict import failed
from ..errors import SparkError
from ..events import Counts, End, Event
from ..labels import Labels
from ..parser import Parser
from ..sinks import interrupts
from ..sinks.files import WriteError, chunks, display_name, open_input, size_of
from ..sinks.stdout import Stdout
from ..sinks.turns import Turns
from ..sinks.views import View, finishing
from ..sinks.words import error_line

if TYPE_CHECKING:
    from ..sinks.rejects import FailedTurns, Rejects


class Store(Protocol):
    """A file that gets the events before stdout does."""

    def append(self, events: Sequence[Event]) -> None: ...


class Input(NamedTuple):
    """`file` is its name unless it is stdin, and `label` is its name if records get that."""

    chunks: Iterable[bytes]
    name: str
    file: str | None
    label: str | None


class Run:
    """With `writes_files`, the inputs are read to their end even if stdout's reader leaves."""

    def __init__(
        self,
        stdout: Stdout,
        view: View,
        stores: list[Store],
        rejects: "Rejects | None",
        writes_files: bool,
    ) -> None:
        self.codes = {0}
        """The exit code of each turn that ended while stdout had a reader, and 2 after an error."""
        self.view = view
        self.turns = Turns()
        self._stdout = stdout
        self._stores = stores
        self._rejects = rejects
        self._writes_files = writes_files
        self._is_last_input = True

    def read_files(
        self, paths: list[str], with_filename: bool, read: Callable[[Input], None]
    ) -> None:
        """Read each file, whatever became of the one before."""
        with finishing(self._stdout, self.view):
            for number, path in enumerate(paths, 1):
                self._is_last_input, self.turns = number == len(paths), Turns()
                self._read_file(path, with_filename, read)
            if self._rejects:
                self._rejects.has_reached_end = True

    def deliver(self, events: list[Event], position: int, open_counts: Counts) -> None:
        """`open_counts` are those of the turn that has not yet ended."""
        for store in self._stores:
            store.append(events)
        if self._stdout.error:
            return
        view, turns = self.view, self.turns
        batches = [[event] for event in events] if view.is_shared and events else [events]
        try:
            for batch in batches:
                self._stdout.write(batch)
                if batch and type(batch[-1]) is End and batch[-1].is_last:
                    self._finish_stdout()
                shown = turns.condense(batch)
                if turns.is_many:
                    view.progress(turns.so_far, "")
                view.show(shown, turns.totals(open_counts), position)
        except BrokenPipeError:
            if not self._writes_files:
                raise
        except WriteError:
            if not self._stdout.on_delivery:  # Or else the rejects are to get the other rows.
                raise
        else:
            self.codes.update([event.exit_code for event in events if type(event) is End])

    def sum_up(self) -> None:
        """End an input whose turns can't tell which of them is the last."""
        with suppress(BrokenPipeError, WriteError):  # `Stdout.error` keeps it for the run's end.
            self._finish_stdout()
        if not (self._stdout.error or interrupts.has_come()):
            self.view.show([total := self.turns.total()], total.counts, 0)

    def _finish_stdout(self) -> None:
        """A table comes before the summary."""
        if self._is_last_input:
            self._stdout.finish()

    def _read_file(self, path: str, with_filename: bool, read: Callable[[Input], None]) -> None:
        name = display_name(path)
        own_name = None if path == "-" else name
        try:
            with open_input(path) as file:
                self.view.begin(name, size_of(file))
                read(Input(chunks(file, name), name, own_name, name if with_filename else None))
        except WriteError:
            raise
        except SparkError as error:
            self.view.note(error_line(error, name))
            self.codes.add(2)
            if self._rejects:
                self._rejects.write(Labels().add(file=own_name), failed("error", str(error), 2))


class ReplyReader:
    """Reads an input that is a reply, or a provider's stream of them."""

    def __init__(
        self,
        run: Run,
        parser: Parser,
        chunk_size: int | None,
        failed_turns: "FailedTurns | None",
    ) -> None:
        self._run, self._parser = run, parser
        self._chunk_size = chunk_size
        self._failed = failed_turns
        self._position = 0

    def read(self, source: Input) -> None:
        parser, self._position = self._parser, 0
        if self._failed:
            self._failed.begin(source.file)
        parser.next_input(source.label)
        try:
            for data in source.chunks:
                self._position += len(data)
                step = self._chunk_size or len(data)
                for start in range(0, len(data), step):
                    self._deliver(parser.feed(data[start : start + step]))
                if parser.bad_bytes:
                    break
            self._deliver(parser.finish())
        except WriteError:
            raise
        except SparkError:
            self._deliver(parser.abandon())
            raise

    def _deliver(self, events: list[Event]) -> None:
        self._run.deliver(events, self._position, self._parser.counts)
