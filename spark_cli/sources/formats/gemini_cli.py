"""Gemini CLI, with `--output-format json` or `stream-json`."""

from typing import Any

from ...jsonio import Object, dig
from ...signals import signal
from .agent import Agent
from .base import Signals, usage
from .errors import message_of

_WHOLE_FIELDS = {"session_id", "response", "stats", "warnings", "error"}
_STOPS = ("Loop detected", "Maximum session turns exceeded", "Agent execution stopped")
"""How the warnings begin that end a run early, although its status is then `success`."""
_BLOCKED = "Agent execution blocked"
"""A hook turned down what the model had said, and the model may try again."""


class Reader(Agent):
    first_members = 'session_id response error type:"init" type:"result"'

    def __init__(self) -> None:
        super().__init__()
        self._has_failed = False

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
            if message_of(payload).startswith(_BLOCKED):
                yield from self.as_remark()
            yield from self._report(payload, is_fatal=payload.get("severity") != "warning")
        elif kind in ("result", None):
            self.is_over, warnings = True, payload.get("warnings")
            self.add(payload.get("response"))
            yield from usage(payload.get("stats"))
            for warning in warnings if isinstance(warnings, list) else ():
                yield from self._report(warning, is_fatal=False)
            if error or payload.get("status", "success") != "success":
                yield from self._report(error or payload["status"], is_fatal=True)
            if not self._has_failed:
                yield from self.as_answer()

    def _report(self, problem: Any, is_fatal: bool) -> Signals:
        message = message_of(problem)
        if is_fatal or message.startswith(_STOPS):
            self._has_failed = True
            yield signal("error", f"the agent's run failed: {message}")
        else:
            yield signal("warning", f"the agent reports: {message}")
