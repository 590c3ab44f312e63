"""Condenses an input of several turns, such as a batch file, to one summary for a view."""

from collections.abc import Sequence
from dataclasses import replace

from ..events import Counts, End, Event, Problem, Prose, Record, Start
from .words import Total, one_line, plural

_MOST_NAMED = 5


class Turns:
    """Is given the events of one input, and returns those to show."""

    def __init__(self) -> None:
        self._totals = Counts()
        self._name = ""
        self._ended = self._failed = 0
        self._failures: list[str] = []
        self._worst: End | None = None
        self._hinted: End | None = None
        self._is_mid_line = self._has_alike_answers = False

    def totals(self, current: Counts) -> Counts:
        return self._totals + current if self._ended else current

    def condense(self, events: Sequence[Event]) -> list[Event]:
        shown: list[Event] = []
        for event in events:
            if type(event) is Record:
                shown.append(event)
                continue
            if type(event) is Start:
                self._name = event.turn
                if self._ended:
                    continue
            elif type(event) is Prose:
                self._is_mid_line = not event.text.endswith("\n")
            elif type(event) is Problem and self._ended:
                event = replace(event, reason=f"turn {self._name}: {event.reason}")
            elif type(event) is End and (self._ended or not event.is_last):
                shown += self._end(event)
                continue
            shown.append(event)
        return shown

    def _end(self, end: End) -> list[Event]:
        self._ended += 1
        self._totals += end.counts
        self._has_alike_answers |= end.alike_answers
        self._hinted = self._hinted or (end if end.hint else None)
        if not self._worst or end.exit_code > self._worst.exit_code:
            self._worst = end
        if end.exit_code:
            self._failed += 1
            if self._failed <= _MOST_NAMED:
                self._failures.append(f"{self._name} ({one_line(end.why_failed)[:200]})")
        if not end.is_last:
            was_mid_line, self._is_mid_line = self._is_mid_line, False
            return [Prose("\n")] * was_mid_line
        total = Total(self._worst.status, None, self._totals, exit_code=self._worst.exit_code)
        total.what = plural(self._ended, "turn")
        total.absent_keys, total.alike_answers = end.absent_keys, self._has_alike_answers
        if self._hinted:
            total.hint, total.suits_extract = self._hinted.hint, self._hinted.suits_extract
        if self._failed:
            more = ", …" if self._failed > _MOST_NAMED else ""
            share = f"{self._failed:,} of {plural(self._ended, 'turn')}"
            total.error = f"{share} failed: {', '.join(self._failures)}{more}"
        return [total]
