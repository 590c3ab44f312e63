"""What a format must say about itself, and helpers for reading payloads of any shape."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from ...jsonio import Object
from ...signals import Signal

Signals = Iterator[Signal]


class Format(ABC):
    """An instance reads the payloads of one turn, and may keep state between them."""

    first_members: ClassVar[str]
    """How a body can begin: keys, each with the start of its value if a model may use the key too.

    For example, `usage id:"` is the key `usage` with any value, or `id` with a string.
    """
    ends_at_sentinel: ClassVar[bool] = False
    """Whether `data: [DONE]` ends the turn."""
    needs_whole_input: ClassVar[bool] = False
    """Whether an ending counts only if no torn payload follows it."""

    @staticmethod
    @abstractmethod
    def recognises(payload: Object) -> bool: ...

    @abstractmethod
    def read(self, payload: Object) -> Signals:
        """Errors in the shapes that all providers share are left to `errors.error_in`."""

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        """Whether a payload belongs to the next turn. `is_done`: this one has had its ending."""
        return False

    def turn_name(self, payload: Object) -> Any:
        return None


def objects(value: Any) -> list[Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def first_choice(choices: Any) -> list[Object]:
    """Several answers may interleave at any list position. Only index 0 is read."""
    return [item for item in objects(choices) if not item.get("index")][:1]
