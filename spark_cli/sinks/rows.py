"""The rows of a table: each record's newest version in the place of its first, and gaps."""

from collections.abc import Sequence
from typing import NamedTuple

from ..core.records.current import Latest
from ..events import Event, Partial, Problem, Record, RecordLines, Reset, Start
from ..jsonio import Object

_LONGEST_LIVE_ROW = 1 << 16


class Row(NamedTuple):
    json: bytes
    is_vocabulary: bool


class Gap(NamedTuple):
    """Stands where one or more objects in a row were rejected."""

    kind: str
    line: int
    size: int = 1


class Rows(Latest[Row | Gap]):
    """With `most`, only that many of the newest are kept."""

    def __init__(self, most: int | None = None) -> None:
        super().__init__()
        self.open: Object | None = None
        """The record that is being written."""
        self.is_vocabulary = False
        self.left_behind = 0
        self._most = most

    def take(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Record):
                self._add_record(event)
            elif isinstance(event, Partial):
                self.open = event.data
            elif isinstance(event, Problem) and event.kind in ("malformed", "dropped", "invalid"):
                self._add_gap(event)
            elif isinstance(event, Start):
                self.open, self.is_vocabulary = None, event.mode == "vocabulary"
            elif isinstance(event, Reset):
                self.open = None
        if self._most and len(self.rows) > 2 * self._most:
            self.left_behind += len(self.rows) - self._most
            self.keep_newest(self._most)

    def _add_record(self, record: Record) -> None:
        self.open = None
        if record.revises and self.left_behind and self.place_of(record.revises) is None:
            return  # It replaces a row that is no longer kept.
        for json in record.json.split(b"\n") if isinstance(record, RecordLines) else [record.json]:
            is_too_long = self._most and len(json) > _LONGEST_LIVE_ROW
            row = Row(
                b'{"\\u2026":"too long to show"}' if is_too_long else json, self.is_vocabulary
            )
            self.put(row, record.id, record.revises)

    def _add_gap(self, problem: Problem) -> None:
        self.open = None
        place, last = next(reversed(self.rows.items()), (0, None))
        if isinstance(last, Gap):
            kind = last.kind if last.kind == problem.kind else "rejected"
            self.rows[place] = Gap(kind, last.line, last.size + 1)
        else:
            self.put(Gap(problem.kind, problem.line))
