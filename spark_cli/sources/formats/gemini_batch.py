"""The results of a Gemini batch, from Vertex AI or from the Gemini API."""

from typing import Any

from ...jsonio import Object, dig
from . import gemini
from .batch import Batch


class Reader(Batch):
    first_members = 'custom_id processed_time key:" status:" request:{ response'

    @staticmethod
    def recognises(payload: Object) -> bool:
        response = payload.get("response")
        has_body = isinstance(response, dict) and gemini.Reader.recognises(response)
        if dig(payload, "request", "contents") is not None:
            return has_body or "status" in payload
        has_error = payload.keys() == {"key", "error"} and bool(dig(payload, "error", "message"))
        return "key" in payload and (has_body or has_error)

    def unpack(self, line: Object) -> tuple[Any, Any]:
        return line.get("response"), line.get("error") or line.get("status")
