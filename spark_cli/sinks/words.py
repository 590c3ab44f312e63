"""What the two stderr views say, and how a model's text is made safe to show."""

import re
from collections import Counter

from ..events import Counts, End, Problem
from .files import FileError

MOST_PROBLEMS = 100
"""How many problems of one kind are shown in a turn. The rest are only counted."""

# Control characters but for tab and newline, and the marks that override text direction.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    """The text with a visible stand-in for each character that a terminal would act on."""
    return _UNSAFE.sub(lambda m: chr(0x2400 + ord(m[0])) if m[0] < " " else "\ufffd", text)


def one_line(text: str) -> str:
    return safe(" ".join(text.split()))


def error_line(error: Exception | str, name: str | None = None) -> str:
    """`name` is the input that the error is about."""
    is_named = name is None or isinstance(error, FileError)
    return "spark: " + one_line(str(error) if is_named else f"{name}: {error}")


def problem_parts(name: str, problem: Problem) -> tuple[str, str, str]:
    """A problem's place, kind and reason."""
    return f"{one_line(name)}:{problem.line}: ", f"{problem.kind}: ", one_line(problem.reason)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def tally(counts: Counts) -> str:
    nouns = {"revision": counts.revisions, "duplicate": counts.duplicates}
    kinds = {kind: getattr(counts, kind) for kind in ("dropped", "invalid", "repaired", "skipped")}
    parts = [plural(counts.records, "record")]
    parts += [plural(count, noun) for noun, count in nouns.items() if count]
    parts.append(f"{counts.malformed:,} malformed")
    parts += [f"{count:,} {kind}" for kind, count in kinds.items() if count]
    if counts.warnings:
        parts.append(plural(counts.warnings, "warning"))
    return ", ".join(parts)


class Total(End):
    """The ends of several turns, shown as one."""

    what = ""
    """How many there were, in words."""
    remarks = ""
    """More to say, each remark after a semicolon."""


def summary(end: End) -> str:
    """What follows the status on a turn's last line."""
    text = tally(end.counts)
    if isinstance(end, Total):
        text = f"{end.what}, {text}{end.remarks}"
    if end.absent_keys:
        text += f"; no record has the --key {one_line(', '.join(end.absent_keys))}"
    if end.alike_answers and not end.exit_code:
        text += "; separate answers have the same keys, and --last keeps only the last"
    if end.hint:
        text += f"; try {'spark extract, or ' * end.suits_extract}{safe(end.hint)}"
    return text


class ProblemLimit:
    """Keeps a flood of problems from burying everything else."""

    def __init__(self, most: int = MOST_PROBLEMS) -> None:
        self._most = most
        self._seen: Counter[str] = Counter()

    def admit(self, problem: Problem) -> Problem | None:
        """The problem, one notice in place of the first that is too many, then nothing."""
        if problem.kind == "skipped":  # These are only counted.
            return None
        self._seen[problem.kind] += 1
        if self._seen[problem.kind] <= self._most:
            return problem
        if self._seen[problem.kind] > self._most + 1:
            return None
        reason = "more like these are only counted; --output events lists them all"
        return Problem(problem.kind, problem.line, reason)
