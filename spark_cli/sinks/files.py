"""Unbuffered reading and writing, with errors that name the file and the cause."""

import io
import os
import select
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import BinaryIO, cast

from ..errors import SparkError
from . import interrupts

STDIN, STDOUT, STDERR = 0, 1, 2

_MOST_READ = 1 << 16


class FileError(SparkError):
    """Its message names the file."""


class WriteError(FileError):
    """An output failed, so there is no point in reading further inputs."""


@contextmanager
def naming(action: str, name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:  # The last two come from a compressed file.
        kind = FileError if action == "read" else WriteError
        raise kind(f"can't {action} {name}: {getattr(error, 'strerror', None) or error}") from None


def reserve_standard_streams() -> None:
    """Fill any that is closed, or the next file to be opened would get its number and its text.

    Stdin and stdout are opened the wrong way round, so that using them is still an error.
    """
    for descriptor, mode in ((STDIN, os.O_WRONLY), (STDOUT, os.O_RDONLY), (STDERR, os.O_WRONLY)):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, mode)


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else os.fsencode(path).decode(errors="replace")


def open_input(path: str, as_stored: bool = False) -> BinaryIO:
    """A file named `.gz` or `.bz2` gives what is inside it, unless it is wanted `as_stored`."""
    with naming("read", display_name(path)):
        if path.endswith((".gz", ".bz2")) and not as_stored:
            from fileinput import hook_compressed

            return cast("BinaryIO", hook_compressed(path, "rb"))
        return open(STDIN if path == "-" else path, "rb", closefd=path != "-")


def size_of(file: BinaryIO) -> int | None:
    """How many bytes it will give, if that is known."""
    return os.fstat(file.fileno()).st_size if isinstance(file, io.BufferedReader) else None


def is_regular(descriptor: int) -> bool:
    """Whether it is a file, and no pipe, socket or terminal."""
    return stat.S_ISREG(os.fstat(descriptor).st_mode)


def chunks(file: BinaryIO, name: str) -> Iterator[bytes]:
    """Whatever has arrived, as soon as it has."""
    # A buffered file can't tell an empty pipe in non-blocking mode from one that has ended.
    is_plain = isinstance(file, io.BufferedReader)
    read = partial(os.read, file.fileno()) if is_plain else cast("io.BufferedIOBase", file).read1
    waiting = nullcontext if is_regular(file.fileno()) else interrupts.immediate
    with naming("read", name):
        while True:
            with waiting():
                try:
                    chunk = read(_MOST_READ)
                except BlockingIOError:
                    select.select([file], [], [])
                    continue
            if not chunk:
                return
            yield chunk


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(descriptor, data) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


def write_stdout(data: bytes) -> None:
    """Raises BrokenPipeError if the reader has left, which is no fault."""
    try:
        write_all(STDOUT, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WriteError(f"can't write to stdout: {error.strerror}") from None


def is_same_file(one: str | int, other: str | int) -> bool:
    try:
        return os.path.samestat(os.stat(one), os.stat(other))
    except OSError:
        return one == other


class ReplacedFile:
    """An output that keeps its old content until there is something to put in its place."""

    def __init__(self, path: str, name: str) -> None:
        self._name = name
        self._is_emptied = False
        with naming("open", name):
            self._file = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
            self.is_regular = is_regular(self._file)

    def cut_to(self, size: int) -> None:
        self._is_emptied = True
        with naming("write to", self._name):
            if self.is_regular:
                os.ftruncate(self._file, os.lseek(self._file, size, os.SEEK_SET))

    def write(self, data: bytes) -> None:
        if not self._is_emptied:
            self.cut_to(0)
        with naming("write to", self._name):
            write_all(self._file, data)

    def close(self) -> None:
        os.close(self._file)
