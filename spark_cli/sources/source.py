"""Picks the reader for an input, by name or by detection."""

from collections.abc import Callable
from typing import Literal, Protocol, get_args

from ..errors import SparkError
from ..signals import DONE, EMPTY, Signal
from .detect import Detector

FormatName = Literal[
    "auto", "text", "events", "llm-logs", "openai", "responses", "anthropic", "gemini", "ollama"
]


class _Reader(Protocol):
    def feed(self, data: bytes) -> None: ...

    def finish(self) -> None: ...


class _PlainText:
    def __init__(self, send: Callable[[Signal], None]) -> None:
        self._send = send
        self._is_blank = True

    def feed(self, data: bytes) -> None:
        self._is_blank = self._is_blank and data.decode().isspace()
        self._send(Signal("text", data))

    def finish(self) -> None:
        self._send(EMPTY if self._is_blank else DONE)


class Source:
    """Takes valid UTF-8 and sends on signals. `warn` gets a line of the input and a reason."""

    def __init__(
        self,
        name: FormatName,
        anywhere: bool,
        send: Callable[[Signal], None],
        warn: Callable[[int, str], None],
    ) -> None:
        if name not in get_args(FormatName):
            raise SparkError(f"--from takes one of {', '.join(get_args(FormatName))}, not {name!r}")
        self._send = send
        self._warn = warn
        self._detector = Detector(eager=anywhere)
        self._reader = None if name == "auto" else self._open(name)

    def feed(self, data: bytes, final: bool = False) -> None:
        if not self._reader and (kind := self._detector.feed(data, final)):
            self._reader = self._open("text" if kind == "text" else None)
            data = bytes(self._detector.held)
            self._detector = Detector(eager=False)
        if self._reader and data:
            self._reader.feed(data)
        if self._reader and final:
            self._reader.finish()

    def _open(self, name: str | None) -> _Reader:
        if name == "text":
            return _PlainText(self._send)
        from .stream import StreamSource

        return StreamSource(name, self._send, self._warn)
