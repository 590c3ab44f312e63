"""What a log says of earlier runs: which documents are settled, and where their records are."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..events import Counts, End, Event, Record, Start
from ..jsonio import dumps
from ..sinks.log import Log
from ..sinks.stored import RunEnd, Stored, read_stored
from .attempts import Attempt
from .documents import Document


class _Run(NamedTuple):
    turn: str | None
    digest: str
    start: int
    end: int
    is_clean: bool


class History:
    """Only offsets are kept. A document's lines were appended together, so they are adjacent."""

    def __init__(self, log: Log, report: Callable[[int, bytes], None]) -> None:
        self._log = log
        self._latest: dict[str, _Run] = {}
        self._clean: dict[str, _Run] = {}
        start = position = 0

        def lines() -> Iterator[bytes]:
            nonlocal position
            for line in log.lines():
                position += len(line)
                yield line

        for stored in read_stored(lines(), None, report):
            if isinstance(stored, RunEnd):
                run = self._latest[stored.document] = _Run(
                    stored.turn, stored.digest, start, position, stored.is_clean
                )
                if run.is_clean:
                    self._clean[run.digest] = run
                start = position
        self._unvisited = {name for name, run in self._latest.items() if run.digest}

    def __bool__(self) -> bool:
        return bool(self._clean)

    def has_failed(self, document: Document) -> bool:
        return document.name in self._latest and not self._latest[document.name].is_clean

    def retire_other_rows(self, tables: list[str]) -> None:
        """A row is known by its place. Where a table has none now, an empty turn takes the old
        records out of the current view, which would otherwise show a row twice once it has moved.
        """
        events: list[Event] = []
        for name in sorted(self._unvisited):
            if name.startswith(tuple(tables)):
                events.append(Start(os.urandom(16).hex(), "raw", document=name, digest=""))
                events.append(End("completed", None, Counts()))
        self._log.append(events)

    def recall(self, document: Document, digest: str) -> tuple[Attempt, bool] | None:
        """The settled result, and whether the log has it as this document's latest run.

        It may be another's, as when a line has moved or a file has been renamed. A row's records
        come without its columns, and are not the latest if those have changed.
        """
        self._unvisited.discard(document.name)
        latest = self._latest.get(document.name)
        is_latest = bool(latest and latest.is_clean and latest.digest == digest)
        if not (run := latest if is_latest else self._clean.get(digest)):
            return None
        lines = self._log.read(run.start, run.end).splitlines()
        *logged, end = read_stored(lines, run.turn, lambda *_: None)
        earlier = [each for each in logged if isinstance(each, Stored)]
        records = []
        if document.row is None:
            for stored in earlier:
                data = document.labels.put_on(stored.record)
                records.append(
                    Record(data, stored.written if data == stored.record else dumps(data), data)
                )
        elif isinstance(end, RunEnd) and len(end.answers) == len(earlier):
            records = [Record(data, dumps(data), data) for data in end.answers]
            present = [dumps(document.labels.put_on(data)) for data in end.answers]
            is_latest &= present == [stored.written for stored in earlier]
        else:
            return None
        return Attempt(records, [], End("completed", None, Counts(records=len(records)))), is_latest
