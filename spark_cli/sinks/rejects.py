"""`--rejects`: a line of JSON for each reply or document that failed."""

from collections import deque
from collections.abc import Sequence

from ..errors import SparkError
from ..events import End, Event, Start
from ..jsonio import MAX_BYTES, dumps
from ..labels import Labels
from ..signals import Signal
from .files import ReplacedFile


class Rejects:
    """The file is emptied at once, since an earlier run's lines would pass for this one's."""

    def __init__(self, path: str) -> None:
        if path == "-":
            raise SparkError("--rejects needs a file, since stdout has the records")
        self._file = ReplacedFile(path, f"the rejects file {path}")
        self._file.cut_to(0)

    def write(self, source: Labels, error: str, reply: str | None = None) -> None:
        fields = {"_error": error} if reply is None else {"_error": error, "_reply": reply}
        self._file.write(dumps(source.put_on(fields)) + b"\n")

    def close(self) -> None:
        self._file.close()


class ReplyText:
    """Is given a turn's signals, and keeps what the model wrote since its latest reset."""

    def __init__(self) -> None:
        self._text = bytearray()

    def take(self, signal: Signal) -> None:
        if signal.type in ("text", "arguments"):
            self._text += signal.text.encode()[: MAX_BYTES - len(self._text)]
        elif signal.type == "stream_reset":
            self._text.clear()

    def __str__(self) -> str:
        return self._text.decode(errors="ignore")


class FailedTurns:
    """Writes the rejects of inputs that are no tables. Signals run ahead of their turn's events."""

    def __init__(self, rejects: Rejects) -> None:
        self._file: str | None = None
        self._rejects = rejects
        self._turns: deque[tuple[str, ReplyText]] = deque()
        """The name that the input gave to each turn, and its text."""
        self._name = ""
        self._is_first = True

    def begin(self, file: str | None) -> None:
        self._file, self._is_first = file, True
        self._turns.clear()

    def take(self, signal: Signal) -> None:
        if signal.type == "turn":
            self._turns.append((signal.text, ReplyText()))
        self._turns[-1][1].take(signal)

    def append(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Start):
                self._name = event.turn
            elif isinstance(event, End):
                own_name, reply = self._turns.popleft()
                is_whole_file = self._file and self._is_first and event.is_last and not own_name
                self._is_first = False
                if event.exit_code:
                    turn = None if is_whole_file else own_name or self._name
                    source = Labels().add(file=self._file, turn=turn)
                    self._rejects.write(source, event.why_failed, str(reply))
