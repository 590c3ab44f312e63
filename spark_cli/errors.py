"""The exceptions that spark raises on purpose."""

import re
from typing import Any

from .events import FORMAT, End, Problem

_FLAG = (
    r"(?<![\w'\"-])--(raw|schema|items|last|all|one|unique|partial|tool|key|validated|from|fence|about"
    r"|target-language|verbatim|encoding|strict)"
    r"(?![\w-])(?: ('[^']*'|\S+:Model)|(?<=from) ([a-z-]+)(?=[,)]|$))?"
)


class SparkError(ValueError):
    """A wrong option or schema, or a file that can't be used. The message names the cause.

    Damage in a reply is never an exception: it is a `Problem` event.
    """


class UnreadableInput(SparkError):
    """The input doesn't decode, has lost its line breaks, or was stored by a later release."""


class ExtractError(SparkError):
    """`extract` has no whole, clean answer to return. This holds what there was."""

    def __init__(self, records: list[Any], problems: list[Problem], end: End) -> None:
        super().__init__(records, problems, end)
        self.records, self.problems, self.end = records, problems, end

    def __str__(self) -> str:
        return in_python(self.end.why_failed)


def check_format(version: Any, subject: str) -> None:
    """Refuse a stored file that a later release wrote."""
    if type(version) is int and version > FORMAT:
        raise UnreadableInput(f"{subject} has format {version}; upgrade spark to read it")


def in_python(message: str) -> str:
    """A message with Python's options for the flags, but for those in a string that it quotes."""
    return (
        re.sub(rf'"(?:[^"\\]|\\.)*"|{_FLAG}', _as_option, message) if "--" in message else message
    )


def _as_option(flag: re.Match[str]) -> str:
    if not flag[1]:
        return flag[0]
    name, value = "from_" if flag[1] == "from" else flag[1].replace("-", "_"), flag[2] or flag[3]
    return f"""{name}="{value.strip("'")}\"""" if value else f"`{name}`"
