"""One turn: a reply with its resets."""

from collections.abc import Callable

from ..events import End, Event, Reset, Usage
from ..options import Options
from ..signals import Signal
from .records.hints import Clues, as_flags, find_hint
from .records.recorder import Recorder
from .reply import Outcome, Reply
from .verdict import Answer, Failure, failures_of, judge

_MOST_ERRORS = 4
_MOST_KEPT = 1 << 19
_QUOTED = 60


class Turn:
    def __init__(self, options: Options, recorder: Recorder, emit: Callable[[Event], None]) -> None:
        self._options = options
        self._recorder = recorder
        self._emit = emit
        self._usage: Usage | None = None
        self._room: int = _MOST_KEPT
        self._start_reply()

    def take(self, signal: Signal) -> None:
        if signal.type == "text":
            if self._room > 0:
                self._keep(signal)
            self._reply.feed(signal.text)
        elif signal.type == "reasoning":
            self._reply.reasoning(signal.text)
        elif signal.type == "stream_reset":
            self._reply.abandon()
            self._recorder.start_over()
            self._start_reply()
            self._emit(Reset())
        elif signal.type in ("call", "arguments", "call_end"):
            self._keep(signal)
            self._reply.take_call(signal)
        elif signal.type == "warning":
            self.warn(1, signal.text)
        elif signal.usage:
            known, new = self._usage or Usage(), signal.usage
            self._usage = Usage(
                known.input_tokens if new.input_tokens is None else new.input_tokens,
                known.output_tokens if new.output_tokens is None else new.output_tokens,
            )
        elif signal.type == "done":
            self._is_done, self._stopped_normally = True, signal.is_reported
        elif signal.type == "error":
            if signal.cause == "gap":
                self._keep(signal)
                self._reply.gap()
            failure = Failure(signal.cause, signal.text)
            if failure not in self._errors and len(self._errors) < _MOST_ERRORS:
                self._errors.append(failure)

    def warn(self, line: int, reason: str) -> None:
        self._recorder.problem("warning", line, reason)

    def finish(self) -> End:
        outcome = self._finish_reply(self._reply)
        options, recorder, counts = self._options, self._recorder, self._recorder.counts
        failures = failures_of(self._errors, self._is_done, outcome.cut)
        # Where an answer is due, it is the latest attempt's. A reset has withdrawn the others.
        needs_answer = options.extract or options.one
        judged = recorder.attempt if needs_answer else counts
        gave_nothing = judged.records + judged.duplicates * (not options.one) == 0
        is_given = not gave_nothing or (outcome.has_answer and not options.one)
        answer = Answer(is_given, outcome.has_drafts, judged) if needs_answer else None
        if not failures and gave_nothing and (reason := self._what_is_missing(outcome)):
            self._report_missing(reason)
        end = judge(counts, recorder.earlier, failures, options.strict, answer)
        end.emotion, end.usage = outcome.emotion, self._usage
        end.alike_answers = outcome.has_alike_answers
        end.is_block_open = outcome.is_block_open
        end.main_problem = recorder.main_problem
        end.absent_keys = [] if gave_nothing else sorted(recorder.absent_keys)
        if gave_nothing and (judged.rejected or not (answer and answer.is_given)):
            changes = find_hint(options, self._clues(outcome.has_answer), self._try)
            end.hint = as_flags(changes)
            end.suits_extract = "anywhere" in dict(changes)
        return end

    def _finish_reply(self, reply: Reply) -> Outcome:
        return reply.finish("", self._is_done and not self._errors, self._stopped_normally)

    def _report_missing(self, reason: str) -> None:
        line, text = 1, ""
        if skipped := self._recorder.first_skipped:
            line, text = skipped.line, " ".join(skipped.text.split())
            quoted = text if len(text) <= _QUOTED else text[:_QUOTED] + "…"
            reason += f"; {quoted} on line {line} was passed over: {skipped.reason}"
        self._recorder.problem("warning", line, reason, text)

    def _what_is_missing(self, outcome: Outcome) -> str | None:
        options, recorder = self._options, self._recorder
        if outcome.unread_tool is not None:
            return f"the reply calls the tool {outcome.unread_tool}, which only --tool reads"
        if options.one and outcome.has_answer and not recorder.attempt.rejected:
            return "one record is due, but the reply has none"
        if outcome.has_answer or recorder.attempt.rejected:
            return None
        if options.tool:
            return f"the reply has no call to {' or '.join(options.tool)}"
        missing = "JSON answer" if options.extract else f"{' or '.join(options.fence)} block"
        return f"the reply has no {missing}"

    def _start_reply(self) -> None:
        self._reply = Reply(self._options, self._recorder, self._emit)
        self._errors: list[Failure] = []
        self._is_done = self._stopped_normally = False
        self._usage = None
        self._kept: list[Signal] = []
        """The start of the reply, on which hints are tried."""
        self._room = _MOST_KEPT

    def _keep(self, signal: Signal) -> None:
        if self._recorder.counts.records:
            self._room, self._kept = 0, []
        elif self._room > 0:
            text = signal.text[: self._room]
            self._kept.append(Signal(signal.type, text, signal.cause, signal.call))
            self._room -= len(signal.text) or 1

    def _clues(self, has_answer: bool) -> Clues:
        if self._recorder.first_skipped and not (has_answer and self._recorder.clues.changes):
            self._recorder.clues.add("anywhere")
        return self._recorder.clues

    def _try(self, options: Options) -> Clues | None:
        recorder = Recorder(options, events := list[Event]())
        trial = Turn(options, recorder, events.append)
        for signal in self._kept:
            trial.take(signal)
            events.clear()
        self._finish_reply(trial._reply)
        return None if recorder.counts.records else recorder.clues
