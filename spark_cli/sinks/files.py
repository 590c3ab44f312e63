"""Unbuffered reading and writing, with errors that name the file and the cause."""

import os
import select
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from ..errors import SparkError

STDIN, STDOUT, STDERR = 0, 1, 2

_MOST_READ = 1 << 16


class WriteError(SparkError):
    """An output failed, so there is no point in reading further inputs."""


@contextmanager
def naming(action: str, name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = SparkError if action == "read" else WriteError
        raise kind(f"can't {action} {name}: {error.strerror or error}") from None


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else os.fsencode(path).decode(errors="replace")


def open_input(path: str) -> BinaryIO:
    with naming("read", display_name(path)):
        return open(STDIN if path == "-" else path, "rb", closefd=path != "-")


def chunks(file: BinaryIO, name: str) -> Iterator[bytes]:
    """Whatever has arrived, as soon as it has."""
    descriptor = file.fileno()
    with naming("read", name):
        while True:
            try:
                if not (chunk := os.read(descriptor, _MOST_READ)):
                    return
            except BlockingIOError:  # Another program left the pipe in non-blocking mode.
                select.select([descriptor], [], [])
            else:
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
