"""Reads back what spark wrote: records, events or a log, in any mix.

A record may have a field named `event` too. So a line is an event only if it has an event's whole
shape, and if it belongs to a turn or could hardly be anything else.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from ..core.records.current import mode_of
from ..events import FORMAT, check_format
from ..jsonio import Object, dumps, loads, loads_spelled
from .utf8 import refuse_utf16

_FIELDS = {
    "prose": {"text"},
    "reasoning": {"text"},
    "partial": {"value", "open"},
    "record": {"record"},
    "problem": {"kind", "line", "reason", "text"},
    "reset": set(),
    "end": {"status", "counts", "exit_code"},
}
_MAY_BE_ROUNDED = re.compile(rb"[\d.]{17}|\d[eE]-\d{3}")


class Stored(NamedTuple):
    record: Object
    turn: str | None
    mode: str | None
    """None for a bare record."""
    line: bytes
    is_bare: bool = False

    @property
    def json(self) -> bytes:
        if self.is_bare:
            return self.line
        is_exact = not _MAY_BE_ROUNDED.search(self.line)
        return dumps(
            self.record if is_exact else loads_spelled(self.line)["record"], len(self.line)
        )

    def labelled(self) -> bytes:
        """`json` with `_turn`, unless the record has no turn or was already given that field."""
        if self.turn is None or "_turn" in self.record:
            return self.json
        return b"%s%s%s" % (
            self.json[:-1],
            b"," * bool(self.record),
            dumps({"_turn": self.turn})[1:],
        )


def read_stored(
    lines: Iterable[bytes], only_turn: str | None, report: Callable[[int, bytes], None]
) -> Iterator[Stored]:
    """The records, one at a time. `report` gets each line that can't be read, and its number."""
    modes: dict[str | None, str | None] = {}
    latest_turn, is_in_turn = None, False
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
        event = _event_name(value, is_in_turn) if isinstance(value, dict) else None
        if not isinstance(value, dict) or (not event and _is_damaged_event(value, modes)):
            report(number, line)
            continue
        turn = None if event is None else _name(value.get("turn", latest_turn))
        if event == "start":
            check_format(value["format"], "this")
            latest_turn, is_in_turn, modes[turn] = turn, True, _name(value.get("mode"))
        elif event == "end":
            is_in_turn = False
        elif only_turn is None or turn == only_turn:
            if event == "record":
                yield Stored(value["record"], turn, modes.get(turn), line)
            elif event is None:
                yield Stored(value, None, None, line, is_bare=True)


def _event_name(value: Object, is_in_turn: bool) -> str | None:
    event, version = value.get("event"), value.get("format")
    if event == "start" and isinstance(version, int | float):
        is_later = version > FORMAT and value.keys() <= {"event", "format", "turn"}
        return event if is_later or value.keys() >= {"turn", "mode"} else None
    if not isinstance(event, str) or event not in _FIELDS or not value.keys() >= _FIELDS[event]:
        return None
    others = value.keys() - _FIELDS[event] - {"event", "turn", "tool"}
    if event == "record":
        record = value["record"]
        if not isinstance(record, dict):
            return None
        is_ours = is_in_turn or (not others and ("turn" in value or mode_of(record) != "raw"))
        return event if is_ours else None
    if event in ("reset", "prose", "reasoning", "partial"):
        return event if is_in_turn and not others else None
    return event if is_in_turn or isinstance(value.get("counts"), dict) else None


def _is_damaged_event(value: Object, turns: dict[str | None, Any]) -> bool:
    """In a log, a line that names an event and a turn is no record, even if it is misspelled."""
    return bool(turns) and value.keys() >= {"event", "turn"}


def _name(value: Any) -> str | None:
    return None if value is None else str(value)
