"""An event or provider stream, as signals.

`done` is held to the end of the turn, since an error, or more text, can still follow it.
"""

import re
from collections.abc import Callable

from ..events import Cause
from ..jsonio import Object
from ..signals import DONE, EMPTY, Signal, signal
from .formats import format_of, formats
from .formats.errors import error_in, message_of
from .payloads import Payload, PayloadReader
from .utf8 import Encoder

_LONGEST_MESSAGE = 2000


class StreamSource:
    """With no `name`, the first payload that a format recognises decides."""

    def __init__(
        self, name: str | None, send: Callable[[Signal], None], warn: Callable[[int, str], None]
    ) -> None:
        self._name = name
        self._format = formats()[name]() if name else None
        self._send = send
        self._warn = warn
        self._payloads = PayloadReader()
        self._text, self._reasoning = Encoder(), Encoder()
        self._line = 1
        self._refusal = b""
        self._is_done = False
        self._is_blank = True
        self._is_understood = False
        self._description = ""
        """What the input looks like, in case none of it is understood."""

    def feed(self, data: bytes) -> None:
        self._is_blank = self._is_blank and data.isspace()
        for payload in self._payloads.feed(data):
            self._take(payload)

    def finish(self) -> None:
        for payload in self._payloads.finish():
            self._take(payload)
        if self._is_blank:
            self._send(EMPTY)
        elif not self._is_understood and self._description:
            expected = (
                f"in the {self._name} format" if self._name else "a known stream (see --from)"
            )
            self._pass_on(signal("error", f"the input is not {expected}: {self._description}"))
        if self._payloads.is_torn and self._format and self._format.needs_whole_input:
            self._is_done = False
        self._end_turn()

    def _take(self, payload: Payload) -> None:
        self._line = payload.line
        if payload.kind == "json" and isinstance(payload.value, dict):
            self._read(payload.value)
        elif payload.kind == "error":
            error = error_in(payload.value) if isinstance(payload.value, dict) else None
            self._pass_on(signal("error", error or message_of(payload.value)))
        elif payload.kind == "sentinel":
            self._is_done |= bool(self._format and self._format.ends_at_sentinel)
        elif payload.kind == "lost":
            self._pass_on(signal("lost", payload.value))
        elif payload.kind == "other":
            title = re.search(r"<title>([^<]+)", payload.value, re.IGNORECASE)
            self._description = title[1] if title else self._description or payload.value

    def _read(self, payload: Object) -> None:
        if not self._is_understood:
            name = format_of(payload)
            if name and not self._name:
                self._name, self._format = name, formats()[name]()
            self._is_understood = name is not None and name == self._name
            self._description = self._description or (
                f"it looks like {name}" if name else "unknown JSON"
            )
        signals = []
        if self._format:
            if self._format.starts_turn(payload, self._is_done):
                self._end_turn()
                self._format, self._is_understood = type(self._format)(), True
                self._send(
                    Signal("turn", _valid(signal("turn", self._format.turn_name(payload)).text))
                )
            signals = list(self._format.read(payload))
        if (error := error_in(payload)) and all(
            found.text != signal("error", error).text for found in signals
        ):
            signals.append(signal("error", error))
        for found in signals:
            if found.text or found.type not in ("text", "reasoning", "refusal"):
                self._pass_on(found)

    def _pass_on(self, found: Signal) -> None:
        self._is_understood = True
        if found.type == "text":
            self._is_done = False
            self._send(Signal("text", self._text.join_pairs(found.text)))
        elif found.type == "reasoning":
            self._send(Signal("reasoning", self._reasoning.join_pairs(found.text)))
        elif found.type == "refusal":
            self._refusal += found.text if len(self._refusal) < 4 * _LONGEST_MESSAGE else b""
        elif found.type == "error":
            self._error(found.text, found.cause)
        elif found.type == "lost":
            self._warn(self._line, f"an event can't be read: {found.text.decode()}")
            self._error(b"a part of the stream can't be read", "gap")
        elif found.type == "done":
            self._is_done = True
        else:
            self._text, self._refusal, self._is_done = Encoder(), b"", False
            self._send(found)

    def _error(self, message: bytes, cause: Cause) -> None:
        self._send(Signal("error", _valid(message), cause))

    def _end_turn(self) -> None:
        if rest := self._text.encode("", final=True):
            self._send(Signal("text", rest))
        if self._refusal:
            self._error(b"the model refused: " + self._refusal, "refusal")
        if self._is_done:
            self._send(DONE)
        self._refusal, self._is_done = b"", False


def _valid(message: bytes) -> bytes:
    return Encoder().encode(message.decode(errors="surrogatepass")[:_LONGEST_MESSAGE], final=True)
