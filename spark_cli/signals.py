"""What every input format is reduced to. A transcript is these, one a line."""

from dataclasses import dataclass
from typing import Any, Literal

from .events import Cause

SignalType = Literal[
    "text", "reasoning", "refusal", "stream_reset", "error", "lost", "done", "turn"
]


@dataclass(slots=True)
class Signal:
    """`text` is UTF-8: a piece of the reply, an error's message or a new turn's name.

    A format may also give `refusal` and `lost`, which a `StreamSource` turns into errors.
    """

    type: SignalType
    text: bytes = b""
    cause: Cause = "error"


DONE = Signal("done")
RESET = Signal("stream_reset")
EMPTY = Signal("error", b"the input is empty", "empty")


def signal(kind: SignalType, text: Any, cause: Cause = "error") -> Signal:
    """A signal for a field of a payload, which may be missing or hold half a surrogate pair."""
    return Signal(
        kind, text.encode(errors="surrogatepass") if isinstance(text, str) else b"", cause
    )
