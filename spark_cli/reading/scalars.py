"""Reads a number, `true`, `false` or `null`."""

from typing import Any

from ..jsonio import scan_data
from ..patterns import pattern
from .findings import CUT_OFF, Broken, Settings
from .text import BLANKS, Text, Waits

_WORD = pattern(r"[\w$.+-]*")  # All that a number or a constant could be made of.
_VALID = pattern(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null")
# A number with one reading: `-02`, `0.`, `.5` or `4_250_000`. A longer one that starts with a zero
# may be a code, which needs its zeros.
_LOOSE = pattern(r"(-?)(?=\.?[0-9])(?:0(?=[1-9]\Z))?(0|[1-9][0-9]*(?:_[0-9]{3})*|)(\.[0-9]*|)")
# A stray quote or the rest of a unit, and any blanks.
_TAIL = pattern(r"""(?:"|[ ]?[%°/\w]{0,16})[ \t]{0,16}""")
# A number and its unit, as in `2.5 ml` or `80%`. A lone `e` is likelier a part of the number.
_WITH_UNIT = pattern(r"-?[0-9]+(?:\.[0-9]+)? ?(?![eE]\Z|true|false|null)(?:[%°/²³]|[^\W\d_]){1,16}")
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
_CONSTANTS |= {"tru": True, "fals": False, "nul": None}


def read_scalar(text: Text, settings: Settings, slips: set[str]) -> Waits[Any]:
    start = text.offset
    if not (char := (yield from text.skip(_WORD))):
        raise Broken(CUT_OFF)
    word = text.since(start)
    if settings.repair and char in ' "%°/' and word[:1] in "-0123456789":
        tail = yield from text.peek(_TAIL)
        rest = tail[0].rstrip()
        if text.after(tail) in ",}]\n" and (rest == '"' or _WITH_UNIT.fullmatch(word + rest)):
            text.pos, word = text.pos + len(rest), word + rest.strip('"')
            slips.add("a stray quote after a number" if rest == '"' else f"the value {word[:80]}")
    if not (_VALID.fullmatch(word) or (settings.is_data and word in _NOT_FINITE)):
        is_constant, loose = word.lower() in _CONSTANTS, _LOOSE.fullmatch(word)
        if not (settings.repair and (is_constant or loose or _WITH_UNIT.fullmatch(word))):
            if word and not (yield from text.skip(BLANKS)):
                raise Broken(CUT_OFF)
            raise Broken(f"{word[:80] or repr(char)} is not a JSON value")
        slips.add(f"the value {word[:80]}")
        if not loose:
            return _CONSTANTS.get(word.lower(), word)
        sign, whole, fraction = loose.groups()
        word = sign + (whole.replace("_", "") or "0") + (".0" if fraction == "." else fraction)
    try:
        return scan_data(word, 0)[0]
    except ArithmeticError:
        raise Broken("a number is too large") from None
