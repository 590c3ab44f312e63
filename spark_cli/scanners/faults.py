"""Why a piece of text gives no object."""

from typing import Literal, NamedTuple

from ..jsonio import MAX_BYTES, MAX_DEPTH


class Fault(NamedTuple):
    """Code decides by `kind`. `reason` is only for people."""

    kind: Literal["syntax", "limit", "cut", "no list", "shape"]
    reason: str


TOO_LARGE = Fault("limit", f"larger than {MAX_BYTES >> 20} MiB")
TOO_DEEP = Fault("limit", f"nested deeper than {MAX_DEPTH} levels")
NO_MEMORY = Fault("limit", "too large for the memory that is available")
NEVER_CLOSED = Fault("syntax", "a bracket is never closed")
CLOSED_EARLY = Fault("syntax", "text follows the closing bracket, which may have come early")
CUT_OFF = Fault("cut", "the text ends inside an object")
A_LIST = Fault("shape", "a list, not an object")
NOT_AN_OBJECT = Fault("shape", "not a JSON object")
BAD_ELEMENT = Fault("shape", "an element that is not an object")
MAY_BE_NESTED = Fault("shape", "it may be a part of the broken object before it")
LEFT_OVER = Fault("syntax", "members or closers are left over: a bracket is missing or extra")
TOO_MUCH_HELD = Fault("limit", "there is more JSON within sentences than can be held back")
