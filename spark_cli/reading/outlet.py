"""Writes answers, and compares each with those that have gone out before it."""

from typing import Protocol

from ..events import Counts
from ..jsonio import Object, canonical, loads
from .answers import Value
from .findings import CUT_OFF, Finding, Flaw, Item, Settings

_MOST_REMEMBERED = 1 << 20
_RIVALS = "separate answers differ; --last keeps only the last, and --all takes them all"


class Sink(Protocol):
    """Makes records of the answer's objects. Only a value in the text may be an envelope."""

    counts: Counts

    def take(self, finding: Finding, tool: str | None = None, in_text: bool = False) -> None: ...
    def pass_on(self, lines: list[bytes], values: list[Object], in_text: bool) -> bool: ...
    def fits_schema(self, value: Object) -> bool: ...


class Outlet:
    has_answer = is_cut = False
    rival_line = 0  # Where an answer first has the keys of an earlier, different one.
    _is_comparing = False
    _value: Value | None = None  # The one that began the present answer.
    _repeats: list[tuple[Value, Item]] | None = None  # Its records, while none of them is new.
    _marker: Flaw | None = None  # The warning that is due if a marked draft is not repeated.
    _is_marker_answered = False
    _room, _indexed = _MOST_REMEMBERED, 0

    def __init__(self, sink: Sink, settings: Settings) -> None:
        self.written: list[tuple[Value, list[bytes]]] = []  # The first records, by answer.
        self._sink, self._settings = sink, settings
        self._answers: set[tuple[int, ...]] = set()  # The earlier ones, as hashes of their records.
        self._records: set[int] = set()
        self._shapes: set[frozenset[str] | None] = set()  # Their keys, or None for an empty answer.

    def begin(self, value: Value) -> None:
        if self._value and value.answer is self._value.answer:
            return
        self._end_answer()
        self._value, self.has_answer, self._is_marker_answered = value, True, True
        if self.written and (self._marker or value.source == "text"):
            for earlier, lines in self.written[self._indexed :]:
                self._index(earlier, [loads(each) for each in lines])
            self._indexed, self._is_comparing = len(self.written), True
            self._repeats = [] if self._marker or self._settings.skips_repeats else None
        if self._room > 0:
            self.written.append((value, []))

    def write(self, value: Value, finding: Finding) -> None:
        if isinstance(finding, Flaw):
            self.is_cut |= finding.reason == CUT_OFF
            if finding.kind == "malformed":
                self._write_repeats()
        elif self._repeats is not None and _hash(finding.value) in self._records:
            self._repeats.append((value, finding))
            return
        else:
            if self._is_comparing:
                self._write_repeats()
                self._note_rival(frozenset(finding.value) in self._shapes or None in self._shapes)
            if self._room > 0:
                self._remember([finding.text])
        self._sink.take(finding, value.tool, value.source == "text")

    def pass_on(self, value: Value, lines: list[bytes], records: list[Object]) -> bool:
        """Write a run of lines together, if only their text is wanted."""
        is_free = value.answer.is_going_out and not self._is_comparing
        if is_written := is_free and self._sink.pass_on(lines, records, value.source == "text"):
            self._remember(lines)
        return is_written

    def mark_drafts(self, line: int, warning: str) -> None:
        """What has gone out stands, so the answer had better repeat it."""
        self._end_answer()
        if self._room < _MOST_REMEMBERED and not self._marker:
            self._marker, self._is_marker_answered = Flaw("warning", line, warning), False

    def finish(self, words_follow_marker: bool) -> bool:
        """Returns whether the records may include a draft."""
        self._end_answer()
        warning = self._marker if self._is_marker_answered or words_follow_marker else None
        if self.rival_line and not (warning or self._settings.allows_rivals):
            warning = Flaw("warning", self.rival_line, _RIVALS)
        if warning:
            self._sink.take(warning)
        return warning is not None

    def _remember(self, lines: list[bytes]) -> None:
        for line in lines:
            if self._room <= 0:
                return
            self.written[-1][1].append(line)
            self._room -= len(line) + 16

    def _index(self, value: Value, records: list[Object]) -> None:
        self._answers.add(hashes := tuple(map(_hash, records)))
        self._records.update(hashes)
        if value.source == "text":
            self._shapes.update(map(frozenset, records) if records else [None])

    def _note_rival(self, is_rival: bool) -> None:
        if is_rival and self._value and self._value.source == "text":
            self.rival_line = self.rival_line or self._value.line

    def _write_repeats(self) -> None:
        """The answer differs after all. What it shares with a marked draft is out already."""
        repeats, self._repeats = self._repeats or [], None
        self._sink.counts.duplicates += len(repeats) if self._marker else 0
        for value, item in () if self._marker else repeats:
            self.write(value, item)

    def _end_answer(self) -> None:
        if self._is_comparing:
            hashes = tuple(_hash(item.value) for _, item in self._repeats or ())
            if self._repeats is not None and hashes in self._answers:
                self._sink.counts.duplicates += len(hashes)
                self._marker = self._marker if len(self._answers) > 1 else None
                del self.written[self._indexed :]
            else:
                self._note_rival(self._repeats == [])  # It says that there are no records.
                self._write_repeats()
        self._value, self._repeats, self._is_comparing = None, None, False


def _hash(record: Object) -> int:
    return hash(canonical(record, None))
