"""`llm logs --json`. Each entry is a turn."""

from typing import Any

from ...jsonio import Object, dig
from ...signals import DONE, STOPPED, signal
from . import format_of, formats
from .base import Format, Signals, objects, usage
from .endings import ending
from .errors import error_in


class Reader(Format):
    first_members = 'response id:" model:"'

    @staticmethod
    def recognises(payload: Object) -> bool:
        return payload.keys() >= {"response", "model", "conversation_id"}

    def turn_name(self, payload: Object) -> Any:
        return payload.get("id")

    def read(self, payload: Object) -> Signals:
        if "response" not in payload:
            return
        self.is_over = True
        yield signal("reasoning", payload.get("reasoning"))
        yield signal("text", payload["response"])
        for call in objects(payload.get("tool_calls")):
            if not call.get("server_executed"):
                yield from self.whole_call(call.get("name"), call.get("arguments"))
        yield from usage(payload)
        body = payload.get("response_json")
        endings = list(_endings_in(body)) if isinstance(body, dict) else []
        found = [each for each in endings if each.type in ("error", "refusal", "warning")]
        yield from (each for at, each in enumerate(found) if each not in found[:at])
        yield STOPPED if STOPPED in endings else DONE


def _endings_in(body: Object) -> Signals:
    """A plugin logs the provider's whole body, or only some fields of its last chunk."""
    if name := format_of(body):
        yield from formats()[name]().read(body)
    if error := error_in(body):
        yield signal("error", error)
    yield signal("refusal", body.get("refusal"))
    for name in ("finish_reason", "stop_reason", "stopReason", "finishReason", "done_reason"):
        yield from ending(body.get(name))
    yield from ending(
        dig(body, "incomplete_details", "reason") or (not error and body.get("status"))
    )
