"""Tells a table's format, and checks that it has the fields."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import AnyStr

from ..decoding import decoded
from ..errors import SparkError
from ..jsonio import Object, dumps
from ..sinks.header import Header
from ..sinks.words import one_line
from .csv_rows import CsvRows
from .json_rows import json_rows
from .row import Field, Row, without

_FROM_PARQUET = "duckdb -c \"COPY (FROM read_parquet('{}')) TO '/dev/stdout' (FORMAT json)\""
_NO_TEXT = {
    b"PK\x03\x04": ("a workbook or a zip file", "in2csv -I {}"),
    b"\xd0\xcf\x11\xe0": ("a workbook", "in2csv -I {}"),
    b"PAR1\x15": ("a Parquet file", _FROM_PARQUET),
    b"\x1f\x8b": ("a gzip file", "gzip -dc {}"),
}
_JSON = re.compile(r"\s*(?:\{|(?P<list>\[)\s*[{\]])")
_TELLING_BYTES = 5
_MOST_PEEKED = 1 << 20
_MOST_LISTED = 40
_MOST_HELD = 1000


class EmptyTable(SparkError):
    """The input is blank, which a table with no rows is not."""


class Tables:
    """Reads the `count` tables of one run."""

    def __init__(
        self, names: Sequence[str], encoding: str | None, header: Header, count: int
    ) -> None:
        if not all(name.strip() for name in names):
            raise SparkError("--field needs the name of a column")
        self.fields = [Field(name) for name in dict.fromkeys(names)]
        self.header = header
        self.warnings: list[str] = []
        """Lines for stderr, about the tables that have been read to their end."""
        self._encoding = encoding
        self.header.is_complete &= count == 1

    def rows(self, data: Iterable[bytes], name: str, leaves_out_field: bool) -> Iterator[Row]:
        start, data = _peek(data, b"")
        _refuse_binary(start, name)
        head, chunks = _peek(decoded(data, self._encoding), "")
        if not head.strip():
            raise EmptyTable("the input is empty")
        if "\0" in head[:4]:
            order = "be" if head.startswith("\0") else "le"
            raise SparkError(f"this is not UTF-8 text; try --encoding utf-16-{order}")
        if not (json := _JSON.match(head)):
            # Only the first line may be no JSON, as when it is a comment or a torn row.
            head, chunks = _peek(chunks, "", lambda head: _first_line(head)[1])
            first, below = _first_line(head)
            if len(first) > _MOST_PEEKED:
                raise SparkError("this is no table: its first line is over 1 MiB, and no JSON row")
            json = None if CsvRows([first], self.fields).has_header else _JSON.match(below)
        if json:
            self.header.is_complete = False
            return self._checked(json_rows(chunks, is_list=bool(json["list"])))
        return self._csv_rows(CsvRows(chunks, self.fields), name, leaves_out_field)

    def _csv_rows(self, table: CsvRows, name: str, leaves_out_field: bool) -> Iterator[Row]:
        columns = table.columns
        if not table.has_header:
            lacking = [field for field in self.fields if field.column_in(columns) is None]
            raise _no_such_field(lacking or self.fields, columns)
        left_out = self.fields[0].find(columns)[0] * leaves_out_field
        self.header.labels_of(without(table.in_sheet, left_out))
        self.header.is_complete &= table.is_regular
        yield from self._checked(iter(table))
        if line := table.first_short_line:
            words = "this row has too few cells, and others may too; the rest were taken as empty"
            self.warnings.append(f"{one_line(name)}:{line}: warning: {words}")

    def _checked(self, rows: Iterator[Row]) -> Iterator[Row]:
        """The first rows wait until each field has shown up, so that a typo costs nothing."""
        unseen, held, columns = self.fields, list[Row](), dict[str, object]()
        for row in rows:
            if not held:
                _refuse_whole_table(row.cells, self.fields[0])
            held.append(row)
            if not (unseen := [field for field in unseen if not field.find(row.cells)[0]]):
                break
            columns.update(dict.fromkeys(row.cells if len(columns) <= _MOST_LISTED else ()))
            if len(held) > _MOST_HELD:
                yield held.pop(0)
        if unseen and columns:
            raise _no_such_field(unseen, columns)
        yield from chain(held, rows)


def _peek(
    chunks: Iterable[AnyStr], head: AnyStr, telling: Callable[[AnyStr], AnyStr] = lambda head: head
) -> tuple[AnyStr, Iterator[AnyStr]]:
    """Enough of the start for its `telling` part to show the format, and all the chunks."""
    chunks = iter(chunks)
    for chunk in chunks:
        head += chunk
        if len(telling(head).strip()) >= _TELLING_BYTES or len(head) > _MOST_PEEKED:
            break
    return head, chain([head], chunks)


def _first_line(text: str) -> tuple[str, str]:
    first, *below = re.split(r"[\r\n]", text.lstrip(), maxsplit=1)
    return first, "".join(below)


def _refuse_binary(head: bytes, name: str) -> None:
    for mark, (kind, command) in _NO_TEXT.items():
        if head.startswith(mark):
            path = "FILE" if name == "<stdin>" or shlex.quote(name) != name else name
            remedy = f"convert it, as with: {command.format(path)} | spark …"
            raise SparkError(f"this is {kind}; {remedy}")


def _refuse_whole_table(first: Object, field: Field) -> None:
    """One object may hold all the rows, in a list or a column at a time."""
    value = field.find(first)[1]
    if (
        isinstance(value, dict)
        and all(map(str.isdigit, value))
        and any(isinstance(each, str) for each in value.values())
        and all(isinstance(cell, dict) and cell.keys() == value.keys() for cell in first.values())
    ):
        raise SparkError('it has an object for each column; in pandas, use orient="records"')
    if value is None and len(first) == 1:
        ((name, rows),) = first.items()
        if isinstance(rows, list) and rows and isinstance(rows[0], dict) and field.find(rows[0])[0]:
            command = shlex.join(["jq", "-c", f".{dumps(name).decode()}[]"])
            raise SparkError(f"its rows are inside {name}; take them out with: {command}")


def _no_such_field(fields: Sequence[Field], columns: Object) -> SparkError:
    listed = [name[:80] for name in columns][:_MOST_LISTED] + ["…"] * (len(columns) > _MOST_LISTED)
    wanted = " or ".join(field.name for field in fields)
    return SparkError(f"no row has the field {wanted}; the columns are {', '.join(listed)}")
