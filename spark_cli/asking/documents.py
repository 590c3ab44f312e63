"""The documents of a run, read one at a time: files, their lines, or the rows of tables."""

import os
import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import Any, BinaryIO, NamedTuple

from ..core.verdict import failed
from ..decoding import BAD_BYTES, Decoder, lines_of, newlines
from ..errors import SparkError
from ..events import End
from ..jsonio import dumps
from ..labels import Labels
from ..sinks.files import STDIN, chunks, display_name, naming, open_input
from ..tables.reader import Tables

BLANK = "the document is blank, so it is not asked about"
_LINE, _ROW = ":", ", row "


class Document(NamedTuple):
    name: str
    text: str
    labels: Labels
    source: Labels
    """What `--rejects` has of it."""
    failure: End | None = None
    """Why it can't be asked about, if it can't."""
    row: int | None = None
    identity: str | None = None
    """A hash that tells it from others, where its name doesn't."""
    is_piped: bool = False
    part: int | None = None
    """Its number, if it is one of several parts of a document."""
    path: str | None = None
    """For `{file}`. Then `text` is empty, and `file_hash` stands for what the model will see."""
    file_hash: str | None = None

    @property
    def is_blank(self) -> bool:
        """It has nothing to find records in. An empty pipe leaves the task to stand alone."""
        return not (self.text.strip() or self.path or (self.is_piped and not self.text))


class Layout(NamedTuple):
    """How a file holds documents. By default it is one."""

    each_line: bool
    tables: Tables | None
    by_path: bool
    """The model command reads the file itself."""
    split: int | None

    @property
    def noun(self) -> str:
        return "part" if self.split else "row" if self.tables else "document"


class Documents:
    """With a terminal and no file, the task stands alone."""

    def __init__(self, paths: list[str], layout: Layout, encoding: str | None, task: str) -> None:
        self.blank_rows = 0
        self.whole_files: list[tuple[str, str | None]] = []
        """For each file whose lines or rows have all been read: how their names start, and its
        identity.
        """
        self.warnings = layout.tables.warnings if layout.tables else []
        self.may_repeat_names = len(set(map(display_name, paths))) < len(paths)
        self._paths = paths
        self.layout = layout
        self._encoding = encoding
        self._task = task

    def __iter__(self) -> Iterator[Document]:
        for document in self._whole_documents():
            if self.layout.split and not document.failure:
                yield from _parts(document, self.layout.split)
            else:
                yield document

    def _whole_documents(self) -> Iterator[Document]:
        if not (self._paths or self.layout.tables) and os.isatty(STDIN):
            yield from self._identified([Document("the task", "", Labels(), Labels())], "-")
            return
        for path in self._paths or ["-"]:
            name = display_name(path)
            own_name = None if path == "-" else name
            try:
                if self.layout.by_path:
                    yield _by_path(path)
                    continue
                with open_input(path) as file, naming("read", name):
                    if tables := self.layout.tables:
                        documents = self._rows(tables, file, name, own_name)
                    else:
                        documents = self._texts(file, name, own_name)
                    yield from self._identified(documents, path)
            except SparkError as error:
                yield _unread(name, Labels().add(file=own_name), str(error))

    def _identified(self, documents: Iterable[Document], path: str) -> Iterator[Document]:
        if is_pipe(path):
            for each in documents:
                content = dumps([each.text or self._task, each.labels.columns])
                yield each._replace(identity=_hash(content), is_piped=True)
            return
        identity = _identity_of_name(path)
        yield from (each._replace(identity=identity) for each in documents)
        if self.layout.tables or self.layout.each_line:
            start = display_name(path) + (_ROW if self.layout.tables else _LINE)
            self.whole_files.append((start, identity))

    def _texts(self, file: BinaryIO, name: str, own_name: str | None) -> Iterator[Document]:
        decoder, each_line = Decoder(self._encoding), self.layout.each_line
        lines = lines_of(decoder.texts(chunks(file, name)))
        for number, text in enumerate(lines if each_line else ["".join(lines)], 1):
            text = newlines().decode(text, final=True)
            own = f"{name}{_LINE}{number}" if each_line else name
            labels = Labels().add(own_name, number if each_line else None)
            if (bad := text.find(BAD_BYTES)) >= 0:
                advice = "; for a photo or a PDF, put {file} in --via" * (not each_line)
                yield _unread(
                    own, labels, decoder.why_bad(number + text.count("\n", 0, bad)) + advice
                )
            elif text.strip() or not each_line:
                yield Document(own, text.strip("\n"), labels, labels)

    def _rows(
        self, tables: Tables, file: BinaryIO, table: str, own_name: str | None
    ) -> Iterator[Document]:
        for number, row in enumerate(tables.rows(chunks(file, table), table, False), 1):
            name, source = f"{table}{_ROW}{number}", row.as_source(own_name)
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


def is_pipe(path: str) -> bool:
    """Whether the path may give something else each time, as `-` and `<(command)` do."""
    is_descriptor = re.fullmatch(r"-|/dev/stdin|/(?:dev|proc/\w+)/fd/\d+", path)
    return bool(is_descriptor) or not os.path.isfile(path)


def _identity_of_name(path: str) -> str | None:
    """Names that aren't UTF-8 can all be shown alike."""
    return None if display_name(path).encode() == os.fsencode(path) else _hash(os.fsencode(path))


def _hash(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


def _by_path(path: str) -> Document:
    name, content = display_name(path), blake2b(digest_size=16)
    if os.path.exists(path) and not os.path.isdir(path) and is_pipe(path):
        raise SparkError("{file} needs a file, and this is a pipe or a device")
    with open_input(path, as_stored=True) as file:
        for chunk in chunks(file, name):
            content.update(chunk)
    labels = Labels().add(name)
    blank = Document(name, "", labels, labels, identity=_identity_of_name(path))
    if not os.path.getsize(path):
        return blank
    return blank._replace(path=path, file_hash=content.hexdigest())


def _parts(document: Document, size: int) -> Iterator[Document]:
    texts = [document.text]
    if len(document.text) > size:
        from semantic_text_splitter import TextSplitter

        # It cuts first where there are most line breaks, so each heading borrows some. Its
        # MarkdownSplitter would cut a line at `**` or `<a@b>` sooner than at the line's end.
        marked = re.sub(r"(?m)^(?=#{1,6} )", "\r\r\r", document.text.replace("\r", "\n"))
        texts = [text.replace("\r", "") for text in TextSplitter(size).chunks(marked)] or texts
    for number, text in enumerate(texts, 1):
        labels, source = document.labels.of_part(number), document.source.of_part(number)
        part = document._replace(text=text, labels=labels, source=source)
        if len(texts) > 1:
            part = part._replace(name=name_of_part(document.name, number), part=number)
        yield part


def name_of_part(name: str, number: int | None) -> str:
    return name if number is None else f"{name}, part {number}"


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
