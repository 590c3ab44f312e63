"""Finds where a broken value ends, so that no part of it becomes a record and no record is lost.

Brackets are counted, but a broken value's may never balance. So it also ends before the first line
that is plainly no part of it, which that line's indentation and first character show.
"""

from typing import Literal

from ..jsonio import MAX_BYTES
from ..patterns import pattern
from .findings import Settings
from .text import Text, Waits

Setting = Literal["block", "fence", "prose", "list"]

MOST_MENDED = 1 << 20  # Past so many characters, brackets are neither counted nor repaired.
_PIECE = pattern(r"[^\n]{0,4096}")  # A long line is taken in pieces.
_TOKEN = pattern(r"""(?x)
    " [^"\\]* (?:\\.?[^"\\]*)* (?P<closed>")?    # A string, which may run to the end of the line.
  | (?<![^\s\[{,:]) '[^']*' (?![^\s\]},:])       # One in single quotes that are no apostrophes.
  | (?<!\S) //.*                                 # A comment.
  | (?:```|~~~) (?=[`~\w]*\s*(?:<[^"]*)?$)       # A fence that ends its line.
  | </\w | [][{},]                               # A closing tag, a bracket or a comma.
""")
# The next line that isn't blank, up to its first character, or the start of a fence or a tag.
_BELOW = pattern(r"(?P<gap>[\s>]{0,1024})(?P<start>[`~]{1,3}\w?|</?|\S?)")
_ROW = pattern(r"\s{0,1024}(?:.{0,4096}(?P<comma>,)(?=\n)|.{0,4096})")  # It may end in a comma.
# What shows, on the rest of a line, that the closer before it came too early.
MORE_MEMBERS = pattern(r"""(?x) [ \t]* (?: \] | [^{]*\}      # Another closer.
  | ,?[ \t]* (?:"[^"]*"|'[^']*') [ \t]* [:,\]]               # A key, or a string in a list.
  | (?:,[ \t]*\w+)? :[ \t]* ["'\d\[{] )                      # A bare key, or a colon, and a value.
""")


class Damage:
    """Goes over a broken value from its start. `fault` is the offset at which parsing failed."""

    def __init__(self, text: Text, setting: Setting, settings: Settings, fault: int = 0) -> None:
        self.open: list[str] = []
        self.has_surplus = False  # A closer had nothing to close.
        self.has_closed = False  # It was whole at the fault, so all above that is its own.
        self.indent = text.indent
        self.next = ""  # The first character after it, or "" if the text ends with it.
        self._text, self._setting, self._fault = text, setting, fault
        self._start, self._is_by_line = text.offset, settings.is_line_by_line
        self._last = ""  # The latest character that is not blank.
        self._is_flat: bool | None = None  # It is laid out over lines, and indents none of them.
        self._is_in_string = self._is_in_fence = self._is_miscounted = False
        self._has_parts = False  # In a block, the objects that start its lines are its own.

    def skip(self) -> Waits[str]:
        """Returns the text, or only its start if it is past the limit. Else the text is kept."""
        text, head = self._text, ""
        text.keep()
        while True:
            piece = (yield from text.peek(_PIECE))[0]
            head, size = head or piece, text.offset - self._start
            if size < MOST_MENDED and not self._is_in_fence and self._ends_in(piece):
                break
            text.pos += len(piece)
            text.kept = text.kept if size <= MAX_BYTES else None
            self._last = piece.rstrip()[-1:] or self._last
            if len(piece) < 4096 and (yield from self._ends_with_line()):
                break
        return text.since(self._start) if text.offset - self._start <= MAX_BYTES else head

    def _ends_in(self, piece: str) -> bool:
        """Count the brackets in a piece of a line. If the value ends there, go to its end."""
        text, prefix = self._text, '"' * self._is_in_string
        for token in _TOKEN.finditer(piece := prefix + piece):
            mark, end = token[0], None
            if mark[0] == '"':
                self._is_in_string = not token["closed"]
                # If a quote is lost, a bracket that seems to be in a string may be real.
                self._is_miscounted |= any(bracket in mark for bracket in "[]{}")
            elif mark in "{[":
                self.open.append(mark)
            elif mark in "}],":
                end = self._end_at(mark, token.end(), piece[token.end() : token.end() + 200])
            elif mark[0] in "`~" or (mark[0] == "<" and self._setting != "block"):
                end = token.start() if text.offset + token.start() > self._start else None
            if end is not None:
                text.pos, self.next = text.pos + end - len(prefix), piece[end]
                return True
        return False

    def _end_at(self, mark: str, end: int, rest: str) -> int | None:
        """Whether the value ends before a closer or a comma, or at its `end`."""
        in_list, following = self._setting == "list" and not self._is_miscounted, rest.lstrip()[:1]
        if mark == ",":
            is_member = following != "{" and ":" in rest and MORE_MEMBERS.match(mark + rest)
            return end - 1 if in_list and not (self.open or is_member) else None
        is_misplaced = self.open and (following not in "}`~<" if following else self.indent)
        if in_list and mark == "]" and "[" not in self.open and not is_misplaced:
            return end - 1
        self.has_surplus |= not self.open
        del self.open[-1:]
        may_end = self._setting in ("fence", "prose") and not self.open and following not in ","
        return end if may_end and not MORE_MEMBERS.match(rest) else None

    def _ends_with_line(self) -> Waits[bool]:
        """Look at the next line. If it is a part of the value, go there."""
        text, is_first_line = self._text, self._is_flat is None
        if self._setting == "block" and is_first_line and not (self.open or self._last == ","):
            return True  # A bad line is reported at once.
        below = yield from text.peek(_BELOW)
        gap, start, self.next = below["gap"], below["start"], below["start"][:1]
        indent, was_parsed = len(gap) - gap.rfind("\n") - 1, text.offset + len(gap) < self._fault
        if is_first_line:
            self._is_flat = self._last in "{[" and indent <= self.indent
            self._has_parts = self._last == "{" and len(self.open) == 1 and not self._is_by_line
        if start.startswith(("```", "~~~")):  # One that opens inside a string is a part of it.
            opens = not self._is_in_fence and was_parsed and (start[3:] or self._setting == "prose")
            if not (opens or self._is_in_fence):
                return True
            self._is_in_fence, self._is_flat, gap = bool(opens), True, below[0]
        elif not start:
            if below.end() == len(text.window):
                return True
        elif not (self._is_in_fence or (yield from self._goes_on(start, indent, was_parsed, gap))):
            return True
        text.pos, self._is_in_string = text.pos + len(gap), False
        return False

    def _goes_on(self, start: str, indent: int, was_parsed: bool, gap: str) -> Waits[bool]:
        first, is_element = start[0], self._setting == "list"
        if indent > self.indent or (was_parsed and self.has_closed):
            return bool(self.open) or first in "{[\"'}]" or self._setting != "prose"
        if first == "]" and is_element:
            return indent == self.indent and "[" in self.open
        if first in "\"'“}],:":
            return bool(self.open) or first == "}" or not is_element
        if not self.open or (first == "{" and self._is_in_string and not was_parsed):
            return False
        if first not in "{[":  # Up to a blank line, words go on with a value that they may be in.
            is_near = gap.count("\n") < 2 and start != "</"
            is_inside = self._is_flat or self._is_in_string or (is_element and indent > 0)
            return was_parsed or (is_near and is_inside)
        # Another value is a part of this one if it stands where one is due.
        is_due = self._last == ":" or (self.open[-1] == "[" and self._last in "[,")
        if self._setting == "block" and first == "{" and not self._has_parts:
            may_be_part = is_due and not self._is_by_line
            self._has_parts = may_be_part and bool((yield from self._text.peek(_ROW))["comma"])
            return self._has_parts
        return is_due or (bool(self._is_flat) and (self.open[-1] == "[" or self._last == ","))
