"""Passes the answer on to the recorder, and compares it with what has gone out before it."""

from typing import NamedTuple

from ...jsonio import Object, loads
from ..records.recorder import Recorder
from .candidate import Candidate, Finding
from .written import Written


class Marker(NamedTuple):
    """A tag that shows what is above it to be a draft."""

    line: int
    warning: str
    """What to say if the draft has already gone out."""


class _Comparison:
    """Whether the answer after a marker only repeats the `size` records of the draft."""

    def __init__(self, marker: Marker, size: int) -> None:
        self.marker, self.size = marker, size
        self.repeated = 0
        self.is_answered = self.differs = False


class Outlet:
    def __init__(self, recorder: Recorder) -> None:
        self.written = Written()
        self.latest = -1
        """The number of the latest candidate that has given a record."""
        self.has_alike_answers = False
        self._recorder = recorder
        self._records_before = recorder.counts.records
        self._answer = 0
        self._comparison: _Comparison | None = None
        self._overtaken_at: Marker | None = None

    def takes_unread(self, text: bytes) -> bool:
        return self._recorder.takes_unread(text) and not self._comparison

    def object(
        self, source: Candidate, value: Object, line: int, text: bytes, as_written: bool
    ) -> None:
        if self._comparison and self._is_repeat(self._comparison, value):
            self._recorder.counts.duplicates += 1
            return
        if source.number != self.latest:
            self._begin(source, value)
        if self.written.room > 0:
            self.written.add(text)
        self._recorder.object(value, line, text, as_written, source.tool)

    def unread_lines(self, source: Candidate, lines: list[bytes]) -> None:
        self.latest, self._answer = source.number, source.answer
        for line in lines:
            if self.written.room <= 0:
                break
            self.written.add(line)
        self._recorder.unread_lines(lines)

    def write(self, source: Candidate, finding: Finding) -> None:
        kind, line, text, reason, fault, as_written = finding
        if kind == "object":
            self.object(source, loads(text), line, text, as_written)
        elif kind == "nothing":
            self._recorder.said_none = True
            if self._comparison:
                self._comparison.is_answered = True
        elif fault:
            self._recorder.malformed(line, fault, text)
        else:
            self._recorder.problem("repaired" if kind == "mended" else kind, line, reason, text)

    def overtake(self, marker: Marker) -> None:
        """What has gone out was a draft. It stands, so the answer had better repeat it."""
        self._end_comparison()
        if self._recorder.counts.records > self._records_before:
            size = len(self.written.texts) + (self.written.room <= 0)
            self._comparison = _Comparison(marker, size)

    def finish(self, is_answered_in_words: bool) -> bool:
        """Returns whether the records include a draft."""
        if self._comparison:
            self._comparison.is_answered |= is_answered_in_words
        self._end_comparison()
        if marker := self._overtaken_at:
            self._recorder.problem("warning", marker.line, marker.warning)
        return marker is not None

    def _begin(self, source: Candidate, first: Object) -> None:
        is_separate = self._answer not in (0, source.answer) and not self._comparison
        if is_separate and source.at.within not in ("block", "call"):
            self.has_alike_answers = self.has_alike_answers or self.written.has_keys_of(first)
        self.latest, self._answer = source.number, source.answer

    def _is_repeat(self, draft: _Comparison, value: Object) -> bool:
        draft.is_answered = True
        draft.differs = draft.differs or not self.written.is_at(draft.repeated, value)
        draft.repeated += 1
        return not draft.differs

    def _end_comparison(self) -> None:
        draft, self._comparison = self._comparison, None
        if draft and draft.is_answered and (draft.differs or draft.repeated < draft.size):
            self._overtaken_at = self._overtaken_at or draft.marker
