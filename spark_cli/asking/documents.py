"""The documents of a run, read one at a time: files, their lines, or the rows of tables."""

import os
import re
from collections.abc import Container, Iterable, Iterator
from hashlib import blake2b
from typing import Any, BinaryIO, NamedTuple

from ..core.verdict import failed
from ..decoding import BAD_BYTES, Decoder, lines_of, newlines
from ..errors import SparkError
from ..events import End
from ..jsonio import dumps
from ..labels import LINE, ROW, Labels
from ..sinks.files import STDIN, chunks, display_name, is_regular, naming, open_input
from ..sinks.stored import Key
from ..tables.reader import Tables
from .command import Command
from .parts import parts_of
from .question import Question

BLANK = "the document is blank, so it is not asked about"


class Document(NamedTuple):
    name: str
    text: str
    labels: Labels
    failure: End | None = None
    """Why it can't be asked about, if it can't."""
    row: int | None = None
    identity: str | None = None
    """A hash that tells it from others, where its name doesn't."""
    is_piped: bool = False
    part: int | None = None
    """Its number, if it is one of several parts of a document."""
    is_last_part: bool = True
    path: str | None = None
    """For `{file}`. Then `text` is empty, and `file_hash` stands for what the model will see."""
    file_hash: str | None = None

    @property
    def key(self) -> Key:
        return self.name, self.identity

    @property
    def is_blank(self) -> bool:
        """It has nothing to find records in. An empty pipe leaves the task to stand alone."""
        is_empty_pipe = self.is_piped and not self.text and self.row is None
        return not (self.text.strip() or self.path or is_empty_pipe or self.failure)

    def digest(self, question: Question) -> str:
        """Stands for all that decides its records, but for the prompt's wording and the model."""
        content = dumps([{"file": self.file_hash} if self.path else self.text, *self.labels.own])
        return blake2b(question.fingerprint(bool(self.row)) + content, digest_size=16).hexdigest()


class Layout(NamedTuple):
    """How a file holds documents. By default it is one."""

    each_line: bool
    tables: Tables | None
    split: int | None
    encoding: str | None

    @property
    def noun(self) -> str:
        return "part" if self.split else "row" if self.tables else "document"


class Documents:
    """With a terminal and no file, the task stands alone."""

    def __init__(
        self, paths: list[str], layout: Layout, question: Question, command: Command
    ) -> None:
        self.layout = layout
        self.files: set[Key] = set()
        """Those that have been read, at least in part. A pipe is none."""
        self.may_never_end = False
        """The input that is being read is a pipe or a terminal."""
        self.settled: Container[str] = ()  # The digests that a log has answers for.
        self.warnings = layout.tables.warnings if layout.tables else []
        self._paths, self._question, self._command = paths, question, command

    def __iter__(self) -> Iterator[Document]:
        for document in self._whole_documents():
            if error := self._command.refusal(document.text, document.path):
                yield document._replace(failure=failed("error", error))
            elif self.layout.split and not document.failure:
                yield from self._parts(document, self.layout.split)
            else:
                yield document

    def _parts(self, document: Document, size: int) -> Iterator[Document]:
        def is_settled(text: str) -> bool:
            part = document._replace(text=text, labels=document.labels.of_part(1))
            return part.digest(self._question) in self.settled

        texts = parts_of(document.text, size, is_settled)
        for number, text in enumerate(texts, 1):
            part = document._replace(text=text, labels=document.labels.of_part(number))
            if len(texts) > 1:
                name, is_last = f"{document.name}, part {number}", number == len(texts)
                part = part._replace(name=name, part=number, is_last_part=is_last)
            yield part

    def _whole_documents(self) -> Iterator[Document]:
        if not (self._paths or self.layout.tables) and os.isatty(STDIN):
            yield from self._identified([Document("the task", "", Labels())], "-")
            return
        for path in self._paths or ["-"]:
            name = display_name(path)
            own_name = None if path == "-" else name
            try:
                if self._command.takes_file:
                    yield _by_path(path)
                    continue
                with open_input(path) as file, naming("read", name):
                    self.may_never_end = not is_regular(file.fileno())
                    if tables := self.layout.tables:
                        documents = self._rows(tables, file, name, own_name)
                    else:
                        documents = self._texts(file, name, own_name)
                    yield from self._identified(documents, path)
            except SparkError as error:
                yield Document(name, "", Labels().add(own_name), failed("error", str(error), 2))

    def _identified(self, documents: Iterable[Document], path: str) -> Iterator[Document]:
        if is_pipe(path):
            for each in documents:
                content = dumps([each.text or self._question.task, each.labels.columns])
                yield each._replace(identity=_hash(content), is_piped=True)
            return
        file = display_name(path), _identity_of_name(path)
        for each in documents:
            self.files.add(file)
            yield each._replace(identity=file[1])
        self.files.add(file)

    def _texts(self, file: BinaryIO, name: str, own_name: str | None) -> Iterator[Document]:
        decoder, each_line = Decoder(self.layout.encoding), self.layout.each_line
        lines = lines_of(decoder.texts(chunks(file, name)))
        for number, text in enumerate(lines if each_line else ["".join(lines)], 1):
            text = newlines().decode(text, final=True)
            own = f"{name}:{number}" if each_line else name
            labels = Labels().add(own_name, number if each_line else None)
            if (bad := text.find(BAD_BYTES)) >= 0:
                error = decoder.why_bad(number + text.count("\n", 0, bad))
                error += "; for a photo or a PDF, put {file} in --via" * (not each_line)
                yield Document(own, "", labels, failed("error", error, 2))
            elif text.strip() or not each_line:
                yield Document(own, text.strip("\n"), labels)

    def _rows(
        self, tables: Tables, file: BinaryIO, table: str, own_name: str | None
    ) -> Iterator[Document]:
        for number, row in enumerate(tables.rows(chunks(file, table), table, False), 1):
            name = f"{table}, row {number}"
            texts = {field.name: _as_text(field.find(row.cells)[1]) for field in tables.fields}
            named = (f"{field}: {text}" for field, text in texts.items() if text)
            text = "\n".join(named if len(texts) > 1 else texts.values())
            # A row of an earlier run's rejects may have only the text of a damaged one.
            if row.damage or (not text and row.cells.keys() >= {ROW, LINE}):
                failure = failed("gap", row.why_damaged if row.damage else "it is still damaged")
                yield Document(name, "", row.as_source(own_name), failure, number)
            else:
                yield Document(name, text, tables.header.labels_of(row.cells), row=number)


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
    blank = Document(name, "", Labels().add(name), identity=_identity_of_name(path))
    is_empty = not os.path.getsize(path)
    return blank if is_empty else blank._replace(path=path, file_hash=content.hexdigest())


def _as_text(value: Any) -> str:
    """The same for a cell however its lines end, and empty if it is blank."""
    if value in (None, [], {}):
        return ""
    text = value if isinstance(value, str) else dumps(value).decode()
    return text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
