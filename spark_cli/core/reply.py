"""One attempt at a reply: wires the stages together. A reset starts a new one."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ..events import Event, Prose, Reasoning
from ..options import Options
from ..scanners.faults import CUT_OFF
from ..scanners.scan import LOST
from ..signals import Signal
from .records.recorder import Recorder
from .text.emotion import EmotionSplitter
from .text.fence import Scanner
from .text.newlines import Newlines
from .text.reasoning import ReasoningSplitter
from .values.objects import ObjectReader

if TYPE_CHECKING:
    from .calls import Calls
    from .records.last import LastAnswer
    from .text.escapes import Escapes


class Outcome(NamedTuple):
    emotion: str | None
    cut: str | None
    """How the text shows that it was cut off, if it does."""
    read_json: bool
    has_drafts: bool
    """Some records came from what turned out to be reasoning."""
    unread_tool: str | None


class Reply:
    """Takes valid UTF-8, split only between characters."""

    def __init__(self, options: Options, recorder: Recorder, emit: Callable[[Event], None]) -> None:
        self.problem = recorder.problem
        self._options = options
        self._recorder = recorder
        self._emit = emit
        self._last: LastAnswer | None = None
        self._escapes: Escapes | None = None
        if options.last:
            from .records import last

            self._last = last.LastAnswer(recorder)
        if options.policy.drops_terminal_escapes:
            from .text import escapes

            self._escapes = escapes.Escapes()
        self._sink = self._last or recorder
        self.nothing, self.malformed = self._sink.nothing, self._sink.malformed
        self._reader = ObjectReader(self._sink, options, emit)
        self._scanner = Scanner(self, self._reader, options)
        self._splitter = ReasoningSplitter(
            self._reasoning, self.prose if options.tool else self._scanner.feed
        )
        self._emotion = EmotionSplitter()
        self._newlines = Newlines()
        self._calls: Calls | None = None
        self._unread_tool: str | None = None
        self._read_json = False
        self._records_before_tag = recorder.counts.records
        self._is_in_late_reasoning = False
        self._drafts: tuple[int, int] | None = None
        """The line of a closing tag that had records above it, and the turn's count there."""

    def feed(self, text: bytes) -> None:
        text = self._newlines.feed(text)
        if self._escapes:
            text = self._escapes.feed(text)
        self._splitter.feed(text)
        if self._options.partial:
            self._reader.show()

    def take_call(self, signal: Signal) -> None:
        if signal.type == "call":
            tool, options = signal.text.decode(), self._options
            if not (tool in options.tool if options.tool else options.policy.reads_every_call):
                self._unread_tool = self._unread_tool or tool
                self._recorder.clues.add("tool", (tool,))
                return
            if not self._calls:
                from . import calls

                self._calls = calls.Calls(options, self._sink, self._emit)
                self._reader.drain()
                self._scanner.note_other_answer()
        if self._calls:
            self._calls.take(signal)

    def catch_up(self) -> None:
        """Emit all that the text so far decides, without waiting for its line to end."""
        self._reader.drain()

    def gap(self) -> None:
        """Some text was lost here, so an object that spans this point must not become a record."""
        if self._scanner.may_be_in_value:
            self.feed(LOST)
        if self._calls:
            self._calls.gap()

    def finish(self, ended_whole: bool) -> Outcome:
        self._splitter.feed(b"\n" if self._newlines.held else b"")
        in_reasoning = self._splitter.finish()
        in_object = self._scanner.finish()
        in_object |= bool(self._calls and self._calls.finish(ended_whole))
        if self._last:
            self._last.release()
        prose, emotion = self._emotion.finish()
        if prose:
            self._emit(Prose(prose))
        line, records = self._drafts or (0, self._recorder.counts.records)
        if has_drafts := self._recorder.counts.records > records:
            reason = (
                "the records above this closing tag came from reasoning; --last leaves them out"
            )
            self.problem("warning", line, reason)
        cut = (
            "the text ends inside its reasoning"
            if in_reasoning
            else CUT_OFF.reason
            if in_object
            else None
        )
        return Outcome(emotion, cut, self._read_json, has_drafts, self._unread_tool)

    def prose(self, text: bytes) -> None:
        if text and (certain := self._emotion.feed(text.decode())):
            self._emit(Prose(certain))

    def block(self) -> None:
        self._recorder.counts.blocks += 1

    def answer(self) -> None:
        self._read_json = True
        if self._last:
            self._last.withdraw()

    def reasoning_tag(self, line: int, is_closer: bool) -> None:
        records = self._recorder.counts.records
        if is_closer and self._last and not self._is_in_late_reasoning:
            self._last.withdraw()
        if is_closer and records > self._records_before_tag:
            self._drafts = self._drafts or (line, records)
        self._records_before_tag, self._is_in_late_reasoning = records, not is_closer

    def _reasoning(self, text: bytes) -> None:
        if text:
            self._scanner.cursor.line += text.count(b"\n")
            self._emit(Reasoning(text.decode()))
