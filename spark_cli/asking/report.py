"""Writes each settled document to stdout and the view, and sums the run up."""

import math
import time
from typing import NamedTuple

from ..events import Event, Usage
from ..sinks.rejects import Rejects
from ..sinks.stdout import Stdout
from ..sinks.tally import Tally
from ..sinks.views import View
from ..sinks.words import MOST_PROBLEMS, Total, one_line, plural
from ..tables.columns import Clashes
from .documents import Document, Documents
from .reading import Attempt

_SECONDS_BETWEEN_ROWS = 10
"""Without a terminal, a table's progress takes a line no more often than this."""


class Outcome(NamedTuple):
    document: Document
    attempt: Attempt | None
    """None if it was never asked about, because the run gave up."""
    events: list[Event]
    is_recalled: bool = False
    is_of_another_command: bool = False


class Report:
    """`expected` is the number of documents, if that is known."""

    def __init__(
        self,
        stdout: Stdout,
        view: View,
        rejects: Rejects | None,
        documents: Documents,
        expected: int | None,
        quiet: bool,
    ) -> None:
        self.codes = {0}
        self.gave_up: str | None = None
        """Why the run stopped asking, if it did."""
        self.has_unread_input = False
        self.is_complete = False
        """The run has ended by itself, and not by an interrupt or an error."""
        self._stdout = stdout
        self._view = view
        self._rejects = rejects
        self._documents = documents
        self._of_expected = "" if expected is None else f" of {expected:,}"
        self._is_table = documents.layout.tables is not None
        self._quiet = quiet
        self._tally = Tally()
        self._usage = Usage()
        self._never_asked = self._of_another_command = self._warnings = 0
        self._clashes = Clashes(view.note, quiet)
        self._failures: list[str] = []
        """A line for each, but for the rows of a table, of which the tally names a few."""
        self._told_at = time.monotonic()
        view.begin("spark", expected)
        view.progress(f"0{self._of_expected} settled", "")
        view.show([], self._tally.counts, 0)

    def write(self, outcome: Outcome) -> None:
        document, attempt, events, is_recalled, is_of_another_command = outcome
        if not attempt:
            self._never_asked += 1
            if self._rejects:
                self._rejects.write(document.source, "never asked, since the run stopped early")
            return
        end, name, tally = attempt.end, one_line(document.name), self._tally
        if end.exit_code and self._rejects:
            reply = None if document.failure else attempt.reply
            self._rejects.write(document.source, end.why_failed, reply)
        self._stdout.write(events)
        self.codes.add(end.exit_code)
        if end.exit_code and document.row is None:
            advice = "; try a smaller --split" if self._documents.layout.split else "; try --split"
            advice *= attempt.limit == "too long" and not document.path
            self._failures.append(f"{name}: error: {one_line(end.why_failed)}{advice}")
        if self._is_table and document.row is None:
            return  # The table itself can't be read.
        if not document.failure:
            self._clashes.note(document.labels, attempt.records)
        tally.add(name, end)
        self._of_another_command += is_of_another_command
        if end.usage:
            self._usage += end.usage
        for reason in attempt.warnings:
            self._warn(name, reason)
        note = ", failed" if end.exit_code else ", from the log" if is_recalled else ""
        so_far = f"{tally.ended:,}{self._of_expected}"
        latest = f"[{so_far}] {name}: {plural(len(attempt.records), 'record')}{note}"
        self._view.progress(f"{so_far} settled", latest if self._is_time_to_tell() else "")
        self._view.show(attempt.records, tally.counts, tally.ended)

    def tell_of_wait(self, seconds: float, error: str) -> None:
        if not self._quiet:
            self._view.note(f"spark: waiting {math.ceil(seconds)} s: {one_line(error)[:300]}")

    def finish(self) -> None:
        for line in self._documents.warnings:
            self._view.note(line)
        total = self._tally.total(self._documents.layout.noun)
        failed_rows, total.error = total.error if self._is_table else None, None
        has_nothing_to_tell = self._failures and not self._tally.ended
        if self.is_complete and not (self._quiet or has_nothing_to_tell):
            self._view.show([self._completed(total)], total.counts, 0)
        if failed_rows:
            self._view.note(f"spark: error: {failed_rows}")
        for line in self._failures:
            self._view.note(line)
        if self.gave_up:
            left = f" with {self._left()}" if self._quiet and self._never_asked else ""
            self._view.note(f"spark: stopped early{left}, since {one_line(self.gave_up)}")

    def _completed(self, total: Total) -> Total:
        total.hint, total.alike_answers = None, False  # They name flags that ask doesn't have.
        if failed := self._tally.causes.total():
            total.status = "partial" if total.counts.records else "failed"
            total.exit_code = 3 if total.counts.records else total.exit_code
            total.what += f" ({failed:,} failed: {self._tally.by_cause()})"
        if self._never_asked or self.has_unread_input:
            total.what += f", {self._left()}"
        if blank_rows := self._documents.blank_rows:
            total.what += f", {plural(blank_rows, 'blank row')} not asked"
        if self._of_another_command:
            total.remarks += f"; {self._of_another_command:,} answered by another command"
        counts = {"input": self._usage.input_tokens, "output": self._usage.output_tokens}
        if tokens := [f"{count:,} {kind}" for kind, count in counts.items() if count is not None]:
            total.remarks += f"; {' and '.join(tokens)} tokens"
        return total

    def _left(self) -> str:
        return f"{'over ' * self.has_unread_input}{self._never_asked:,} never asked"

    def _warn(self, name: str, reason: str) -> None:
        self._warnings += 1
        if self._quiet or self._warnings > MOST_PROBLEMS + 1:
            return
        if self._warnings > MOST_PROBLEMS:
            name, reason = "spark", "any more are only counted; --output events lists them all"
        self._view.note(f"{name}: warning: {one_line(reason)}")

    def _is_time_to_tell(self) -> bool:
        if self._is_table and time.monotonic() - self._told_at < _SECONDS_BETWEEN_ROWS:
            return False
        self._told_at = time.monotonic()
        return True
