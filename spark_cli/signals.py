"""What every input format is reduced to. A transcript is these, one a line."""

from dataclasses import dataclass
from typing import Literal


@dataclass(slots=True)
class Signal:
    """`text` is valid UTF-8: a piece of the reply, an error's message or a new turn's name."""

    type: Literal["text", "reasoning", "stream_reset", "error", "done", "turn"]
    text: bytes = b""
    cause: str = "error"
    """For an error, its kind in a word."""


DONE = Signal("done")
RESET = Signal("stream_reset")
EMPTY = Signal("error", b"the input is empty", "empty")
