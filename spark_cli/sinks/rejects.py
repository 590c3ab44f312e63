"""`--rejects`: a line of JSON for each row, reply or document that failed."""

import os
import shutil
from collections import deque
from collections.abc import Sequence
from tempfile import SpooledTemporaryFile

from ..errors import SparkError
from ..events import End, Event, Start
from ..jsonio import MAX_BYTES, dumps
from ..labels import ERROR, Labels
from ..signals import Signal
from .files import naming, write_all
from .plain import say
from .words import error_line

_MOST_IN_MEMORY = 1 << 20


class Rejects:
    """The old file may be this run's input, by way of a pipe. So the lines go to a draft beside
    it, which takes its place only once every input has been read.
    """

    def __init__(self, path: str) -> None:
        if path == "-":
            raise SparkError("--rejects needs a file, since stdout has the records")
        self.has_reached_end = False
        """The run sets this once it has come to the end of its last input."""
        self._lacks_input = self._has_lines = False
        self._name, self._path = f"the rejects file {path}", os.path.realpath(path)
        self._draft: str | None = None
        self._is_in_use = os.path.isfile(path) and os.path.getsize(path) > 0
        with naming("open", self._name):
            if os.path.isfile(path) or not os.path.exists(path):  # Or it is a pipe or a device.
                self._draft = f"{self._path}.{os.urandom(4).hex()}.partial"
            self._file = os.open(self._draft or path, os.O_WRONLY | os.O_CREAT, 0o666)
            if self._draft and os.path.exists(path):
                shutil.copymode(path, self._draft)
        folder = self._draft and os.path.dirname(self._draft)
        self._held = SpooledTemporaryFile(_MOST_IN_MEMORY, dir=folder)  # noqa: SIM115
        self._records_held = self._records_delivered = 0

    def write(self, source: Labels, end: End, reply: str | None = None) -> None:
        """Exit code 2 stands for an input that can't be read."""
        self._lacks_input |= end.exit_code == 2
        self._has_lines |= end.exit_code != 2
        fields = {ERROR: end.why_failed} | ({} if reply is None else {"_reply": reply})
        with naming("write to", self._name):
            write_all(self._file, dumps(source.put_on(fields)) + b"\n")

    def hold(self, source: Labels, records: int) -> None:
        """A good row is a reject too, unless stdout takes this many more records."""
        if records:
            self._records_held += records
            line = dumps(source.put_on({ERROR: "its records could not be written"}), source.size)
            with naming("write to", self._name):
                self._held.write(b"%d %s\n" % (self._records_held, line))

    def release(self, records: int) -> None:
        """Stdout has taken this many more."""
        self._records_delivered += records
        if self._records_delivered == self._records_held:
            self._held.truncate(self._held.seek(0))

    def close(self) -> None:
        with naming("write to", self._name), self._held, open(self._file, "wb") as file:
            self._held.seek(0)
            for count, line in (each.split(b" ", 1) for each in self._held):
                if int(count) > self._records_delivered:
                    self._has_lines |= bool(file.write(line))
        if self._draft:
            with naming("write to", self._name):
                self._replace_old_file(self._draft)

    def _replace_old_file(self, draft: str) -> None:
        if not self._is_in_use or (self.has_reached_end and not self._lacks_input):
            os.replace(draft, self._path)
            return
        if not self._has_lines:
            os.remove(draft)
        where = f"; this run's rejects are in {draft}" * self._has_lines
        kept = f"{self._name} is as it was, since not all the input was read"
        say(error_line(kept + where) + "\n")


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
                    self._rejects.write(source, event, str(reply))
