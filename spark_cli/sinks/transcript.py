"""The transcript: the decoded reply in the events format, written as it arrives."""

import time

from ..events import FORMAT
from ..jsonio import Object, dumps
from ..signals import Signal
from .files import naming, write_all


class Transcript:
    def __init__(self, path: str) -> None:
        self._name = f"the transcript {path}"
        with naming("open", self._name):
            self._file = open(path, "wb", buffering=0)  # noqa: SIM115 - closed by `close`
        self._start = time.monotonic()
        self._is_new_turn = False

    def write(self, signal: Signal) -> None:
        line: Object = {"type": signal.type}
        if signal.type == "turn":
            if self._is_new_turn:  # The turn before had nothing, but it must keep its place.
                self.write(Signal("text"))
            self._is_new_turn = True
            return
        if signal.type == "error":
            line.update(message=signal.text.decode(), cause=signal.cause)
        elif signal.type in ("text", "reasoning"):
            line["text"] = signal.text.decode()
        line["t"] = round(time.monotonic() - self._start, 3)
        if self._is_new_turn:
            line["format"], self._is_new_turn = FORMAT, False
        with naming("write to", self._name):
            write_all(self._file.fileno(), dumps(line) + b"\n")

    def close(self) -> None:
        try:
            if self._is_new_turn:
                self.write(Signal("text"))
        finally:
            self._file.close()
