"""Cuts a body into JSON payloads: SSE, JSON Lines, whole documents, or a growing array.

One reader takes them all, line by line, because providers mix them: Gemini can break off its
SSE with a bare JSON error.
"""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ..jsonio import MAX_BYTES, loads_clean, loads_exact
from ..scanners.faults import NEVER_CLOSED, TOO_LARGE
from ..scanners.scan import excerpt, run_of
from ..scanners.syntax import Walker
from ..scanners.whole import whole_object

_between_documents = run_of(rb"(?:[\s\[\],]|\xef\xbb\xbf){0,256}")
_between_fields = run_of(rb"[ \t]*")
_WHOLE_EVENT = re.compile(rb"(event: (?!error)[\w.]+\n)?data: (\{[^\n]{0,65536})\n\n")
_FIELD = re.compile(rb"(data|event|error)(?:: ?|$)")


class Payload(NamedTuple):
    """`value` is the JSON, or for `lost` and `other` a description of the text."""

    kind: Literal["json", "error", "sentinel", "lost", "other", "list end"]
    value: Any
    line: int


class PayloadReader:
    def __init__(self) -> None:
        self.is_torn = False
        """The input ended inside a payload."""
        self._buffer = bytearray()
        self._line = 1
        self._searched = 0
        self._after_return = False
        self._walker: Walker | None = None
        self.is_sse = False
        self._has_documents = False
        self._is_skipping = False
        """Passing over the rest of a line that is already reported."""
        self._is_lost = False
        """Passing over the rest of a broken document."""
        self._data = bytearray()
        self._event = b""
        self._sent_early: Payload | None = None
        """This event's data, if it went out before the event's end."""
        self.in_list = False

    @property
    def is_alone(self) -> bool:
        """Whether the latest payload is a document of its own."""
        return not (self.is_sse or self.in_list)

    def feed(self, data: bytes) -> Iterator[Payload]:
        if self._after_return:
            data = data.removeprefix(b"\n")
        self._after_return = data.endswith(b"\r")
        self._buffer += data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        while self._buffer:
            if self.is_sse and not (self._walker or self._data or self._event or self._searched):
                yield from self._whole_events()
                if not self._buffer:
                    return
            found = self._document(self._walker) if self._walker else self._next_line()
            if found is False:
                return
            if found is not True:
                yield found

    def finish(self) -> Iterator[Payload]:
        """A last payload counts without its blank line or newline, if it is whole."""
        for payload in self.feed(b"\n\n\n"):
            if payload.kind == "lost":
                self.is_torn = True
            else:
                yield payload
        self.is_torn |= self._walker is not None

    def _whole_events(self) -> Iterator[Payload]:
        """Fast path: events that have wholly arrived, each with one line of JSON and no error."""
        pos, line = 0, self._line
        while not self._is_skipping and (event := _WHOLE_EVENT.match(self._buffer, pos)):
            try:
                value = loads_clean(bytes(event[2]))
            except ValueError:
                break
            line += bool(event[1])
            yield Payload("json", value, line)
            pos, line = event.end(), line + 2
        if pos:
            self._take(pos)
            self._is_lost, self._sent_early = False, None

    # Each step returns a payload, True to go on, or False to wait for more input.

    def _next_line(self) -> Payload | bool:
        buffer = self._buffer
        if not self._is_skipping and not self._searched:
            gap = _between_fields if self.is_sse else _between_documents
            if not self._is_lost and (size := gap(buffer).end()):
                between = self._take(size)
                if b"[" in between or b"]" in between:
                    self.in_list = between.rfind(b"[") > between.rfind(b"]")
                return Payload("list end", None, self._line) if b"]" in between else True
            if buffer.startswith(b"{"):
                self._walker, self._has_documents, self._is_lost = Walker(), True, False
                return self._whole_document()
        end = buffer.find(b"\n", self._searched)
        if self._is_skipping:
            self._take(end + 1 or len(buffer))
            self._is_skipping = end < 0
            return True
        if (len(buffer) if end < 0 else end) + len(self._data) > MAX_BYTES:
            self._is_skipping, self._searched = True, 0
            self._data.clear()
            return Payload("lost", TOO_LARGE.reason, self._line)
        if end < 0:
            self._searched = len(buffer)
            return False
        line = self._line
        return self._field(self._take(end + 1)[:-1], line)

    def _whole_document(self) -> Payload | bool:
        """Fast path: a document that has wholly arrived needs no walking."""
        end, value = whole_object(self._buffer, most=1 << 16)
        if value is None:
            return True
        line, self._walker = self._line, None
        self._take(end)
        return Payload("json", value, line)

    def _document(self, walker: Walker) -> Payload | bool:
        verdict = walker.run(self._buffer)
        if verdict == "more":
            return False
        line, self._walker = self._line, None
        if verdict == "whole":
            return _parse(self._take(walker.pos), "json", line)
        self._is_skipping = self._is_lost = True
        return Payload("lost", (walker.fault or NEVER_CLOSED).reason, line)

    def _field(self, text: bytes, line: int) -> Payload | bool:
        if not text.strip():
            return self._dispatch(line - 1) if self._data else self._end_event()
        field = _FIELD.match(text)
        if not field:
            if self._has_documents and not self.is_sse and not self._is_lost:
                return Payload("lost", "not JSON", line)
            return True if text.startswith(b":") else Payload("other", excerpt(text), line)
        self.is_sse, self._is_lost = True, False
        value = text[field.end() :]
        if field[1] == b"event":
            self._event = value.strip()
            if self._event == b"error" and self._sent_early:
                return self._sent_early._replace(kind="error")
        elif field[1] == b"error":
            return _parse(value, "error", line)
        elif self._data:
            self._data += value + b"\n"
        else:  # Nearly every event is one line, and needn't wait for the blank one after it.
            payload = _parse(value, "error" if self._event == b"error" else "json", line)
            if payload.kind != "lost":
                self._sent_early = payload if payload.kind == "json" else None
                return payload
            self._data += value + b"\n"
        return True

    def _dispatch(self, line: int) -> Payload | bool:
        data = bytes(self._data)
        self._data.clear()
        self._end_event()
        return _parse(data, "json", line) if data.strip() else True

    def _end_event(self) -> bool:
        self._event, self._sent_early = b"", None
        return True

    def _take(self, size: int) -> bytes:
        text = bytes(self._buffer[:size])
        del self._buffer[:size]
        self._line += text.count(b"\n")
        self._searched = 0
        return text


def _parse(text: bytes, kind: Literal["json", "error"], line: int) -> Payload:
    if text.strip() == b"[DONE]":
        return Payload("sentinel", None, line)
    for loads in (loads_clean, loads_exact):  # The second keeps half a surrogate pair.
        try:
            return Payload(kind, loads(text), line)
        except ValueError:
            pass
    return (
        Payload("error", excerpt(text), line)
        if kind == "error"
        else Payload("lost", "not JSON", line)
    )
