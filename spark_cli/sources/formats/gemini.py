"""Gemini's generateContent: as SSE, as a growing array, or as one object."""

from ...jsonio import Object, dig
from ...signals import signal
from .base import Format, Signals, first_choice, objects
from .endings import ending


class Reader(Format):
    first_members = "candidates promptFeedback usageMetadata modelVersion responseId createTime"
    needs_whole_input = True  # Any chunk may say STOP, not only the last.

    @staticmethod
    def recognises(payload: Object) -> bool:
        candidates = objects(payload.get("candidates"))
        has_reply = any(
            "finishReason" in c or isinstance(c.get("content"), dict) for c in candidates
        )
        return has_reply or "promptFeedback" in payload or "usageMetadata" in payload

    def read(self, payload: Object) -> Signals:
        if reason := dig(payload, "promptFeedback", "blockReason"):
            yield signal("error", f"the provider blocked the prompt: {reason}", "refusal")
        for candidate in first_choice(payload.get("candidates")):
            for part in objects(dig(candidate, "content", "parts")):
                yield signal("reasoning" if part.get("thought") else "text", part.get("text"))
            reason = candidate.get("finishReason")
            yield from ending(reason, is_bad=reason != "STOP")
