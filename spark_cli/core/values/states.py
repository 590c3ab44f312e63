"""The states of the value at the start of a reader's buffer.

Walking ─→ Whole ─→ taken
   ├─→ AtList ─→ Walking again, once the list is read
   └─→ Broken ─→ mended or reported. Whole and AtList can become Broken too.
"""

import re

from ...jsonio import Object
from ...scanners.brackets import Brackets
from ...scanners.faults import Fault
from ...scanners.scan import COLON, LOOKAHEAD, OPEN_LIST, lazy, width
from ...scanners.syntax import Walker
from .unread import Place

AFTER_VALUE = 200
"""How much of the line after an unfenced value is looked at, to tell words from more of it."""

_OPENS_LINE = lazy(rb"\{[ \t\r]*\n\s*?([ \t]*)(?!\s)")
_LONE_CLOSER = lazy(rb"([ \t\r]*)\}(?:([^\]}]).*)?", re.DOTALL)
_MORE_MEMBERS = lazy(
    rb"""[ \t]*(?:[\]:]|,?[ \t]*(?:"[^"]*"|'[^']*')[ \t]*[:,\]]|,[ \t]*\w+:[ \t]*["'\d\[{])"""
    rb"|[^{]*\}"
)
_CONTINUING = b"}]\"',:/" + "“".encode()[:1]


class Walking:
    """The text so far is the start of a valid value."""

    def __init__(self, place: Place, walker: Walker) -> None:
        self.place, self.walker = place, walker
        self.guesses = 0


class AtList:
    """The walker has stopped just inside the list whose elements are the records."""

    def __init__(self, place: Place, walker: Walker) -> None:
        self.place, self.walker = place, walker


class Whole:
    """The value is valid up to `end`. What follows it is checked up to `checked`."""

    def __init__(
        self, place: Place, end: int, value: Object | None = None, walker: Walker | None = None
    ) -> None:
        self.place, self.end, self.value, self.walker = place, end, value, walker
        self.checked = end
        self.has_comma = False


class Broken:
    """The value is not valid, and its end is being looked for. It was valid up to `valid_to`."""

    def __init__(self, place: Place, fault: Fault, valid_to: int = 0) -> None:
        self.place, self.fault, self.valid_to = place, fault, valid_to
        self.brackets = Brackets()
        self.is_words = False
        self.is_mendable = True
        self.between_lines = False
        self.has_just_closed = False
        self.has_deeper_lines = self.has_flat_objects = False
        self.early_mends = 0
        self.head = b""
        """Past the size limit, this much of the text is kept for the report."""


State = Walking | AtList | Whole | Broken


def goes_on(place: Place, indent: int, first: int, last: int, in_string: bool) -> bool:
    """Whether a line that starts with `first` may continue a value whose latest byte is `last`."""
    return indent > place.indent or in_string or first in _CONTINUING or last in b"{[,:"


def has_more_members(rest: bytes) -> bool:
    """Whether what follows a closer on its line shows that the closer came early."""
    return bool(_MORE_MEMBERS.match(rest))


def may_have_closed_early(data: bytearray, end: int) -> bool:
    """Whether the `{` of the object that ends here ends a line, but its `}` is out of place.

    In its place, it starts a line that is shallower than the members. If nothing is indented,
    only a comma after it shows that more may come.
    """
    if not (opening := _OPENS_LINE.match(data)):
        return False
    closer = _LONE_CLOSER.fullmatch(data, data.rfind(b"\n", 0, end - 1) + 1, end)
    if not closer:
        return True
    return width(closer[1]) >= width(opening[1]) and bool(closer[1] or closer[2] == b",")


def resumes_object(whole: Whole, indent: int, first: int) -> bool:
    """Whether a line that starts so goes on with an object that may have closed early."""
    is_member = whole.has_comma and indent > whole.place.indent and first not in b"{[\n"
    return is_member or first in b"\"'}],"


def is_nested_though_flat(broken: Broken, data: bytearray, commas_count: bool) -> bool | None:
    """Whether the object on the next line is inside a broken value that indents nothing.

    It must stand where a value is due. Beyond that, the broken value must be laid out over lines,
    or with `commas_count` the line may end as an element's does. None if it is too early to say.
    """
    brackets = broken.brackets
    is_due = brackets.last == COLON or (brackets.last in b"[," and brackets.open.endswith(b"["))
    if not is_due or brackets.quote or broken.head or broken.has_deeper_lines:
        return False
    if broken.has_flat_objects or _OPENS_LINE.match(data) or data[0] == OPEN_LIST:
        return True
    if not commas_count:
        return False
    line, newline, _ = data[brackets.pos : brackets.pos + LOOKAHEAD].partition(b"\n")
    if not newline and len(line) < LOOKAHEAD:
        return None
    broken.has_flat_objects = line.rstrip().endswith(b",")
    return broken.has_flat_objects
