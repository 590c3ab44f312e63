"""What a format must say about itself, and helpers for reading payloads of any shape."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from ...events import Usage
from ...jsonio import Object, container_in, dig, dumps
from ...signals import Signal, signal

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
    is_list: ClassVar[bool] = False
    """Whether a turn is one JSON list. Its payloads are then recognised only inside a list."""
    has_resets: ClassVar[bool] = False
    has_common_errors: ClassVar[bool] = True
    """Whether a payload in which `errors.error_in` finds a message fails the turn."""

    def __init__(self) -> None:
        self.is_sse = False
        self.is_alone = True
        """The payload is a document of its own: neither an SSE event nor in an array."""
        self.is_over = False
        """Nothing more can belong to this turn, not even an error."""
        self.has_sentinel = False
        self._calls = 0

    @staticmethod
    @abstractmethod
    def recognises(payload: Object) -> bool: ...

    @abstractmethod
    def read(self, payload: Object) -> Signals: ...

    def only_text(self, payload: Object) -> str | None:
        """Fast path: the text of a payload in mid-reply, if it plainly says nothing else."""
        return None

    def finish(self) -> Signals:
        """What was held back, at the end of the turn."""
        return iter(())

    def starts_turn(self, payload: Object, is_done: bool) -> bool:
        """Whether a later payload begins the next turn. `is_done`: this one had its ending."""
        return self.is_over

    def turn_name(self, payload: Object) -> Any:
        return None

    def is_batch(self, payload: Object) -> bool:
        return False

    def new_call(self, name: Any) -> Signal:
        self._calls += 1
        return signal("call", name, call=self._calls)

    def whole_call(self, name: Any, given: Any, is_cut: bool = False) -> Signals:
        """`is_cut`: the provider has closed what is only half the arguments."""
        yield (call := self.new_call(name))
        yield arguments(call.call, left_open(given) if is_cut else given)
        yield Signal("call_end", call=call.call)

    def custom_call(self, name: Any, given: Any) -> Signals:
        """A custom tool takes free text, such as code, which is read only if it starts like JSON.

        If that is not valid, it goes on as one string, so nothing inside it can pass for a record.
        """
        text = arguments(0, given).text
        if not re.match(r"\s*(\[\s*)?\{", text):
            yield signal("warning", f"the input of the custom tool {name} is no JSON object")
        elif container_in(text) is None:
            yield from self.whole_call(name, dumps(text).decode())
        else:
            yield from self.whole_call(name, given)


def arguments(call: int, given: Any) -> Signal:
    """Some providers give JSON text, and some the decoded value."""
    text = given if given is None or isinstance(given, str) else dumps(given).decode()
    return signal("arguments", text, call=call)


def left_open(given: Any) -> str:
    """Arguments without their closing brace, so that they can't pass for whole."""
    return dumps(given or {}).decode()[:-1]


def usage(
    counts: Any, input_name: str = "input_tokens", output_name: str = "output_tokens"
) -> Signals:
    found = [
        count if type(count := dig(counts, name)) is int else None
        for name in (input_name, output_name)
    ]
    if found != [None, None]:
        yield Signal("usage", usage=Usage(*found))


def objects(value: Any) -> list[Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def first_choice(choices: Any) -> list[Object]:
    """Several answers may interleave at any list position. Only index 0 is read."""
    return [item for item in objects(choices) if not item.get("index")][:1]
