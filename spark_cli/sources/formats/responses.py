"""OpenAI Responses."""

from typing import Any

from ...jsonio import Object, dig
from ...signals import BREAK, Signal, SignalType, signal
from .base import Format, Signals, arguments, usage
from .blocks import is_remark, read_block, read_blocks
from .endings import ending
from .errors import message_of

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_DELTAS: dict[str, SignalType] = {
    "response.output_text.delta": "text",
    "response.reasoning_text.delta": "reasoning",
    "response.reasoning_summary_text.delta": "reasoning",
    "response.refusal.delta": "refusal",
}


class Reader(Format):
    first_members = """created_at completed_at sequence_number background response usage id:"
        object:" model:" output:[ type:"response."""

    def __init__(self) -> None:
        super().__init__()
        self._has_ended = False
        self._numbers: dict[str, int] = {}
        """The number of the call at each output index."""
        self._with_arguments: set[int] = set()
        self._in_remark = False
        """Whether the latest message is commentary."""

    @staticmethod
    def recognises(payload: Object) -> bool:
        return (
            str(payload.get("type")).startswith("response.") or payload.get("object") == "response"
        )

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        is_opening = (
            payload.get("type") == "response.created" or payload.get("object") == "response"
        )
        return (
            self.is_over or is_opening or (self._has_ended and str(payload.get("type")) in _DELTAS)
        )

    def read(self, payload: Object) -> Signals:
        kind, item = str(payload.get("type")), payload.get("item")
        if kind == "response.output_text.delta" and self._in_remark:
            yield signal("remark", payload.get("delta"))
        elif kind in _DELTAS:
            yield signal(_DELTAS[kind], payload.get("delta"))
        elif kind == "response.output_item.added" and dig(item, "type") == "message":
            self._in_remark = is_remark(item)
            yield BREAK
        elif kind == "response.output_item.done" and is_remark(item):
            yield signal("remark", "\n")
        elif kind == "response.output_item.done" and dig(item, "type") == "custom_tool_call":
            yield from read_block(self, payload["item"])  # Only all of it shows if it is JSON.
        elif kind in _LAST_EVENTS:
            response, self._has_ended = payload.get("response"), True
            yield from _ending(response, dig(response, "status") or kind.split(".")[1])
        elif payload.get("object") == "response":
            self.is_over = True
            yield from read_blocks(self, payload.get("output"))
            yield from _ending(payload, payload.get("status"))
        else:
            yield from self._read_call(kind, payload)

    def _read_call(self, kind: str, payload: Object) -> Signals:
        """The arguments come as deltas and then whole, several times. One copy is read."""
        index, item = str(payload.get("output_index")), payload.get("item")
        if index not in self._numbers and dig(item, "type") == "function_call":
            yield (call := self.new_call(dig(item, "name")))
            self._numbers[index] = call.call
        if not (number := self._numbers.get(index)):
            return
        if kind == "response.function_call_arguments.delta" and payload.get("delta"):
            self._with_arguments.add(number)
            yield arguments(number, payload["delta"])
        elif kind in ("response.function_call_arguments.done", "response.output_item.done"):
            given = payload.get("arguments") or dig(item, "arguments")
            if given and number not in self._with_arguments:
                self._with_arguments.add(number)
                yield arguments(number, given)
            if given or item:
                yield Signal("call_end", call=number)


def _ending(response: Any, status: Any) -> Signals:
    yield from usage(dig(response, "usage"))
    if error := dig(response, "error"):
        yield signal("error", message_of(error))
    else:
        reason = dig(response, "incomplete_details", "reason") or status
        yield from ending(reason, is_bad=reason != "completed")
