"""Labels: the fields that spark puts on each record of a turn, to say where it came from.

A row's columns go before the model's fields, and spark's own labels after them.
"""

from collections.abc import Container

from .jsonio import Object

FILE, LINE, PART, TURN = "_file", "_line", "_part", "_turn"
ERROR, ROW = "_error", "_row"


class Labels:
    """`reserved` has the names of the table's columns, even those that this row lacks."""

    __slots__ = ("columns", "is_damaged", "is_row", "own", "renamed", "reserved", "size")

    def __init__(
        self,
        columns: Object | None = None,
        reserved: frozenset[str] = frozenset(),
        size: int | None = None,
    ):
        self.is_row = columns is not None
        self.is_damaged = False
        """In place of its columns, the row has only its text."""
        self.columns = columns or {}
        self.reserved = reserved
        self.size = size if columns else 0
        """About how long the text of the columns is, if that is known."""
        self.own: Object = {}
        self.renamed: dict[str, str] = {}
        """The model's name for each field that had to make way, by its new name."""

    @classmethod
    def of_damaged(cls, text: str) -> "Labels":
        labels = cls({ROW: text.rstrip("\r\n")})
        labels.is_damaged = True
        return labels

    def __bool__(self) -> bool:
        return self.is_row or bool(self.own)

    def add(
        self, file: str | None = None, line: int | None = None, turn: str | None = None
    ) -> "Labels":
        for name, value in ((FILE, file), (LINE, line), (TURN, turn)):
            if value is not None:
                self.add_own(name, value)
        return self

    def of_part(self, number: int) -> "Labels":
        """A copy for one part of the document."""
        part = Labels(self.columns if self.is_row else None, self.reserved)
        part.own = self.own.copy()
        part.add_own(PART, number)
        if self.is_row:  # No parser sees a row's labels, so the model's fields make way here.
            part.reserved = self.reserved.union(part.own)
        return part

    def add_own(self, name: str, value: object) -> None:
        self.own[free_name(name, self.reserved)] = value

    def put_on(self, fields: Object) -> Object:
        """The record for the model's fields. None of them takes the name of a column."""
        if not self.reserved.isdisjoint(fields):
            fields = self._moved_aside(fields)
        return {**self.columns, **fields, **self.own}

    def _moved_aside(self, fields: Object) -> Object:
        taken, moved = {*self.reserved, *self.own, *fields}, {}
        for name, value in fields.items():
            if name in self.reserved:
                taken.add(new := free_name(name, taken))
                self.renamed[new], name = name, new
            moved[name] = value
        return moved


def free_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name = "_" + name
    return name
