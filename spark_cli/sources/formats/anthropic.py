"""Anthropic Messages."""

from typing import Any

from ...jsonio import Object, dig
from ...signals import BREAK, STOPPED, Signal, signal
from .base import Format, Signals, arguments, usage
from .blocks import read_block, read_blocks
from .endings import is_limit, trouble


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
        block = payload.get("content_block")
        yield from usage(
            payload.get("usage") or (kind == "message_start" and dig(payload, "message", "usage"))
        )
        reason = payload.get("stop_reason") or dig(delta, "stop_reason")
        if kind == "message":
            self.is_over = True
            yield from read_blocks(self, payload.get("content"), is_limit(reason))
        elif kind == "content_block_start" and isinstance(block, dict):
            if block.get("type") == "tool_use":
                yield from (BREAK, call := self.new_call(block.get("name")))
                self._open_calls[index] = call.call, block.get("input") or None
            else:
                yield from read_block(self, block)
        elif kind == "content_block_stop" and index in self._open_calls:
            number, given = self._open_calls.pop(index)
            if payload.get("incomplete"):
                given = "{"  # Left open, it can't pass for a call with no arguments.
            yield from (arguments(number, given), Signal("call_end", call=number))
        elif dig(delta, "partial_json") and index in self._open_calls:
            number, _ = self._open_calls[index] = self._open_calls[index][0], None
            yield arguments(number, dig(delta, "partial_json"))
        else:
            yield signal("reasoning", dig(delta, "thinking"))
            yield signal("text", dig(delta, "text"))
        yield from trouble(reason)
        if kind in ("message", "message_stop"):
            yield STOPPED
