"""The states of the value at the start of a reader's buffer.

Walking ─→ Whole ─→ taken
   ├─→ AtList ─→ Walking again, once the list is read
   └─→ Broken ─→ mended or reported. Whole and AtList can become Broken too.
"""

from ...jsonio import Object
from ...scanners.brackets import Brackets
from ...scanners.faults import Fault
from ...scanners.syntax import Walker
from .unread import Place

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
        self.head = b""
        """Past the size limit, this much of the text is kept for the report."""


State = Walking | AtList | Whole | Broken


def goes_on(place: Place, indent: int, first: int, last: int, in_string: bool) -> bool:
    """Whether a line that starts with `first` may continue a value whose latest byte is `last`."""
    return indent > place.indent or in_string or first in _CONTINUING or last in b"{[,:"
