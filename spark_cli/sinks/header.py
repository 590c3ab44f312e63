"""The columns of a CSV or a workbook, as far as they are known before its records."""

from collections.abc import Iterable, Mapping, Sequence

from ..jsonio import Object, value_at
from ..labels import Labels, free_name


class Header:
    """`fields` are those of the schema or the vocabulary. Any `labels` stand for spark's own.

    `aliases` has the other places in a record at which a field's value may be.
    """

    def __init__(
        self,
        fields: list[str] | None = None,
        labels: Labels | None = None,
        aliases: Mapping[str, Sequence[Sequence[str | int]]] | None = None,
    ) -> None:
        self.is_complete = bool(fields)
        """Whether the header can be written before all the records have been seen."""
        self.columns: tuple[str, ...] = ()
        """Those of the input table."""
        self._fields = fields or []
        self._aliases = aliases or {}
        names = {str(p[0]) for paths in self._aliases.values() for p in paths if len(p) == 1}
        self._other_names = names.difference(self._fields)
        """The aliases that are no column's name."""
        self._own: Iterable[str] = labels.own if labels else ()

    def names(self) -> list[str]:
        labels = Labels(dict.fromkeys(self.columns), frozenset(self.columns))
        for name in self._own:
            labels.add_own(name, None)
        return list(labels.put_on(dict.fromkeys(self._fields)))

    def by_column(self, record: Object) -> Object:
        """The record, with each value that came under an alias moved to its field's name."""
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
