"""`codex exec --json`."""

from ...jsonio import Object, dig
from ...signals import signal
from .agent import Agent
from .base import Signals, usage
from .errors import message_of


class Reader(Agent):
    first_members = 'type:"thread.started" type:"turn. type:"item. thread_id'

    @staticmethod
    def recognises(payload: Object) -> bool:
        kind = str(payload.get("type"))
        is_item = kind in ("item.started", "item.completed") and bool(dig(payload, "item", "type"))
        return (
            is_item
            or (kind == "thread.started" and "thread_id" in payload)
            or payload == {"type": "turn.started"}
        )

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        kind = payload.get("type")
        return kind == "thread.started" or (self.is_over and kind == "turn.started")

    def read(self, payload: Object) -> Signals:
        kind, item = payload.get("type"), payload.get("item")
        if kind == "item.completed" and dig(item, "type") == "agent_message":
            yield from self.as_remark()
            self.add(dig(item, "text"))
        elif kind == "item.completed" and dig(item, "type") == "reasoning":
            yield signal("reasoning", f"{dig(item, 'text')}\n")
        elif kind == "error" or (kind == "item.completed" and dig(item, "type") == "error"):
            yield signal("warning", f"the agent reports: {message_of(item or payload)}")
        elif kind == "turn.completed":
            self.is_over = True
            yield from usage(payload.get("usage"))
            yield from self.as_answer()
        elif kind == "turn.failed":
            self.is_over = True
            yield signal("error", f"the agent's run failed: {message_of(payload.get('error'))}")
