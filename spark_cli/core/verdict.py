"""How a turn ended, as pure functions of what it saw."""

from typing import NamedTuple

from ..events import Cause, Counts, End
from ..signals import MESSAGES


class Failure(NamedTuple):
    cause: Cause
    message: str


class Answer(NamedTuple):
    """What `extract` asks of a reply beyond what `parse` does."""

    is_given: bool
    has_drafts: bool
    counts: Counts
    """Those of the attempt that gave it."""


BROKEN = Failure("broken", MESSAGES["broken"])


def failed(cause: Cause, error: str, exit_code: int = 4) -> End:
    """The end of a turn that had no reply to read."""
    return End("failed", None, Counts(), cause, error, exit_code=exit_code)


def unreadable(error: Exception, counts: Counts) -> End:
    return End("failed", None, counts, "error", f"the reply can't be read: {error}", exit_code=4)


def failures_of(reported: list[Failure], is_done: bool, cut: str | None) -> list[Failure]:
    """Add what the input shows without saying so: that it just stopped, or stopped in mid-value."""
    if not is_done and all(failure.cause == "gap" for failure in reported):
        return [BROKEN, *reported]
    return [Failure("cut", cut)] if cut and not reported else reported


def judge(
    counts: Counts, earlier: int, failures: list[Failure], strict: bool, answer: Answer | None
) -> End:
    """`earlier` counts the records that the turn had before this reply."""
    has_records = counts.records + earlier > 0
    if failures:
        cause = next((f.cause for f in failures if f.cause != "length"), failures[0].cause)
        error = "; ".join(failure.message for failure in failures)
        if has_records and cause != "broken":
            return End("partial", None, counts, cause, error, exit_code=3)
        return End("failed", None, counts, cause, error, exit_code=4)
    if answer:
        is_flawed = (
            answer.counts.rejected
            or answer.has_drafts
            or not answer.is_given
            or (strict and answer.counts.warnings)
        )
    else:
        is_missed = counts.skipped and not counts.records + counts.duplicates
        is_flawed = (
            counts.rejected or is_missed or (strict and (counts.warnings or not has_records))
        )
    return End("completed", None, counts, exit_code=int(bool(is_flawed)))
