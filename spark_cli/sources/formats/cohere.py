"""Cohere's chat, version 2, as a whole body."""

from ...jsonio import Object, dig
from ...signals import signal
from .base import Format, Signals, objects, usage
from .blocks import read_blocks
from .endings import ending


class Reader(Format):
    first_members = 'id:" message:{ finish_reason usage'

    @staticmethod
    def recognises(payload: Object) -> bool:
        is_reply = dig(payload, "message", "role") == "assistant"
        return is_reply and payload.keys() >= {"id", "finish_reason"}

    def read(self, payload: Object) -> Signals:
        self.is_over, message = True, payload.get("message")
        yield signal("reasoning", dig(message, "tool_plan"))
        yield from read_blocks(self, dig(message, "content"))
        for call in objects(dig(message, "tool_calls")):
            given = dig(call, "function", "arguments")
            yield from self.whole_call(
                dig(call, "function", "name"), None if given == "null" else given
            )
        yield from usage(dig(payload, "usage", "tokens"))
        yield from ending(payload.get("finish_reason"))
