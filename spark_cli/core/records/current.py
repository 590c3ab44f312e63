"""The current view: each record's newest version, in the place of its first."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count
from typing import Generic, NamedTuple, TypeGuard, TypeVar

from ...events import EventOf, Record, Start, T
from ...jsonio import Object
from ...labels import FILE
from .vocabulary import KINDS

Row = TypeVar("Row")


def _is_id(value: object) -> TypeGuard[float]:
    return type(value) in (int, float)  # A trip through a data frame makes 2 into 2.0.


def mode_of(record: Object) -> str:
    """How a bare record was made, going by its fields."""
    if _is_id(record.get("_id")):
        return "keyed"
    kind = record.get("kind")
    is_known = isinstance(kind, str) and (kind in KINDS or kind == "extra")
    return "vocabulary" if is_known and _is_id(record.get("id")) else "raw"


class Latest(Generic[Row]):
    """Rows in first-seen order, in which a revision replaces the row that it revises."""

    def __init__(self) -> None:
        self.rows: dict[int, Row] = {}
        self._new_places = count()
        self._places: dict[Hashable, dict[float, int]] = {}

    def put(
        self,
        row: Row,
        number: object = None,
        revises: object = None,
        scopes: Sequence[Hashable] = (None,),
    ) -> int:
        """Returns its place. `revises` is that number's latest use, in the first scope with one."""
        if (place := self.place_of(revises, scopes)) is None:
            place = next(self._new_places)
        self.rows[place] = row
        if _is_id(number):
            for scope in scopes:
                self._places.setdefault(scope, {})[number] = place
        return place

    def place_of(self, number: object, scopes: Sequence[Hashable] = (None,)) -> int | None:
        if _is_id(number):
            for scope in scopes:
                if number in self._places.get(scope, ()):
                    return self._places[scope][number]
        return None

    def keep_newest(self, size: int) -> None:
        """Forget all but the last `size` rows."""
        self.rows = dict(list(self.rows.items())[-size:])
        for scope, places in self._places.items():
            self._places[scope] = {n: at for n, at in places.items() if at in self.rows}


class Version(NamedTuple):
    json: bytes
    turn: str | None
    id_prefix: str | None = None
    is_of_document: bool = False
    error_fields: list[str] | None = None


class Current:
    def __init__(self) -> None:
        self._versions = Latest[Version | list[Version]]()
        """A list holds the records of one document's latest run of `spark ask`."""
        self.columns: list[str] = []
        """The header of the sheet that the latest run of `spark ask` wrote, or would have."""
        self._documents: dict[Hashable, int] = {}
        self._places: dict[str | None, int] = {}
        """That of each document's turn."""
        self._ranks: dict[int, tuple[int, ...]] = {}
        """By these, some places sort elsewhere than they were first seen."""
        self._runs = count()
        self._open_run: list[Version] = []

    def end_run(self, document: Hashable, turn: str | None) -> None:
        """Only a run that was logged to its end replaces the document's earlier one."""
        if document not in self._documents:
            self._documents[document] = self._versions.put([])
        place = self._places[turn] = self._documents[document]
        self._versions.rows[place] = [each for each in self._open_run if each.turn == turn]
        self._open_run.clear()

    def put_in_order(self, turns: list[str], columns: list[str]) -> None:
        """The documents of these turns follow each other, from where the first of them stood."""
        self.columns = columns
        if places := [self._places[turn] for turn in turns if turn in self._places]:
            first = self._ranks[places[0]] = min(map(self._rank, places))
            run = -next(self._runs)  # It sorts before what earlier runs put after `first`.
            self._ranks.update({place: (*first, run, at) for at, place in enumerate(places[1:])})

    def _rank(self, place: int) -> tuple[int, ...]:
        return self._ranks.get(place, (place,))

    def add(
        self,
        record: Object,
        json: bytes,
        turn: str | None,
        mode: str | None,
        document: str | None,
        error_fields: list[str] | None,
    ) -> None:
        """Bare records have no turn, but `_file` tells apart runs that were interleaved."""
        if document is not None:
            self._open_run.append(Version(json, turn, None, True, error_fields))
            return
        prefix = {"vocabulary": "", "keyed": "_"}.get(mode or mode_of(record))
        if prefix is None:
            self._versions.put(Version(json, turn, error_fields=error_fields))
            return
        has_file = turn is None and FILE in record
        self._versions.put(
            Version(json, turn, prefix),
            record.get(prefix + "id"),
            record.get(prefix + "revises"),
            [(turn, str(record[FILE])), turn] if has_file else [turn],
        )

    def __iter__(self) -> Iterator[Version]:
        rows = self._versions.rows
        for entry in map(rows.__getitem__, sorted(rows, key=self._rank) if self._ranks else rows):
            yield from entry if isinstance(entry, list) else [entry]


def current(events: Iterable[EventOf[T]]) -> list[Record[T]]:
    """The latest version of each record among these events, in first-seen order."""
    records, turn = Latest[Record[T]](), None
    for event in events:
        if isinstance(event, Start):
            turn = event.turn
        elif isinstance(event, Record):
            records.put(event, event.id, event.revises, [turn])
    return list(records.rows.values())
