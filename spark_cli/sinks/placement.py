"""Decides where each row or document goes, for `extract --field` and `ask` alike.

- With `--rejects`, one that failed goes there and gives no record. So does one whose records
  never reach stdout, as when its reader has left.
- Under `--field --one`, any other row gives exactly one line: its record, or else a placeholder.
- Otherwise it gives the records that it has.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..core.verdict import failed
from ..events import End, Placeholder, Record
from ..jsonio import dumps
from ..labels import ERROR, Labels, free_name
from .header import MOST_NAMES
from .stdout import Stdout
from .words import one_line

if TYPE_CHECKING:
    from .rejects import Rejects


@dataclass(slots=True)
class Outcome:
    """What became of a row, a document or a part of one."""

    source: Labels
    """What `--rejects` has of it."""
    labels: Labels
    """What its records have."""
    records: list[Record]
    end: End
    reply: str | None
    """What the model wrote, if this run asked it."""


class Placement:
    """`keeps_places`: the run has `--field --one`."""

    def __init__(
        self,
        stdout: Stdout,
        rejects: "Rejects | None",
        keeps_places: bool,
        warn: Callable[[str], None],
    ) -> None:
        self.rejects = rejects
        self.keeps_places = keeps_places
        self._clashes = _Clashes(warn)
        if rejects:
            stdout.on_delivery = rejects.release

    def place(self, parts: Sequence[Outcome]) -> None:
        """Leave in each part's `records` what stdout is to get. Call it in the order of writing."""
        failure = None
        for part in parts:
            if self.keeps_places and len(part.records) > 1 and not part.end.exit_code:
                part.end = failed("error", "the row has several replies, and --one wants one", 1)
            failure = failure or (part if part.end.exit_code else None)
        if failure and self.rejects:
            self.rejects.write(failure.source, failure.end, failure.reply)
            for part in parts:
                part.records, part.end.counts.records = [], 0
            return
        for part in parts:
            self._clashes.note(part.labels, part.records)
            has_no_line = part.end.exit_code or not part.records
            if has_no_line and self.keeps_places and part.labels.is_row:
                part.records, part.end.counts.records = [_placeholder(part)], 0
        if self.rejects:
            self.rejects.hold(parts[0].source, sum(len(part.records) for part in parts))


def _placeholder(row: Outcome) -> Placeholder:
    labels = row.labels
    error = {free_name(ERROR, labels.reserved): row.end.why_failed} if row.end.exit_code else {}
    data = labels.put_on(error)
    error_fields = list(data if labels.is_damaged else error)
    return Placeholder(data, dumps(data), data, error_fields=error_fields)


class _Clashes:
    """Warns of the model's fields that have the names of columns."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._has_told = False
        self._columns: frozenset[str] = frozenset()
        self._written: set[str] = set()

    def note(self, labels: Labels, records: list[Record]) -> None:
        if labels.reserved is not self._columns:
            # Only a JSON table can gain a column, and what is written can't be renamed.
            for name in sorted(self._written.intersection(labels.columns)):
                self._written.remove(name)
                self._say(f"a later row has the column {name}; above it, that is the model's field")
            self._columns = labels.reserved
        if labels.renamed and not self._has_told:
            self._has_told = True
            names = ", ".join(f"{old} as {new}" for new, old in labels.renamed.items())
            self._say(f"a column keeps its name, so the records have the model's {names}")
        for record in records:
            if len(self._written) < MOST_NAMES:
                self._written.update(record.data.keys() - labels.columns.keys())

    def _say(self, words: str) -> None:
        self._warn(f"spark: warning: {one_line(words[:400])}")
