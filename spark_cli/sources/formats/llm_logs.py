"""`llm logs --json`. Each entry is a turn."""

from typing import Any

from ...jsonio import Object, dig
from ...signals import DONE, signal
from .base import Format, Signals, first_choice
from .endings import ending


class Reader(Format):
    first_members = 'response id:" model:"'

    @staticmethod
    def recognises(payload: Object) -> bool:
        return payload.keys() >= {"response", "model", "conversation_id"}

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        return "response" in payload

    def turn_name(self, payload: Object) -> Any:
        return payload.get("id")

    def read(self, payload: Object) -> Signals:
        if "response" not in payload:
            return
        yield signal("reasoning", payload.get("reasoning"))
        yield signal("text", payload["response"])
        body = payload.get("response_json")
        for place in (
            body,
            *first_choice(dig(body, "choices")),
            *first_choice(dig(body, "candidates")),
        ):
            for name in ("finish_reason", "stop_reason", "finishReason", "done_reason"):
                yield from ending(dig(place, name))
        yield from ending(dig(body, "incomplete_details", "reason"))
        yield DONE
