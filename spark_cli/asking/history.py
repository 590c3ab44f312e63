"""`--log`: recalls the documents that are settled, and keeps the log's view as what was printed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..events import Counts, End, Event, Problem, Record, Start, unique_turn_name
from ..jsonio import dumps, loads_spelled
from ..sinks.log import Log
from ..sinks.stored import Key, Order, RunEnd, read_stored
from .documents import Document
from .reading import Attempt


@dataclass(frozen=True, slots=True)
class _Turn:
    """Equal turns stand for the same result. One with only the defaults shows nothing."""

    digest: str = ""
    via: str | None = None
    is_clean: bool = False
    hash_of_records: int = hash(())
    name: str | None = field(default=None, compare=False)
    offsets: tuple[int, int] = field(default=(0, 0), compare=False)


_NOTHING = _Turn()


class History:
    """`via` is the hash of this run's model command. A turn that has none counts for any."""

    def __init__(self, log: Log, via: str, report: Callable[[int, bytes], None]) -> None:
        self._log, self._vias = log, (via, None)
        self._latest: dict[Key, _Turn] = {}
        """That of each document which this run has not yet printed."""
        self.settled: dict[str, _Turn] = {}
        """The clean turns that count for this command, by digest."""
        self._inputs: set[Key] = set()
        self._order, self._last_order = list[str](), Order([], [])
        start = position = 0

        def lines() -> Iterator[bytes]:
            nonlocal position
            for line in log.lines():
                position += len(line)
                yield line

        for found in read_stored(lines(), None, report):
            if isinstance(found, Order):
                self._last_order, start = found, position
            elif isinstance(found, RunEnd):  # A turn's lines were appended together.
                result = found.digest, found.via, found.is_clean, hash(tuple(found.records))
                turn = self._latest[found.key] = _Turn(*result, found.turn, (start, position))
                start = position
                if turn.is_clean and turn.via in self._vias:
                    self.settled[turn.digest] = turn

    def has_failed(self, document: Document) -> bool:
        latest = self._latest.get(document.key, _NOTHING)
        return bool(latest.digest) and not latest.is_clean

    def recall(self, document: Document, digest: str) -> tuple[Attempt, str | None] | None:
        """The settled result and its `via`. It may be another's, as when a line has moved or a
        file has been renamed. A row's records come without its columns.
        """
        if not (turn := self.settled.get(digest)):
            return None
        own = self._latest.get(document.key, _NOTHING)
        turn = own if own.is_clean and (own.digest, own.via) == (digest, turn.via) else turn
        lines = self._log.read(*turn.offsets).splitlines(keepends=True)
        *_, end = read_stored(lines, turn.name, lambda *_: None)
        assert isinstance(end, RunEnd)
        records = []
        for json in end.records if document.row is None else map(dumps, end.answers):
            logged = loads_spelled(json)
            data = document.labels.put_on(logged) if document.row is None else logged
            records.append(Record(data, json if data == logged else dumps(data), data))
        warnings = [Problem("warning", 1, reason) for reason in end.warnings]
        counts = Counts(records=len(records), warnings=len(warnings))
        return Attempt(records, warnings, End("completed", None, counts)), turn.via

    def keep(self, key: Key, start: Start, records: list[Record], end: End, is_paid: bool) -> None:
        """Log a turn, unless it cost no call and is the same as its document's latest."""
        is_clean, lines = bool(start.digest and not end.exit_code), (each.json for each in records)
        turn = _Turn(start.digest or "", start.via, is_clean, hash(tuple(lines)), start.turn)
        if is_paid or turn != self._latest.get(key, _NOTHING):
            self._log.append([start, *records, end], sync=is_paid)
            self._latest[key] = turn

    def note_printed(self, document: Document) -> None:
        """Call it after `keep`, in the order of printing."""
        turn = self._latest.pop(document.key, _NOTHING)
        if turn.name and turn.hash_of_records != _NOTHING.hash_of_records:
            self._order.append(turn.name)
        if document.is_piped:  # It is known by its text, so only a copy of itself makes way.
            self._inputs.add((_input_of(document.name), document.identity))
            if self._latest.get((document.name, None), _NOTHING).digest == turn.digest != "":
                self._inputs.add((document.name, None))  # It was first logged with no identity.

    def finish(self, files: set[Key], columns: list[str]) -> None:
        """An empty turn takes out of the view each row, line or part that an input has lost."""
        inputs, starts = files | self._inputs, []
        for (name, identity), turn in self._latest.items():
            owners = name, re.sub(r", part \d+$", "", name), _input_of(name)
            if turn != _NOTHING and any((owner, identity) in inputs for owner in owners):
                starts.append(Start("", "raw", document=name, digest="", identity=identity))
        if self._order and Order(self._order, columns) != self._last_order:
            starts.append(Start("", "raw", order=self._order, columns=columns))
        events: list[Event] = []
        for start in starts:
            start.turn = unique_turn_name()
            events += start, End("completed", None, Counts())
        self._log.append(events)


def _input_of(name: str) -> str:
    return re.sub(r"(:\d+|, row \d+)?(, part \d+)?$", "", name)
