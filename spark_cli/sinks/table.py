"""Records as a table for people."""

from collections.abc import Iterable
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..core.records.current import mode_of
from ..jsonio import Object, dumps, loads
from .words import one_line

_VOCABULARY = ("id", "kind", "n", "source", "translation")
_BOOKKEEPING = frozenset({"source_key", "revises", "_revises"})
_MOST_COLUMNS = 8


def table(records: Iterable[tuple[str | None, bytes]]) -> str:
    """Fields that get no column of their own go in a last one, so that none is hidden."""
    rows = [(turn, loads(line)) for turn, line in records]
    if not rows:
        return ""
    names = list(dict.fromkeys(name for _, row in rows for name in row))
    hidden = frozenset({"_revises"})
    if all(mode_of(row) == "vocabulary" for _, row in rows):
        names, hidden = [name for name in _VOCABULARY if name in names], _BOOKKEEPING
    names = [name for name in names if name not in hidden][:_MOST_COLUMNS]
    columns = [(name, [_cell(row.get(name)) for _, row in rows]) for name in names]
    if len({turn for turn, _ in rows}) > 1:
        columns.insert(0, ("turn", [_cell(turn) for turn, _ in rows]))
    placed = hidden.union(names)
    if any(more := [_rest(row, placed) for _, row in rows]):
        columns.append(("more", more))

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, _ in columns:
        grid.add_column(Text(one_line(name)), overflow="fold")
    for cells in zip(*(cells for _, cells in columns), strict=True):
        grid.add_row(*map(Text, cells))
    console = Console()
    with console.capture() as capture:
        console.print(grid)
    return "".join(line.rstrip() + "\n" for line in capture.get().splitlines())


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return one_line(value if isinstance(value, str) else dumps(value).decode())


def _rest(row: Object, shown: frozenset[str]) -> str:
    return "\n".join(f"{one_line(k)}: {_cell(v)}" for k, v in row.items() if k not in shown)
