"""The loop: asks about documents in a thread pool, and hands on what became of them in order."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from ..core.verdict import failed
from ..errors import SparkError
from ..events import Counts, End, Problem, Record, Start, unique_turn_name
from ..jsonio import dumps
from ..labels import Labels
from ..sinks import interrupts
from ..sinks.tally import cause_of
from .attempts import Attempts
from .documents import BLANK, Document, Documents
from .history import History
from .limits import PATIENCE, Patience
from .model import FEWER_JOBS, Model, Stopped
from .question import Question
from .reading import Attempt
from .report import Report, Settled

_MOST_AHEAD = 256
"""How many documents may be settled while an earlier one is still open."""
_FEW, _MANY = 3, 10  # So many failures in a row end a run.
_SECONDS_TO_COUNT = 2
"""For how long a run that has given up still counts what comes through a pipe."""


class Run:
    def __init__(
        self, question: Question, tries: int, model: Model, report: Report, history: History | None
    ) -> None:
        self._question = question
        self._tries = tries
        self._model = model
        self._report = report
        self._history = history
        self._patience = Patience()
        self._lock = threading.Condition()
        self._settled: dict[int, Settled] = {}
        self._written = 0
        self._closed = threading.Event()
        """No further call starts."""
        self._closed_at = 0.0
        self._failures: list[tuple[str, str]] = []
        """The cause and the reply of the latest ones in a row, which all have one cause."""
        self._has_worked = self._has_answered = False
        self._error: BaseException | None = None

    def ask_all(self, documents: Documents, jobs: int) -> None:
        """Once the run is closed, the other documents still go through, as never asked."""
        with interrupts.deferred(self._stop), ThreadPoolExecutor(jobs) as pool:
            try:
                count = 0
                for document in documents:
                    is_new = document.part in (None, 1)
                    if self._error or (is_new and self._has_read_enough(documents)):
                        self._report.has_unread_input = True
                        break
                    try:
                        pool.submit(self._work, count, document)
                    except RuntimeError as error:
                        raise SparkError(f"{error}; {FEWER_JOBS}") from None
                    count += 1
                    # Several first runs of `llm` at once can corrupt its database.
                    self._wait_for(count - (_MOST_AHEAD + jobs) * self._has_worked)
                self._wait_for(count)
            except BaseException:
                self._report.has_unread_input = True
                self._stop()  # The open documents give way, and let the settled ones out.
                raise
        if self._error:
            raise self._error
        self._report.is_complete = True

    def _wait_for(self, count: int) -> None:
        """It wakes often, since a signal that lands in another thread is handled only in this."""
        with self._lock:
            while self._written < count and not self._error:
                self._lock.wait(0.1)

    def _has_read_enough(self, documents: Documents) -> bool:
        if self._model.stopping.is_set():
            return documents.may_never_end or not self._report.needs_every_document
        if self._history and self._history.settled:  # There may be more of those to print.
            return False
        is_late = self._closed.is_set() and time.monotonic() - self._closed_at > _SECONDS_TO_COUNT
        return is_late and documents.may_never_end

    def _work(self, number: int, document: Document) -> None:
        try:
            settled = self._settle(document)
            with self._lock:
                self._settled[number] = settled
                while self._written in self._settled and not self._error:
                    if not self._report.write(self._settled.pop(self._written)):
                        self._stop()
                    self._written += 1
                self._lock.notify()
        except BaseException as error:  # `ask_all` raises it again, in the main thread.
            self._error = self._error or error
            self._stop()

    def _settle(self, document: Document) -> Settled:
        digest, via, reply = document.digest(self._question), None, None
        if document.failure:
            attempt, digest = Attempt([], [], document.failure), ""
        elif document.is_blank:
            warnings = [Problem("warning", 1, BLANK)] * (document.row is None)
            end = End("completed", None, Counts(warnings=len(warnings)))
            attempt, digest = Attempt([], warnings, end), ""
        elif self._history and (recalled := self._history.recall(document, digest)):
            attempt, via = recalled
        elif asked := self._ask(document):
            attempt, via, reply = asked, self._model.command.hash, asked.reply
        else:
            end = failed("error", "never asked, since the run stopped early")
            attempt, digest = Attempt([], [], end), ""
        start = Start(
            unique_turn_name() if self._history else document.name,
            "raw",
            document=document.name,
            digest=digest,
            row=document.row,
            identity=document.identity,
            part=document.part,
            via=via,
            warnings=attempt.warnings or None,
        )
        labels, records = document.labels, attempt.records
        if document.row is not None:
            start.answers = [record.data for record in records]
            rows = map(labels.put_on, start.answers)
            records = [Record(row, dumps(row), row) for row in rows]
        if self._history and reply is not None:
            with self._lock:  # At once, since its turn to be printed may never come.
                self._history.keep(document.key, start, records, attempt.end, is_paid=True)
        return Settled(labels, labels, records, attempt.end, reply, document, start, attempt)

    def _ask(self, document: Document) -> Attempt | None:
        """None if the run stopped before the document's first call, or during a call."""
        # A row's columns go on later, so that a log can keep them apart.
        labels = document.labels if document.row is None else Labels()
        attempts = Attempts(self._question, document.text, self._tries, self._patience, labels)
        command = self._model.command
        while not attempts.is_over and self._may_call(attempts):
            reading = attempts.begin()
            try:
                failure = self._model.ask(attempts.prompt, document.path, reading.feed)
            except Stopped:
                return None
            if failure and failure.voids_reply:
                reading = attempts.begin()
            resume_at, attempt = self._patience.resume_at, reading.finish(failure)
            attempts.take(attempt)
            attempts.is_over |= bool(command.refusal(attempt.reply))  # A retry would quote it.
            self._has_worked |= attempt.has_worked
            if attempt.limit == "busy" and resume_at < time.monotonic() and not attempts.is_over:
                error = command.hide(attempt.end.why_failed)
                with self._lock:
                    self._report.tell_of_wait(attempts.seconds_to_wait, error)
        if not attempts.last:
            return None
        result = attempts.result().with_texts(command.hide)
        with self._lock:
            self._watch(document, result, command.hide(attempts.last.end.why_failed))
        return result

    def _may_call(self, attempts: Attempts) -> bool:
        while (seconds := attempts.seconds_to_wait) and not self._closed.wait(seconds):
            pass  # Another job may have lengthened the wait.
        return not self._closed.is_set()

    def _watch(self, document: Document, result: Attempt, error: str) -> None:
        """Give up if the fault seems to be the command's, and not that of some documents."""
        has_answer = self._has_answered or result.records or not result.end.exit_code
        if result.limit == "quota":
            self._give_up(f"the quota is spent: {error}")
        elif result.limit == "busy":
            self._give_up(f"the model stays busy for over {PATIENCE // 60} minutes: {error}")
        elif result.has_worked and has_answer:
            self._has_answered, self._failures = True, []
        elif not (result.limit or (self._history and self._history.has_failed(document))):
            cause, reply = cause_of(result.end), result.reply
            self._failures = [each for each in self._failures if each[0] == cause]
            self._failures.append((cause, reply))
            is_notice = len(set(self._failures)) == 1 and not re.search(r"[{\[]", reply)
            if len(self._failures) >= (_FEW if is_notice and not self._has_answered else _MANY):
                printed = f"; it printed: {reply[:300]}" * bool(reply.strip())
                self._give_up(f"the model command keeps failing: {error}{printed}")

    def _give_up(self, why: str) -> None:
        """The calls that are under way are paid for, so they may finish."""
        if not self._closed.is_set():
            self._report.gave_up, self._closed_at = why, time.monotonic()
            self._closed.set()

    def _stop(self) -> None:
        self._model.stop()
        self._closed.set()
