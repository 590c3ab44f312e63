"""One turn: a reply with its resets."""

from collections.abc import Callable

from ..events import End, Event, Reasoning, Reset
from ..signals import Signal
from .options import Options
from .records.recorder import Recorder
from .reply import Reply
from .verdict import Failure, failures_of, judge

_MOST_ERRORS = 4


class Turn:
    def __init__(self, options: Options, recorder: Recorder, emit: Callable[[Event], None]) -> None:
        self._options = options
        self._recorder = recorder
        self._emit = emit
        self._reply = Reply(options, recorder, emit)
        self._errors: list[Failure] = []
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
            failure = Failure(signal.cause, signal.text.decode())
            if failure not in self._errors and len(self._errors) < _MOST_ERRORS:
                self._errors.append(failure)

    def warn(self, line: int, reason: str) -> None:
        """A warning about the input. It has the same place among the events for any chunking."""
        self._reply.catch_up()
        self._recorder.problem("warning", line, reason)

    def finish(self) -> End:
        outcome = self._reply.finish()
        recorder, counts = self._recorder, self._recorder.counts
        failures = failures_of(self._errors, self._is_done, outcome.cut)
        if not failures and not outcome.read_json:
            names = " or ".join(self._options.fences)
            recorder.problem("warning", 1, f"the reply has no {names} block")
        end = judge(counts, recorder.earlier, failures, self._options.strict)
        end.emotion = outcome.emotion
        if counts.records + counts.duplicates == 0:
            end.hint = recorder.hints.best(outcome.passed_json)
        return end
