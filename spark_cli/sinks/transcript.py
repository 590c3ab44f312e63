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
        self._new_turn: Signal | None = None

    def write(self, signal: Signal) -> None:
        if signal.type == "turn":
            self._keep_place()
            self._new_turn = signal
        elif signal.type == "error":
            self._line("error", message=signal.text, cause=signal.cause)
        elif signal.type in ("text", "reasoning"):
            for piece in _pieces(signal.text):
                self._line(signal.type, text=piece)
        elif signal.type in ("stream_reset", "done"):
            self._line(signal.type, **({"reported": True} if signal.is_reported else {}))
        else:
            self._keep_place()  # An earlier release knows a transcript only by the types above.
            self._write_other(signal)

    def _write_other(self, signal: Signal) -> None:
        """None of these has a `text` field, so an earlier release skips them."""
        if signal.usage:
            self._line("usage", **signal.usage.as_dict())
        elif signal.type == "warning":
            self._line("warning", message=signal.text)
        elif signal.type == "call":
            self._line("call", call=signal.call, tool=signal.text)
        elif signal.type == "arguments":
            for piece in _pieces(signal.text):
                self._line("arguments", call=signal.call, arguments=piece)
        else:
            self._line(signal.type, call=signal.call)

    def _keep_place(self) -> None:
        """A turn that has had no line yet still needs one to start it."""
        if self._new_turn:
            self._line("text", text="")

    def _line(self, kind: str, **fields: object) -> None:
        line: Object = {"type": kind, **fields, "t": round(time.monotonic() - self._start, 3)}
        if turn := self._new_turn:
            line["format"], self._new_turn = FORMAT, None
            if turn.text:
                line["turn"] = turn.text
            if turn.is_batch:
                line["batch"] = True
        self._file.write(dumps(line) + b"\n")

    def close(self) -> None:
        with closing(self._file):
            self._keep_place()


def _pieces(text: str) -> list[str]:
    return [text[start : start + _LONGEST_TEXT] for start in range(0, len(text), _LONGEST_TEXT)]
