"""A row of a table, and the way from the name that `--field` gives to a value in it."""

import re
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

from ..jsonio import Object, container_in
from ..labels import Labels

Path = tuple[str | int, ...]


@dataclass(slots=True)
class Row:
    """A damaged row has no cells, but its `text` and what is wrong with it."""

    line: int
    cells: Object
    damage: str | None = None
    text: str = ""
    size: int | None = None
    """The length of a whole row's text, which saves time in writing its records."""
    is_empty: bool = False
    """It has nothing in any column, and only keeps the rows around it apart."""

    @property
    def why_damaged(self) -> str:
        return f"the row on line {self.line:,} is damaged: {self.damage}"

    def as_source(self, file: str | None) -> Labels:
        """What `--rejects` has of it."""
        if self.damage:
            return Labels.of_damaged(self.text).add(file, self.line)
        return Labels(self.cells, frozenset(self.cells), self.size)


class Field:
    """A column, or else a path such as `messages.-1.content`, in any letter case."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._steps = re.findall(r"[^.\[\]]+", name) or [name]

    def column_in(self, columns: Object) -> str | None:
        """The column that is this field, or in which its path starts."""
        found = _key(columns, self.name)
        return _key(columns, self._steps[0]) if found is None else found

    def find(self, cells: Object) -> tuple[Path, Any]:
        """Where the value is, and the value. If the row lacks it, the path is empty."""
        if self.name in cells:
            return (self.name,), cells[self.name]
        if (column := _key(cells, self.name)) is not None:
            return (column,), cells[column]
        path: list[str | int] = []
        value: Any = cells
        for step in self._steps:
            if isinstance(value, str):  # A CSV can hold a list or an object only as JSON text.
                value = container_in(value)
            key = _key(value, step) if isinstance(value, dict) else _index(value, step)
            if key is None:
                return (), None
            path.append(key)
            value = value[key]
        return tuple(path), value


def without(value: Any, path: Path) -> Any:
    """A copy that lacks what is at the path. In a list, null keeps its place."""
    if not path or isinstance(value, str):
        return value
    copy, step = value.copy(), path[0]
    if len(path) > 1:
        copy[step] = without(value[step], path[1:])
    elif isinstance(copy, dict):
        del copy[step]
    else:
        copy[step] = None
    return copy


def _key(members: Object, name: str) -> str | None:
    if name in members:
        return name
    wanted = _folded(name)
    return next((key for key in members if _folded(key) == wanted), None)


def _folded(name: str) -> str:
    return normalize("NFKC", name).strip().casefold()


def _index(items: Any, step: str) -> int | None:
    is_index = isinstance(items, list) and re.fullmatch(r"-?[0-9]{1,9}", step)
    return int(step) if is_index and -len(items) <= int(step) < len(items) else None
