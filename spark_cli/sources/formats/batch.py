"""What the batch files share: each line is a turn, and holds a body or says why it has none."""

from abc import abstractmethod
from typing import Any

from ...jsonio import Object
from ...signals import signal
from . import format_of, formats
from .base import Format, Signals
from .errors import error_in, message_of


class Batch(Format):
    has_common_errors = False

    def __init__(self) -> None:
        super().__init__()
        self.is_over = True

    @abstractmethod
    def unpack(self, line: Object) -> tuple[Any, Any]:
        """The line's body, and its error if it has one."""

    def is_batch(self, payload: Object) -> bool:
        return True

    def turn_name(self, payload: Object) -> Any:
        return payload.get("custom_id", payload.get("key"))

    def read(self, payload: Object) -> Signals:
        body, error = self.unpack(payload)
        name = format_of(body) if isinstance(body, dict) else None
        if name:
            yield from formats()[name]().read(body)
        if error := error or (isinstance(body, dict) and error_in(body)):
            yield signal("error", message_of(error))
        elif not name:
            yield signal("error", "this line of the batch holds no reply that spark can read")
