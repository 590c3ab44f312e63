"""The tool calls of OpenAI Chat.

A stream should name each call once, with an index and an id, and then add pieces to its arguments.
Compatible servers leave out the index or the id, send the name late, send `{}` before the
arguments, or send the arguments again.
"""

import re
from typing import Any

from ...jsonio import MAX_BYTES, container_in, dig
from ...signals import Signal, signal
from .base import Format, Signals, arguments, objects

_EMPTY_OBJECTS = re.compile(rb"(?:\s*\{\s*\})*\s*")


class _Call:
    """Passes on one copy of a call's arguments, as early as it can."""

    def __init__(self, reader: Format, is_custom: bool) -> None:
        self.id: Any = None
        self.name: Any = None
        self.number = 0
        """Zero until the call is announced, which waits for its name."""
        self._reader = reader
        self._is_custom = is_custom
        self._sent = bytearray()
        self._held: list[bytes] = []
        """Pieces that wait for the name, or for the end to show whether they are a repeat."""
        self._has_empty_object = False
        self._opener = b""
        """A first `{`, which waits to show that it is not that of `{}`."""
        self._is_named_again = False
        """With no id, a name that comes again after whole arguments is the next call's."""

    @property
    def is_whole(self) -> bool:
        if not (self._sent or self._held):
            return self._has_empty_object
        texts = self._sent, self._sent + b"".join(self._held)
        return any(_closes_object(text) and _decoded(text) is not None for text in texts)

    @property
    def is_ready_to_release(self) -> bool:
        return bool((self.number or self._is_custom) and self._held) and self.is_whole

    def is_followed_by(self, call_id: Any, name: Any, text: bytes) -> bool:
        """Whether a piece at this call's index begins another call."""
        if call_id and self.id and call_id != self.id:  # Some servers give each piece an id.
            return bool(name) or self.is_whole
        if name and self.name and name != self.name:
            return not self.id or self.is_whole
        is_named = self._is_named_again or (name and self.name and not self.id)
        is_first_real = not (self._sent or self._held or _EMPTY_OBJECTS.fullmatch(text))
        return bool(is_named) and _opens_object(text) and self.is_whole and not is_first_real

    def add(self, call_id: Any, name: Any, text: bytes) -> Signals:
        is_named_again = self._is_named_again or bool(name and self.name and not self.id)
        self._is_named_again = is_named_again and not text.strip()
        self.id, self.name = self.id or call_id, self.name or name
        if self.name and not (self.number or self._is_custom):
            yield from self._announce()
        yield from self._take(text)

    def release(self) -> Signals:
        """Send on what is held, less what only repeats the arguments."""
        if self._is_custom and self._held:
            text, self._held = b"".join(self._held).decode(errors="surrogatepass"), []
            yield from self._reader.custom_call(self.name, text)
        if self._held and not self.number:
            yield signal("warning", "a tool call has arguments but no name")
            yield from self._announce()
        held, self._held, self._opener = self._held or [self._opener], [], b""
        if any(held):
            yield self._send(_without_repeats(bytes(self._sent), held))

    def _announce(self) -> Signals:
        yield (call := self._reader.new_call(self.name))
        self.number, early, self._held = call.call, self._held, []
        for text in early:
            yield from self._take(text)

    def _take(self, text: bytes) -> Signals:
        if not (text or self._is_custom):
            return
        if self._is_custom or not self.number:
            self._held.append(text)
        elif not self._sent:
            rest = _without_empty_objects(text := self._opener + text)
            self._has_empty_object |= rest != text.lstrip()  # With no more, the call gives `{}`.
            self._opener = rest if rest.rstrip() == b"{" else b""
            if rest != self._opener:
                yield self._send(rest)
        elif text.strip() == b"{}" and self.is_whole:
            return
        elif self._held or self._may_restate(text):
            self._held.append(text)
        else:
            yield self._send(text)

    def _may_restate(self, text: bytes) -> bool:
        sent = self._sent
        return _opens_object(text) and (_closes_object(sent) or text.startswith(sent))

    def _send(self, text: bytes) -> Signal:
        if len(self._sent) <= MAX_BYTES:  # No event is large enough to restate more.
            self._sent += text
        return Signal("arguments", text.decode(errors="surrogatepass"), call=self.number)


def _decoded(text: bytes | bytearray) -> Any:
    return container_in(text.decode(errors="surrogatepass"))


def _without_empty_objects(text: bytes) -> bytes:
    return _EMPTY_OBJECTS.sub(b"", text, count=1)


def _opens_object(text: bytes) -> bool:
    return text.lstrip().startswith(b"{")


def _closes_object(text: bytearray) -> bool:
    return text[-64:].rstrip().endswith(b"}")


def _without_repeats(sent: bytes, held: list[bytes]) -> bytes:
    """What the held pieces add to the text that is sent. Only a valid copy counts as a repeat."""
    rest, before_last, last = b"".join(held), b"".join(held[:-1]), held[-1]
    if _decoded(sent + rest) is not None:
        return rest
    if _are_equal(sent, rest):
        return b""
    if _are_equal(sent + before_last, last):
        return before_last
    # Some servers send all the text so far in every piece.
    is_final_copy = _decoded(last) is not None and all(map(last.startswith, (sent, *held)))
    return last[len(sent) :] if is_final_copy else rest


def _are_equal(text: bytes, copy: bytes) -> bool:
    value = _decoded(text)
    return value is not None and value == _decoded(copy)


class ChatCalls:
    def __init__(self, reader: Format) -> None:
        self._reader = reader
        self._calls: dict[int, _Call] = {}
        """The latest call at each index."""
        self._index = 0
        """The latest index that a piece had. It stands for those that have none."""

    def read(self, part: Any, is_whole: bool) -> Signals:
        """The calls in a message, or their pieces in a delta."""
        for piece in objects(dig(part, "tool_calls")) or [{"function": dig(part, "function_call")}]:
            is_custom = bool(piece.get("custom"))
            tool = piece.get("custom" if is_custom else "function")
            if not isinstance(tool, dict):
                continue
            name, given = tool.get("name"), tool.get("input" if is_custom else "arguments")
            text = arguments(0, given).text.encode(errors="surrogatepass")
            if is_whole:  # A client may have joined a stream's pieces, `{}` and all.
                whole = (_without_empty_objects(text) or text).decode(errors="surrogatepass")
                read = self._reader.custom_call if is_custom else self._reader.whole_call
                yield from read(name, whole)
                continue
            if isinstance(index := piece.get("index"), int):
                self._index = index
            call, call_id = self._calls.get(self._index), piece.get("id")
            if not call or call.is_followed_by(call_id, name, text):
                yield from self._end_before_next(call)
                name = name or (call.name if call and not call_id else None)
                call = self._calls[self._index] = _Call(self._reader, is_custom)
            yield from call.add(call_id, name, text)

    def finish(self) -> Signals:
        for call in self._calls.values():
            yield from call.release()

    def _end_before_next(self, replaced: _Call | None) -> Signals:
        """Whole arguments are final once another call begins, so they can hold nothing back."""
        for call in self._calls.values():
            if call is replaced or call.is_ready_to_release:
                yield from call.release()
        if replaced and replaced.number:
            yield Signal("call_end", call=replaced.number)
