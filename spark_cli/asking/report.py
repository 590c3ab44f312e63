"""Writes each settled document to stdout and the view, and sums the run up."""

import time

from ..events import Event
from ..sinks.rejects import Rejects
from ..sinks.stdout import Stdout
from ..sinks.tally import Tally
from ..sinks.views import View
from ..sinks.words import one_line, plural
from ..tables.columns import Clashes
from .attempts import Attempt
from .documents import Document, Documents

_SECONDS_BETWEEN_ROWS = 10
"""Without a terminal, a table's progress takes a line no more often than this."""


class Report:
    """`expected` is the number of documents, if that is known."""

    def __init__(
        self,
        stdout: Stdout,
        view: View,
        rejects: Rejects | None,
        expected: int | None,
        is_table: bool,
        quiet: bool,
    ) -> None:
        self.codes = {0}
        self._stdout = stdout
        self._view = view
        self._rejects = rejects
        self._of_expected = "" if expected is None else f" of {expected:,}"
        self._is_table = is_table
        self._quiet = quiet
        self._tally = Tally()
        self._clashes = Clashes(view.note, quiet)
        self._failures: list[str] = []
        """A line for each, but for the rows of a table, of which the tally names a few."""
        self._told_at = time.monotonic()
        view.begin("spark", expected)
        view.progress(f"0{self._of_expected} settled", "")
        view.show([], self._tally.counts, 0)

    def write(
        self, document: Document, attempt: Attempt, events: list[Event], is_recalled: bool
    ) -> None:
        end, name, tally = attempt.end, one_line(document.name), self._tally
        if end.exit_code and self._rejects:
            reply = None if document.failure else attempt.reply
            self._rejects.write(document.source, end.why_failed, reply)
        self._stdout.write(events)
        self.codes.add(end.exit_code)
        if end.exit_code and document.row is None:
            self._failures.append(f"{name}: error: {one_line(end.why_failed)}")
        if self._is_table and document.row is None:
            return  # The table itself can't be read.
        if not document.failure:
            self._clashes.note(document.labels, attempt.records)
        tally.add(name, end)
        note = ", failed" if end.exit_code else ", from the log" if is_recalled else ""
        so_far = f"{tally.ended:,}{self._of_expected}"
        latest = f"[{so_far}] {name}: {plural(len(attempt.records), 'record')}{note}"
        self._view.progress(f"{so_far} settled", latest if self._is_time_to_tell() else "")
        self._view.show(attempt.records, tally.counts, tally.ended)

    def finish(self, gave_up: str | None, is_complete: bool, documents: Documents) -> None:
        for line in documents.warnings:
            self._view.note(line)
        total = self._tally.total("row" if self._is_table else "document")
        failed_rows, total.error = total.error if self._is_table else None, None
        total.hint, total.alike_answers = None, False  # They name flags that ask doesn't have.
        if failed := self._tally.causes.total():
            total.status = "partial" if total.counts.records else "failed"
            total.exit_code = 3 if total.counts.records else total.exit_code
            total.what += f" ({failed:,} failed: {self._tally.by_cause()})"
        if blank_rows := documents.blank_rows:
            total.what += f", {plural(blank_rows, 'blank row')} not asked"
        has_nothing_to_tell = self._failures and not self._tally.ended
        if is_complete and not (self._quiet or has_nothing_to_tell):
            self._view.show([total], total.counts, 0)
        if failed_rows:
            self._view.note(f"spark: error: {failed_rows}")
        for line in self._failures:
            self._view.note(line)
        if gave_up:
            self._view.note(
                f"spark: stopped early, since the model command keeps failing: {one_line(gave_up)}"
            )

    def _is_time_to_tell(self) -> bool:
        if self._is_table and time.monotonic() - self._told_at < _SECONDS_BETWEEN_ROWS:
            return False
        self._told_at = time.monotonic()
        return True
