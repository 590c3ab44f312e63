"""A reply's tool calls. The arguments of each are a text of their own, read like a block."""

from functools import partial

from ..reading.answers import Value
from ..reading.chooser import Chooser
from ..reading.findings import Settings
from ..reading.lines import LineReader
from ..reading.ranks import ANNOUNCED
from ..reading.text import LOST, Text
from ..reading.values import Values
from ..signals import Signal
from .preview import Preview


class _Call:
    def __init__(self, tool: str, settings: Settings, chooser: Chooser) -> None:
        self.value = Value(ANNOUNCED, 1, "call", "run", tool=tool)
        self.text = Text()
        settings = settings._replace(is_line_by_line=False, anywhere=settings.opens_lists)
        self.values = Values(self.text, settings, partial(chooser.take, self.value))
        self.steps = LineReader(self.values).read_block(has_fence=False)
        self.is_blank = True
        self.has_ended = False


class Calls:
    """Calls may interleave. They are closed in the order in which they began."""

    def __init__(self, settings: Settings, chooser: Chooser, preview: Preview | None) -> None:
        self._settings, self._chooser, self._preview = settings, chooser, preview
        self._open: dict[int, _Call] = {}
        self._has_gap = False

    def take(self, signal: Signal) -> None:
        if signal.type == "call":
            call = self._open[signal.call] = _Call(signal.text, self._settings, self._chooser)
            call.values.on_parsed = self._preview.show if self._preview else None
            self._chooser.begin(call.value)
            if self._has_gap and not signal.text:  # Its start was lost along with its name.
                self._write(call, LOST)
        elif signal.call in self._open and signal.type == "arguments":
            self._write(self._open[signal.call], signal.text)
        elif signal.call in self._open:
            self._open[signal.call].has_ended = True
        self._close_finished()

    def gap(self) -> None:
        self._has_gap = True
        for call in self._open.values():
            if not (call.has_ended or call.values.is_whole):
                self._write(call, LOST)

    def finish(self, ended_whole: bool, stopped_normally: bool) -> None:
        for number, call in list(self._open.items()):
            call.values.has_stopped_normally = stopped_normally
            if ended_whole or not call.is_blank:
                self._close(number)

    def _write(self, call: _Call, text: str) -> None:
        call.text.add(text.replace("\r\n", "\n"))
        next(call.steps, None)
        call.is_blank = call.is_blank and not text.strip()
        if self._preview and call.values.parser and call is next(iter(self._open.values())):
            self._preview.update(call.values.parser, call.text)

    def _close_finished(self) -> None:
        """A blank call may have been cut off, which only a later call or the ending rules out."""
        while self._open:
            number, call = next(iter(self._open.items()))
            is_followed = len(self._open) > 1
            if not (
                (call.has_ended and (is_followed or not call.is_blank))
                or (call.values.is_whole and is_followed)
            ):
                return
            self._close(number)

    def _close(self, number: int) -> None:
        call = self._open[number]
        call.text.has_ended = True
        self._write(call, "{}" if call.is_blank else "")
        self._chooser.end(call.value)
        del self._open[number]
