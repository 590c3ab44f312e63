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
from ..jsonio import Object, dig, dumps, loads, loads_spelled

_FIELDS = {
    "prose": {"text"},
    "reasoning": {"text"},
    "partial": {"value", "open"},
    "record": {"record"},
    "problem": {"kind", "line", "reason", "text"},
    "reset": set(),
    "end": {"status", "counts", "exit_code"},
}

Key = tuple[str, str | None]
"""A document's name and identity. A later turn with the same replaces an earlier one."""


class Stored(NamedTuple):
    record: Object
    json: bytes
    """The record as it was written."""
    turn: str | None = None
    mode: str | None = None
    """None for a bare record."""
    document: str | None = None
    error_fields: list[str] | None = None


class RunEnd(NamedTuple):
    """The end of a turn of `spark ask`. It is clean if it succeeded and no record is missing."""

    turn: str | None
    key: Key
    digest: str
    via: str | None
    warnings: list[str]
    records: list[bytes]
    is_clean: bool
    start_line: bytes

    @property
    def answers(self) -> list[Object]:
        return _listed(loads_spelled(self.start_line), "answers", dict)


class Order(NamedTuple):
    """What a run of `spark ask` printed: its turns, and the header of its sheet."""

    turns: list[str]
    columns: list[str]


def with_field(json: bytes, name: str, value: Any) -> bytes:
    """An object's text with one more member, and the rest as it was."""
    return b"%s%s%s" % (json[:-1], b"," * bool(json[1:-1].strip()), dumps({name: value})[1:])


def read_stored(
    lines: Iterable[bytes], only_turn: str | None, report: Callable[[int, bytes], None]
) -> Iterator[Stored | RunEnd | Order]:
    """The records, one at a time. `report` gets each line that can't be read, and its number."""
    modes: dict[str | None, str | None] = {}
    latest_turn, is_in_turn = None, False
    run: Object = {}
    """The open turn's start event, if it is one of `spark ask`."""
    run_line, run_records = b"", list[bytes]()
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
            run, run_line, run_records = value if "document" in value else {}, line, []
            if "order" in value and only_turn is None:
                yield Order(_listed(value, "order", str), _listed(value, "columns", str))
        elif event == "end":
            if run and turn == latest_turn and only_turn in (None, turn):
                key, digest = (str(run["document"]), _name(run.get("identity"))), run.get("digest")
                is_whole = dig(value, "counts", "records") == len(run_records)
                is_clean = bool(digest) and is_whole and not value["exit_code"]
                about = str(digest or ""), _name(run.get("via")), _listed(run, "warnings", str)
                yield RunEnd(turn, key, *about, run_records, is_clean, run_line)
            is_in_turn, run = False, {}
        elif only_turn is None or turn == only_turn:
            if event == "record":
                document = _name(run.get("document")) if turn == latest_turn else None
                json = _record_in(line, value, keeps_spacing=document is not None)
                run_records += [json] * (document is not None)
                fields = _listed(value, "error_fields", str) if "error_fields" in value else None
                yield Stored(value["record"], json, turn, modes.get(turn), document, fields)
            elif event is None:
                yield Stored(value, line)


def read_into(
    view: Current,
    lines: Iterable[bytes],
    only_turn: str | None,
    report: Callable[[int, bytes], None],
) -> None:
    for found in read_stored(lines, only_turn, report):
        if isinstance(found, RunEnd):
            view.end_run(found.key, found.turn)
        elif isinstance(found, Order):
            view.put_in_order(*found)
        else:
            view.add(*found)


def _record_in(line: bytes, event: Object, keeps_spacing: bool) -> bytes:
    """An event's record, with every digit that it was written with."""
    head, mark, rest = line.partition(b',"record":')
    if mark and b"{" not in head[1:] and next(reversed(event)) == "record":  # As spark writes it.
        if keeps_spacing:
            return rest[:-1]
        compact = dumps(event["record"], len(line))
        if compact.replace(b" ", b"") == rest[:-1].replace(b" ", b""):
            return compact
    return dumps(loads_spelled(line)["record"], len(line))


def _listed(event: Object, name: str, kind: type) -> list[Any]:
    found = event.get(name)
    return [each for each in found if isinstance(each, kind)] if isinstance(found, list) else []


def _event_name(value: Object, is_in_turn: bool) -> str | None:
    event, version = value.get("event"), value.get("format")
    if event == "start" and isinstance(version, int | float):
        is_later = version > FORMAT and value.keys() <= {"event", "format", "turn"}
        return event if is_later or value.keys() >= {"turn", "mode"} else None
    if not isinstance(event, str) or event not in _FIELDS or not value.keys() >= _FIELDS[event]:
        return None
    others = value.keys() - _FIELDS[event] - {"event", "turn", "tool", "line", "error_fields"}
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
