"""`--output csv`."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from ..events import Event, Record
from ..jsonio import Object, dumps
from .files import STDOUT, is_regular
from .header import Header
from .spool import Spool
from .words import MOST_PROBLEMS, one_line, safe

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_PLAIN_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
# A spreadsheet may split at a semicolon or a tab, and the csv module can't be told to quote those.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


class Csv:
    """Unless the header is complete, rows wait until all their keys are known."""

    def __init__(self, header: Header, warn: Callable[[str], None]) -> None:
        self._header = header
        self._warn = warn
        self._is_terminal = os.isatty(STDOUT)
        self._waiting = Spool(header)
        self._columns: dict[str, None] = {}
        """Those in the header, once it is written."""
        self._left_out: set[str] = set()

    def encode(self, events: Sequence[Event]) -> bytes:
        records = [event for event in events if isinstance(event, Record)]
        if records and self._header.is_complete:
            return self._rows(map(self._header.by_column, records))
        self._waiting.add(records)
        return b""

    def finish(self, send: Callable[[bytes, int], None]) -> None:
        """A pipe gets one row at a time, so that it is known which rows it took."""
        send(self._rows([]), 0)
        records, size = self._waiting.take_all(), 500 if is_regular(STDOUT) else 1
        while batch := list(islice(records, size)):
            send(self._rows(batch), len(batch))

    def _rows(self, records: Iterable[Object]) -> bytes:
        lines = [] if self._columns else self._start()
        for record in records if self._columns else ():
            self._note_left_out(record)
            lines.append(_line(map(record.get, self._columns)))
        rows = "".join(lines)
        return (safe(rows.replace("\r\n", "\n")) if self._is_terminal else rows).encode()

    def _start(self) -> list[str]:
        self._columns = dict.fromkeys([*self._header.names(), *self._waiting.keys])
        return [_line(self._columns)] if self._columns else []

    def _note_left_out(self, record: Object) -> None:
        for name in record:
            if (
                name not in self._columns
                and name not in self._left_out
                and len(self._left_out) < MOST_PROBLEMS
            ):
                self._left_out.add(name)
                self._warn(f"spark: warning: the CSV has no column for {one_line(name[:80])}")


def _line(values: Iterable[Any]) -> str:
    """A lone empty cell is quoted too, or its row would pass for a blank line."""
    cells = map(_cell, values)
    quoted = ('"' + c.replace('"', '""') + '"' if _NEEDS_QUOTES.search(c) else c for c in cells)
    return (",".join(quoted) or '""') + "\r\n"


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return dumps(value, None if isinstance(value, list | dict) else 0).decode()
    would_run = value.startswith(("\t", "\r")) or value.lstrip().startswith(_FORMULA_STARTS)
    mark = "'" if would_run and not _PLAIN_NUMBER.fullmatch(value) else ""
    return mark + value.replace("\0", "␀")  # Many readers stop at a NUL.
