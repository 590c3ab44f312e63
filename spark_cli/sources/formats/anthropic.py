"""Anthropic Messages."""

from ...jsonio import Object, dig
from ...signals import DONE, signal
from .base import Format, Signals, objects
from .endings import ending


class Reader(Format):
    first_members = 'usage id:" model:" role:" content:[ type:"message" type:"message_start"'

    @staticmethod
    def recognises(payload: Object) -> bool:
        kind = payload.get("type")
        is_whole = kind == "message" and isinstance(payload.get("content"), list)
        return is_whole or kind in ("message_start", "content_block_start", "content_block_delta")

    def read(self, payload: Object) -> Signals:
        for part in (
            payload.get("content_block"),
            payload.get("delta"),
            *objects(payload.get("content")),
        ):
            yield signal("reasoning", dig(part, "thinking"))
            yield signal("text", dig(part, "text"))
        reason = payload.get("stop_reason") or dig(payload, "delta", "stop_reason")
        yield from (meaning for meaning in ending(reason) if meaning != DONE)
        if payload.get("type") in ("message", "message_stop"):
            yield DONE
