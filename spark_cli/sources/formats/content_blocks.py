"""A bare list of content blocks, such as a dump of a message's `content`. It has no stop reason."""

import re
from typing import Any

from ...jsonio import Object
from ...signals import signal
from . import events
from .base import Format, Signals
from .blocks import read_block
from .errors import MAY_BE_TEXT

_USE: dict[str, type] = {"id": str, "name": str, "input": dict}
_SHAPES: dict[str, list[dict[str, type]]] = {
    "text": [{"text": str}],
    "output_text": [{"text": str}],
    "refusal": [{"refusal": str}],
    "thinking": [{"thinking": str}],
    "redacted_thinking": [{"data": str}],
    "reasoning": [
        {"reasoning": str},
        {"summary": list},
        {"summary": list, "content": list},
        {"extras": dict},
    ],
    "compaction": [{"content": str}, {"encrypted_content": str}],
    "message": [{"id": str, "role": str, "content": list}],
    "tool_use": [_USE],
    "server_tool_use": [_USE],
    "mcp_tool_use": [_USE],
    "tool_call": [{"id": str, "name": str, "args": dict}],
    "server_tool_call": [{"id": str, "name": str, "args": dict}],
    "function_call": [{"call_id": str, "name": str, "arguments": str}],
    "custom_tool_call": [{"call_id": str, "name": str, "input": str}],
    "web_search_call": [{"id": str, "action": dict}, {"id": str, "status": str}],
}
"""The types with which a list may open, each with the sets of members that it can have."""
_OPTIONAL_KEYS = frozenset(
    """type id index extras annotations citations logprobs parsed parsed_output parsed_arguments
    phase status signature encrypted_content cache_control caller server_name toolset_name namespace
    partial_json""".split()
)
_UNREAD_TYPES = re.compile(
    r"\w+_(call|output|result)|mcp_\w+|fallback|container_upload|image|audio|video|file|non_standard"
)


class Reader(Format):
    first_members = """annotations citations caller text:" thinking:" reasoning:" refusal:" data:"
        signature:" content:" id:" call_id:" arguments:" args:{ action:{ """ + " ".join(
        f'type:"{kind}"' for kind in _SHAPES
    )
    is_list = True

    @staticmethod
    def recognises(payload: Object) -> bool:
        """Only an exact shape counts, since a model's own list may have the same `type`."""
        keys = {key for key, value in payload.items() if value is not None} - _OPTIONAL_KEYS
        return any(keys <= shape.keys() for shape in _shapes_of(payload))

    def read(self, payload: Object) -> Signals:
        if is_block(payload):
            yield from read_block(self, payload)
        elif events.Reader.recognises(payload):  # A list of events may open with the same text.
            yield from events.Reader().read(payload)
        else:
            yield signal("error", f"an element of the list is no content block{MAY_BE_TEXT}")


def is_block(value: Any) -> bool:
    """Whether it can be a later element of the list."""
    if not isinstance(value, dict):
        return False
    kind = str(value.get("type"))
    is_unread = bool(_UNREAD_TYPES.fullmatch(kind)) and kind not in _SHAPES
    return is_unread or bool(_shapes_of(value))


def _shapes_of(block: Object) -> list[dict[str, type]]:
    return [
        shape
        for shape in _SHAPES.get(str(block.get("type")), ())
        if all(isinstance(block.get(key), kind) for key, kind in shape.items())
    ]
