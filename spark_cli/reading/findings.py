"""What a reader is told, and what it finds."""

from dataclasses import dataclass
from typing import NamedTuple

from ..events import ProblemKind
from ..jsonio import Object

NEVER_CLOSED = "a bracket is never closed"
WRONG_CLOSER = "a bracket is closed by one of the other kind"
OPEN_STRING = "a string is not closed on its line"
LEFT_OVER = "members or closers are left over: a bracket is missing or extra"
CUT_OFF = "the text ends inside an object"


class Settings(NamedTuple):
    """The options, as they bear on reading. Those with no comment are named after their flags."""

    repair: bool = False
    anywhere: bool = False
    fences: tuple[str, ...] = ()
    last: bool = False
    all: bool = False
    strict: bool = False
    path: tuple[str, ...] | None = None  # That of `--items`.
    is_data: bool = False  # A program wrote it: NaN, a repeated key and half a surrogate pass.
    opens_lists: bool = False
    wants_values: bool = False  # The schema is a list of plain values.
    is_line_by_line: bool = False  # In a block, an object that starts its line is a new record.
    keeps_lines: bool = False  # A line goes out as it is, so a repeated key loses nothing.
    waits_for_end: bool = False
    waits_if_late: bool = False
    skips_repeats: bool = False
    allows_rivals: bool = False


@dataclass(slots=True)
class Item:
    """An object that is to be a record."""

    value: Object
    line: int
    text: bytes  # Its line of JSON.
    is_element: bool = False


class Flaw(NamedTuple):
    kind: ProblemKind
    line: int
    reason: str
    text: str = ""


Finding = Item | Flaw


class Broken(Exception):
    """A value can't be read, for this reason. The buffer stands at the fault."""
