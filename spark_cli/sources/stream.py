"""An event or provider stream, as signals.

`done` is held to the end of the turn, since an error, or more text, can still follow it.
"""

import re
from collections.abc import Callable

from ..jsonio import Object
from ..signals import DONE, EMPTY, RESET, Signal
from .payloads import Payload, PayloadReader
from .providers import FORMATS, Said, error_in, format_of, message_of
from .utf8 import Encoder

_LONGEST_MESSAGE = 2000


class StreamSource:
    """With no `name`, the first payload that a format recognises decides."""

    def __init__(
        self, name: str | None, send: Callable[[Signal], None], warn: Callable[[int, str], None]
    ) -> None:
        self._name = name
        self._send = send
        self._warn = warn
        self._payloads = PayloadReader()
        self._text, self._reasoning = Encoder(), Encoder()
        self._line = 1
        self._refusal = ""
        self._is_done = False
        self._is_blank = True
        self._is_understood = False
        self._stray = ""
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
        elif not self._is_understood and self._stray:
            expected = (
                f"in the {self._name} format" if self._name else "a known stream (see --from)"
            )
            self._error(f"the input is not {expected}: {self._stray}")
        if self._payloads.is_torn and self._name == "gemini":
            self._is_done = False  # Any of its chunks may say STOP, not only the last.
        self._end_turn()

    def _take(self, payload: Payload) -> None:
        self._line = payload.line
        if payload.kind == "json" and isinstance(payload.value, dict):
            self._read(payload.value)
        elif payload.kind == "error":
            error = error_in(payload.value) if isinstance(payload.value, dict) else None
            self._error(error or message_of(payload.value))
        elif payload.kind == "sentinel":
            self._is_done |= self._name in ("openai", "events")
        elif payload.kind == "lost":
            self._say(Said("lost", payload.value))
        elif payload.kind == "other":
            title = re.search(r"<title>([^<]+)", payload.value, re.IGNORECASE)
            self._stray = title[1] if title else self._stray or payload.value

    def _read(self, payload: Object) -> None:
        if not self._is_understood:
            name = format_of(payload)
            self._name = self._name or name
            self._is_understood = name is not None and name == self._name
            self._stray = self._stray or (f"it looks like {name}" if name else "unknown JSON")
        for said in FORMATS[self._name].read(payload) if self._name else ():
            self._say(said)
        is_read = self._name == "events" and payload.get("type") == "error"
        if not is_read and (error := error_in(payload)):
            self._error(error)

    def _say(self, said: Said) -> None:
        what, text = said.what, said.text if isinstance(said.text, str) else ""
        if what in ("text", "reasoning", "refusal") and not text:
            return
        self._is_understood = True
        if what in ("text", "reasoning") and self._is_done and self._name == "events":
            self._say(Said("turn"))
        if what == "text":
            self._is_done = False
            self._send(Signal("text", self._text.encode(text)))
        elif what == "reasoning":
            self._send(Signal("reasoning", self._reasoning.encode(text)))
        elif what == "refusal":
            self._refusal = (self._refusal + text)[:_LONGEST_MESSAGE]
        elif what == "error":
            self._error(text, said.cause)
        elif what == "lost":
            self._warn(self._line, f"an event can't be read: {text}")
            self._error("a part of the stream can't be read", "gap")
        elif what == "done":
            self._is_done = True
        elif what == "stream_reset":
            self._text, self._refusal, self._is_done = Encoder(), "", False
            self._send(RESET)
        else:
            self._end_turn()
            self._send(Signal("turn", Encoder().encode(text, final=True)))

    def _error(self, message: str, cause: str = "error") -> None:
        self._is_understood = True
        self._send(Signal("error", Encoder().encode(message[:_LONGEST_MESSAGE], final=True), cause))

    def _end_turn(self) -> None:
        if rest := self._text.encode("", final=True):
            self._send(Signal("text", rest))
        if self._refusal:
            self._error(f"the model refused: {self._refusal}", "refusal")
        if self._is_done:
            self._send(DONE)
        self._refusal, self._is_done = "", False
