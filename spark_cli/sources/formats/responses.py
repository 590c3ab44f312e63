"""OpenAI Responses."""

from typing import Any

from ...jsonio import Object, dig
from ...signals import signal
from .base import Format, Signals, objects
from .endings import ending
from .errors import message_of


class Reader(Format):
    first_members = """created_at completed_at sequence_number background response usage id:"
        object:" model:" output:[ type:"response."""

    @staticmethod
    def recognises(payload: Object) -> bool:
        return (
            str(payload.get("type")).startswith("response.") or payload.get("object") == "response"
        )

    def read(self, payload: Object) -> Signals:
        kind = payload.get("type")
        if kind == "response.output_text.delta":
            yield signal("text", payload.get("delta"))
        elif kind in ("response.reasoning_text.delta", "response.reasoning_summary_text.delta"):
            yield signal("reasoning", payload.get("delta"))
        elif kind == "response.refusal.delta":
            yield signal("refusal", payload.get("delta"))
        elif kind in ("response.completed", "response.incomplete", "response.failed"):
            response = payload.get("response")
            yield from _ending(response, dig(response, "status") or kind.split(".")[1])
        elif payload.get("object") == "response":
            for item in objects(payload.get("output")):
                for part in objects(item.get("summary")) + objects(item.get("content")):
                    yield signal(
                        "text" if item.get("type") == "message" else "reasoning", part.get("text")
                    )
                    yield signal("refusal", part.get("refusal"))
            yield from _ending(payload, payload.get("status"))


def _ending(response: Any, status: Any) -> Signals:
    if error := dig(response, "error"):
        yield signal("error", message_of(error))
    else:
        reason = dig(response, "incomplete_details", "reason") or status
        yield from ending(reason, is_bad=reason != "completed")
