"""Reads back what spark wrote: records, events or a log, in any mix."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from ..events import check_format
from ..jsonio import Object, dumps, loads
from .utf8 import refuse_utf16

_FIELD_OF_EVENT = {
    "start": "format",
    "prose": "text",
    "reasoning": "text",
    "partial": "open",
    "record": "record",
    "problem": "reason",
    "reset": "event",
    "end": "counts",
}


class Stored(NamedTuple):
    record: Object
    turn: str | None
    mode: str | None
    """None for a bare record."""
    written: bytes | None = None

    @property
    def json(self) -> bytes:
        return self.written or dumps(self.record)


def read_stored(
    lines: Iterable[bytes], only_turn: str | None, report: Callable[[int, bytes], None]
) -> Iterator[Stored]:
    """The records, one at a time. `report` gets each line that can't be read, and its number."""
    modes: dict[str | None, str | None] = {}
    latest_turn = None
    for number, line in enumerate(chain.from_iterable(map(bytes.splitlines, lines)), 1):
        if number == 1:
            refuse_utf16(line)
        line = line.removeprefix(codecs.BOM_UTF8).strip().removeprefix(b"data: ")
        if not line or line.startswith(b"event: "):
            continue
        try:
            value = loads(line)
        except ValueError:
            value = None
        if not isinstance(value, dict):
            report(number, line)
            continue
        event = _event_name(value)
        if event is None and latest_turn is not None and value.keys() >= {"event", "turn"}:
            report(number, line)
            continue
        turn = None if event is None else _name(value.get("turn", latest_turn))
        if event == "start":
            check_format(value["format"], "this")
            latest_turn = turn
        if only_turn is not None and turn != only_turn:
            continue
        if event == "start":
            modes[turn] = _name(value.get("mode"))
        elif event == "record":
            yield Stored(value["record"], turn, modes.get(turn))
        elif event is None:
            yield Stored(value, None, None, line)


def _event_name(value: Object) -> str | None:
    """A raw record may have a field named event too, so the rest of the shape must match."""
    event = value.get("event")
    if not isinstance(event, str) or _FIELD_OF_EVENT.get(event) not in value:
        return None
    if event == "record":
        return event if isinstance(value["record"], dict) else None
    if event in ("reset", "prose", "reasoning"):
        return event if value.keys() <= {"event", "text", "turn"} else None
    return event


def _name(value: Any) -> str | None:
    return None if value is None else str(value)
