"""The SDKs' objects as the payloads that they were made from. No SDK is imported."""

from typing import Any

from ..errors import SparkError
from ..jsonio import Object


def is_payload(chunk: object) -> bool:
    """All four SDKs build on Pydantic."""
    return isinstance(chunk, dict) or hasattr(chunk, "model_dump")


def as_payload(chunk: Any) -> Object:
    if not is_payload(chunk):
        raise SparkError(
            f"a chunk is text, bytes, a dict or an SDK's object, not {type(chunk).__name__}"
        )
    if getattr(chunk, "type", None) == "chunk":  # OpenAI's stream helper wraps each chunk so.
        chunk = chunk.chunk
    payload: Object = (
        chunk
        if isinstance(chunk, dict)
        else chunk.model_dump(mode="json", by_alias=True, exclude_none=True, warnings=False)
    )
    return payload
