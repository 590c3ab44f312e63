"""`--repair`: mends JSON where one reading is plain, and refuses everything else.

json_repair mends the structure: commas and closers. It never sees the data, because it trims
strings, reads `tru` as text and drops what it can't place. `tokens` and `strings` read the
scalars instead, and `structure` checks that the library's result holds each of them in order.
"""

from typing import Any, NamedTuple

from .refusal import Refusal
from .structure import build, top_level
from .tokens import Lexer

MAX_LENGTH = 1 << 20


class Mended(NamedTuple):
    values: list[Any]
    slips: list[str]


def mend(text: str, went_on: bool) -> Mended | None:
    """The objects or lists in a broken text, and what was wrong with it. None is a refusal.

    Closers are only added or removed if the model `went_on` to another line: otherwise the
    text may just be cut off.
    """
    if len(text) > MAX_LENGTH:
        return None
    slips: list[str] = []
    try:
        tokens = Lexer(text, went_on, slips).tokens()
        values = [build(part, went_on, slips) for part in top_level(tokens)]
    except Refusal:
        return None
    return Mended(values, list(dict.fromkeys(slips))) if slips else None
