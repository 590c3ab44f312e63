"""The SDKs' objects as the payloads that they were made from. No SDK is imported."""

from typing import Any

from ..errors import SparkError
from ..jsonio import Object


def is_payload(chunk: object) -> bool:
    """The SDKs and LangChain all build on Pydantic."""
    return isinstance(chunk, dict) or hasattr(chunk, "model_dump")


def as_payload(chunk: Any) -> Object:
    if isinstance(chunk, dict):
        return chunk
    if getattr(chunk, "type", None) == "chunk":  # OpenAI's stream helper wraps each chunk so.
        chunk = getattr(chunk, "chunk", chunk)
    # LangChain's messages may have bytes that are no text, which have no form in JSON.
    mode = "python" if hasattr(chunk, "response_metadata") else "json"
    try:
        payload = chunk.model_dump(mode=mode, by_alias=True, exclude_none=True, warnings=False)
    except (AttributeError, TypeError, ValueError) as error:
        raise unknown_type(chunk) from error
    if not isinstance(payload, dict):
        raise unknown_type(chunk)
    return payload


def as_message(reply: list[Any]) -> Object | None:
    """A message whose content is this list, if that is one of content blocks."""
    blocks: list[Any] = []
    for each in reply:
        if is_payload(each):
            from .formats.content_blocks import Reader, is_block

            each = as_payload(each)
            if not (is_block(each) if any(blocks) else Reader.recognises(each)):
                return None
        elif each != "":  # LangChain leaves one in front when it adds up chunks.
            return None
        blocks.append(each)
    return {"role": "assistant", "content": blocks} if any(blocks) else None


def unknown_type(chunk: object) -> SparkError:
    return SparkError(
        f"a chunk of type {type(chunk).__name__} can't be read; pass text, bytes, "
        "an assistant's message, or a provider's response or stream as its SDK gives it"
    )
