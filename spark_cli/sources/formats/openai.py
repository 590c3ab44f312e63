"""OpenAI Chat Completions, and the many servers that are compatible with it."""

from ...jsonio import Object, dig
from ...signals import DONE, signal
from .base import Format, Signals, first_choice, objects
from .endings import ending
from .errors import message_of


class Reader(Format):
    first_members = """choices usage created system_fingerprint prompt_filter_results citations
        service_tier id:" object:" model:" provider:" """
    ends_at_sentinel = True

    @staticmethod
    def recognises(payload: Object) -> bool:
        choices = payload.get("choices")
        if choices == []:
            return not payload.keys().isdisjoint(("object", "model", "usage", "error"))
        marks = ("delta", "message", "finish_reason")
        return any(not choice.keys().isdisjoint(marks) for choice in objects(choices))

    def read(self, payload: Object) -> Signals:
        for choice in first_choice(payload.get("choices")):
            part = choice.get("delta") if "delta" in choice else choice.get("message")
            yield signal("reasoning", dig(part, "reasoning_content") or dig(part, "reasoning"))
            content = dig(part, "content") if part else choice.get("text")
            yield signal("text", content)
            for piece in objects(content):
                yield signal("text", piece.get("text"))
                yield from (
                    signal("reasoning", p.get("text")) for p in objects(piece.get("thinking"))
                )
            yield signal("refusal", dig(part, "refusal"))
            if choice.get("error"):
                yield signal("error", message_of(choice["error"]))
            yield from ending(choice.get("finish_reason"))
            if part and "delta" not in choice:
                yield DONE
