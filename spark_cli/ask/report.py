"""Writes each settled document to stdout and the view, and sums the run up."""

from ..events import Counts, Event, Status
from ..sinks.stdout import Stdout
from ..sinks.views import View
from ..sinks.words import Total, one_line, plural
from .attempts import Attempt
from .documents import Document


class Report:
    """`expected` is the number of documents, if that is known."""

    def __init__(self, stdout: Stdout, view: View, expected: int | None, quiet: bool) -> None:
        self.codes = {0}
        self._stdout = stdout
        self._view = view
        self._of_expected = "" if expected is None else f" of {expected:,}"
        self._quiet = quiet
        self._counts = Counts()
        self._settled = 0
        self._failures: list[str] = []
        view.begin("spark", None)
        view.progress(f"0{self._of_expected} settled", "")
        view.show([], self._counts, 0)

    def write(
        self, document: Document, attempt: Attempt, events: list[Event], is_recalled: bool
    ) -> None:
        self._settled += 1
        self._counts += attempt.end.counts
        self._stdout.write(events)
        self.codes.add(attempt.end.exit_code)
        name, outcome = one_line(document.name), plural(len(attempt.records), "record")
        if attempt.end.exit_code:
            self._failures.append(f"{name}: error: {one_line(attempt.end.why_failed)}")
        note = ", failed" if attempt.end.exit_code else ", from the log" if is_recalled else ""
        self._view.progress(
            f"{self._settled:,}{self._of_expected} settled",
            f"[{self._settled:,}{self._of_expected}] {name}: {outcome}{note}",
        )
        self._view.show(attempt.records, self._counts, 0)

    def finish(self, gave_up: str | None, is_complete: bool) -> None:
        if is_complete and not self._quiet:
            code = max(self.codes)
            status: Status = (
                "completed"
                if not self._failures
                else "partial"
                if self._counts.records
                else "failed"
            )
            total = Total(
                status, None, self._counts, exit_code=3 if code and self._counts.records else code
            )
            total.what = plural(self._settled, "document") + (
                f" ({len(self._failures):,} failed)" if self._failures else ""
            )
            self._view.show([total], self._counts, 0)
        for line in self._failures:
            self._view.note(line)
        if gave_up:
            self._view.note(
                f"spark: stopped early, since the model command keeps failing: {one_line(gave_up)}"
            )
