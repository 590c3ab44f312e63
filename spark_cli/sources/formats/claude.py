"""Claude Code: `claude -p` with `--output-format json` or `stream-json`."""

from ...jsonio import Object, dig, dumps
from ...signals import signal
from .agent import Agent
from .base import Signals, objects, usage
from .endings import trouble
from .errors import message_of

_TYPES = ("system", "assistant", "user", "stream_event", "rate_limit_event", "result")


class Reader(Agent):
    first_members = " ".join(f'type:"{kind}"' for kind in (*_TYPES, "control_response"))

    def __init__(self) -> None:
        super().__init__()
        self._has_begun = False

    @staticmethod
    def recognises(payload: Object) -> bool:
        kind = payload.get("type")
        if kind == "result":
            return payload.keys() >= {"subtype", "is_error"}
        is_control = kind == "control_response" and bool(dig(payload, "response", "request_id"))
        return is_control or (kind in _TYPES and "session_id" in payload)

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        """A second `init` also shows that a run was cut off."""
        if payload.get("subtype") == "init" and not payload.get("parent_tool_use_id"):
            return self.is_over or self._has_begun
        return self.is_over and payload.get("type") in ("assistant", "result")

    def read(self, payload: Object) -> Signals:
        self._has_begun |= payload.get("subtype") == "init"
        if payload.get("type") == "assistant" and not payload.get("parent_tool_use_id"):
            for block in objects(dig(payload, "message", "content")):
                yield from self.as_remark()
                yield signal("reasoning", block.get("thinking"))
                self.add(block.get("text"))
        elif payload.get("type") == "result":
            yield from self._read_result(payload)

    def _read_result(self, result: Object) -> Signals:
        self.is_over, text, subtype = True, result.get("result"), result.get("subtype")
        yield from usage(result.get("usage"))
        stopped = str(result.get("terminal_reason"))
        if result.get("is_error") or subtype != "success" or stopped.startswith("aborted_"):
            errors = result["errors"] if isinstance(result.get("errors"), list) else []
            kind = stopped if subtype == "success" else subtype
            why = "; ".join(map(message_of, errors)) or (result.get("is_error") and text) or kind
            yield signal("error", f"the agent's run failed: {why}")
            return
        if (structured := result.get("structured_output")) is not None:
            text = dumps(structured).decode()
        if "".join(self.message) != text:
            yield from self.as_remark()
            self.add(text)
        yield from self.as_answer()
        yield from trouble(result.get("stop_reason"))
