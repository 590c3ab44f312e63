"""The one writer of a run's stdout."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, Protocol

from ..errors import SparkError
from ..events import End, Event, Record, encode
from . import interrupts
from .files import STDOUT, WriteError, is_regular, write_stdout
from .header import Header
from .plain import say

OutputFormat = Literal["records", "csv", "xlsx", "table", "events", "sse"]

_CONTROL = rb"\x7f|\xc2[\x80-\x9f]"
_TOKEN = rb'("[^"\\]*(?:\\.[^"\\]*)*")( *:)?|null'
_LONGEST_COLOURED = 1 << 20


class _Encoder(Protocol):
    def encode(self, events: Sequence[Event]) -> bytes: ...

    def finish(self, send: Callable[[bytes, int], None]) -> None:
        """Send what had to wait, each piece with the number of records that it completes."""


class Stdout:
    """A view replaces `send` and `warn`, so that what it shows is not garbled."""

    def __init__(self, output: OutputFormat, header: Header | None = None) -> None:
        self.send: Callable[[bytes], None] = write_stdout
        self.warn: Callable[[str], None] = lambda line: say(line + "\n")
        self.has_cut = False
        """The output's own limits have cost some data."""
        self.error: BrokenPipeError | WriteError | None = None
        """It is raised once, and after that nothing more is written."""
        self.on_delivery: Callable[[int], None] | None = None
        """Is told how many more records have been written whole."""
        self._is_pipe = not is_regular(STDOUT)
        self._undelivered = 0
        self._is_finished = False
        self._encoder: _Encoder = _Json(output)
        if output == "csv":
            from .spreadsheet import Csv

            self._encoder = Csv(header or Header(), self._note)
        elif output == "xlsx":
            if os.isatty(STDOUT):
                raise SparkError("a workbook can't go to a terminal; add > FILE.xlsx")
            from .workbook import Workbook

            self._encoder = Workbook(header or Header(), self._note, self._note_cut)
        elif output == "table":
            from .table import FinalTable

            self._encoder = FinalTable()

    def write(self, events: Sequence[Event]) -> None:
        if self.error:
            return
        try:
            for batch in _turns(events) if self.on_delivery and self._is_pipe else [events]:
                if self.on_delivery:
                    self._undelivered += len([each for each in batch if isinstance(each, Record)])
                if data := self._encoder.encode(batch):
                    self._deliver(data, self._undelivered)
        except (BrokenPipeError, WriteError) as error:
            self.error = error
            raise

    def finish(self) -> None:
        if self._is_finished or self.error:
            return
        self._is_finished = True
        try:
            with interrupts.deferred():
                self._encoder.finish(self._deliver)
                self._deliver(b"", self._undelivered)
        except (BrokenPipeError, WriteError) as error:
            self.error = error
            raise

    def _deliver(self, data: bytes, records: int) -> None:
        if data:
            self.send(data)
        if records and self.on_delivery:
            self._undelivered -= records
            self.on_delivery(records)

    def _note(self, line: str) -> None:
        self.warn(line)

    def _note_cut(self, line: str) -> None:
        self.has_cut = True
        self.warn(line)


def _turns(events: Sequence[Event]) -> Iterator[Sequence[Event]]:
    """A pipe gets one row at a time, so that it is known which rows it took."""
    start = 0
    for end, event in enumerate(events, 1):
        if type(event) is End or end == len(events):
            yield events[start:end]
            start = end


class _Json:
    def __init__(self, output: OutputFormat) -> None:
        self._output = output
        self._is_terminal = os.isatty(STDOUT)
        self._has_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def encode(self, events: Sequence[Event]) -> bytes:
        if self._output == "records":
            lines = [event.json for event in events if isinstance(event, Record)]
        elif self._output == "events":
            lines = [encode(event) for event in events]
        else:
            lines = [event.sse()[:-1] for event in events]
        data = b"\n".join([*lines, b""])
        if not self._is_terminal:
            return data
        # JSON lets some control characters through, and a terminal would act on them.
        data = re.sub(_CONTROL, lambda control: b"\\u%04x" % control[0][-1], data)
        return (
            re.sub(_TOKEN, _coloured, data)
            if self._has_colour and len(data) < _LONGEST_COLOURED
            else data
        )

    def finish(self, send: Callable[[bytes, int], None]) -> None:
        """Nothing waits."""


def _coloured(token: re.Match[bytes]) -> bytes:
    """As jq has it: keys in bold blue, strings in green and null in grey."""
    colour = b"34;1" if token[2] else b"32" if token[1] else b"90"
    return b"\x1b[%sm%s\x1b[0m%s" % (colour, token[1] or token[0], token[2] or b"")
