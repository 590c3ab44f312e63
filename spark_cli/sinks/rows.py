"""The rows of a table: each record's newest version in the place of its first, and gaps."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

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


class Rows:
    """With `most`, only that many of the newest are kept."""

    def __init__(self, most: int | None = None) -> None:
        self.rows: dict[int, Row | Gap] = {}
        self.open: Object | None = None
        """The record that is being written."""
        self.is_vocabulary = False
        self.left_behind = 0
        self._most = most
        self._new_places = count()
        self._place_of_id: dict[int, int] = {}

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
            self.rows = dict(list(self.rows.items())[-self._most :])
            oldest = next(iter(self.rows))
            self._place_of_id = {n: at for n, at in self._place_of_id.items() if at >= oldest}

    def _add_record(self, record: Record) -> None:
        self.open = None
        place = self._place_of_id.pop(record.revises, None) if record.revises else None
        if record.revises and place is None and self.left_behind:
            return  # It replaces a row that is no longer kept.
        for json in record.json.split(b"\n") if isinstance(record, RecordLines) else [record.json]:
            at = next(self._new_places) if place is None else place
            is_too_long = self._most and len(json) > _LONGEST_LIVE_ROW
            self.rows[at] = Row(
                b'{"\\u2026":"too long to show"}' if is_too_long else json, self.is_vocabulary
            )
            if record.id is not None:
                self._place_of_id[record.id] = at

    def _add_gap(self, problem: Problem) -> None:
        self.open = None
        place, last = next(reversed(self.rows.items()), (0, None))
        if isinstance(last, Gap):
            kind = last.kind if last.kind == problem.kind else "rejected"
            self.rows[place] = Gap(kind, last.line, last.size + 1)
        else:
            self.rows[next(self._new_places)] = Gap(problem.kind, problem.line)
