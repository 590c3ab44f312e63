"""The loop: asks about documents in a thread pool, and writes their records in order."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from ..events import Event, Record, Start
from ..jsonio import dumps
from .attempts import Asker, Attempt
from .documents import Document
from .model import Model, Stopped

if TYPE_CHECKING:
    from ..sinks.log import Log
    from .history import History

_MOST_AHEAD = 256
"""How many documents may be settled while an earlier one is still open."""
_FAILURES_AT_START = 3
_FAILURES_LATER = 10

Write = Callable[[Document, Attempt, list[Event], bool], None]
"""Gets a settled document, its events, and whether they came from the log."""


class Run:
    def __init__(
        self,
        asker: Asker,
        model: Model,
        digest_of: Callable[[Document], str],
        write: Write,
        log: "Log | None",
        history: "History | None",
    ) -> None:
        self.gave_up: str | None = None
        """Why the run stopped asking, if the command kept failing."""
        self.is_complete = False
        """The run has ended by itself, and not by an interrupt or an error."""
        self._asker = asker
        self._model = model
        self._digest_of = digest_of
        self._write = write
        self._log = log
        self._history = history
        self._lock = threading.Lock()
        self._settled: dict[int, tuple[Document, Attempt, list[Event], bool] | None] = {}
        self._next = 0
        self._room = threading.Semaphore(0)
        self._failures_in_a_row = 0
        self._has_worked = False
        self._error: BaseException | None = None

    def ask_all(self, documents: Iterable[Document], jobs: int) -> None:
        places = _MOST_AHEAD + jobs
        self._room.release(places)
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for number, document in enumerate(documents):
                    if self._error or (self.gave_up and not self._history):
                        break
                    self._room.acquire()
                    pool.submit(self._work, number, document)
                # Wait here, since a join that Ctrl-C cuts short takes its thread for ended.
                while places and not self._error:
                    places -= self._room.acquire()
            except BaseException:
                self._model.stop()  # The open documents give way, and let the settled ones out.
                raise
        if self._error:
            raise self._error
        self.is_complete = True

    def _work(self, number: int, document: Document) -> None:
        try:
            try:
                result = self._settle(document)
            except Stopped:
                result = None
            with self._lock:
                self._settled[number] = result
                while self._next in self._settled and not self._error:
                    if result := self._settled.pop(self._next):
                        self._write(*result)
                    self._next += 1
                    self._room.release()
        except BaseException as error:  # `ask_all` raises it again, in the main thread.
            self._error = self._error or error
            self._model.stop()
            self._room.release()

    def _settle(self, document: Document) -> tuple[Document, Attempt, list[Event], bool]:
        digest = self._digest_of(document)
        recalled = (
            self._history.recall(document, digest)
            if self._history and not document.failure
            else None
        )
        if document.failure:
            attempt = Attempt([], [], document.failure)
        elif recalled:
            attempt = recalled[0]
        elif self._model.stopping.is_set():
            raise Stopped
        else:
            attempt = self._asker.settle(document)
        start = Start(
            os.urandom(16).hex() if self._log else document.name,
            "raw",
            document=document.name,
            digest=digest,
            row=document.row,
        )
        if document.row is not None:
            start.answers = [record.data for record in attempt.records]
            records = map(document.labels.put_on, start.answers)
            attempt = attempt._replace(
                records=[Record(each, dumps(each), each) for each in records]
            )
        events: list[Event] = [start, *attempt.records, *attempt.problems, attempt.end]
        with self._lock:
            if self._log and not (document.failure or (recalled and recalled[1])):
                self._log.append(events)  # At once, since its turn to be printed may never come.
            if not (document.failure or recalled):
                self._watch_command(document, attempt)
        return document, attempt, events, bool(recalled)

    def _watch_command(self, document: Document, attempt: Attempt) -> None:
        """A document that failed before may be the cause itself, so it doesn't count again."""
        if not attempt.command_failed:
            self._has_worked, self._failures_in_a_row = True, 0
        elif not (self._history is not None and self._history.has_failed(document)):
            self._failures_in_a_row += 1
        if self._failures_in_a_row >= (_FAILURES_LATER if self._has_worked else _FAILURES_AT_START):
            self.gave_up = self.gave_up or attempt.end.why_failed
            self._model.stop()
