"""Sums up many replies or documents, and counts their failures by cause."""

from collections import Counter

from ..events import Counts, End
from .words import Total, one_line, plural

_MOST_NAMED = 5
_IN_WORDS = {
    "error": "in error",
    "refusal": "refused",
    "length": "at the token limit",
    "cut": "cut off",
    "gap": "unreadable",
    "empty": "empty",
    "broken": "broken off",
}


class Tally:
    def __init__(self) -> None:
        self.counts = Counts()
        self.ended = 0
        self.causes: Counter[str] = Counter()
        self._named: list[str] = []
        self._worst = End("completed", None, Counts())
        self._hinted: End | None = None
        self._absent_keys: list[str] | None = None
        self._has_alike_answers = False

    def add(self, name: str, end: End) -> None:
        self.ended += 1
        self.counts.add(end.counts)
        self._has_alike_answers |= end.alike_answers
        if end.counts.records and self._absent_keys != []:
            absent = self._absent_keys or end.absent_keys
            self._absent_keys = [key for key in absent if key in end.absent_keys]
        if end.hint and not self._hinted:
            self._hinted = end
        if end.exit_code:
            self.causes[cause_of(end)] += 1
            if end.exit_code > self._worst.exit_code:
                self._worst = end
            if len(self._named) < _MOST_NAMED:
                self._named.append(f"{name} ({one_line(end.why_failed)[:200]})")

    def total(self, noun: str) -> Total:
        code = self._worst.exit_code
        status = "partial" if code > 1 and self.counts.records else self._worst.status
        total = Total(status, None, self.counts, exit_code=code)
        total.what = plural(self.ended, noun)
        total.absent_keys, total.alike_answers = self._absent_keys or [], self._has_alike_answers
        if self._hinted:
            total.hint, total.suits_extract = self._hinted.hint, self._hinted.suits_extract
        if failed := self.causes.total():
            named = ", ".join(self._named + ["…"] * (failed > _MOST_NAMED))
            causes = ", ".join(f"{count:,} {cause}" for cause, count in self.causes.most_common())
            total.what = f"{failed:,} of {total.what} failed"
            total.error = f"{total.what}: {named}; by cause: {causes}"
        return total


def cause_of(end: End) -> str:
    if end.cause:
        return _IN_WORDS[end.cause]
    if end.counts.rejected and end.main_problem:
        return end.main_problem.kind
    if end.alike_answers:
        return "with competing answers"
    return "with a warning" if end.counts.records else "with no answer"
