"""Cuts a body into JSON payloads: SSE, JSON Lines, whole documents, or a growing array.

One reader takes them all, line by line, because providers mix them: Gemini can break off its
SSE with a bare JSON error.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from ..decoding import newlines
from ..jsonio import MAX_BYTES, TOO_LARGE, excerpt
from ..patterns import pattern
from ..reading.findings import CUT_OFF, Broken, Settings
from ..reading.parser import Parser, decode
from ..reading.text import Text, Waits

_DATA = Settings(is_data=True)
_NOTHING = pattern("")
_BLANKS = pattern(r"[ \t]*")
_BETWEEN_DOCUMENTS = pattern(r"[\s,\ufeff]*")
_TO_LINE_END = pattern(r"[^\n]*")
# An event up to its data, if that is an object and the event's name is no error.
_EVENT_START = pattern(r"(?:event: (?!error)[\w.]+\n)?data: (?=\{)")
_FIELD = pattern(r"(data|event|error)(?:: ?|$)")


class Payload(NamedTuple):
    """`value` is the JSON, or for `lost` and `other` a description of the text."""

    kind: Literal["json", "error", "sentinel", "lost", "other", "list end"]
    value: Any
    line: int


def read_document(text: Text) -> Waits[Any]:
    """The valid value that starts here. The caller keeps the text. Raises `Broken`."""
    if whole := decode(text.window, text.pos, _DATA):
        value, text.pos = whole
        return value
    return (yield from Parser(text, _DATA).read())


class PayloadReader:
    def __init__(self, take: Callable[[Payload], None]) -> None:
        self.is_torn = False
        """The input ended inside a payload."""
        self.is_sse = self.in_list = False
        self._take = take
        self._text, self._newlines = Text(), newlines()
        self._steps = self._read()
        self._has_documents = False
        self._is_lost = False
        """Passing over the rest of a broken document."""
        self._data: list[str] = []
        self._data_size = 0
        self._event = ""
        self._sent_early: Payload | None = None
        """This event's data, if it went out before the event's end."""

    @property
    def is_alone(self) -> bool:
        """Whether the latest payload is a document of its own."""
        return not (self.is_sse or self.in_list)

    def feed(self, data: str, final: bool = False) -> None:
        """A last payload counts without its blank line or newline, if it is whole."""
        self._text.add(self._newlines.decode(data, final) + "\n\n" * final)
        self._text.has_ended = final
        next(self._steps, None)

    def _read(self) -> Waits[None]:
        text = self._text
        while True:
            if self.is_sse and not (self._data or self._event):
                self._take_whole_events()
            gap = _NOTHING if self._is_lost else _BLANKS if self.is_sse else _BETWEEN_DOCUMENTS
            char = yield from text.skip(gap)
            if not char:
                return
            if char == "{":
                yield from self._document()
            elif char in "[]" and not (self.is_sse or self._is_lost):
                self.in_list, text.pos = char == "[", text.pos + 1
                if char == "]":
                    self._send(Payload("list end", None, text.line))
            else:
                yield from self._line()

    def _take_whole_events(self) -> None:
        """Fast path: events that have wholly arrived, each with one line of JSON and no error."""
        text, window = self._text, self._text.window
        while event := _EVENT_START.match(window, text.pos):
            whole = decode(window, event.end(), _DATA)
            if (
                not (whole and window.startswith("\n\n", end := whole[1]))
                or window.find("\n", event.end()) != end
            ):
                return
            text.pos = end
            self._is_lost, self._sent_early = False, None
            self._take(Payload("json", whole[0], text.line))
            text.pos += 2

    def _document(self) -> Waits[None]:
        text = self._text
        start, line = text.offset, text.line
        self._has_documents, self._is_lost = True, False
        text.keep()
        try:
            value = yield from read_document(text)
        except Broken as fault:
            self._send(Payload("lost", str(fault), line))
            if str(fault) != CUT_OFF:
                text.rewind(start)
            self._is_lost = True
            yield from self._skip_line()
        else:
            text.release()
            self._send(Payload("json", value, line))

    def _line(self) -> Waits[None]:
        text = self._text
        start, line = text.offset, text.line
        text.keep()
        text.limit = start + MAX_BYTES - self._data_size
        try:
            yield from text.skip(_TO_LINE_END)
            if text.offset > text.limit:
                raise Broken(TOO_LARGE)
        except Broken:
            self._data, self._data_size = [], 0
            self._send(Payload("lost", TOO_LARGE, line))
        else:
            self._field(text.since(start), line)
        yield from self._skip_line()

    def _skip_line(self) -> Waits[None]:
        self._text.release()
        line_break = yield from self._text.skip(_TO_LINE_END)
        self._text.pos += len(line_break)

    def _field(self, text: str, line: int) -> None:
        if not text.strip():
            data = "\n".join(self._data)
            self._data, self._data_size, self._event, self._sent_early = [], 0, "", None
            if data.strip():
                self._send(_parse(data, "json", line - 1))
            return
        if not (field := _FIELD.match(text)):
            if self._has_documents and not (self.is_sse or self._is_lost):
                self._send(Payload("lost", "not JSON", line))
            elif not text.startswith(":"):
                self._send(Payload("other", excerpt(text), line))
            return
        self.is_sse, self._is_lost = True, False
        value = text[field.end() :]
        if field[1] == "event":
            self._event = value.strip()
            if self._event == "error" and self._sent_early:
                self._send(self._sent_early._replace(kind="error"))
        elif field[1] == "error":
            self._send(_parse(value, "error", line))
        elif self._data or not self._send_early(value, line):
            self._data.append(value)
            self._data_size += len(value) + 1

    def _send_early(self, data: str, line: int) -> bool:
        """Nearly every event is one line, and needn't wait for the blank one after it."""
        payload = _parse(data, "error" if self._event == "error" else "json", line)
        if payload.kind != "lost":
            self._sent_early = payload if payload.kind == "json" else None
            self._send(payload)
        return payload.kind != "lost"

    def _send(self, payload: Payload) -> None:
        if payload.kind == "lost" and self._text.has_ended:
            self.is_torn = True
        else:
            self._take(payload)


def _parse(data: str, kind: Literal["json", "error"], line: int) -> Payload:
    if (data := data.strip()) == "[DONE]":
        return Payload("sentinel", None, line)
    if (whole := decode(data, 0, _DATA)) and whole[1] == len(data):
        return Payload(kind, whole[0], line)
    if kind == "error":
        return Payload("error", excerpt(data), line)
    return Payload("lost", "not JSON", line)
