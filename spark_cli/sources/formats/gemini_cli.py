"""Gemini CLI, with `--output-format json` or `stream-json`."""

from ...jsonio import Object, dig
from ...signals import signal
from .agent import Agent
from .base import Signals, usage
from .errors import message_of

_WHOLE_FIELDS = {"session_id", "response", "stats", "warnings", "error"}


class Reader(Agent):
    first_members = 'session_id response error type:"init" type:"result"'

    @staticmethod
    def recognises(payload: Object) -> bool:
        if payload.get("type") == "init":
            return payload.keys() >= {"session_id", "model", "timestamp"}
        if payload.get("type") == "result":
            return payload.keys() >= {"status", "timestamp"} and not payload.keys().isdisjoint(
                ("stats", "error")
            )
        is_from_cli = dig(payload, "stats", "models") is not None or (
            "session_id" in payload and len(payload) > 1
        )
        return is_from_cli and payload.keys() <= _WHOLE_FIELDS

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        return self.is_over or payload.get("type") == "init"

    def read(self, payload: Object) -> Signals:
        kind, error = payload.get("type"), payload.get("error")
        if kind == "message" and payload.get("role") == "assistant":
            self.add(payload.get("content"))
        elif kind == "tool_use":
            yield from self.as_remark()
        elif kind == "error":
            yield signal(
                "warning" if payload.get("severity") == "warning" else "error", message_of(payload)
            )
        elif kind in ("result", None):
            self.is_over = True
            self.add(payload.get("response"))
            yield from usage(payload.get("stats"))
            if error or payload.get("status", "success") != "success":
                yield signal(
                    "error", f"the agent's run failed: {message_of(error or payload['status'])}"
                )
            else:
                yield from self.as_answer()
