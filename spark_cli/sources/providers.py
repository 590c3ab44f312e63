"""Each wire format, as a test that recognises a payload and a function that reads one.

A reader yields `Said` values and keeps no state. Errors in the shapes that all providers share
are found by `error_in`, so a reader only handles its own. To add a provider, write the two
functions and list them in `FORMATS`.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..events import check_format
from ..jsonio import Object, dig, dumps


class Said(NamedTuple):
    """`what` is text, reasoning, refusal, stream_reset, error, lost, done or turn."""

    what: str
    text: Any = ""
    cause: str = "error"


Reading = Iterator[Said]

_DONE = Said("done")
_LENGTH = Said("error", "the reply reached its token limit", "length")
_LIMITS = {
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_length",
    "model_context_window_exceeded",
}
_REFUSALS = {
    "refusal",
    "content_filter",
    "safety",
    "recitation",
    "blocklist",
    "spii",
    "prohibited_content",
}
_FAILURES = {"error", "abort", "cancelled", "failed", "insufficient_system_resource"}
_EVENT_TYPES = ("text", "reasoning", "stream_reset", "error", "done")
_ERROR_FIELDS = {"error", "type", "code", "message", "status", "param", "object", "request_id"}


def _objects(value: Any) -> list[Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _first(candidates: Any) -> list[Object]:
    """Several answers may interleave at any list position. Only index 0 is read."""
    return [item for item in _objects(candidates) if not item.get("index")][:1]


def _ending(reason: Any, whole: bool = True) -> Reading:
    """What a stop reason means. `whole` is the verdict on one that is not known to be bad."""
    if not reason or not isinstance(reason, str):
        return
    if reason.lower() in _LIMITS:
        yield _LENGTH
    elif reason.lower() in _REFUSALS:
        yield Said("error", f"the provider stopped the reply: {reason}", "refusal")
    elif reason.lower() in _FAILURES or not whole:
        yield Said("error", f"the provider stopped the reply: {reason}")
    else:
        yield _DONE


def error_in(payload: Object) -> str | None:
    """The provider's own message, if a payload reports an error."""
    if payload.get("error"):
        return message_of(payload["error"])
    if "error" in (payload.get("type"), payload.get("object")):
        return message_of(payload)
    return message_of(payload["detail"]) if payload.keys() == {"detail"} else None


def message_of(error: Any) -> str:
    message = dig(error, "message") or error
    return message if isinstance(message, str) else dumps(message).decode()


def is_error_body(payload: Object) -> bool:
    """Stricter than `error_in`, since a model's own object may have a field named error."""
    has_shape = payload.keys() <= _ERROR_FIELDS or payload.keys() == {"detail"}
    return bool(error_in(payload) and (has_shape or dig(payload, "error", "message")))


def _is_openai(payload: Object) -> bool:
    choices = payload.get("choices")
    if choices == []:
        return not payload.keys().isdisjoint(("object", "model", "usage", "error"))
    marks = ("delta", "message", "finish_reason")
    return any(not choice.keys().isdisjoint(marks) for choice in _objects(choices))


def _openai(payload: Object) -> Reading:
    for choice in _first(payload.get("choices")):
        part = choice.get("delta") if "delta" in choice else choice.get("message")
        yield Said("reasoning", dig(part, "reasoning_content") or dig(part, "reasoning"))
        content = dig(part, "content") if part else choice.get("text")
        yield Said("text", content)
        for piece in _objects(content):
            yield Said("text", piece.get("text"))
            yield from (Said("reasoning", p.get("text")) for p in _objects(piece.get("thinking")))
        yield Said("refusal", dig(part, "refusal"))
        if choice.get("error"):
            yield Said("error", message_of(choice["error"]))
        yield from _ending(choice.get("finish_reason"))
        if part and "delta" not in choice:
            yield _DONE


def _is_responses(payload: Object) -> bool:
    return str(payload.get("type")).startswith("response.") or payload.get("object") == "response"


def _responses(payload: Object) -> Reading:
    kind = payload.get("type")
    if kind == "response.output_text.delta":
        yield Said("text", payload.get("delta"))
    elif kind in ("response.reasoning_text.delta", "response.reasoning_summary_text.delta"):
        yield Said("reasoning", payload.get("delta"))
    elif kind == "response.refusal.delta":
        yield Said("refusal", payload.get("delta"))
    elif kind in ("response.completed", "response.incomplete", "response.failed"):
        response = payload.get("response")
        yield from _response_ending(response, dig(response, "status") or kind.split(".")[1])
    elif payload.get("object") == "response":
        for item in _objects(payload.get("output")):
            for part in _objects(item.get("summary")) + _objects(item.get("content")):
                yield Said(
                    "text" if item.get("type") == "message" else "reasoning", part.get("text")
                )
                yield Said("refusal", part.get("refusal"))
        yield from _response_ending(payload, payload.get("status"))


def _response_ending(response: Any, status: Any) -> Reading:
    if error := dig(response, "error"):
        yield Said("error", message_of(error))
    else:
        reason = dig(response, "incomplete_details", "reason") or status
        yield from _ending(reason, whole=reason == "completed")


def _is_anthropic(payload: Object) -> bool:
    kind = payload.get("type")
    is_whole = kind == "message" and isinstance(payload.get("content"), list)
    return is_whole or kind in ("message_start", "content_block_start", "content_block_delta")


def _anthropic(payload: Object) -> Reading:
    parts = [payload.get("content_block"), payload.get("delta"), *_objects(payload.get("content"))]
    for part in parts:
        yield Said("reasoning", dig(part, "thinking"))
        yield Said("text", dig(part, "text"))
    reason = payload.get("stop_reason") or dig(payload, "delta", "stop_reason")
    yield from (said for said in _ending(reason) if said != _DONE)
    if payload.get("type") in ("message", "message_stop"):
        yield _DONE


def _is_gemini(payload: Object) -> bool:
    candidates = _objects(payload.get("candidates"))
    has_reply = any("finishReason" in c or isinstance(c.get("content"), dict) for c in candidates)
    return has_reply or "promptFeedback" in payload or "usageMetadata" in payload


def _gemini(payload: Object) -> Reading:
    if reason := dig(payload, "promptFeedback", "blockReason"):
        yield Said("error", f"the provider blocked the prompt: {reason}", "refusal")
    for candidate in _first(payload.get("candidates")):
        for part in _objects(dig(candidate, "content", "parts")):
            yield Said("reasoning" if part.get("thought") else "text", part.get("text"))
        reason = candidate.get("finishReason")
        yield from _ending(reason, whole=reason == "STOP")


def _is_ollama(payload: Object) -> bool:
    has_reply = "message" in payload or "response" in payload
    return has_reply and "model" in payload and isinstance(payload.get("done"), bool)


def _ollama(payload: Object) -> Reading:
    yield Said("reasoning", dig(payload, "message", "thinking") or payload.get("thinking"))
    yield Said("text", dig(payload, "message", "content") or payload.get("response"))
    if payload.get("done") is True:
        yield from _ending(payload.get("done_reason") or "stop")


def _is_llm_log(payload: Object) -> bool:
    return payload.keys() >= {"response", "model", "conversation_id"}


def _llm_log(entry: Object) -> Reading:
    if "response" not in entry:
        return
    yield Said("turn", entry.get("id"))
    yield Said("reasoning", entry.get("reasoning"))
    yield Said("text", entry["response"])
    body = entry.get("response_json")
    for place in (body, *_first(dig(body, "choices")), *_first(dig(body, "candidates"))):
        for name in ("finish_reason", "stop_reason", "finishReason", "done_reason"):
            yield from _ending(dig(place, name))
    yield from _ending(dig(body, "incomplete_details", "reason"))
    yield _DONE


def _is_event(payload: Object) -> bool:
    kind = payload.get("type")
    if payload.keys() >= {"type", "t", "format"}:
        return True
    if kind in ("text", "reasoning"):
        return isinstance(payload.get("text"), str)
    return kind in _EVENT_TYPES and "error" not in payload


def _event(payload: Object) -> Reading:
    version, kind = payload.get("format"), payload.get("type")
    if type(version) is int:
        check_format(version, "this transcript")
        yield Said("turn")
    if kind == "error":
        yield Said("error", error_in(payload), str(payload.get("cause") or "error")[:20])
    elif kind in ("stream_reset", "done"):
        yield Said(kind)
    elif kind in ("text", "reasoning") and isinstance(payload.get("text"), str):
        yield Said(kind, payload["text"])
    elif kind == "text" or "text" in payload:  # Other types may be added, but text can't be lost.
        yield Said("lost", "it is not a text event with a string for its text")


class Format(NamedTuple):
    recognises: Callable[[Object], bool]
    read: Callable[[Object], Reading]


FORMATS = {
    "openai": Format(_is_openai, _openai),
    "responses": Format(_is_responses, _responses),
    "anthropic": Format(_is_anthropic, _anthropic),
    "gemini": Format(_is_gemini, _gemini),
    "ollama": Format(_is_ollama, _ollama),
    "llm-logs": Format(_is_llm_log, _llm_log),
    "events": Format(_is_event, _event),
}


def format_of(payload: Object) -> str | None:
    return next((name for name, known in FORMATS.items() if known.recognises(payload)), None)
