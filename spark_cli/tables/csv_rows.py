"""The rows of a CSV with commas, semicolons or tabs."""

import csv
from collections.abc import Iterable, Iterator, Sequence

from ..jsonio import MAX_BYTES
from .csv_header import take_header
from .lines import Lines
from .row import Field, Row

_MOST_QUOTED = 1 << 20


class CsvRows:
    """Reads up to the header at once. If there is none, `columns` is the likeliest row."""

    def __init__(self, chunks: Iterable[str], fields: Sequence[Field]) -> None:
        csv.field_size_limit(MAX_BYTES)
        self._lines = Lines(chunks)
        self._header = take_header(self._lines, fields)
        self._names = _distinct(self._header.cells)
        self.has_header = self._header.has_fields
        self.columns = [
            new for new, old in zip(self._names, self._header.cells, strict=True) if old
        ]
        """A column that has no name in the header is not among these."""
        self.is_regular = self.columns == self._names
        self.first_short_line: int | None = None

    def __iter__(self) -> Iterator[Row]:
        """A lost quote lets a row swallow those below it, or spill its cell over them. So after a
        bad quote, reading goes on from the next line, and bits of rows count as more of the damage.
        """
        lines, width = self._lines, len(self._names)
        header = "".join(self._header.lines).rstrip()
        reader = csv.reader(lines, **self._header.dialect)
        damaged: Row | None = None
        while True:
            line = lines.number
            try:
                cells = next(reader)
            except csv.Error as error:
                damaged = damaged or Row(line, {}, _in_words(error))
                _add_text(damaged, lines.keep(1))
                continue
            except StopIteration:
                break
            text = lines.keep(len(lines.taken))
            if damaged and len(cells) < width:
                _add_text(damaged, text)
                continue
            if damaged:
                yield damaged
                damaged = None
            if any(cells[width:]):
                damage = f"it has {len(cells)} cells, and the header has {width}"
                damaged = Row(line, {}, damage, text)
            elif any(map(str.strip, cells)) and text.lstrip("\ufeff").rstrip() != header:
                yield Row(line, self._by_name(cells, line), size=len(text))
        if damaged:
            yield damaged

    def _by_name(self, cells: list[str], line: int) -> dict[str, str]:
        """Some programs leave out the empty cells that end a row."""
        if lacking := self._names[len(cells) :]:
            cells += [""] * len(lacking)
            if self.first_short_line is None and self.columns[-1] in lacking:
                self.first_short_line = line
        named = dict(zip(self._names, cells, strict=False))
        if self.is_regular:
            return named
        return {name: cell for name, cell in named.items() if cell or name in self.columns}


def _distinct(given: list[str]) -> list[str]:
    """The columns' names. No cell is lost for want of a name of its own."""
    names: dict[str, None] = {}
    for number, name in enumerate(given, 1):
        new = name
        while not new or new in names or (new != name and new in given):
            new = f"{new or 'column'}_{number}"
        names[new] = None
    return list(names)


def _add_text(row: Row, text: str) -> None:
    if len(row.text) < _MOST_QUOTED:
        row.text += text


def _in_words(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell is over {MAX_BYTES >> 20} MiB, or its quote is never closed"
    if "expected" in str(error):
        return "a quote is missing around a cell, or one inside it is not doubled"
    return str(error)
