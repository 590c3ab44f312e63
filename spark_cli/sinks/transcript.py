"""The transcript: the decoded reply in the events format, written as it arrives."""

import time
from contextlib import closing

from ..events import FORMAT
from ..jsonio import Object, dumps
from ..signals import Signal
from .files import ReplacedFile

_LONGEST_TEXT = 1 << 20  # Even with every character escaped, a line stays within the size bound.


class Transcript:
    def __init__(self, path: str) -> None:
        self._file = ReplacedFile(path, f"the transcript {path}")
        self._start = time.monotonic()
        self._is_new_turn = False

    def write(self, signal: Signal) -> None:
        if signal.type == "turn":
            self._keep_place()
            self._is_new_turn = True
        elif signal.type == "error":
            self._line("error", message=signal.text.decode(), cause=signal.cause)
        elif signal.type in ("text", "reasoning"):
            text = signal.text.decode()
            for start in range(0, len(text), _LONGEST_TEXT):
                self._line(signal.type, text=text[start : start + _LONGEST_TEXT])
        else:
            self._line(signal.type)

    def _keep_place(self) -> None:
        """A turn that had nothing in it still needs a line."""
        if self._is_new_turn:
            self._line("text", text="")

    def _line(self, kind: str, **fields: str) -> None:
        line: Object = {"type": kind, **fields, "t": round(time.monotonic() - self._start, 3)}
        if self._is_new_turn:
            line["format"], self._is_new_turn = FORMAT, False
        self._file.write(dumps(line) + b"\n")

    def close(self) -> None:
        with closing(self._file):
            self._keep_place()
