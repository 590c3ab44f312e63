"""The log: `start`, `record` and `end` events, only ever appended.

Runs coordinate through advisory locks on single bytes of the log itself, so there is no lock
file, and the system frees the locks of a run that dies. Byte 0 guards an append. A named turn
holds one more byte, picked by a hash of its name, for as long as it runs.
"""

import codecs
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b

from ..core.records.current import Current
from ..errors import SparkError
from ..events import End, Event, Record, Start, encode, unique_turn_name
from ..jsonio import Object, loads
from .files import naming, write_all
from .stored import Stored, read_into, read_stored

try:
    import fcntl
except ImportError:
    raise SparkError("a log needs POSIX file locks, which this system doesn't have") from None


_claimed: dict[tuple[int, int, str], object] = {}
"""The turns that this process is writing. The system's locks only keep other processes out."""


class Log:
    """Writes one turn at a time. With `turn`, it holds that turn, and logs all events under it."""

    def __init__(self, path: str | os.PathLike[str], turn: str | None = None) -> None:
        self._name = f"the log {path}"
        self._named_turn = turn
        self._turn = turn or ""
        with naming("open", self._name):
            # Were a pipe opened for reading too, a write would hang once its real reader left.
            self._is_regular = os.path.isfile(path) or not os.path.exists(path)
            access = os.O_RDWR if self._is_regular else os.O_WRONLY
            self._file = os.open(path, access | os.O_APPEND | os.O_CREAT, 0o666)
            try:
                if self._is_regular:
                    self._check_encoding()
                if turn is not None:
                    self._claim(turn)
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> "Log":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def records(self) -> list[Object]:
        """The records that the named turn already has, for a parser to take up."""
        return list(self.history(None, _warn))

    def current(self, turn: str | None = None) -> list[Record[Object]]:
        """Each record's latest version, in `turn`, or else in the named turn, or else in all."""
        read_into(view := Current(), self.lines(), turn or self._named_turn, _warn)
        return [
            Record(data := loads(each.json), each.json, data, None, each.id_prefix) for each in view
        ]

    def history(self, mode: str | None, report: Callable[[int, bytes], None]) -> Iterator[Object]:
        """The records that the named turn already has."""
        if self._named_turn is None:
            return
        for stored in read_stored(self.lines(), self._named_turn, report):
            if not isinstance(stored, Stored):
                continue
            if stored.mode not in (None, mode) and mode not in (None, "raw"):
                raise SparkError(
                    f"turn {self._named_turn} of {self._name} was made with other flags: "
                    "use --raw, --schema and --key as its first run did"
                )
            yield stored.record

    def lines(self) -> Iterator[bytes]:
        """The lines that the log has now."""
        if not self._is_regular:
            return
        # Closing any descriptor of the file would drop the turn's lock, so this shares ours.
        with naming("read", self._name), open(self._file, "rb", closefd=False) as file:
            with self._appending():
                size = os.fstat(self._file).st_size  # Past this, a line may be half written.
            file.seek(0)
            while size > 0 and (line := file.readline(size)):
                size -= len(line)
                yield line

    def read(self, start: int, end: int) -> bytes:
        with naming("read", self._name):
            return os.pread(self._file, end - start, start)

    def append(self, events: Event | Iterable[Event], sync: bool = True) -> None:
        """Log the starts, records and ends among these. With `sync`, an end goes to the disk."""
        events = [events] if isinstance(events, Event) else list(events)
        lines = []
        for event in events:
            if isinstance(event, Start):
                self._turn = self._named_turn or (
                    unique_turn_name() if event.is_numbered else event.turn
                )
            if isinstance(event, Start | Record | End):
                lines.append(encode(event, self._turn))
        if not lines:
            return
        with naming("write to", self._name):
            with self._appending():
                start = b"\n" if self._is_torn() else b""
                write_all(self._file, start + b"\n".join(lines) + b"\n")
            if sync and self._is_regular and isinstance(events[-1], End):
                os.fsync(self._file)

    def close(self) -> None:
        for key in [key for key, holder in _claimed.copy().items() if holder is self]:
            del _claimed[key]
        if self._file >= 0:
            os.close(self._file)
            self._file = -1

    def _check_encoding(self) -> None:
        if os.pread(self._file, 2, 0) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            raise SparkError(f"{self._name} is UTF-16, so spark can't add to it")

    def _claim(self, turn: str) -> None:
        offset = 1 + int.from_bytes(blake2b(turn.encode(), digest_size=7).digest(), "big")
        status = os.fstat(self._file)
        try:
            if _claimed.setdefault((status.st_dev, status.st_ino, turn), self) is not self:
                raise BlockingIOError
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, offset)
        except (BlockingIOError, PermissionError):
            raise SparkError(
                f"another run is already writing turn {turn} to {self._name}"
            ) from None

    @contextmanager
    def _appending(self) -> Iterator[None]:
        fcntl.lockf(self._file, fcntl.LOCK_EX, 1, 0)
        try:
            yield
        finally:
            fcntl.lockf(self._file, fcntl.LOCK_UN, 1, 0)

    def _is_torn(self) -> bool:
        size = os.fstat(self._file).st_size
        return self._is_regular and size > 0 and os.pread(self._file, 1, size - 1) != b"\n"


def _warn(line: int, text: bytes) -> None:
    warnings.warn(f"line {line} of the log is torn or damaged, and is skipped", stacklevel=2)
