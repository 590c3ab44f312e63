"""Writes each settled document to the log, stdout and the view, and sums the run up."""

import math
import os
import time
from contextlib import suppress
from dataclasses import dataclass

from ..events import Start, Usage
from ..sinks import interrupts
from ..sinks.files import STDOUT, WriteError
from ..sinks.placement import Outcome, Placement
from ..sinks.stdout import Stdout
from ..sinks.tally import Tally
from ..sinks.views import View
from ..sinks.words import ProblemLimit, one_line, plural
from .documents import Document, Documents
from .history import History
from .reading import Attempt

_SECONDS_BETWEEN_ROWS = 10
"""Without a terminal, a table's progress takes a line no more often than this."""


@dataclass(slots=True)
class Settled(Outcome):
    document: Document
    start: Start
    attempt: Attempt


class Report:
    """`expected` is the number of documents, if that is known."""

    def __init__(
        self,
        stdout: Stdout,
        view: View,
        placement: Placement,
        history: History | None,
        documents: Documents,
        expected: int | None,
        quiet: bool,
    ) -> None:
        self.codes: set[int] = set()
        self.gave_up: str | None = None
        """Why the run stopped asking, if it did."""
        self.has_unread_input = False
        self.is_complete = False  # The run has ended, and not in an error.
        self.needs_every_document = bool(history or placement.rejects or placement.keeps_places)
        self._stdout, self._view, self._placement = stdout, view, placement
        self._history, self._documents, self._quiet = history, documents, quiet
        self._of_expected = "" if expected is None else f" of {expected:,}"
        self._is_table = documents.layout.tables is not None
        self._parts: list[Settled] = []
        self._tally, self._usage, self._warnings = Tally(), Usage(), ProblemLimit()
        self._never_asked = self._blank_rows = 0
        self._failures: list[str] = []
        """A line for each, but for the rows of a table, of which the tally names a few."""
        self._told_at = time.monotonic()
        view.begin("spark", expected)
        view.progress(f"0{self._of_expected} settled", "")
        view.show([], self._tally.counts, 0)

    def write(self, settled: Settled) -> bool:
        """Returns whether stdout still takes records."""
        self._parts.append(settled)
        if settled.document.is_last_part or not self._placement.rejects:
            parts, self._parts = self._parts, []
            self._placement.place(parts)
            for part in parts:
                self._write(part)
        return not self._stdout.error

    def _write(self, settled: Settled) -> None:
        document, start = settled.document, settled.start
        records, end = settled.records, settled.end
        self.codes.add(end.exit_code)
        is_never_asked = not (start.digest or document.failure or document.is_blank)
        history = self._history if end.exit_code != 2 else None  # An unread file keeps its past.
        if history:
            if len(records) < len(settled.attempt.records) and not end.exit_code:
                start.digest, start.via = "", None  # Another part failed, and this is no answer.
            history.keep(document.key, start, records, end, is_paid=False)
        # After Ctrl-C, nobody wants the rest of a table on their screen.
        if not is_never_asked or (records and not os.isatty(STDOUT)):
            with suppress(BrokenPipeError, WriteError):  # `Stdout.error` keeps it.
                self._stdout.write([start, *records, *settled.attempt.problems, end])
        if history and not (self._stdout.error and self._placement.rejects):
            history.note_printed(document)
        self._never_asked += is_never_asked
        self._blank_rows += bool(document.row and document.is_blank)
        if not is_never_asked:
            self._tell(settled)

    def _tell(self, settled: Settled) -> None:
        document, end, tally = settled.document, settled.end, self._tally
        name = one_line(document.name)
        if end.exit_code and document.row is None:
            advice = "; try a smaller --split" if self._documents.layout.split else "; try --split"
            advice *= settled.attempt.limit == "too long" and not document.path
            self._failures.append(f"{name}: error: {one_line(end.why_failed)}{advice}")
        if self._is_table and document.row is None:
            return  # The table itself can't be read.
        tally.add(name, end)
        self._usage += end.usage or Usage()
        for problem in settled.attempt.problems:
            is_shown = problem.reason in settled.attempt.warnings and not self._quiet
            if is_shown and (warning := self._warnings.admit(problem)):
                self._view.note(f"{name}: warning: {one_line(warning.reason)}")
        is_recalled = settled.start.digest and settled.reply is None
        note = ", failed" if end.exit_code else ", from the log" if is_recalled else ""
        so_far = f"{tally.ended:,}{self._of_expected}"
        latest = f"[{so_far}] {name}: {plural(end.counts.records, 'record')}{note}"
        is_due = not self._is_table or time.monotonic() - self._told_at >= _SECONDS_BETWEEN_ROWS
        self._told_at = time.monotonic() if is_due else self._told_at
        self._view.progress(f"{so_far} settled", latest * is_due)
        self._view.show(settled.records, tally.counts, tally.ended)

    def tell_of_wait(self, seconds: float, error: str) -> None:
        if not self._quiet:
            self._view.note(f"spark: waiting {math.ceil(seconds)} s: {one_line(error)[:300]}")

    def sum_up(self) -> None:
        total, notes = self._tally.total(self._documents.layout.noun), self._documents.warnings
        notes += [f"spark: error: {total.error}"] if self._is_table and total.error else []
        left = f"{'over ' * self.has_unread_input}{self._never_asked:,} never asked"
        has_left = self._never_asked or self.has_unread_input
        total.error, total.hint, total.alike_answers = None, None, False  # ask lacks their flags.
        total.what += f", {left}" * bool(has_left)
        if self._blank_rows:
            total.what += f", {plural(self._blank_rows, 'blank row')} not asked"
        counts = {"input": self._usage.input_tokens, "output": self._usage.output_tokens}
        if tokens := [f"{count:,} {kind}" for kind, count in counts.items() if count is not None]:
            total.remarks += f"; {' and '.join(tokens)} tokens"
        is_cut_short = interrupts.has_come() or self._stdout.error or not self.is_complete
        if not (is_cut_short or self._quiet) and (self._tally.ended or not self._failures):
            self._view.show([total], total.counts, 0)
        notes += self._failures
        if self.gave_up and has_left:
            notes.append(f"spark: stopped early with {left}, since {one_line(self.gave_up)}")
        if interrupts.has_come():
            how = "resumes from the log" if self._history else "would resume if it had --log"
            notes.append(f"spark: stopped with {left}; the same command {how}")
        for line in notes:
            self._view.note(line)
