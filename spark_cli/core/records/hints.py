"""When a turn gives nothing, finds flags that would have given records, by trying them."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Literal

from ...errors import SparkError
from ...jsonio import Object
from ...options import Options

Flag = Literal["anywhere", "tool", "items", "repair", "raw"]
Change = tuple[Flag, Any]
Trial = Callable[[Options], "Clues | None"]
"""Reads the reply again with other options. Returns None if that gives records."""

_LIKELIEST_FIRST: tuple[Flag, ...] = ("anywhere", "tool", "items", "repair", "raw")
_MOST_CLUES = 8
_MOST_TRIALS = 10


class Clues:
    """Changes to the options that what was rejected or passed over suggests."""

    def __init__(self) -> None:
        self.changes: list[Change] = []

    def add(self, flag: Flag, value: Any = True) -> None:
        if len(self.changes) < _MOST_CLUES and (flag, value) not in self.changes:
            self.changes.append((flag, value))

    def add_lists_in(self, value: Object, path: str = "") -> None:
        """An object that didn't fit may only wrap the real records."""
        for name, item in value.items():
            if isinstance(item, list) and item and isinstance(item[0], dict):
                self._add_path(path + name)
            elif isinstance(item, dict) and not path:
                self.add_lists_in(item, f"{name}.")

    def add_objects_in(self, value: Object, path: str = "") -> None:
        """It may also wrap a single one, as a tool call does that is written as text."""
        for name, item in value.items():
            if isinstance(item, dict) or (isinstance(item, str) and item.startswith('{"')):
                self._add_path(path + name)
            if isinstance(item, dict) and not path:
                self.add_objects_in(item, f"{name}.")

    def _add_path(self, path: str) -> None:
        if path.isprintable() and len(path) <= 160:
            self.add("items", path)


def find_hint(options: Options, clues: Clues, trial: Trial) -> list[Change]:
    """The changes that together give records, or none."""
    pending = list(_next_steps(options, clues, []))
    for _ in range(_MOST_TRIALS):
        if not pending:
            break
        changed, changes = pending.pop(0)
        if (found := trial(changed)) is None:
            return changes
        pending[:0] = _next_steps(changed, found, changes)
    return []


def as_flags(changes: list[Change]) -> str | None:
    words: list[str] = []
    for flag, value in changes:
        words += (
            ["--tool", *value]
            if flag == "tool"
            else ["--items", value]
            if flag == "items"
            else [f"--{flag}"]
        )
    return shlex.join(words) or None


def _next_steps(
    options: Options, clues: Clues, made: list[Change]
) -> Iterator[tuple[Options, list[Change]]]:
    for flag, value in sorted(clues.changes, key=lambda change: _LIKELIEST_FIRST.index(change[0])):
        if getattr(options, flag) != value and flag not in dict(made):
            try:
                yield replace(options, partial=False, **{flag: value}), [*made, (flag, value)]
            except SparkError:  # This flag doesn't go with the user's own.
                continue
