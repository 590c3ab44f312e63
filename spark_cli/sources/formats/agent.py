"""What the agent CLIs share: only the end of a run shows which message was its answer."""

from typing import Any

from ...signals import DONE, signal
from .base import Format, Signals


class Agent(Format):
    has_common_errors = False  # A failed command or a retry is not a failed run.

    def __init__(self) -> None:
        super().__init__()
        self.message: list[str] = []
        """The pieces of the latest message, which may turn out to be only a remark."""

    def add(self, piece: Any) -> None:
        if isinstance(piece, str):
            self.message.append(piece)

    def as_remark(self) -> Signals:
        if self.message:
            yield signal("remark", "".join(self.message) + "\n")
        self.message = []

    def as_answer(self) -> Signals:
        yield from (signal("text", "".join(self.message)), DONE)
        self.message = []

    def finish(self) -> Signals:
        return self.as_remark()
