"""Anthropic Messages."""

from typing import Any

from ...jsonio import Object, dig
from ...signals import STOPPED, Signal, signal
from .base import Format, Signals, arguments, objects, usage
from .endings import trouble


class Reader(Format):
    first_members = 'usage id:" model:" role:" content:[ type:"message" type:"message_start"'

    def __init__(self) -> None:
        super().__init__()
        self._open_calls: dict[str, tuple[int, Any]] = {}
        """For each block that is a client's call, its number and, until deltas come, its input."""

    @staticmethod
    def recognises(payload: Object) -> bool:
        kind = payload.get("type")
        is_whole = kind == "message" and isinstance(payload.get("content"), list)
        return is_whole or kind in ("message_start", "content_block_start", "content_block_delta")

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        return self.is_over or payload.get("type") in ("message", "message_start")

    def read(self, payload: Object) -> Signals:
        kind, index, delta = payload.get("type"), str(payload.get("index")), payload.get("delta")
        yield from usage(
            payload.get("usage") or (kind == "message_start" and dig(payload, "message", "usage"))
        )
        stopped = list(trouble(payload.get("stop_reason") or dig(delta, "stop_reason")))
        if kind == "message":
            self.is_over = True
            yield from self._read_whole(
                objects(payload.get("content")), any(s.cause == "length" for s in stopped)
            )
        elif kind == "content_block_start":
            yield from _text_of(block := payload.get("content_block"))
            if dig(block, "type") == "tool_use":
                yield (call := self.new_call(dig(block, "name")))
                self._open_calls[index] = call.call, dig(block, "input") or None
        elif kind == "content_block_stop" and index in self._open_calls:
            number, given = self._open_calls.pop(index)
            yield from (arguments(number, given), Signal("call_end", call=number))
        elif dig(delta, "partial_json") and index in self._open_calls:
            number, _ = self._open_calls[index] = self._open_calls[index][0], None
            yield arguments(number, dig(delta, "partial_json"))
        else:
            yield from _text_of(delta)
        yield from stopped
        if kind in ("message", "message_stop"):
            yield STOPPED

    def _read_whole(self, blocks: list[Object], is_cut: bool) -> Signals:
        for block in blocks:
            yield from _text_of(block)
            if block.get("type") == "tool_use":
                yield from self.whole_call(
                    block.get("name"), block.get("input"), is_cut and block is blocks[-1]
                )


def _text_of(part: Any) -> Signals:
    yield signal("reasoning", dig(part, "thinking"))
    yield signal("text", dig(part, "text"))
