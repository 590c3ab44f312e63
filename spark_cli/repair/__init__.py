"""`--repair`: mends JSON where one reading is plain, and refuses everything else."""

from typing import NamedTuple

from .refusal import Refusal
from .structure import Builder, without_outer_braces
from .tokens import Lexer

MAX_LENGTH = 1 << 20


class Mended(NamedTuple):
    texts: list[bytes]
    slips: list[str]
    is_guess: bool
    """A closer was added or dropped, and another place for that would have fitted too."""


def mend(broken: bytes, went_on: bool, is_fenced: bool = False) -> Mended | None:
    """The objects or lists in a broken text as valid JSON, and its slips. None is a refusal.

    `went_on` says that the model wrote something else after the text, so it was not cut off.
    Inside a JSON fence there is no doubt that JSON was meant, so a little more is plain.
    """
    if len(broken) > 4 * MAX_LENGTH or len(text := broken.decode()) > MAX_LENGTH:
        return None
    slips: list[str] = []
    lexer = Lexer(text, went_on, is_fenced, slips)
    try:
        tokens = without_outer_braces(lexer.tokens(), is_fenced, slips)
        # A comment may have swallowed a closer, so after one no closer is mended.
        builder = Builder(went_on and not lexer.has_comment, not lexer.has_comment, slips)
        texts = builder.build(tokens)
    except Refusal:
        return None
    return Mended(texts, list(dict.fromkeys(slips)), builder.is_guess) if slips else None
