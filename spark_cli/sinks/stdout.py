"""The one writer of a run's stdout."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Literal

from ..events import Event, Record, encode
from .files import STDOUT, write_stdout

OutputFormat = Literal["records", "events", "sse"]

_CONTROL = re.compile(rb"\x7f|\xc2[\x80-\x9f]")


class Stdout:
    """`send` takes the bytes. A view that shares the terminal puts itself in their way."""

    def __init__(self, output: OutputFormat) -> None:
        self.send: Callable[[bytes], None] = write_stdout
        self._output = output
        self._is_terminal = os.isatty(STDOUT)

    def write(self, events: Sequence[Event]) -> None:
        if self._output == "records":
            lines = [event.json for event in events if isinstance(event, Record)]
        elif self._output == "events":
            lines = [encode(event) for event in events]
        else:
            lines = [b"event: %s\ndata: %s\n" % (e.event.encode(), encode(e)) for e in events]
        self.write_lines(lines)

    def write_lines(self, lines: list[bytes]) -> None:
        if data := b"\n".join([*lines, b""]):
            # JSON lets some control characters through, and a terminal would act on them.
            self.send(_CONTROL.sub(_escape, data) if self._is_terminal else data)


def _escape(control: re.Match[bytes]) -> bytes:
    return b"\\u%04x" % control[0][-1]
