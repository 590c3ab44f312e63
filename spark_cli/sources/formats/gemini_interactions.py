"""Gemini Interactions, as a whole body."""

from ...jsonio import Object
from ...signals import signal
from .base import Format, Signals, objects, usage
from .blocks import read_blocks
from .endings import ending
from .errors import message_of


class Reader(Format):
    first_members = 'id:" object:" status:" created updated usage'

    @staticmethod
    def recognises(payload: Object) -> bool:
        is_sdk_dump = payload.keys() >= {"id", "steps", "output_text"}
        return (is_sdk_dump or payload.get("object") == "interaction") and "status" in payload

    def read(self, payload: Object) -> Signals:
        self.is_over, steps = True, list[Object]()
        for step in objects(payload.get("steps")):
            if step.get("type") == "user_input":
                steps.clear()  # Those were the replies to earlier prompts.
            else:
                steps.append(step)
        yield from read_blocks(self, steps)
        for step in steps:
            if step.get("type") == "model_output" and step.get("error"):
                yield signal("error", message_of(step["error"]))
        yield from usage(payload.get("usage"), "total_input_tokens", "total_output_tokens")
        yield from ending(payload.get("status"))
