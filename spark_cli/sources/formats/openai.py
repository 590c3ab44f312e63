"""OpenAI Chat Completions, and the many servers that are compatible with it."""

from typing import Any

from ...jsonio import Object, dig
from ...signals import DONE, signal
from .base import Format, Signals, first_choice, objects, usage
from .chat_calls import ChatCalls
from .endings import ending
from .errors import message_of

_OF_ANY_CHUNK = frozenset(
    "id object created model choices usage system_fingerprint service_tier obfuscation".split()
)


class Reader(Format):
    first_members = """choices usage created system_fingerprint prompt_filter_results citations
        service_tier id:" object:" model:" provider:" """
    ends_at_sentinel = True

    def __init__(self) -> None:
        super().__init__()
        self._id: Any = None
        self._id_is_steady = False
        self._has_finished = False
        self._tool_calls = ChatCalls(self)

    @staticmethod
    def recognises(payload: Object) -> bool:
        choices = payload.get("choices")
        if choices == []:
            return not payload.keys().isdisjoint(("object", "model", "usage", "error"))
        marks = ("delta", "message", "finish_reason")
        return any(not choice.keys().isdisjoint(marks) for choice in objects(choices))

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        choices = objects(payload.get("choices"))
        if self.is_over or not choices:
            return self.is_over
        if self.has_sentinel or (
            "message" in choices[0] and "delta" not in choices[0] and not self.is_sse
        ):
            return True
        # Some servers give every chunk an id of its own, so a new id alone proves nothing.
        has_new_id = bool(self._id) and payload.get("id") not in (None, "", self._id)
        if self._has_finished and not self.is_sse and "delta" not in choices[0]:
            # A legacy completion's bodies look like its chunks, so only its ending parts them.
            return any(has_new_id or choice.get("text") for choice in first_choice(choices))
        return has_new_id and (
            self._id_is_steady or (self._has_finished and bool(dig(choices[0], "delta", "role")))
        )

    def only_text(self, payload: Object) -> str | None:
        try:
            (choice,) = payload["choices"]
            text: str = choice["delta"]["content"]
        except (KeyError, TypeError, ValueError):
            return None
        is_plain = (
            self._id_is_steady
            and payload.get("id") == self._id
            and payload.keys() <= _OF_ANY_CHUNK
            and payload.get("object") != "error"
            and not payload.get("usage")
            and type(text) is str
            and len(choice["delta"]) == 1
            and sum(map(bool, choice.values())) == 1
        )
        return text if is_plain else None

    def read(self, payload: Object) -> Signals:
        if payload.get("id"):
            self._id_is_steady, self._id = payload["id"] == self._id, payload["id"]
        yield from usage(
            payload.get("usage") or dig(payload, "x_groq", "usage"),
            "prompt_tokens",
            "completion_tokens",
        )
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
            yield from self._tool_calls.read(part, is_whole="delta" not in choice)
            if choice.get("error"):
                yield signal("error", message_of(choice["error"]))
            self._has_finished |= bool(choice.get("finish_reason"))
            yield from ending(choice.get("finish_reason"))
            yield from (s for s in ending(choice.get("native_finish_reason")) if s.type == "error")
            if part and "delta" not in choice:
                self.is_over = not self.is_sse
                yield DONE
        if error := dig(payload, "x_groq", "error"):
            yield signal("error", message_of(error))

    def finish(self) -> Signals:
        return self._tool_calls.finish()
