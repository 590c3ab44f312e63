"""A reply's tool calls. The arguments of each are one JSON text, read like any other."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..events import Event
from ..options import Options
from ..scanners.scan import LOST
from ..signals import Signal
from .answer.candidate import Candidate
from .answer.chooser import Chooser
from .answer.places import Standing
from .values.objects import ObjectReader


class _Call:
    def __init__(self, candidate: Candidate, reader: ObjectReader) -> None:
        self.candidate, self.reader = candidate, reader
        self.line = 1
        self.is_blank = True
        self.has_ended = False


class Calls:
    """Calls may interleave. They are closed in the order in which they began."""

    def __init__(self, options: Options, chooser: Chooser, emit: Callable[[Event], None]) -> None:
        self._options = options
        self._chooser = chooser
        self._emit = emit
        self._open: dict[int, _Call] = {}
        self._has_gap = False

    def take(self, signal: Signal) -> None:
        if signal.type == "call":
            reader = ObjectReader(self._chooser, self._options, self._emit)
            reader.open("alone")
            with self._reading(None):
                candidate = self._chooser.begin(Standing(1, "call"))
            candidate.tool = signal.text.decode()
            call = self._open[signal.call] = _Call(candidate, reader)
            if self._has_gap and not candidate.tool:  # Its start was lost along with its name.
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

    def finish(self, ended_whole: bool) -> None:
        for number, call in list(self._open.items()):
            if ended_whole or not call.is_blank:
                self._close(number)

    @contextmanager
    def _reading(self, candidate: Candidate | None) -> Iterator[None]:
        """A call may come in the middle of a value in the text, which then goes on."""
        in_text, self._chooser.current = self._chooser.current, candidate or self._chooser.current
        yield
        self._chooser.current = in_text

    def _write(self, call: _Call, text: bytes) -> None:
        with self._reading(call.candidate):
            call.reader.write(text, call.line)
            call.reader.drain()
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
        with self._reading(call.candidate):
            self._chooser.end(call.line, call.reader.close(cut=True))
        del self._open[number]
