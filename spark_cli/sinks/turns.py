"""Condenses an input of many replies, such as a batch file or a table, to one summary."""

from collections.abc import Sequence
from dataclasses import replace

from ..events import Counts, End, Event, Placeholder, Problem, Prose, Record, Start
from .tally import Tally
from .words import ProblemLimit, Total, plural

_MOST_IN_FULL = 5
"""An input that only turns out to have many replies shows the prose of this many."""
_MOST_PROBLEMS = 10


class Turns:
    """Is given the events of one input, and returns those to show."""

    def __init__(self, is_table: bool = False) -> None:
        self.is_many = is_table
        self._noun = "row" if is_table else "turn"
        self._tally = Tally()
        self._start = Start("", "raw")
        self._limit = ProblemLimit(_MOST_PROBLEMS)
        self._is_mid_line = False

    @property
    def so_far(self) -> str:
        return plural(self._tally.ended, self._noun)

    def totals(self, current: Counts) -> Counts:
        return self._tally.counts + current if self._tally.ended else current

    def total(self) -> Total:
        return self._tally.total(self._noun)

    def condense(self, events: Sequence[Event]) -> list[Event]:
        shown: list[Event] = []
        tally = self._tally
        for event in events:
            if type(event) in (Record, Placeholder):
                shown.append(event)
            elif type(event) is Start:
                self._start = event
                if not tally.ended:
                    shown.append(event)
                self.is_many = self.is_many or event.is_batch or tally.ended >= _MOST_IN_FULL
            elif type(event) is End and (tally.ended or not event.is_last):
                tally.add(self._name() if event.exit_code else "", event)
                if event.is_last:
                    shown.append(self.total())
                elif self._is_mid_line:
                    shown.append(Prose("\n"))
                    self._is_mid_line = False
            elif type(event) is Problem and (tally.ended or self.is_many):
                named = self._named(event)
                if problem := self._limit.admit(named) if self.is_many else named:
                    shown.append(problem)
            elif not self.is_many or event.event in ("partial", "end"):
                if type(event) is Prose:
                    self._is_mid_line = not event.text.endswith("\n")
                shown.append(event)
        return shown

    def _name(self) -> str:
        start = self._start
        return start.turn if start.row is None else f"row {start.row}"

    def _named(self, problem: Problem) -> Problem:
        start = self._start
        if start.row is None:
            return replace(problem, reason=f"turn {start.turn}: {problem.reason}")
        return replace(problem, line=start.line, reason=f"{self._name()}: {problem.reason}")
