"""Reads back what spark wrote: records, events or a log, in any mix.

A record may have a field named `event` too. So a line is an event only if it has an event's whole
shape, and if it belongs to a turn or could hardly be anything else.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ..core.records.current import Current, mode_of
from ..decoding import Decoder, lines_of
from ..errors import check_format
from ..events import FORMAT
from ..jsonio import Object, dumps, loads, loads_spelled

_FIELDS = {
    "prose": {"text"},
    "reasoning": {"text"},
    "partial": {"value", "open"},
    "record": {"record"},
    "problem": {"kind", "line", "reason", "text"},
    "reset": set(),
    "end": {"status", "counts", "exit_code"},
}
_NUMBERS_TO_ZEROS = bytes.maketrans(b"123456789.E", b"0000000000e")


class Stored(NamedTuple):
    record: Object
    turn: str | None
    mode: str | None
    """None for a bare record."""
    line: bytes
    is_bare: bool = False
    document: str | None = None

    @property
    def json(self) -> bytes:
        if self.is_bare:
            return self.line
        zeros = self.line.translate(_NUMBERS_TO_ZEROS)
        is_exact = b"0" * 17 not in zeros and b"0e-000" not in zeros  # Or a double may round it.
        return dumps(
            self.record if is_exact else loads_spelled(self.line)["record"], len(self.line)
        )

    @property
    def written(self) -> bytes:
        """The record byte for byte, if its line is as spark wrote it."""
        head = b'{"event":"record","turn":%s,"record":' % dumps(self.turn)
        is_ours = self.line.startswith(head) and len(loads(self.line)) == 3
        return self.line[len(head) : -1] if is_ours else self.json


class RunEnd(NamedTuple):
    """The end of a turn of `spark ask`. It is clean if it succeeded and no record is missing."""

    turn: str | None
    start: Object
    """The turn's start event."""
    counts: Object
    is_clean: bool

    @property
    def key(self) -> tuple[str, str | None]:
        """The document's name and identity. A later run with the same replaces this one."""
        return str(self.start["document"]), _name(self.start.get("identity"))

    @property
    def digest(self) -> str:
        return str(self.start.get("digest"))

    def listed(self, name: str, kind: type) -> list[Any]:
        """The elements of a list in the start event."""
        found = self.start.get(name)
        return [each for each in found if isinstance(each, kind)] if isinstance(found, list) else []


def with_field(json: bytes, name: str, value: Any) -> bytes:
    """An object's text with one more member, and the rest as it was."""
    return b"%s%s%s" % (json[:-1], b"," * bool(json[1:-1].strip()), dumps({name: value})[1:])


def read_stored(
    lines: Iterable[bytes], only_turn: str | None, report: Callable[[int, bytes], None]
) -> Iterator[Stored | RunEnd]:
    """The records, one at a time. `report` gets each line that can't be read, and its number."""
    modes: dict[str | None, str | None] = {}
    latest_turn, is_in_turn = None, False
    run: Object = {}
    """The open turn's start event, if it is one of `spark ask`."""
    run_records = 0
    for number, text in enumerate(lines_of(Decoder().texts(lines)), 1):
        # Files that are joined may each have had a BOM. Bad bytes cost only their own line.
        line = text.lstrip("\ufeff").encode(errors="surrogatepass").strip().removeprefix(b"data: ")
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
            run, run_records = value if "document" in value else {}, 0
        elif event == "end":
            if run and turn == latest_turn and only_turn in (None, turn):
                counts = value["counts"] if isinstance(value["counts"], dict) else {}
                is_clean = not value["exit_code"] and counts.get("records") == run_records
                yield RunEnd(turn, run, counts, is_clean)
            is_in_turn, run = False, {}
        elif only_turn is None or turn == only_turn:
            if event == "record":
                document = _name(run.get("document")) if turn == latest_turn else None
                run_records += document is not None
                yield Stored(value["record"], turn, modes.get(turn), line, document=document)
            elif event is None:
                yield Stored(value, None, None, line, is_bare=True)


def read_into(
    view: Current,
    lines: Iterable[bytes],
    only_turn: str | None,
    report: Callable[[int, bytes], None],
) -> None:
    for stored in read_stored(lines, only_turn, report):
        if isinstance(stored, RunEnd):
            view.end_run(stored.key, stored.turn)
        else:
            view.add(stored.record, stored.json, stored.turn, stored.mode, stored.document)


def _event_name(value: Object, is_in_turn: bool) -> str | None:
    event, version = value.get("event"), value.get("format")
    if event == "start" and isinstance(version, int | float):
        is_later = version > FORMAT and value.keys() <= {"event", "format", "turn"}
        return event if is_later or value.keys() >= {"turn", "mode"} else None
    if not isinstance(event, str) or event not in _FIELDS or not value.keys() >= _FIELDS[event]:
        return None
    others = value.keys() - _FIELDS[event] - {"event", "turn", "tool", "line"}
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
