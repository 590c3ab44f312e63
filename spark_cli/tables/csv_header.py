"""Finds a CSV's header, which also shows its delimiter."""

import csv
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from .lines import Lines
from .row import Field

_MOST_ROWS = 50
_NO_DELIMITER = "\x1f"
"""A table of one column has none, and its cells may hold any of the others with no quotes."""


class Reading(NamedTuple):
    """A row that may be the header, as one delimiter splits it."""

    has_fields: bool
    cells: list[str]
    delimiter: str
    lines: list[str]

    @property
    def names(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def width(self) -> int:
        """Up to its last filled cell."""
        return max((number for number, cell in enumerate(self.cells, 1) if cell), default=0)

    @property
    def has_number(self) -> bool:
        return any(cell[:1].isdigit() for cell in self.cells)

    @property
    def dialect(self) -> dict[str, Any]:
        text, delimiter = "".join(self.lines), self.delimiter
        return {
            "delimiter": delimiter if len(self.cells) > 1 else _NO_DELIMITER,
            "skipinitialspace": text.count(delimiter) == text.count(delimiter + " ") > 0,
            "strict": True,
        }


def take_header(lines: Lines, fields: Sequence[Field]) -> Reading:
    """Read up to the first row that has all the fields. If none does, give the likeliest row."""
    above, delimiters = [Reading(False, [], ",", [])], ",;\t"
    for _ in range(_MOST_ROWS):
        best = _best(readings := [_reading(lines, fields, each) for each in delimiters])
        lines.skip(len(best.lines))
        if named := re.fullmatch(r'"?sep=([^"\r\n ])"?\s*', "".join(best.lines)):  # Excel's own.
            delimiters = named[1]
        elif best.has_fields and not any(_is_data(best, each, above) for each in readings):
            return best if best.names[1:] else _below_title(best, lines, fields, delimiters)
        else:
            above += readings
    others = [each for each in above if each.names and not each.has_fields]
    return max(others, key=lambda e: (not re.search(r"\d", e.names[0]), e.width), default=above[0])


def _reading(lines: Lines, fields: Sequence[Field], delimiter: str) -> Reading:
    """The next row. It is left unread."""
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        cells = [cell.strip() for cell in next(reader, [])]
    except csv.Error:
        cells = []
    has_fields = all(field.column_in(dict.fromkeys(cells)) is not None for field in fields)
    reading = Reading(has_fields, cells, delimiter, lines.taken if cells else lines.taken[:1])
    lines.keep(0)
    return reading


def _best(readings: list[Reading]) -> Reading:
    return max(readings, key=lambda each: (each.has_fields, len(each.cells)))


def _is_data(best: Reading, row: Reading, above: list[Reading]) -> bool:
    """A cell may just hold the field's name. By some delimiter, it then fits a header above."""
    above = [each for each in above if each.delimiter == row.delimiter]
    if not above or (row is not best and row.width < 2):
        return False
    rows = [e for e in above if e.names and (e.names[1:] or " " not in e.names[0])]  # No phrases.
    wide = [each for each in rows if each.width >= row.width]
    if not above[-1].names:  # Above a blank line, one row is a title, as are rows led by a date.
        return bool(wide and (row.has_number or (wide[1:] and not wide[0].has_number)))
    several = [len(each.cells) for each in above[-2:] if each.names[1:]]  # One may be a comment.
    return bool(wide or several[1:] or (several and (row.has_number or several[0] >= row.width)))


def _below_title(lone: Reading, lines: Lines, fields: Sequence[Field], delimiters: str) -> Reading:
    """A row with just the field's name is only a title if the next one has it too, and is wider."""
    for _ in range(_MOST_ROWS):
        best = _best([_reading(lines, fields, each) for each in delimiters])
        if best.has_fields and best.width > lone.width:
            lines.skip(len(best.lines))
            return best
        if "".join(best.lines).strip(delimiters + "\r\n "):
            break
        lines.skip(1)
    return lone
