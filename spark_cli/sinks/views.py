"""Chooses what a person sees while a command runs."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Protocol

from ..events import Counts, Event
from . import interrupts
from .files import STDERR, STDOUT, WriteError, is_same_file
from .plain import PlainView
from .stdout import OutputFormat, Stdout


class View(Protocol):
    is_shared: bool
    """Stdout goes to the same place, so the two must take turns, event by event."""

    def begin(self, name: str, size: int | None) -> None: ...

    def print_stdout(self, data: bytes) -> None:
        """Write to stdout without garbling what is shown."""

    def show(self, events: Sequence[Event], counts: Counts, position: int) -> None: ...

    def progress(self, so_far: str, latest: str) -> None:
        """A live view shows the first, and a plain one prints the second."""

    def note(self, line: str) -> None: ...

    def close(self, interrupted: bool = False) -> None: ...


def open_view(output: OutputFormat, quiet: bool, stdout: Stdout) -> View:
    view: View = PlainView(quiet)
    is_table_live = output == "table" and os.isatty(STDOUT)
    if os.environ.get("TERM") not in ("dumb", "unknown") and (
        is_table_live or (os.isatty(STDERR) and not quiet)
    ):
        from .live import LiveView

        if is_table_live and not is_same_file(STDOUT, STDERR):
            view = LiveView(STDOUT, "table", quiet=True, beside=PlainView(quiet))
        else:
            view = LiveView(
                STDERR,
                "table" if is_table_live else "partial" if os.isatty(STDOUT) else "newest",
                quiet,
            )
    stdout.send, stdout.warn = view.print_stdout, view.note
    return view


@contextmanager
def finishing(
    stdout: Stdout, view: View, sum_up: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """However a run ends, write what waits for its end. A reader that leaves is no fault."""
    try:
        yield
    except BrokenPipeError:
        pass
    finally:
        try:
            with suppress(BrokenPipeError):
                stdout.finish()
            sum_up()
        finally:
            view.close(interrupts.has_come())
    if isinstance(stdout.error, WriteError):  # The run went on, to account for its other rows.
        raise stdout.error
