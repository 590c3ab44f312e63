"""What every input format is reduced to. A transcript is these, one a line."""

from dataclasses import dataclass
from typing import Any, Literal

from .events import Cause, Usage

SignalType = Literal[
    "turn",
    "text",
    "reasoning",
    "call",
    "arguments",
    "call_end",
    "usage",
    "warning",
    "stream_reset",
    "error",
    "done",
    # A format may also give these two, which a `StreamSource` turns into errors.
    "refusal",
    "lost",
    # And these two, which it turns into reasoning and a newline.
    "remark",
    "break",
]


@dataclass(slots=True)
class Signal:
    """`text` is a piece of the reply or of arguments, a message, or a name."""

    type: SignalType
    text: str = ""
    cause: Cause = "error"
    call: int = 0
    """Which of the turn's tool calls this is about."""
    usage: Usage | None = None
    is_batch: bool = False
    """The turn is a line of a batch file, so its name is the user's own."""
    is_reported: bool = False
    """For `done`: the provider gave a normal stop reason, so no token limit is hidden."""


MESSAGES: dict[Cause, str] = {
    "error": "the reply failed",
    "refusal": "the model refused",
    "length": "the reply reached its token limit",
    "cut": "the reply was cut off",
    "gap": "a part of the stream can't be read",
    "empty": "the input is empty",
    "broken": "the stream stopped without an ending (a broken connection)",
}

DONE = Signal("done")
STOPPED = Signal("done", is_reported=True)
RESET = Signal("stream_reset")
BREAK = Signal("break")
"""Any text that follows is no continuation of the text so far, and starts on a new line."""
EMPTY = Signal("error", MESSAGES["empty"], "empty")


def signal(kind: SignalType, text: Any, cause: Cause = "error", call: int = 0) -> Signal:
    """A signal for a field of a payload, which may be missing."""
    return Signal(kind, text if isinstance(text, str) else "", cause, call)
