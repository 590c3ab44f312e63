"""Gemini's generateContent: as SSE, as a growing array, or as one object."""

from typing import Any

from ...jsonio import Object, dig
from ...signals import signal
from .base import Format, Signals, first_choice, objects, usage
from .endings import ending


class Reader(Format):
    first_members = "candidates promptFeedback usageMetadata modelVersion responseId createTime"
    needs_whole_input = True  # Any chunk may say STOP, not only the last.

    def __init__(self) -> None:
        super().__init__()
        self._id: Any = None

    @staticmethod
    def recognises(payload: Object) -> bool:
        candidates = objects(payload.get("candidates"))
        has_reply = any(
            "finishReason" in c or isinstance(c.get("content"), dict) for c in candidates
        )
        return has_reply or "promptFeedback" in payload or "usageMetadata" in payload

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        if self._id and payload.get("responseId") not in (None, self._id):
            return True
        return self.is_over and not payload.keys().isdisjoint(
            ("candidates", "promptFeedback", "error")
        )

    def read(self, payload: Object) -> Signals:
        self._id = payload.get("responseId") or self._id
        yield from usage(payload.get("usageMetadata"), "promptTokenCount", "candidatesTokenCount")
        if blocked := dig(payload, "promptFeedback", "blockReason"):
            self.is_over = self.is_alone
            yield signal("error", f"the provider blocked the prompt: {blocked}", "refusal")
        for candidate in first_choice(payload.get("candidates")):
            for part in objects(dig(candidate, "content", "parts")):
                yield signal("reasoning" if part.get("thought") else "text", part.get("text"))
                call = part.get("functionCall")
                if dig(call, "partialArgs") or dig(call, "willContinue"):
                    yield signal(
                        "warning", "a call whose arguments stream as partialArgs is not read"
                    )
                elif dig(call, "name"):
                    yield from self.whole_call(dig(call, "name"), dig(call, "args"))
            reason = candidate.get("finishReason")
            self.is_over = bool(reason) and self.is_alone
            yield from ending(reason, is_bad=reason != "STOP")
