"""The results of an Anthropic message batch."""

from typing import Any

from ...jsonio import Object, dig
from .batch import Batch


class Reader(Batch):
    first_members = "custom_id"

    @staticmethod
    def recognises(payload: Object) -> bool:
        kind = dig(payload, "result", "type")
        return "custom_id" in payload and kind in ("succeeded", "errored", "canceled", "expired")

    def unpack(self, line: Object) -> tuple[Any, Any]:
        kind, error = dig(line, "result", "type"), dig(line, "result", "error")
        if kind == "succeeded":
            return dig(line, "result", "message"), None
        return None, dig(error, "error") or error or f"the request's result is {kind}"
