"""The typed blocks of which a whole reply is made.

Anthropic, Responses, Interactions, Cohere and LangChain differ here in little but their names.
"""

from typing import Any

from ...jsonio import Object
from ...signals import BREAK, signal
from .base import Format, Signals, objects

_ARGUMENTS_KEY = {"tool_use": "input", "tool_call": "args", "function_call": "arguments"}


def read_blocks(reader: Format, blocks: Any, is_cut: bool = False) -> Signals:
    """`is_cut`: the reply reached its limit, and so its last block may be unfinished."""
    for block in (blocks := objects(blocks)):
        yield from read_block(reader, block, is_cut and block is blocks[-1])


def read_block(reader: Format, block: Object, is_cut: bool = False) -> Signals:
    kind = str(block.get("type", "text"))
    parts = objects(block.get("summary")) + objects(block.get("content"))
    if is_remark(block):
        yield from (signal("remark", part.get("text")) for part in (block, *parts))
        yield from (signal("refusal", part.get("refusal")) for part in parts)
        yield from (signal("remark", "\n"), BREAK)
    elif kind in ("text", "output_text", "refusal"):
        yield from (signal("text", block.get("text")), signal("refusal", block.get("refusal")))
    elif kind in ("thinking", "reasoning", "thought"):
        yield signal("reasoning", block.get(kind))
        yield from (signal("reasoning", part.get("text")) for part in (block, *parts))
    elif kind == "model_output":
        yield from read_blocks(reader, parts)
    elif kind not in ("redacted_thinking", "fallback"):  # After these the same text goes on.
        yield BREAK
        if kind == "message":
            yield from read_blocks(reader, parts)
        elif kind in _ARGUMENTS_KEY:
            # LangChain leaves the input of a call that was streamed as text, in `partial_json`.
            given = block.get("partial_json") or block.get(_ARGUMENTS_KEY[kind])
            yield from reader.whole_call(block.get("name"), given, is_cut)
        elif kind == "custom_tool_call":
            yield from reader.custom_call(block.get("name"), block.get("input"))
        elif kind == "invalid_tool_call":
            yield signal("error", f"the call to {block.get('name')} is not valid")


def is_remark(block: Any) -> bool:
    return isinstance(block, dict) and block.get("phase") == "commentary"
