"""Events as the bytes that go to stdout."""

import re
from collections.abc import Sequence
from typing import Literal

from ..events import Event, Record, encode

OutputFormat = Literal["records", "events", "sse"]

_CONTROL = re.compile(rb"\x7f|\xc2[\x80-\x9f]")


def render(events: Sequence[Event], output: OutputFormat) -> bytes:
    if output == "records":
        lines = [event.json for event in events if type(event) is Record]
    elif output == "events":
        lines = [encode(event) for event in events]
    else:
        lines = [b"event: %s\ndata: %s\n" % (e.event.encode(), encode(e)) for e in events]
    return b"\n".join([*lines, b""])


def for_terminal(json: bytes) -> bytes:
    """The same JSON, with escapes for the control characters that JSON lets through."""
    return _CONTROL.sub(lambda match: b"\\u%04x" % match[0][-1], json)
