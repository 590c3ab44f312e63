"""The documents of a run, read one at a time: files, their lines, or the rows of tables."""

import io
import os
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from ..core.verdict import failed
from ..errors import SparkError
from ..events import End
from ..jsonio import dumps
from ..labels import Labels
from ..sinks.files import STDIN, chunks, display_name, naming, open_input
from ..tables.reader import Tables
from ..utf8 import WITH_FLAG, not_in_encoding, refuse_utf16


class Document(NamedTuple):
    name: str
    text: str
    labels: Labels
    source: Labels
    """What `--rejects` has of it."""
    failure: End | None = None
    """Why it can't be asked about, if it can't."""
    row: int | None = None


class Documents:
    """With a terminal and no file, the task stands alone."""

    def __init__(
        self, paths: list[str], each_line: bool, encoding: str | None, tables: Tables | None
    ) -> None:
        self.blank_rows = 0
        self.whole_tables: list[str] = []
        """How the names of their rows start, for the tables that have been read to their end."""
        self.warnings = tables.warnings if tables else []
        self._paths = paths
        self._each_line = each_line
        self._encoding = encoding
        self._tables = tables

    def __iter__(self) -> Iterator[Document]:
        if not (self._paths or self._tables) and os.isatty(STDIN):
            yield Document("the task", "", Labels(), Labels())
            return
        for path in self._paths or ["-"]:
            name = display_name(path)
            own_name = None if path == "-" else name
            try:
                with open_input(path) as file, naming("read", name):
                    if self._tables:
                        yield from self._rows(self._tables, file, name, own_name)
                    else:
                        yield from self._texts(file, name, own_name)
            except SparkError as error:
                yield _unread(name, Labels().add(file=own_name), str(error))

    def _texts(self, file: BinaryIO, name: str, own_name: str | None) -> Iterator[Document]:
        assert isinstance(file, io.BufferedReader)
        if not self._encoding:
            refuse_utf16(file.peek(2), WITH_FLAG)
        lines = io.TextIOWrapper(file, self._encoding or "utf-8", "surrogateescape")
        try:
            for number, text in enumerate(lines if self._each_line else [lines.read()], 1):
                text = text.removeprefix("\ufeff") if number == 1 else text
                if not self._each_line:
                    yield self._text(name, text, Labels().add(own_name))
                elif text.strip():
                    yield self._text(f"{name}:{number}", text, Labels().add(own_name, number))
        except UnicodeError:
            raise not_in_encoding(self._encoding) from None

    def _text(self, name: str, text: str, labels: Labels) -> Document:
        try:
            text.encode()
        except UnicodeEncodeError:
            return _unread(name, labels, str(not_in_encoding(self._encoding)))
        return Document(name, text.strip("\n"), labels, labels)

    def _rows(
        self, tables: Tables, file: BinaryIO, table: str, own_name: str | None
    ) -> Iterator[Document]:
        prefix = f"{table}, row "
        for number, row in enumerate(tables.rows(chunks(file, table), table, False), 1):
            name, source = f"{prefix}{number}", row.as_source(own_name)
            texts = {field.name: _as_text(field.find(row.cells)[1]) for field in tables.fields}
            is_one = len(texts) == 1
            shown = [
                text if is_one else f"{field}: {text}" for field, text in texts.items() if text
            ]
            if row.damage:
                yield _damaged(name, source, row.why_damaged, number)
            elif shown:
                yield Document(
                    name, "\n".join(shown), tables.columns.labels(row.cells), source, row=number
                )
            elif row.cells.keys() >= {"_row", "_error"}:  # It comes from an earlier run's rejects.
                yield _damaged(name, source, "the row is still damaged", number)
            else:
                self.blank_rows += 1
        self.whole_tables.append(prefix)


def _as_text(value: Any) -> str:
    """The same for a cell however its lines end, and empty if it is blank."""
    if value in (None, [], {}):
        return ""
    text = value if isinstance(value, str) else dumps(value).decode()
    return text.encode(errors="replace").decode().replace("\r\n", "\n").strip()


def _unread(name: str, labels: Labels, error: str) -> Document:
    return Document(name, "", labels, labels, failed("error", error, exit_code=2))


def _damaged(name: str, source: Labels, error: str, row: int) -> Document:
    return Document(name, "", source, source, failed("gap", error), row)
