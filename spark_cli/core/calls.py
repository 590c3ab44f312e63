"""A reply's tool calls. The arguments of each are one JSON text, read like any other."""

from collections.abc import Callable
from typing import Protocol

from ..events import Event
from ..options import Options
from ..scanners.scan import LOST
from ..signals import Signal
from .values.delivery import Sink
from .values.objects import ObjectReader


class CallSink(Sink, Protocol):
    def call(self, tool: str | None) -> None: ...


class _Call:
    def __init__(self, tool: str, reader: ObjectReader) -> None:
        self.tool, self.reader = tool, reader
        self.line = 1
        self.is_blank = True
        self.has_ended = False


class Calls:
    """Calls may interleave. They are closed in the order in which they began."""

    def __init__(self, options: Options, sink: CallSink, emit: Callable[[Event], None]) -> None:
        self._options = options
        self._sink = sink
        self._emit = emit
        self._open: dict[int, _Call] = {}
        self._is_cut = False
        self._has_gap = False

    def take(self, signal: Signal) -> None:
        if signal.type == "call":
            reader = ObjectReader(self._sink, self._options, self._emit)
            reader.open("alone")
            call = self._open[signal.call] = _Call(signal.text.decode(), reader)
            if self._has_gap and not call.tool:  # Its start was lost along with its name.
                self._write(call, LOST)
        elif signal.call in self._open and signal.type == "arguments":
            self._write(self._open[signal.call], signal.text)
        elif signal.call in self._open:
            self._open[signal.call].has_ended = True
        self._close_finished()

    def gap(self) -> None:
        self._has_gap = True
        for call in self._open.values():
            if not call.has_ended and not call.reader.is_whole:
                self._write(call, LOST)

    def finish(self, ended_whole: bool) -> bool:
        """Returns whether some call's arguments stop in mid-value."""
        for number, call in list(self._open.items()):
            if ended_whole or not call.is_blank:
                self._close(number)
        return self._is_cut

    def _write(self, call: _Call, text: bytes) -> None:
        self._sink.call(call.tool)
        call.reader.write(text, call.line)
        call.reader.drain()
        self._sink.call(None)
        call.line += text.count(b"\n")
        call.is_blank = call.is_blank and not text.strip()
        if self._options.partial and call is next(iter(self._open.values())):
            call.reader.show()

    def _close_finished(self) -> None:
        """A blank call may have been cut off, which only a later call or the ending rules out."""
        while self._open:
            number, call = next(iter(self._open.items()))
            is_followed = len(self._open) > 1
            is_whole = not call.is_blank and (call.reader.is_whole or call.reader.is_idle)
            if not (
                (call.has_ended and (is_followed or not call.is_blank))
                or (is_whole and is_followed)
            ):
                return
            self._close(number)

    def _close(self, number: int) -> None:
        call = self._open[number]
        if call.is_blank:
            self._write(call, b"{}")
        self._sink.call(call.tool)
        self._is_cut |= call.reader.close(cut=True)
        self._sink.call(None)
        del self._open[number]
