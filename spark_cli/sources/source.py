"""Picks the reader for an input, by name or by detection."""

from collections.abc import Callable
from typing import Protocol

from ..errors import SparkError
from ..jsonio import Object
from ..signals import DONE, EMPTY, Signal
from .detect import Detector
from .first_line import FirstLine
from .formats import FormatName


class _Reader(Protocol):
    @property
    def may_reset(self) -> bool: ...

    def feed(self, data: str) -> None: ...

    def finish(self, failure: Signal | None) -> None: ...


class _PlainText:
    may_reset = False

    def __init__(self, send: Callable[[Signal], None]) -> None:
        self._send = send
        self._is_blank = True

    def feed(self, data: str) -> None:
        self._is_blank = self._is_blank and data.isspace()
        self._send(Signal("text", data))

    def finish(self, failure: Signal | None) -> None:
        self._send(failure or (EMPTY if self._is_blank else DONE))


class Source:
    """Takes text and sends on signals. `warn` gets a line of the input and a reason."""

    def __init__(
        self,
        name: FormatName,
        anywhere: bool,
        send: Callable[[Signal], None],
        warn: Callable[[int, str], None],
        is_answer: Callable[[Object], bool],
    ) -> None:
        self._send = send
        self._warn = warn
        self._anywhere = anywhere
        self._text = _PlainText(send)
        self._detector = Detector(anywhere, is_answer, self._text.feed)
        self._first_line = None if name == "text" else FirstLine()
        self._reader = None if name == "auto" else self._open(name)
        self._is_at_start = True

    def feed(self, data: str, final: bool = False) -> None:
        if self._is_at_start and data:  # Python leaves a BOM in a text that it has read as UTF-8.
            data, self._is_at_start = data.removeprefix("\ufeff"), False
        if self._first_line and not self._first_line.feed(data):
            self._first_line = None
        if not self._reader:
            if not (kind := self._detector.feed(data, final)):
                return
            self._reader = self._open("text" if kind == "text" else None)
            data = self._detector.take_held()
        if data:
            self._reader.feed(data)

    def take_chunk(self, chunk: object) -> None:
        """A dict or an SDK's object needs neither detection nor framing."""
        from .stream import StreamSource

        if not self._reader and self._detector.is_blank:
            self._reader = self._open(None)
        if not isinstance(self._reader, StreamSource):
            kind = type(chunk).__name__
            raise SparkError(f"a chunk of type {kind} can't be a part of a reply in plain text")
        self._reader.take_chunk(chunk)

    def finish(self, rest: str, failure: Signal | None) -> None:
        """`failure` is what the caller knows of how the input ended."""
        self.feed(rest, final=True)
        assert self._reader
        self._reader.finish(failure)

    @property
    def may_reset(self) -> bool:
        return bool(self._reader and self._reader.may_reset)

    def _open(self, name: str | None) -> _Reader:
        if name == "text":
            return self._text
        from .stream import StreamSource

        return StreamSource(name, self._anywhere, self._send, self._warn)
