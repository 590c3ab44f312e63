"""The columns of a CSV or a workbook, as far as they are known before its records."""

from collections.abc import Iterable, Mapping, Sequence

from ..core.records.recorder import KEYED
from ..errors import SparkError
from ..events import Placeholder, Record
from ..jsonio import Object, value_at
from ..labels import Labels, free_name

MOST_NAMES = 1000
"""Only so many columns or fields are remembered, in case each row brings new ones."""


class Header:
    """`fields` are those of the schema or the vocabulary. Any `labels` stand for spark's own.

    `aliases` has the other places in a record at which a field's value may be. `is_keyed`: the
    run has `--key`.
    """

    def __init__(
        self,
        fields: list[str] | None = None,
        labels: Labels | None = None,
        aliases: Mapping[str, Sequence[Sequence[str | int]]] | None = None,
        is_keyed: bool = False,
    ) -> None:
        self.is_complete = bool(fields)
        """Whether the header can be written before all the records have been seen."""
        self.columns: dict[str, None] = {}
        """Those of the input tables, which none of the model's fields may take."""
        self._known: frozenset[str] = frozenset()
        self._is_keyed = is_keyed
        self._fields = fields or []
        self._aliases = aliases or {}
        names = {str(p[0]) for paths in self._aliases.values() for p in paths if len(p) == 1}
        self._other_names = names.difference(self._fields)
        """The aliases that are no column's name."""
        self._own: Iterable[str] = labels.own if labels else ()

    def labels_of(self, row: Object) -> Labels:
        """It also takes note of the row's columns."""
        if self._known.issuperset(row):
            return Labels(row, self._known)
        if self._is_keyed and (taken := [name for name in KEYED if name in row]):
            raise SparkError(f"--key adds the field {taken[0]}, but the table has such a column")
        known = self._known.union(row)
        if len(self._known) < MOST_NAMES:
            self.columns.update(dict.fromkeys(row))
            self._known = known
        return Labels(row, known)

    def names(self) -> list[str]:
        labels = Labels(self.columns, self._known)
        for name in self._own:
            labels.add_own(name, None)
        return list(labels.put_on(dict.fromkeys(self._fields)))

    def by_column(self, event: Record) -> Object:
        """A record's cells. Each value that came under an alias is moved to its field's name."""
        record = event.data
        if type(event) is Placeholder:
            return {name: cell for name, cell in record.items() if name not in event.error_fields}
        if not self._aliases:
            return record
        cells = record.copy()
        for field, paths in self._aliases.items():
            for first, *rest in paths:
                name = free_name(str(first), self.columns)
                if (value := value_at(record, [name, *rest])) is not None:
                    cells[free_name(field, self.columns)] = value
                    break
        for name in self._other_names:
            cells.pop(free_name(name, self.columns), None)
        return cells
