"""The attempts at one document, until one is clean or the tries run out.

This does no I/O and never waits, so the command and the Python functions all drive it:

    while not attempts.is_over:
        sleep(attempts.seconds_to_wait)
        reading = attempts.begin()
        ...  # Send attempts.prompt, and give each chunk of the reply to reading.feed.
        attempts.take(reading.finish(failure))
"""

import time

from ..events import Problem, Usage
from ..labels import Labels
from ..sinks.words import plural
from .limits import Patience
from .question import Question
from .reading import Attempt, Reading

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30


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
        return Reading(self._question, self._labels, self._check, self._question.is_wrapped)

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
        if attempt.has_worked:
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
