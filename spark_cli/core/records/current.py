"""The current view: each record's newest version, in the place of its first."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeGuard

from ...events import EventOf, Record, Start, T
from ...jsonio import Object
from .vocabulary import KINDS


def _is_id(value: object) -> TypeGuard[float]:
    return type(value) in (int, float)  # A trip through a data frame makes 2 into 2.0.


def mode_of(record: Object) -> str:
    """How a bare record was made, going by its fields."""
    if _is_id(record.get("_id")):
        return "keyed"
    kind = record.get("kind")
    is_known = isinstance(kind, str) and (kind in KINDS or kind == "extra")
    return "vocabulary" if is_known and _is_id(record.get("id")) else "raw"


class Version(NamedTuple):
    json: bytes
    turn: str | None
    id_prefix: str | None = None
    is_of_document: bool = False


class Current:
    def __init__(self) -> None:
        self._versions: list[Version | list[Version]] = []
        """A list holds the records of one document's latest run of `spark ask`."""
        self._places: dict[tuple[str | None, str | None], dict[float, int]] = {}
        self._documents: dict[str, list[Version]] = {}
        self._open_run: list[Version] = []

    def end_run(self, document: str, turn: str | None) -> None:
        """Only a run that was logged to its end replaces the document's earlier one."""
        if document not in self._documents:
            self._versions.append(self._documents.setdefault(document, []))
        self._documents[document][:] = [
            version for version in self._open_run if version.turn == turn
        ]
        self._open_run.clear()

    def add(
        self,
        record: Object,
        json: bytes,
        turn: str | None,
        mode: str | None,
        document: str | None = None,
    ) -> None:
        """`revises` refers to the latest use of that id in the turn.

        Bare records have no turn, but runs that were interleaved can be told apart by `_file`.
        """
        if document is not None:
            self._open_run.append(Version(json, turn, is_of_document=True))
            return
        prefix = {"vocabulary": "", "keyed": "_"}.get(mode or mode_of(record))
        if prefix is None:
            self._versions.append(Version(json, turn))
            return
        names = [None, str(record["_file"])] if turn is None and "_file" in record else [None]
        scopes = [self._places.setdefault((turn, name), {}) for name in reversed(names)]
        number, revises = record.get(prefix + "id"), record.get(prefix + "revises")
        known = (scope[revises] for scope in scopes if _is_id(revises) and revises in scope)
        place = next(known, len(self._versions))
        self._versions[place : place + 1] = [Version(json, turn, prefix)]
        if _is_id(number):
            for scope in scopes:
                scope[number] = place

    def __iter__(self) -> Iterator[Version]:
        for entry in self._versions:
            yield from entry if isinstance(entry, list) else [entry]


def current(events: Iterable[EventOf[T]]) -> list[Record[T]]:
    """The latest version of each record among these events, in first-seen order."""
    records: list[Record[T]] = []
    places: dict[tuple[str | None, int | None], int] = {}
    turn = None
    for event in events:
        if isinstance(event, Start):
            turn = event.turn
        elif isinstance(event, Record):
            place = places.get((turn, event.revises), len(records))
            records[place : place + 1] = [event]
            if event.id is not None:
                places[turn, event.id] = place
    return records
