"""The attempts at one document, until one is clean or the tries run out.

This does no I/O and never waits, so the command and the Python functions all drive it:

    while not attempts.is_over:
        sleep(attempts.seconds_to_wait)
        reading = attempts.begin()
        ...  # Send attempts.prompt, and give each chunk of the reply to reading.feed.
        attempts.take(reading.finish(failure))
"""

import time
from dataclasses import replace
from typing import NamedTuple

from ..core.verdict import Failure, judge, unreadable
from ..errors import UnreadableInput
from ..events import End, Event, Problem, Record, Reset, Usage
from ..labels import Labels
from ..parser import Parser
from ..sinks.rejects import ReplyText
from ..sinks.words import MOST_PROBLEMS, plural
from .limits import Limit, Patience, limit_in
from .question import Question

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_OPEN_BLOCK = Failure("cut", "the reply ends in an open block, so it may have been cut off")


class CallFailure(NamedTuple):
    error: str
    message: str = ""
    """What the command or the provider itself said, which may tell of a limit."""


class Attempt(NamedTuple):
    records: list[Record]
    problems: list[Problem]
    end: End
    reply: str = ""
    call_failed: bool = False
    message: str = ""
    limit: Limit | None = None

    @property
    def warnings(self) -> list[str]:
        """Those that the error doesn't repeat."""
        error = self.end.main_problem if self.end.exit_code else None
        return [p.reason for p in self.problems if p.kind == "warning" and p is not error]


class Reading:
    """One reply, as it arrives."""

    def __init__(self, question: Question, parser: Parser) -> None:
        self._question = question
        self._parser = parser
        self._reply = ReplyText()
        self._records: list[Record] = []
        self._problems: list[Problem] = []
        self._ends: list[End] = []
        self._is_unreadable = False
        parser.on_signal = self._reply.take

    def feed(self, chunk: object) -> None:
        if self._is_unreadable:
            return
        try:
            self._sort(self._parser.reset() if type(chunk) is Reset else self._parser.feed(chunk))
        except UnreadableInput as error:
            self._give_up(error)

    def finish(self, failure: CallFailure | None) -> Attempt:
        try:
            if not self._is_unreadable:
                self._sort(self._parser.finish(error=failure.error if failure else None))
        except UnreadableInput as error:
            self._give_up(error)
        end, reply = max(reversed(self._ends), key=lambda each: each.exit_code), str(self._reply)
        end.counts.records = len(self._records)
        # `llm` and `ollama run` exit 0 at the token limit. Only a closer shows that none is lost.
        is_whole = self._question.options.one or self._question.is_wrapped
        if end.is_block_open and not (end.cause or is_whole or reply.rstrip().endswith("]")):
            end = replace(judge(end.counts, 0, [_OPEN_BLOCK], False, None), usage=end.usage)
        # A provider's error may come as its body, and some commands print theirs on stdout.
        said = [(end.error or "").removesuffix(failure.error if failure else "")]
        if failure:
            is_plain_text = len(reply) < 500 and not self._records and not end.counts.rejected
            said += [failure.message, reply * is_plain_text]
        message = " ".join(said).strip() if failure or end.cause == "error" else ""
        limit = limit_in(message) if message else None
        return Attempt(self._records, self._problems, end, reply, bool(failure), message, limit)

    def _sort(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Record):
                self._records.append(event)
            elif isinstance(event, End):
                self._ends.append(event)
            elif isinstance(event, Problem) and len(self._problems) < MOST_PROBLEMS:
                self._problems.append(event)

    def _give_up(self, error: UnreadableInput) -> None:
        self._is_unreadable = True
        self._ends.append(unreadable(error, self._parser.counts))


class Attempts:
    def __init__(
        self, question: Question, text: str, tries: int, patience: Patience, labels: Labels
    ) -> None:
        self.prompt = question.prompt(text)
        self.is_over = False
        self.last: Attempt | None = None
        self._question = question
        self._text = text
        self._check = question.check_for(text)
        self._tries_left = tries
        self._patience = patience
        self._labels = labels
        self._best: Attempt | None = None
        """The latest of the failed attempts with the most good records."""
        self._usage: Usage | None = None
        self._has_any_call_worked = False
        self._pause, self._paused_until = _FIRST_PAUSE, 0.0

    @property
    def seconds_to_wait(self) -> float:
        return max(0, max(self._paused_until, self._patience.resume_at) - time.monotonic())

    def begin(self) -> Reading:
        parser = Parser.with_options(self._question.options)
        parser.label(self._labels)
        parser.check_with(self._check)
        return Reading(self._question, parser)

    def take(self, attempt: Attempt) -> None:
        self.last, end = attempt, attempt.end
        self._has_any_call_worked |= not attempt.call_failed
        if end.usage:
            self._usage = (self._usage or Usage()) + end.usage
        if end.exit_code and len(attempt.records) >= len(self._best.records if self._best else ()):
            self._best = attempt
        if attempt.limit == "busy":
            self.is_over = not self._patience.bear(attempt.message)
            return
        if not attempt.message and not attempt.call_failed:
            self._patience.renew()
        self._tries_left -= 1
        if not end.exit_code or attempt.limit or not self._tries_left:
            self.is_over = True
        elif end.cause in (None, "empty"):
            self.prompt = self._question.correction(self._text, attempt.reply, attempt.problems)
        else:
            self._paused_until = time.monotonic() + self._pause
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)

    def result(self) -> Attempt:
        """The clean attempt, or else the best. It has the tokens of all of them."""
        last, best = self.last, self._best
        assert last
        result = best if best and last.end.exit_code else last._replace(reply="")
        result.end.usage = self._usage
        if best and len(best.records) > len(result.records):
            reason = (
                f"the clean attempt has {plural(len(result.records), 'record')}, "
                f"but an earlier one had {len(best.records):,} that fit"
            )
            result.problems.append(Problem("warning", 1, reason))
            result.end.counts.warnings += 1
        return result._replace(call_failed=not self._has_any_call_worked, limit=last.limit)
