"""One attempt at a reply: wires the reader to the recorder. A reset starts a new one."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ..decoding import newlines
from ..events import Event, Partial, Prose, Reasoning
from ..jsonio import Object, pointer
from ..options import Options
from ..reading.chooser import Chooser
from ..reading.findings import CUT_OFF
from ..reading.ranks import SURE
from ..reading.scanner import Scanner
from ..reading.text import LOST, Text
from ..signals import Signal
from .emotion import EmotionSplitter
from .preview import Path, Preview
from .records.recorder import Recorder
from .terminal import TerminalCodes

if TYPE_CHECKING:
    from .calls import Calls

_MOST_REASONING = 1 << 16


class Outcome(NamedTuple):
    emotion: str | None
    cut: str | None
    """How the text shows that it was cut off, if it does."""
    has_answer: bool
    """It may be an empty one, or one whose objects were all rejected."""
    has_drafts: bool
    """Some records may have come from a draft."""
    has_alike_answers: bool
    unread_tool: str | None
    is_block_open: bool


class Reply:
    _calls: "Calls | None" = None
    _preview: Preview | None = None
    _unread_tool: str | None = None
    _last_reasoning = ""
    """The end of the reasoning, unless prose has followed it."""

    def __init__(self, options: Options, recorder: Recorder, emit: Callable[[Event], None]) -> None:
        self._options, self._recorder, self._emit = options, recorder, emit
        self._newlines = newlines()
        self._codes = TerminalCodes() if options.extract else None
        self._emotion = EmotionSplitter()
        self._text, self._chooser = Text(), Chooser(recorder, options.settings)
        self._scanner = Scanner(
            self._text, options.settings, self._chooser, self._prose, self.reasoning
        )
        self._steps = self._scanner.scan()
        if options.partial:
            self._preview = Preview(self._show_partial, options.settings)
            self._scanner.values.on_parsed = self._preview.show

    def feed(self, text: str, final: bool = False) -> None:
        text = self._newlines.decode(text, final)
        self._text.add(self._codes.remove(text, final) if self._codes else text)
        self._text.has_ended = final
        next(self._steps, None)
        parser = self._scanner.values.parser
        if self._preview and parser and self._scanner.value.rule.rank == SURE:
            self._preview.update(parser, self._text)

    def take_call(self, signal: Signal) -> None:
        if signal.type == "call":
            tool, options = signal.text, self._options
            if not (tool in options.tool if options.tool else options.extract):
                self._unread_tool = self._unread_tool or tool
                self._recorder.clues.add("tool", (tool,))
                return
            if not self._calls:
                from . import calls

                self._calls = calls.Calls(options.settings, self._chooser, self._preview)
        if self._calls:
            self._calls.take(signal)

    def gap(self) -> None:
        """Some text was lost here, so an object that spans this point must not become a record."""
        text = self._text
        if self._scanner.fence or text.kept is not None or text.pos < len(text.window):
            self.feed(LOST)
        if self._calls:
            self._calls.gap()

    def abandon(self) -> None:
        """The model starts over. Records that only waited as possible drafts still count."""
        self._chooser.stop_waiting()

    def finish(self, rest: str, ended_whole: bool, stopped_normally: bool) -> Outcome:
        """`stopped_normally`: the provider says so, which plain text can't."""
        scanner, chooser, outlet = self._scanner, self._chooser, self._chooser.outlet
        scanner.values.has_stopped_normally = stopped_normally = ended_whole and stopped_normally
        self.feed(rest, final=True)
        if self._calls:
            self._calls.finish(ended_whole, stopped_normally)
        chooser.finish(scanner.is_answer_due)
        is_in_reasoning = scanner.is_in_reasoning
        if stopped_normally and self._last_reasoning and not outlet.has_answer:
            is_in_reasoning &= not self._read_end_of_reasoning()
        has_drafts = outlet.finish(self._options.extract and scanner.words_since(scanner.tag_end))
        self._recorder.write_only_record()
        prose, emotion = self._emotion.finish()
        if prose:
            self._emit(Prose(prose))
        cut, fence = CUT_OFF if outlet.is_cut else scanner.cut(), scanner.fence
        return Outcome(
            emotion,
            "the text ends inside its reasoning" if is_in_reasoning else cut,
            outlet.has_answer,
            has_drafts,
            outlet.rival_line > 0,
            self._unread_tool,
            bool(fence and fence.count and not (scanner.values.has_list or stopped_normally)),
        )

    def reasoning(self, text: str) -> None:
        if self._options.extract and not self._options.tool:
            self._last_reasoning += text
            if len(self._last_reasoning) > 2 * _MOST_REASONING:
                self._last_reasoning = self._last_reasoning[-_MOST_REASONING:]
        if text:
            self._emit(Reasoning(text))

    def _prose(self, text: str) -> None:
        if self._last_reasoning and not text.isspace():
            self._last_reasoning = ""
        if certain := self._emotion.feed(text.replace(LOST, "")):
            self._emit(Prose(certain))

    def _show_partial(self, data: Object, path: Path) -> None:
        if schema := self._options.schema:
            schema.shape.fill(data, path or ())
        value = schema.view(data, path or ()) if schema else data
        self._emit(Partial(data, None if path is None else pointer(path), value))

    def _read_end_of_reasoning(self) -> bool:
        """Some models never close their reasoning, and write the answer as its end."""
        from .left_in_reasoning import read_last_value

        reasoning = self._last_reasoning[-_MOST_REASONING:]
        return read_last_value(reasoning, self._text.line, self._options.settings, self._chooser)
