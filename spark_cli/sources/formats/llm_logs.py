"""`llm logs --json`. Each entry is a turn."""

from typing import Any

from ...jsonio import Object
from ...signals import DONE, STOPPED, Signal, signal
from . import format_of, formats
from .base import Format, Signals, objects, usage
from .endings import endings_in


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
        body = payload.get("response_json")
        in_body = list(_read_body(body)) if isinstance(body, dict) else []
        yield from _text_of(signal("text", payload["response"]), in_body)
        for call in objects(payload.get("tool_calls")):
            if not call.get("server_executed"):
                yield from self.whole_call(call.get("name"), call.get("arguments"))
        yield from usage(payload)
        found = [each for each in in_body if each.type in ("error", "refusal", "warning")]
        yield from (each for at, each in enumerate(found) if each not in found[:at])
        yield STOPPED if STOPPED in in_body else DONE


def _text_of(logged: Signal, in_body: list[Signal]) -> list[Signal]:
    """The log runs messages and remarks together. A body with the same words keeps them apart."""
    said = [each for each in in_body if each.type in ("text", "remark", "break")]
    words = "".join(each.text for each in said).split()
    return said if "".join(words) == "".join(logged.text.split()) else [logged]


def _read_body(body: Object) -> Signals:
    """A plugin logs the provider's whole body, or only some fields of its last chunk."""
    if name := format_of(body):
        yield from formats()[name]().read(body)
    yield from endings_in(body)
