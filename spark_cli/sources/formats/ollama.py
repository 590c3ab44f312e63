"""Ollama's chat and generate endpoints."""

from ...jsonio import Object, dig
from ...signals import signal
from .base import Format, Signals
from .endings import ending


class Reader(Format):
    first_members = 'created_at done response model:"'

    @staticmethod
    def recognises(payload: Object) -> bool:
        has_reply = "message" in payload or "response" in payload
        return has_reply and "model" in payload and isinstance(payload.get("done"), bool)

    def read(self, payload: Object) -> Signals:
        yield signal("reasoning", dig(payload, "message", "thinking") or payload.get("thinking"))
        yield signal("text", dig(payload, "message", "content") or payload.get("response"))
        if payload.get("done") is True:
            yield from ending(payload.get("done_reason") or "stop")
