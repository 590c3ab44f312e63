"""What a log says of earlier runs: which documents are settled, and where their records are."""

from collections.abc import Callable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from ..events import Counts, End, Event, Problem, Record, Start, unique_turn_name
from ..jsonio import dumps
from ..sinks.log import Log
from ..sinks.stored import RunEnd, Stored, read_stored
from .documents import Document, name_of_part
from .question import Question
from .reading import Attempt

Key = tuple[str, str | None]
"""A document's name and identity. `spark current` shows the latest run of each."""
_LOST_WARNING = "its reply had a warning, perhaps of a cut, so rows may be missing"


class Digests:
    """A digest stands for all that decides a document's records, but for the prompt's wording
    and the model. What a later release adds must leave the digest as it was while it isn't used.
    """

    def __init__(self, question: Question, is_table: bool) -> None:
        options = question.options
        start = [question.task, question.schema.as_given, options.validated]
        start += ["one"] * options.one + ["row"] * is_table
        start += [{"verbatim": list(map(list, question.verbatim))}] * bool(question.verbatim)
        self._former = dumps(start)
        self._present = dumps(
            start + ["unique"] * options.unique + ["as is"] * (not options.repair)
        )

    def of(self, document: Document, as_formerly: bool = False) -> str:
        """`as_formerly`: as version 0.2 had it, with no regard to `--unique` and `--no-repair`."""
        content = {"file": document.file_hash} if document.path else document.text
        question = self._former if as_formerly else self._present
        return blake2b(
            question + dumps([content, *document.labels.own]), digest_size=16
        ).hexdigest()


class Recalled(NamedTuple):
    attempt: Attempt
    via: str | None
    is_latest: bool
    """The log has it as this document's latest run, so it needn't be logged again."""


class _Run(NamedTuple):
    turn: str | None
    digest: str
    start: int
    end: int
    is_clean: bool
    whole: Key
    """The document that it is a part of, or else its own."""


class History:
    """Only offsets are kept. A document's lines were appended together, so they are adjacent."""

    def __init__(
        self, log: Log, question: Question, digests: Digests, report: Callable[[int, bytes], None]
    ) -> None:
        self._log = log
        self._options = question.options
        self._digests = digests
        self._latest: dict[Key, _Run] = {}
        self._clean: dict[str, _Run] = {}
        start = position = 0

        def lines() -> Iterator[bytes]:
            nonlocal position
            for line in log.lines():
                position += len(line)
                yield line

        for stored in read_stored(lines(), None, report):
            if isinstance(stored, RunEnd):
                whole = _whole(*stored.key, stored.start.get("part"))
                run = _Run(stored.turn, stored.digest, start, position, stored.is_clean, whole)
                self._latest[stored.key] = run
                if run.is_clean:
                    self._clean[run.digest] = run
                start = position
        self._unvisited = {key: run for key, run in self._latest.items() if run.digest}
        self._replaced: set[Key] = set()
        """The whole documents whose logged parts count no more, unless this run visits them."""
        self._piped: dict[str, str | None] = {}
        """The identity of what this run has had through a pipe, by its name."""

    @property
    def has_settled(self) -> bool:
        return bool(self._clean)

    def has_failed(self, document: Document) -> bool:
        latest = self._latest.get((document.name, document.identity))
        return bool(latest and not latest.is_clean)

    def recall(self, document: Document) -> Recalled | None:
        """The settled result, if there is one. It may be another's, as when a line has moved or a
        file has been renamed. A row's records come without its columns.
        """
        self._unvisited.pop(key := (document.name, document.identity), None)
        self._replaced.add(whole := _whole(*key, document.part))
        if document.is_piped:
            self._piped[whole[0]] = document.identity
        present, former = self._digests.of(document), self._digests.of(document, as_formerly=True)
        if (same := self._latest.get((document.name, None))) and same.digest in (present, former):
            self._replaced.add(same.whole)  # Version 0.2 logged no identities.
        latest = self._latest.get(key)
        for digest in dict.fromkeys((present, former)):
            is_latest = bool(latest and latest.is_clean and latest.digest == digest)
            run = latest if is_latest else self._clean.get(digest)
            if run and (recalled := self._read(run, document, is_latest, digest != present)):
                return recalled
        return None

    def retire(self, whole_files: list[Key]) -> None:
        """At the end of a run, an empty turn takes out of the current view each part that a
        document has lost, and each line or row that a file has. One that moved would show twice.
        """
        replaced, events = self._replaced | self._replaced_in_pipes(), list[Event]()
        files = set(whole_files)
        for (name, identity), run in self._unvisited.items():
            if (run.whole[0].rstrip("0123456789"), identity) in files or run.whole in replaced:
                turn = unique_turn_name()
                events.append(Start(turn, "raw", document=name, digest="", identity=identity))
                events.append(End("completed", None, Counts()))
        self._log.append(events)

    def _replaced_in_pipes(self) -> set[Key]:
        """Piped documents add to the view. But if most of those that last had the same places
        have come again, this is a new version of that input, and takes its place.
        """
        runs = sorted((r for r in self._latest.values() if r.digest), key=lambda run: run.start)
        before = dict(run.whole for run in runs if run.whole[0] in self._piped)
        identities = set(self._piped.values())
        again = {
            run.whole for run in runs if run.whole[1] in identities or run.whole in self._replaced
        }
        if 2 * len(again.intersection(before.items())) <= len(before):
            return set()
        known = {run.whole for run in runs}
        return again | {key for key in before.items() if (key[0], self._piped[key[0]]) not in known}

    def _read(
        self, run: _Run, document: Document, is_latest: bool, is_former: bool
    ) -> Recalled | None:
        lines = self._log.read(run.start, run.end).splitlines(keepends=True)
        *logged, end = read_stored(lines, run.turn, lambda *_: None)
        earlier = [each for each in logged if isinstance(each, Stored)]
        if not isinstance(end, RunEnd) or (is_former and self._had_other_flags(end, earlier)):
            return None
        records = []
        if document.row is None:
            for stored in earlier:
                data = document.labels.put_on(stored.record)
                records.append(
                    Record(data, stored.written if data == stored.record else dumps(data), data)
                )
        elif len(answers := end.listed("answers", dict)) == len(earlier):
            records = [Record(data, dumps(data), data) for data in answers]
            present = [dumps(document.labels.put_on(data)) for data in answers]
            is_latest &= present == [stored.written for stored in earlier]
        else:
            return None
        reasons = end.listed("warnings", str) or [_LOST_WARNING] * bool(end.counts.get("warnings"))
        warnings = [Problem("warning", 1, reason) for reason in reasons]
        counts = Counts(records=len(records), warnings=len(warnings))
        attempt = Attempt(records, warnings, End("completed", None, counts))
        return Recalled(attempt, end.start.get("via"), is_latest)

    def _had_other_flags(self, end: RunEnd, records: list[Stored]) -> bool:
        """Version 0.2 logged neither `via` nor the flags, but its result may give them away."""
        has_repeats = len({each.written for each in records}) < len(records)
        return bool(
            "via" in end.start
            or (self._options.unique and has_repeats)
            or (not self._options.repair and end.counts.get("repaired"))
        )


def _whole(name: str, identity: str | None, part: int | None) -> Key:
    return name.removesuffix(name_of_part("", part)), identity
