"""`--last`: holds back what the readers find, and keeps only the latest answer's."""

from collections.abc import Callable
from functools import partial

from ...events import ProblemKind
from ...jsonio import Object
from ...scanners.faults import Fault
from ...scanners.scan import Buffer
from .recorder import Recorder


class LastAnswer:
    """Stands between the readers and the recorder."""

    takes_unread_lines = False

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._calls: list[Callable[[], None]] = []

    def withdraw(self) -> None:
        self._calls.clear()

    def release(self) -> None:
        for call in self._calls:
            call()

    def object(self, value: Object, line: int, text: bytes, as_written: bool) -> None:
        self._calls.append(partial(self._recorder.object, value, line, text, as_written))

    def call(self, tool: str | None) -> None:
        self._calls.append(partial(self._recorder.call, tool))

    def unread_lines(self, lines: list[bytes]) -> None:
        self._calls.append(partial(self._recorder.unread_lines, lines))

    def nothing(self) -> None:
        self._calls.append(self._recorder.nothing)

    def malformed(self, line: int, fault: Fault, text: Buffer) -> None:
        self._calls.append(partial(self._recorder.malformed, line, fault, bytes(text)))

    def problem(self, kind: ProblemKind, line: int, reason: str, text: Buffer = b"") -> None:
        self._calls.append(partial(self._recorder.problem, kind, line, reason, bytes(text)))
