"""Gemini's generateContent: as SSE, as a growing array, or as one object.

The API spells its keys in camelCase, and the dumps of Google's Python SDK in snake_case.
"""

import re
from functools import lru_cache
from typing import Any

from ...jsonio import Object, dig
from ...signals import BREAK, signal
from .base import Format, Signals, first_choice, objects, usage
from .endings import ending

_TOOL_PARTS = "functionCall executableCode codeExecutionResult toolCall toolResponse".split()


class Reader(Format):
    first_members = """candidates promptFeedback usageMetadata modelVersion responseId createTime
        sdkHttpResponse sdk_http_response prompt_feedback:{ usage_metadata:{ model_version:"
        create_time:" automatic_function_calling_history"""
    needs_whole_input = True  # Any chunk may say STOP, not only the last.

    def __init__(self) -> None:
        super().__init__()
        self._id: Any = None

    @staticmethod
    def recognises(payload: Object) -> bool:
        has_reply = any(
            "finishReason" in candidate
            or isinstance(candidate.get("content"), dict)
            or str(candidate.get("finish_reason")).isupper()
            for candidate in objects(payload.get("candidates"))
        )
        # Others use the snake_case names too, so there the name alone proves nothing.
        return bool(
            has_reply
            or "promptFeedback" in payload
            or "usageMetadata" in payload
            or dig(payload, "prompt_feedback", "block_reason")
            or dig(payload, "usage_metadata", "total_token_count")
        )

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        payload = _as_sent(payload)
        if self._id and payload.get("responseId") not in (None, self._id):
            return True
        return self.is_over and not payload.keys().isdisjoint(
            ("candidates", "promptFeedback", "error")
        )

    def read(self, payload: Object) -> Signals:
        payload = _as_sent(payload)
        self._id = payload.get("responseId") or self._id
        counts = _as_sent(payload.get("usageMetadata"))
        yield from usage(counts, "promptTokenCount", "candidatesTokenCount")
        if blocked := _as_sent(payload.get("promptFeedback")).get("blockReason"):
            self.is_over = self.is_alone
            yield signal("error", f"the provider blocked the prompt: {blocked}", "refusal")
        for candidate in first_choice(payload.get("candidates")):
            for part in objects(dig(candidate, "content", "parts")):
                yield from self._read_part(_as_sent(part))
            reason = _as_sent(candidate).get("finishReason")
            self.is_over = bool(reason) and self.is_alone
            yield from ending(reason, is_bad=reason != "STOP")

    def _read_part(self, part: Object) -> Signals:
        yield signal("reasoning" if part.get("thought") else "text", part.get("text"))
        if part.keys().isdisjoint(_TOOL_PARTS):
            return
        yield BREAK
        call = _as_sent(part.get("functionCall"))
        if call.get("partialArgs") or call.get("willContinue"):
            yield signal("warning", "a call whose arguments stream as partialArgs is not read")
        elif call.get("name"):
            yield from self.whole_call(call["name"], call.get("args"))


def _as_sent(value: Any) -> Object:
    """An object's own members as the API sends them: in camelCase, and with no nulls."""
    members = value.items() if isinstance(value, dict) else ()
    return {_camel_case(key): item for key, item in members if item is not None}


@lru_cache(256)
def _camel_case(key: object) -> str:
    return re.sub("_(.)", lambda found: found[1].upper(), str(key))
