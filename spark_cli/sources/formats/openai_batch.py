"""The results of an OpenAI batch, and its file of errors."""

from typing import Any

from ...jsonio import Object, dig
from .batch import Batch


class Reader(Batch):
    first_members = 'id:" custom_id'

    @staticmethod
    def recognises(payload: Object) -> bool:
        has_response = dig(payload, "response", "status_code") is not None
        return "custom_id" in payload and (
            has_response or (payload.get("response", 0) is None and "error" in payload)
        )

    def unpack(self, line: Object) -> tuple[Any, Any]:
        body, status = dig(line, "response", "body"), dig(line, "response", "status_code")
        refused = (
            isinstance(status, int)
            and status >= 300
            and (dig(body, "error") or f"HTTP status {status}")
        )
        return body, line.get("error") or refused
