"""The rows of a CSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..jsonio import MAX_BYTES
from .csv_header import take_header
from .lines import Lines
from .row import Field, Row

_BACKSLASHES = 'its quotes are escaped as \\", but in CSV they are doubled'
_AMBIGUOUS = "it is ambiguous whether the quote on line {:,} is text, or opens a cell"
_DOUBLED_QUOTE = re.compile(r'""(?<!""")\w')  # Unquoted text has them too, but as "" or """.


class CsvRows:
    """Reads up to the header at once. If there is none, `columns` is the likeliest row."""

    def __init__(self, chunks: Iterable[str], fields: Sequence[Field]) -> None:
        csv.field_size_limit(MAX_BYTES)
        self._lines = Lines(chunks)
        self._header = take_header(self._lines, fields)
        self._names, self._dialect = _distinct(self._header.cells), self._header.dialect
        self.has_header = self._header.has_fields
        named = zip(self._names, self._header.cells, strict=True)
        self.columns = {name: "" for name, given in named if given}
        """Those that have a name in the header, as a row with nothing in it."""
        self.in_sheet = dict.fromkeys(self._names[: self._header.width])
        """The same with any unnamed ones among them, so that those keep their places."""
        self.is_regular = len(self.columns) == len(self._names)
        self.first_short_line: int | None = None

    def __iter__(self) -> Iterator[Row]:
        """Empty rows count only above another row, since spreadsheets pad the end with them."""
        width, header = len(self._names), "".join(self._header.lines).rstrip()
        repeats = header, f"sep={self._header.delimiter}"  # As in files that were joined.
        damaged, bits, empty_rows = None, list[str](), 0
        for line, cells, text, damage in self._pieces():
            if damaged and len(cells) < width and '"' in bits[0]:  # A lost quote spills a cell.
                bits.append(text)
                continue
            if damaged:
                yield replace(damaged, text="".join(bits))
                damaged = None
            if not (damage or any(map(str.strip, cells)) or (width == 1 and cells)):
                empty_rows += bool(cells[1:]) or width == 1  # Or else it is only a blank line.
                continue
            while empty_rows:
                yield Row(line - empty_rows, self.columns, is_empty=True)
                empty_rows -= 1
            is_repeat = text.lstrip("\ufeff").rstrip() in repeats
            if damage:
                damaged, bits = Row(line, {}, damage), [text]
            elif not is_repeat or (width == 1 and text[0] != "\ufeff"):
                yield Row(line, self._by_name(cells, line), size=len(text))
        if damaged:
            yield replace(damaged, text="".join(bits))

    def _pieces(self) -> Iterator[tuple[int, list[str], str, str | None]]:
        """The line, cells, text and damage of each row, or of each bit of a damaged one."""
        lines, width, delimiter = self._lines, len(self._names), self._dialect["delimiter"]
        # Many programs write tabs with no quoting, so what a quote spans may be whole rows.
        reader, may_lack_quoting = csv.reader(lines, **self._dialect), delimiter == "\t"
        while True:
            line, damage = lines.number, None
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                # The quote may have swallowed the rows below, so they are read again. A quote
                # that one of them leaves open would only run into the same error.
                reached = line + len(lines.taken) - 1
                if self._take_row_with_backslashes():
                    yield line, self._names, lines.keep(len(lines.taken)), _BACKSLASHES
                else:
                    lines.alone_until = max(lines.alone_until, reached)
                    yield line, (text := lines.keep(1)).split(delimiter), text, _in_words(error)
                continue
            taken, text = lines.taken, lines.keep(len(lines.taken))
            may_lack_quoting = may_lack_quoting and not _DOUBLED_QUOTE.search(text)
            if may_lack_quoting and (len(taken) > 1 or len(cells) < width):
                if text.count("\t") >= len(cells) > 0 and "\t" in taken[0] and "\t" in taken[-1]:
                    for number, text in enumerate(taken, line):
                        yield number, self._names, text, _AMBIGUOUS.format(line)
                    continue
                may_lack_quoting = len(taken) == 1
            if any(cells[width:]):
                damage = f"it has {len(cells)} cells, and the header has {width}"
            yield line, cells, text, damage

    def _take_row_with_backslashes(self) -> bool:
        """Only its end is looked for. Writers differ on other backslashes, so it can't be read."""
        if '\\"' not in "".join(self._lines.taken):
            return False
        self._lines.keep(0)
        unescaped = (re.sub(r"\\.", "", line) for line in self._lines)
        try:
            return len(next(csv.reader(unescaped, **self._dialect))) == len(self._names)
        except csv.Error:
            return False

    def _by_name(self, cells: list[str], line: int) -> dict[str, str]:
        """Some programs leave out the empty cells that end a row."""
        if lacking := self._names[len(cells) :]:
            cells += [""] * len(lacking)
            if self.first_short_line is None and not self.columns.keys().isdisjoint(lacking):
                self.first_short_line = line
        named = dict(zip(self._names, cells, strict=False))
        if self.is_regular:
            return named
        return {name: cell for name, cell in named.items() if cell or name in self.columns}


def _distinct(given: list[str]) -> list[str]:
    """The columns' names. No cell is lost for want of a name of its own."""
    names: dict[str, None] = {}
    taken = set(given)
    for number, name in enumerate(given, 1):
        new = name
        while not new or new in names or (new != name and new in taken):
            new = f"{new or 'column'}_{number}"
        names[new] = None
    return list(names)


def _in_words(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell is over {MAX_BYTES >> 20} MiB, or its quote is never closed"
    if "expected" in str(error):
        return "a quote is missing around a cell, or one inside it is not doubled"
    return str(error)
