"""The lines of a transcript."""

from typing import Any, get_args

from ...errors import check_format
from ...events import Cause
from ...jsonio import Object, dig
from ...signals import Signal, signal
from .base import Format, Signals, usage
from .errors import error_in


class Reader(Format):
    first_members = """t format text:" type:"text" type:"reasoning" type:"stream_reset" type:"error"
        type:"done" """
    ends_at_sentinel = has_resets = True

    @staticmethod
    def recognises(payload: Object) -> bool:
        kind = payload.get("type")
        if payload.keys() >= {"type", "t", "format"}:
            return True
        if kind in ("text", "reasoning"):
            return isinstance(payload.get("text"), str)
        return kind in ("stream_reset", "error", "done") and "error" not in payload

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        has_text = payload.get("type") in ("text", "reasoning") and bool(payload.get("text"))
        return type(payload.get("format")) is int or (is_done and has_text)

    def turn_name(self, payload: Object) -> Any:
        return payload.get("turn")

    def is_batch(self, payload: Object) -> bool:
        return payload.get("batch") is True

    def read(self, payload: Object) -> Signals:
        check_format(payload.get("format"), "this transcript")
        kind, cause, call = payload.get("type"), dig(payload, "cause"), payload.get("call")
        if kind == "error":
            yield signal("error", error_in(payload), cause if cause in get_args(Cause) else "error")
        elif kind in ("stream_reset", "done"):
            yield Signal(kind, is_reported=payload.get("reported") is True)
        elif kind in ("text", "reasoning") and isinstance(payload.get("text"), str):
            yield signal(kind, payload["text"])
        elif (
            kind == "text" or "text" in payload
        ):  # Other types may be added, but text can't be lost.
            yield signal("lost", "it is not a text event with a string for its text")
        elif kind in ("call", "arguments", "call_end") and isinstance(call, int):
            yield signal(kind, payload.get("tool" if kind == "call" else "arguments"), call=call)
        elif kind == "warning":
            yield signal(kind, payload.get("message"))
        elif kind == "usage":
            yield from usage(payload)
