"""The exceptions that spark raises on purpose."""

from typing import Any

from .events import FORMAT, End, Problem


class SparkError(ValueError):
    """A wrong option or schema, or a file that can't be used. The message names the cause.

    Damage in a reply is never an exception: it is a `Problem` event.
    """


class UnreadableInput(SparkError):
    """The input is UTF-16, or was stored by a later release."""


class ExtractError(SparkError):
    """`extract` has no whole, clean answer to return. This holds what there was."""

    def __init__(self, records: list[Any], problems: list[Problem], end: End) -> None:
        super().__init__(records, problems, end)
        self.records, self.problems, self.end = records, problems, end

    def __str__(self) -> str:
        return self.end.why_failed


def check_format(version: Any, subject: str) -> None:
    """Refuse a stored file that a later release wrote."""
    if type(version) is int and version > FORMAT:
        raise UnreadableInput(f"{subject} has format {version}; upgrade spark to read it")
