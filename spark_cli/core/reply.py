"""One attempt at a reply: wires the stages together. A reset starts a new one."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ..events import Event, Partial, Problem, Prose, Reasoning
from ..options import Options
from ..scanners.faults import CUT_OFF
from ..scanners.scan import LOST
from ..signals import Signal
from .answer.chooser import Chooser
from .answer.places import Standing
from .records.recorder import Recorder
from .text.code import read_alone
from .text.emotion import EmotionSplitter
from .text.fence import Scanner
from .text.newlines import Newlines

if TYPE_CHECKING:
    from .calls import Calls
    from .text.escapes import Escapes

_MOST_REASONING = 1 << 20


class Outcome(NamedTuple):
    emotion: str | None
    cut: str | None
    """How the text shows that it was cut off, if it does."""
    read_json: bool
    has_drafts: bool
    """Some records came from what turned out to be a draft."""
    has_alike_answers: bool
    unread_tool: str | None
    ends_in_block: bool


class Reply:
    """Takes valid UTF-8, split only between characters."""

    def __init__(self, options: Options, recorder: Recorder, emit: Callable[[Event], None]) -> None:
        self._options = options
        self._recorder = recorder
        self._emit = emit
        self._escapes: Escapes | None = None
        if options.policy.drops_terminal_escapes:
            from .text import escapes

            self._escapes = escapes.Escapes()
        self._chooser = Chooser(options, recorder)
        self._scanner = Scanner(self, self._chooser, options)
        self._emotion = EmotionSplitter()
        self._newlines = Newlines()
        self._calls: Calls | None = None
        self._unread_tool: str | None = None
        self._last_reasoning = bytearray()
        """The end of the reasoning, unless prose has followed it."""

    def feed(self, text: bytes) -> None:
        text = self._newlines.feed(text)
        if self._escapes:
            text = self._escapes.feed(text)
        self._scanner.feed(text)
        if self._options.partial:
            self._scanner.reader.show()

    def take_call(self, signal: Signal) -> None:
        if signal.type == "call":
            tool, options = signal.text.decode(), self._options
            if not (tool in options.tool if options.tool else options.policy.reads_every_call):
                self._unread_tool = self._unread_tool or tool
                self._recorder.clues.add("tool", (tool,))
                return
            if not self._calls:
                from . import calls

                self._calls = calls.Calls(options, self._chooser, self._emit)
                self._scanner.reader.drain()
        if self._calls:
            self._calls.take(signal)

    def catch_up(self) -> None:
        """Emit all that the text so far decides, without waiting for its line to end."""
        self._scanner.reader.drain()

    def gap(self) -> None:
        """Some text was lost here, so an object that spans this point must not become a record."""
        if self._scanner.may_be_in_value:
            self.feed(LOST)
        if self._calls:
            self._calls.gap()

    def abandon(self) -> None:
        """The model starts over. Records that only waited as possible drafts still count."""
        self._chooser.stop_waiting()

    def finish(self, ended_whole: bool, stopped_normally: bool) -> Outcome:
        """`stopped_normally`: the provider says so, which plain text can't."""
        chooser = self._chooser
        self._scanner.feed(b"\n" if self._newlines.held else b"")
        has_words = self._scanner.finish()
        if self._calls:
            self._calls.finish(ended_whole)
        chooser.finish(has_words)
        is_in_reasoning = self._scanner.is_in_reasoning
        if ended_whole and stopped_normally and not chooser.has_answer:
            is_in_reasoning &= not self._read_end_of_reasoning()
        self._recorder.write_only_record()
        prose, emotion = self._emotion.finish()
        if prose:
            self._emit(Prose(prose))
        cut = CUT_OFF.reason if chooser.is_cut else None
        return Outcome(
            emotion,
            "the text ends inside its reasoning" if is_in_reasoning else cut,
            chooser.has_answer,
            chooser.outlet.finish(has_words and self._options.policy.needs_answer),
            chooser.outlet.has_alike_answers,
            self._unread_tool,
            self._scanner.ends_in_block,
        )

    def first_passed_over(self) -> Problem | None:
        passed_over = self._chooser.passed_over
        return passed_over.first() if passed_over else None

    def prose(self, text: bytes) -> None:
        if not text:
            return
        if self._chooser.passed_over:
            self._chooser.passed_over.add(text)
        if self._last_reasoning and not text.isspace():
            self._last_reasoning.clear()
        self._chooser.prose_size += len(words := text.decode())
        if certain := self._emotion.feed(words):
            self._emit(Prose(certain))

    def reasoning(self, text: bytes) -> None:
        if self._chooser.passed_over:
            self._chooser.passed_over.add(text)
        self.reasoning_beside_text(text)

    def reasoning_beside_text(self, text: bytes) -> None:
        if self._options.policy.reads_answer_left_in_reasoning:
            self._last_reasoning += text
            del self._last_reasoning[:-_MOST_REASONING]
        if text:
            self._emit(Reasoning(text.decode()))

    def partial(self, event: Partial) -> None:
        self._emit(event)

    def block(self) -> None:
        self._recorder.counts.blocks += 1

    def warn(self, line: int, reason: str) -> None:
        self._recorder.problem("warning", line, reason)

    def _read_end_of_reasoning(self) -> bool:
        """Some models never close their reasoning, and write the answer as its end."""
        if not self._last_reasoning or self._options.tool:
            return False
        from ..scanners.last import last_value

        text = bytes(self._last_reasoning)
        if not (span := last_value(text)):
            return False
        start, end = span
        line = max(1, self._scanner.cursor.line - 1 - text.count(b"\n", start))
        self.warn(line, "the reply has no answer but the JSON that ends its reasoning")
        at = Standing(line, "end of reasoning")
        return read_alone(text[start:end], at, False, self._chooser, self._scanner.reader)
