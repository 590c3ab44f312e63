"""`--output csv`."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import Any

from ..events import Event, Record
from ..jsonio import Object, dumps, loads
from .files import STDOUT, naming
from .words import MOST_PROBLEMS, one_line, safe

_MOST_IN_MEMORY = 4 << 20
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


class Csv:
    """Without `columns`, rows wait until all their keys are known."""

    def __init__(self, columns: list[str] | None, warn: Callable[[str], None]) -> None:
        self._columns = dict.fromkeys(columns or ())
        self._warn = warn
        self._waiting = None if columns else _spool()
        self._left_out: set[str] = set()
        self._has_header = False

    def encode(self, events: Sequence[Event]) -> bytes:
        records = [event for event in events if isinstance(event, Record)]
        if not self._waiting:
            return self._rows([record.data for record in records]) if records else b""
        with naming("write to", "a temporary file"):
            for record in records:
                self._columns.update(dict.fromkeys(record.data))
                self._waiting.write(record.json + b"\n")
        return b""

    def finish(self, send: Callable[[bytes], None]) -> None:
        if self._waiting:
            with self._waiting as lines:
                lines.seek(0)
                while self._columns and (batch := list(map(loads, islice(lines, 500)))):
                    send(self._rows(batch))
        elif not self._has_header:
            send(self._rows([]))

    def _rows(self, records: Iterable[Object]) -> bytes:
        writer = csv.writer(text := io.StringIO())
        if not self._has_header:
            self._has_header = True
            writer.writerow(map(_cell, self._columns))
        for record in records:
            self._note_left_out(record)
            writer.writerow([_cell(record.get(name)) for name in self._columns])
        rows = text.getvalue()
        return (safe(rows.replace("\r\n", "\n")) if os.isatty(STDOUT) else rows).encode()

    def _note_left_out(self, record: Object) -> None:
        for name in record:
            if (
                name not in self._columns
                and name not in self._left_out
                and len(self._left_out) < MOST_PROBLEMS
            ):
                self._left_out.add(name)
                self._warn(f"spark: warning: the CSV has no column for {one_line(name[:80])}")


def _spool() -> "SpooledTemporaryFile[bytes]":
    return SpooledTemporaryFile(_MOST_IN_MEMORY)


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else dumps(value).decode()
    would_run = value.startswith(("\t", "\r")) or value.lstrip().startswith(_FORMULA_STARTS)
    return "'" * would_run + value.replace("\0", "␀")  # Many readers stop at a NUL.
