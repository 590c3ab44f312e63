"""One attempt at a reply: wires the scanners together. A reset starts a new one."""

from collections.abc import Callable
from typing import NamedTuple

from ..events import Event, Prose, Reasoning
from ..scanners.faults import CUT_OFF
from .options import Options
from .records.recorder import Recorder
from .text.fence import Scanner
from .text.newlines import Newlines
from .text.tags import EmotionSplitter, ThinkSplitter
from .values.objects import ObjectReader


class Outcome(NamedTuple):
    emotion: str | None
    cut: str | None
    """How the text shows that it was cut off, if it does."""
    read_json: bool
    passed_json: bool


class Reply:
    """Takes valid UTF-8, split only between characters."""

    def __init__(self, options: Options, recorder: Recorder, emit: Callable[[Event], None]) -> None:
        self.problem = recorder.problem
        self._recorder = recorder
        self._emit = emit
        preview = None
        if options.partial:
            from .values.partial import Preview

            preview = Preview(emit, options.schema)
        self._reader = ObjectReader(recorder, options, preview)
        self._scanner = Scanner(self, self._reader, options)
        self._think = ThinkSplitter(self._reasoning, self._scanner.feed)
        self._emotion = EmotionSplitter()
        self._shows_partials = options.partial
        self._newlines = Newlines()

    def feed(self, text: bytes) -> None:
        self._think.feed(self._newlines.feed(text))
        if self._shows_partials:
            self._reader.show()

    def catch_up(self) -> None:
        """Emit all that the text so far decides, without waiting for its line to end."""
        self._reader.drain()

    def gap(self) -> None:
        """Some text was lost here, so an object that spans this point must not become a record."""
        if not self._reader.is_idle:
            self.feed(b"\x1a")  # No JSON may hold this control character, mended or not.

    def finish(self) -> Outcome:
        self._think.feed(b"\n" if self._newlines.held else b"")
        in_reasoning = self._think.finish()
        in_object = self._scanner.finish()
        prose, emotion = self._emotion.finish()
        if prose:
            self._emit(Prose(prose))
        cut = (
            "the text ends inside its reasoning"
            if in_reasoning
            else CUT_OFF.reason
            if in_object
            else None
        )
        return Outcome(emotion, cut, self._scanner.read_json, self._scanner.passed_json)

    def prose(self, text: bytes) -> None:
        if certain := self._emotion.feed(text.decode()):
            self._emit(Prose(certain))

    def block(self) -> None:
        self._recorder.counts.blocks += 1

    def _reasoning(self, text: bytes) -> None:
        if text:
            self._scanner.cursor.line += text.count(b"\n")
            self._emit(Reasoning(text.decode()))
