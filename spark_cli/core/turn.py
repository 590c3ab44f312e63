"""One turn: a reply with its resets, and the verdict on how it ended."""

from collections.abc import Callable

from ..events import End, Event, Reasoning, Reset, Status
from ..signals import Signal
from .options import Options
from .records import Recorder
from .reply import Reply

_MOST_ERRORS = 4
_BROKEN = Signal("error", b"the stream stopped without an ending (a broken connection)", "broken")


class Turn:
    def __init__(self, options: Options, recorder: Recorder, emit: Callable[[Event], None]) -> None:
        self._options = options
        self._recorder = recorder
        self._emit = emit
        self._reply = Reply(options, recorder, emit)
        self._errors: list[Signal] = []
        self._is_done = False

    def take(self, signal: Signal) -> None:
        if signal.type == "text":
            self._reply.feed(signal.text)
        elif signal.type == "reasoning":
            self._emit(Reasoning(signal.text.decode()))
        elif signal.type == "stream_reset":
            self._reply = Reply(self._options, self._recorder, self._emit)
            self._errors.clear()
            self._is_done = False
            self._emit(Reset())
        elif signal.type == "done":
            self._is_done = True
        elif signal.type == "error":
            if signal.cause == "gap":
                self._reply.gap()
            if signal not in self._errors and len(self._errors) < _MOST_ERRORS:
                self._errors.append(signal)

    def warn(self, line: int, reason: str) -> None:
        """A warning about the input. It has the same place among the events for any chunking."""
        self._reply.catch_up()
        self._recorder.problem("warning", line, reason)

    def finish(self) -> End:
        outcome = self._reply.finish()
        recorder, counts = self._recorder, self._recorder.counts
        errors = self._errors
        if not self._is_done and all(error.cause == "gap" for error in errors):
            errors = [_BROKEN, *errors]
        if not errors and outcome.cut:
            errors = [Signal("error", outcome.cut.encode(), "cut")]
        if not errors and not outcome.read_json:
            names = " or ".join(self._options.fences)
            recorder.problem("warning", 1, f"the reply has no {names} block")

        has_records = counts.records + recorder.earlier > 0
        gave_nothing = counts.records + counts.duplicates == 0
        end = End("completed", outcome.emotion, counts)
        if gave_nothing:
            end.hint = recorder.hints.best(outcome.passed_json)
        if errors:
            end.cause = next((error.cause for error in errors if error.cause != "length"), "length")
            end.error = "; ".join(error.text.decode() for error in errors)
            status: Status = "partial" if has_records and end.cause != "broken" else "failed"
            end.status, end.exit_code = status, 3 if status == "partial" else 4
        elif gave_nothing and counts.rejected:
            end.exit_code = 1
        elif self._options.strict:
            end.exit_code = int(bool(counts.rejected or counts.warnings or not has_records))
        return end
