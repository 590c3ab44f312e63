"""Gemini Interactions, as a whole body."""

from ...jsonio import Object
from ...signals import signal
from .base import Format, Signals, objects, usage
from .endings import ending


class Reader(Format):
    first_members = 'id:" object:" created updated usage'

    @staticmethod
    def recognises(payload: Object) -> bool:
        return payload.get("object") == "interaction" and "status" in payload

    def read(self, payload: Object) -> Signals:
        self.is_over = True
        for step in objects(payload.get("steps")):
            if step.get("type") == "model_output":
                yield from (
                    signal("text", part.get("text")) for part in objects(step.get("content"))
                )
            elif step.get("type") == "thought":
                yield from (
                    signal("reasoning", part.get("text")) for part in objects(step.get("summary"))
                )
            elif step.get("type") == "function_call":
                yield from self.whole_call(step.get("name"), step.get("arguments"))
        yield from usage(payload.get("usage"), "total_input_tokens", "total_output_tokens")
        yield from ending(payload.get("status"))
