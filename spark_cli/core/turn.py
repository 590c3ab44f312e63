"""One turn: a reply with its resets."""

from collections.abc import Callable

from ..events import End, Event, Reasoning, Reset
from ..signals import Signal
from .options import Options
from .records.hints import Clues, as_flags, find_hint
from .records.recorder import Recorder
from .reply import Reply
from .verdict import Answer, Failure, failures_of, judge

_MOST_ERRORS = 4
_MOST_KEPT = 1 << 19


class Turn:
    def __init__(self, options: Options, recorder: Recorder, emit: Callable[[Event], None]) -> None:
        self._options = options
        self._recorder = recorder
        self._emit = emit
        self._start_reply()

    def take(self, signal: Signal) -> None:
        if signal.type == "text":
            self._keep(signal)
            self._reply.feed(signal.text)
        elif signal.type == "reasoning":
            self._emit(Reasoning(signal.text.decode()))
        elif signal.type == "stream_reset":
            self._start_reply()
            self._emit(Reset())
        elif signal.type == "done":
            self._is_done = True
        elif signal.type == "error":
            if signal.cause == "gap":
                self._keep(signal)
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
        options, recorder, counts = self._options, self._recorder, self._recorder.counts
        failures = failures_of(self._errors, self._is_done, outcome.cut)
        gave_nothing = counts.records + counts.duplicates == 0
        answer = (
            Answer(not gave_nothing or recorder.said_none, outcome.has_drafts)
            if options.extract
            else None
        )
        if not failures and not (
            answer.is_given or counts.rejected if answer else outcome.read_json
        ):
            missing = "JSON answer" if answer else f"{' or '.join(options.fences)} block"
            recorder.problem("warning", 1, f"the reply has no {missing}")
        end = judge(counts, recorder.earlier, failures, options.strict, answer)
        end.emotion = outcome.emotion
        end.absent_keys = [] if gave_nothing else sorted(recorder.absent_keys)
        if gave_nothing and not (answer and answer.is_given):
            changes = find_hint(options, self._clues(outcome.read_json), self._try)
            end.hint = as_flags(changes)
            end.suits_extract = "anywhere" in dict(changes)
        return end

    def _start_reply(self) -> None:
        self._reply = Reply(self._options, self._recorder, self._emit)
        self._errors: list[Failure] = []
        self._is_done = False
        self._kept: list[Signal] = []
        """The start of the reply, on which hints are tried."""
        self._room = _MOST_KEPT

    def _keep(self, signal: Signal) -> None:
        if self._room > 0 and not self._recorder.counts.records:
            text = (
                signal.text[: self._room].decode(errors="ignore").encode()
                if len(signal.text) > self._room
                else signal.text
            )
            self._kept.append(Signal(signal.type, text, signal.cause))
            self._room -= len(signal.text)

    def _clues(self, read_json: bool) -> Clues:
        if not (read_json and self._recorder.clues.changes) and any(
            b"{" in signal.text for signal in self._kept
        ):
            self._recorder.clues.add("anywhere")
        return self._recorder.clues

    def _try(self, options: Options) -> Clues | None:
        recorder = Recorder(options, events := list[Event]())
        trial = Turn(options, recorder, events.append)
        for signal in self._kept:
            trial.take(signal)
            events.clear()
        trial._reply.finish()
        return None if recorder.counts.records else recorder.clues
