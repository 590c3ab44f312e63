"""`--prose`: a file with the prose and nothing else."""

from collections.abc import Callable, Sequence

from ..events import End, Event, Prose, Reset, Start
from .files import ReplacedFile


class ProseFile:
    """`may_reset` says whether the input is of a kind in which the model can start over."""

    def __init__(self, path: str, may_reset: Callable[[], bool]) -> None:
        self._file = ReplacedFile(path, f"the prose file {path}")
        self._may_reset = may_reset
        self._size = self._turn_start = 0
        self._held = bytearray()
        """A pipe can't take text back, so there a turn that may be reset waits for its end."""

    def append(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Prose):
                self._held += event.text.encode()
            elif isinstance(event, Start):
                self._flush()
                self._turn_start = self._size
            elif isinstance(event, Reset):
                self._held.clear()
                self._size = self._turn_start
                self._file.cut_to(self._size)
            elif isinstance(event, End):
                self._flush()
        if self._held and (self._file.is_regular or not self._may_reset()):
            self._flush()

    def close(self) -> None:
        self._file.close()

    def _flush(self) -> None:
        self._file.write(bytes(self._held))
        self._size += len(self._held)
        self._held.clear()
