"""The loop: asks about documents in a thread pool, and writes their records in order."""

import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from ..errors import SparkError
from ..events import Counts, End, Event, Problem, Record, Start, unique_turn_name
from ..jsonio import dumps
from ..labels import Labels
from ..sinks.log import Log
from .attempts import Attempts
from .documents import BLANK, Document
from .history import Digests, History
from .limits import PATIENCE, Patience
from .model import Model, Stopped
from .question import Question
from .reading import Attempt
from .report import Outcome, Report

_MOST_AHEAD = 256
"""How many documents may be settled while an earlier one is still open."""
_FAILURES_AT_START = 3
_FAILURES_LATER = 10
_SECONDS_TO_COUNT = 2
"""For how long a run that has given up still counts what comes through a pipe."""


class Run:
    def __init__(
        self,
        question: Question,
        tries: int,
        model: Model,
        digests: Digests,
        report: Report,
        log: Log | None,
        history: History | None,
    ) -> None:
        self._question = question
        self._tries = tries
        self._model = model
        self._digests = digests
        self._report = report
        self._log = log
        self._history = history
        self._patience = Patience()
        self._lock = threading.Lock()
        self._settled: dict[int, Outcome | None] = {}
        self._next = 0
        self._room = threading.Semaphore(0)
        self._may_go_on = threading.Event()
        """Until a call has worked, the next document waits for this."""
        self._closed = threading.Event()
        """No further call starts."""
        self._closed_at = 0.0
        self._failures_in_a_row = 0
        self._has_worked = False
        self._error: BaseException | None = None

    def ask_all(self, documents: Iterable[Document], jobs: int) -> None:
        places = _MOST_AHEAD + jobs
        self._room.release(places)
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for number, document in enumerate(documents):
                    if self._error:
                        break
                    if document.is_piped and self._has_counted_enough():
                        self._report.has_unread_input = True
                        break
                    self._room.acquire()
                    self._submit(pool, number, document)
                # Wait here, since a join that Ctrl-C cuts short takes its thread for ended.
                while places and not self._error:
                    places -= self._room.acquire()
            except BaseException:
                self._stop()  # The open documents give way, and let the settled ones out.
                raise
        if self._error:
            raise self._error
        self._report.is_complete = True

    def _submit(self, pool: ThreadPoolExecutor, number: int, document: Document) -> None:
        # Several first runs of `llm` at once can corrupt its database.
        if is_alone := not self._has_worked:
            self._may_go_on.clear()
        try:
            pool.submit(self._work, number, document)
        except RuntimeError as error:
            raise SparkError(f"{error}; lower --jobs, or raise the limit with ulimit") from None
        if is_alone and not self._has_worked:
            self._may_go_on.wait()

    def _has_counted_enough(self) -> bool:
        """A pipe may never end. With a history, it may still have settled documents to print."""
        if self._history and self._history.has_settled:
            return False
        return self._closed.is_set() and time.monotonic() - self._closed_at > _SECONDS_TO_COUNT

    def _work(self, number: int, document: Document) -> None:
        try:
            try:
                outcome = self._settle(document)
            except Stopped:
                outcome = None
            with self._lock:
                self._settled[number] = outcome
                while self._next in self._settled and not self._error:
                    if outcome := self._settled.pop(self._next):
                        self._report.write(outcome)
                    self._next += 1
                    self._room.release()
        except BaseException as error:  # `ask_all` raises it again, in the main thread.
            self._error = self._error or error
            self._stop()
            self._room.release()
        finally:
            if not self._has_worked:
                self._may_go_on.set()

    def _settle(self, document: Document) -> Outcome:
        recalled = (
            self._history.recall(document) if self._history and not document.failure else None
        )
        via = recalled.via if recalled else self._model.command.hash
        if document.failure:
            attempt = Attempt([], [], document.failure)
        elif recalled:
            attempt = recalled.attempt
        elif document.is_blank:
            end = End("completed", None, Counts(warnings=1))
            attempt = Attempt([], [Problem("warning", 1, BLANK)], end)
        elif asked := self._ask(document):
            attempt = asked
        else:
            return Outcome(document, None, [])
        start = Start(
            unique_turn_name() if self._log else document.name,
            "raw",
            document=document.name,
            digest=self._digests.of(document),
            row=document.row,
            identity=document.identity,
            part=document.part,
            via=via,
            warnings=attempt.warnings or None,
        )
        if document.row is not None:
            start.answers = [record.data for record in attempt.records]
            records = map(document.labels.put_on, start.answers)
            attempt = attempt._replace(
                records=[Record(each, dumps(each), each) for each in records]
            )
        events: list[Event] = [start, *attempt.records, *attempt.problems, attempt.end]
        if self._log and not (document.failure or (recalled and recalled.is_latest)):
            with self._lock:
                self._log.append(events)  # At once, since its turn to be printed may never come.
        is_of_another = via not in (None, self._model.command.hash)
        return Outcome(document, attempt, events, bool(recalled), is_of_another)

    def _ask(self, document: Document) -> Attempt | None:
        """None if the run gave up before the document's first call."""
        # A row's columns go on later, so that a log can keep them apart.
        labels = document.labels if document.row is None else Labels()
        attempts = Attempts(self._question, document.text, self._tries, self._patience, labels)
        while not attempts.is_over and self._may_call(attempts):
            reading = attempts.begin()
            failure = self._model.ask(attempts.prompt, document.path, reading.feed)
            resume_at, attempt = self._patience.resume_at, reading.finish(failure)
            attempts.take(attempt)
            if attempt.has_worked and not self._has_worked:
                self._has_worked = True
                self._may_go_on.set()
            if attempt.limit == "busy" and resume_at < time.monotonic() and not attempts.is_over:
                with self._lock:
                    self._report.tell_of_wait(attempts.seconds_to_wait, attempt.end.why_failed)
        if not attempts.last:
            return None
        result = attempts.result()
        with self._lock:
            self._watch_command(document, result, attempts.last.end.why_failed)
        return result

    def _may_call(self, attempts: Attempts) -> bool:
        while (seconds := attempts.seconds_to_wait) and not self._closed.wait(seconds):
            pass  # Another job may have lengthened the wait.
        if self._model.stopping.is_set():
            raise Stopped
        return not self._closed.is_set()

    def _watch_command(self, document: Document, result: Attempt, error: str) -> None:
        """A document that is too long, or failed before, may be the cause, so it doesn't count."""
        if not result.call_failed:
            self._failures_in_a_row = 0
        elif not (result.limit or (self._history and self._history.has_failed(document))):
            self._failures_in_a_row += 1
        if result.limit == "quota":
            self._give_up(f"the quota is spent: {error}")
        elif result.limit == "busy":
            self._give_up(f"the model stays busy for over {PATIENCE // 60} minutes: {error}")
        elif self._failures_in_a_row >= (
            _FAILURES_LATER if self._has_worked else _FAILURES_AT_START
        ):
            self._give_up(f"the model command keeps failing: {error}")

    def _give_up(self, why: str) -> None:
        """The calls that are under way are paid for, so they may finish."""
        if not self._closed.is_set():
            self._report.gave_up, self._closed_at = why, time.monotonic()
            self._closed.set()

    def _stop(self) -> None:
        self._model.stop()
        self._closed.set()
