"""An assistant's message with no response around it: LangChain's, or a completion's `message`.

It has no name among the formats, and only Python can hand one in. As text it would be a record
that a model may well be asked to write.
"""

from typing import Any

from ...jsonio import Object, dig
from ...signals import BREAK, DONE, signal
from .base import Format, Signals, left_open, objects, usage
from .blocks import is_remark, read_block
from .chat_calls import ChatCalls
from .endings import endings_in

_LANGCHAIN_TYPES = ("ai", "AIMessageChunk")
_CALL_SIGNALS = ("call", "arguments", "call_end")


class Reader(Format):
    has_common_errors = False

    def __init__(self) -> None:
        super().__init__()
        self._tool_calls = ChatCalls(self)
        self._remarks: set[Any] = set()
        """The index of each block that is a remark. Only its first piece says so."""
        self._text_id = ""

    @staticmethod
    def recognises(payload: Object) -> bool:
        if payload.get("type") in _LANGCHAIN_TYPES:
            return "content" in payload
        return payload.get("role") == "assistant" and "type" not in payload

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        is_empty_chunk = _is_chunk(payload) and not (payload["content"] or _calls_in(payload))
        return self.is_over and not is_empty_chunk

    def read(self, payload: Object) -> Signals:
        self.is_over |= not _is_chunk(payload) or payload.get("chunk_position") == "last"
        extras = payload.get("additional_kwargs") or payload
        metadata = payload.get("response_metadata")
        endings = list(endings_in(metadata)) if isinstance(metadata, dict) else []
        thoughts = (dig(extras, name) for name in ("reasoning_content", "reasoning", "thinking"))
        yield signal("reasoning", next(filter(None, thoughts), None))
        yield signal("refusal", dig(extras, "refusal"))
        content = payload.get("content")
        said = (
            found
            for block in (content if isinstance(content, list) else [content])
            for found in self._read_block(block)
        )
        if payload.get("type") in _LANGCHAIN_TYPES:  # Its content may repeat its calls.
            yield from (found for found in said if found.type not in _CALL_SIGNALS)
            calls = _calls_in(payload, any(found.cause == "length" for found in endings))
            yield from self._tool_calls.read({"tool_calls": calls}, not _is_chunk(payload))
        else:
            yield from said
            yield from self._tool_calls.read(payload, is_whole=True)
        yield from usage(payload.get("usage_metadata"))
        yield from endings

    def finish(self) -> Signals:
        """As in plain text, a cut that no stop reason reports may not show."""
        yield from self._tool_calls.finish()
        yield DONE

    def _read_block(self, block: Any) -> Signals:
        if not isinstance(block, dict):
            yield signal("text", block)
            return
        index = block.get("index")
        if isinstance(index, int | str) and (is_remark(block) or index in self._remarks):
            self._remarks.add(index)
            yield signal("remark", block.get("text"))
            return
        text_id = str(block.get("id")) if block.get("type") == "text" else ""
        if text_id.startswith("msg_") and text_id != self._text_id:  # From the Responses API.
            self._text_id = text_id
            yield BREAK
        yield from read_block(self, block)


def _is_chunk(message: Object) -> bool:
    return message.get("type") == "AIMessageChunk"


def _calls_in(message: Object, is_cut: bool = False) -> list[Object]:
    """LangChain's calls in the form of OpenAI Chat.

    It closes unfinished arguments to make `tool_calls`, so their own text is read where it is kept.
    """
    if _is_chunk(message):
        calls = objects(message.get("tool_call_chunks"))
    else:
        calls, invalid = (objects(message.get(k)) for k in ("tool_calls", "invalid_tool_calls"))
        if is_cut and calls and not invalid:
            calls[-1] = {**calls[-1], "args": left_open(calls[-1].get("args"))}
        calls += invalid
    return [
        {
            "index": call.get("index"),
            "id": call.get("id"),
            "function": {"name": call.get("name"), "arguments": call.get("args")},
        }
        for call in calls
    ]
