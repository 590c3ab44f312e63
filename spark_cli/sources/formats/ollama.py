"""Ollama's chat and generate endpoints."""

from ...jsonio import Object, dig
from ...signals import signal
from .base import Format, Signals, objects, usage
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
        for call in objects(dig(payload, "message", "tool_calls")):
            yield from self.whole_call(
                dig(call, "function", "name"), dig(call, "function", "arguments")
            )
        self.is_over = payload.get("done") is True or bool(payload.get("error"))
        if payload.get("done") is True:
            yield from usage(payload, "prompt_eval_count", "eval_count")
            yield from ending(payload.get("done_reason") or "stop")
