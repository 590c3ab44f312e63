"""`--output xlsx`, with XlsxWriter. A workbook is a zip file, so it is written at the end."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any

import xlsxwriter  # type: ignore[import-untyped]

from ..events import Event, Record
from ..jsonio import Object, dumps
from .files import naming
from .header import Header
from .spool import Spool
from .words import one_line, plural

# Excel's limits. A cell's is in UTF-16 units, and a sheet's rows include the header.
MOST_ROWS, MOST_COLUMNS, LONGEST_CELL, MOST_DIGITS = 1_048_576, 16_384, 32_767, 15
_COLUMN_WIDTH = 18


class Workbook:
    def __init__(
        self, header: Header, warn: Callable[[str], None], fail: Callable[[str], None]
    ) -> None:
        """`fail` is told of each loss."""
        self._header = header
        self._warn, self._fail = warn, fail
        self._waiting = Spool(header)
        self._cuts = 0
        self._first_cut = ""

    def encode(self, events: Sequence[Event]) -> bytes:
        self._waiting.add(event for event in events if isinstance(event, Record))
        return b""

    def finish(self, send: Callable[[bytes, int], None]) -> None:
        with ExitStack() as stack:
            with naming("write to", "a temporary file"):
                folder = stack.enter_context(TemporaryDirectory())
                self._save(path := os.path.join(folder, "records.xlsx"), folder)
            with open(path, "rb") as file:
                while data := file.read(1 << 16):
                    send(data, 0)

    def _save(self, path: str, folder: str) -> None:
        names = list(dict.fromkeys([*self._header.names(), *self._waiting.keys]))
        if beyond := names[MOST_COLUMNS:]:
            lost = f"{plural(len(beyond), 'column')} from {one_line(beyond[0][:80])} on"
            self._fail(f"spark: error: a sheet has {MOST_COLUMNS:,} columns, so it lacks {lost}")
        settings = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        book = xlsxwriter.Workbook(path, settings)
        self._fill(book, names[:MOST_COLUMNS], self._waiting.take_all())
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        if self._cuts:
            self._fail(
                f"spark: error: a cell holds {LONGEST_CELL:,} characters, so the workbook has "
                f"{plural(self._cuts, 'cell')} cut short, starting with {self._first_cut}"
            )

    def _fill(self, book: Any, names: list[str], records: Iterable[Object]) -> None:
        sheet, row = self._new_sheet(book, names), 0
        for record in records:
            if (row := row + 1) == MOST_ROWS:
                sheet, row = self._new_sheet(book, names), 1
                self._warn(f"spark: warning: a sheet is full, so the rows go on in {sheet.name}")
            for column, name in enumerate(names):
                if (value := record.get(name)) is not None:
                    self._write(sheet, row, column, value)

    def _new_sheet(self, book: Any, names: list[str]) -> Any:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, max(0, len(names) - 1), _COLUMN_WIDTH)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for column, name in enumerate(names):
            self._write(sheet, 0, column, name)
        return sheet

    def _write(self, sheet: Any, row: int, column: int, value: Any) -> None:
        text = value if isinstance(value, str) else dumps(value).decode()
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif not isinstance(value, str | list | dict) and _fits_a_cell(text):
            sheet.write_number(row, column, _Number(text))
        else:
            if len(units := text.encode("utf-16-le")) > 2 * LONGEST_CELL:
                text = units[: 2 * LONGEST_CELL].decode("utf-16-le", "ignore")
                place = xlsxwriter.utility.xl_rowcol_to_cell(row, column)
                self._cuts, self._first_cut = self._cuts + 1, self._first_cut or place
            sheet.write_string(row, column, text)


class _Number(float):
    def __format__(self, spec: str) -> str:
        """The library would write 16 digits, and some doubles need 17."""
        return repr(self).removesuffix(".0")


def _fits_a_cell(number: str) -> bool:
    """A number that Excel would round, such as a long id, is kept as text."""
    if number.lstrip("-").isdigit():
        return len(number.lstrip("-")) <= MOST_DIGITS
    size = abs(double := float(number))
    is_in_range = not size or sys.float_info.min <= size < 1e308
    return is_in_range and Decimal(repr(double)) == Decimal(number)
