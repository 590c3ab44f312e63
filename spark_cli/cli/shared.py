"""What several commands need."""

import os
from collections.abc import Callable
from typing import overload

from ..sinks.plain import say
from ..sinks.stdout import Stdout
from ..sinks.words import MOST_PROBLEMS, one_line

_CLOSED_PIPE = 141
"""What a shell reports for a program that SIGPIPE has ended."""


@overload
def clean(argument: str) -> str: ...
@overload
def clean(argument: None) -> None: ...
def clean(argument: str | None) -> str | None:
    """An argument as valid text, whatever bytes the shell passed."""
    return None if argument is None else os.fsencode(argument).decode(errors="replace")


def exit_code_of(codes: set[int], stdout: Stdout, has_rows: bool = False) -> int:
    """That of a run over several inputs. One that couldn't be read outweighs any reply.

    `has_rows`: each row or document is due in the output, so a reader that leaves is a failure.
    """
    if has_rows and stdout.error:
        return _CLOSED_PIPE
    return 2 if 2 in codes else max(*codes, int(stdout.has_cut))


def torn_line_reporter(name: str, quiet: bool = False) -> Callable[[int, bytes], None]:
    """Warns of each line of a stored file that can't be read."""
    count = 0

    def report(line: int, text: bytes) -> None:
        nonlocal count
        count += 1
        reason = (
            "a torn or damaged line"
            if text.startswith(b'{"')
            else "a line that is not one JSON object"
        )
        if count <= MOST_PROBLEMS and not quiet:
            more = "; any more go unreported" if count == MOST_PROBLEMS else ""
            say(f"{one_line(name)}:{line}: warning: {reason} is skipped{more}\n")

    return report
