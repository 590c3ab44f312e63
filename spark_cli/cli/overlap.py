"""Refuses a run in which an output would destroy an input or another output."""

import os
import stat
from collections.abc import Iterable

from ..errors import SparkError
from ..sinks.files import STDERR, STDIN, STDOUT


def refuse_overlap(inputs: Iterable[str], schema: str | None = None, **outputs: str | None) -> None:
    """`outputs` has the path that was given to each flag."""
    read = {_identity(STDIN if path == "-" else path) for path in inputs}
    if schema is not None:
        from ..schema.spec import file_of

        read.add(_identity(file_of(schema)))
    streams = {"stdout": _identity(STDOUT), "stderr": _identity(STDERR)}
    for name, file in streams.items():
        if file and file in read:
            raise SparkError(f"{name} goes to a file that is also an input")
    taken = read | {*streams.values()}
    for flag, path in outputs.items():
        if path is not None and (file := _identity(path)):
            if file in taken:
                raise SparkError(f"--{flag} {path} is also an input or another output")
            taken.add(file)


def _identity(file: str | int) -> object:
    """The same for all names of one file, even a new one. None for a pipe or a device."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return os.path.realpath(file) if isinstance(file, str) else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
