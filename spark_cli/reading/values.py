"""Reads one whole value, and tells what it gives: records, a repair or damage."""

import re
from collections.abc import Callable
from typing import Any

from ..jsonio import LONG_TEXT, container_in, dig, dumps
from ..patterns import pattern
from . import brackets
from .damage import MORE_MEMBERS, MOST_MENDED, Damage, Setting
from .escapes import HALF_PAIR
from .findings import CUT_OFF, NEVER_CLOSED, WRONG_CLOSER, Broken, Finding, Flaw, Item, Settings
from .parser import Parser, decode
from .text import MARGIN, Text, Waits

Keys = tuple[str, ...]  # They lead to the records inside a value.

REST_OF_LINE = pattern(r"[^\n]{0,200}")  # As far as it is looked at.
NEXT = pattern(r"(?P<gap>[\s,]{0,1024})(?P<first>[^\s,]?)")  # What follows any blanks and commas.
# A `]` with no more JSON after it, which may be that of a list that has lost its `[`.
LAST_CLOSER = pattern(r"[ \t]*\](?!\s*[,:\]}\"])")
# What may follow an object on its line in a block: another, the closing fence or a comment.
_CLEAN_END = pattern(r"[ \t]*,?[ \t]*(?:\Z|\{|```|~~~|(?P<comment>//.*|/\*.*?\*/\s*\Z|# .*))")
# A `{` that ends its line, and the margin of the first member.
_OPENS_LINE = pattern(r"\{[ \t]*\n\s*?([ \t>]*)(?=[^\s>])")
# What follows an element that is no object: blanks, and a comma with what may be more digits.
_AFTER_SCALAR = pattern(r"[ \t]{0,64}(?:(?P<comma>,)(?P<digits>0\d?)?)?")
_EVERYTHING = pattern(r"(?s).*")
_CLOSED_EARLY = "text follows the closing bracket, which may have come early"


class OnlyProse(Exception):
    """What began like a list of plain values is none, such as `[0, 1)`."""


class Values:
    """`take` gets the findings. The caller sets `setting` and `may_be_prose` for each value."""

    setting: Setting = "block"
    may_be_prose = False
    has_stopped_normally = False  # The provider says so, so the end of the text is no cut.
    is_cut = False
    is_whole = has_list = False  # The latest value has had its last closer, or gave a list.
    parser: Parser | None = None  # That of the record that is being written.
    on_parsed: Callable[[Parser, Any], None] | None = None  # It gets that parser's whole value.
    reread_to = 0  # The furthest fault. What starts before it was read as a part of another value.

    def __init__(self, text: Text, settings: Settings, take: Callable[[Finding], None]) -> None:
        self.text, self.settings, self.take = text, settings, take

    def _decode(self) -> tuple[Any, int] | None:
        text = self.text
        is_reread = text.start + text.pos < self.reread_to
        return None if is_reread else decode(text.window, text.pos, self.settings)

    def take_run(self, gap: re.Pattern[str], is_element: bool) -> int:
        """What `read` would do for each valid value that `gap` follows. Returns their number."""
        text, window, count = self.text, self.text.window, 0
        while (whole := self._decode()) and (after := gap.match(window, whole[1])):
            if type(value := whole[0]) is dict:
                source = window[text.pos : whole[1]]
                json = dumps(value, len(source)) if "\n" in source else source.encode()
                self.take(Item(value, text.line, json, is_element))
            else:
                self.give(value, text.line, window[text.pos : whole[1]], is_element, ())
            text.pos, count = after.end(), count + 1
        return count

    def read(self, is_element: bool, path: Keys = ()) -> Waits[None]:
        text, slips = self.text, set()
        start, line = text.keep(), text.line
        try:
            if text.window[text.pos] in "{[" and (whole := self._decode()):
                value, text.pos = whole
            else:
                parser = Parser(text, self.settings, start < self.reread_to)
                self.parser = None if path else parser
                value = yield from parser.read()
                slips, self.parser = parser.slips, None
                if self.on_parsed and text.offset - start <= LONG_TEXT:
                    self.on_parsed(parser, value)
            source = text.since(start)
            if not is_element:
                yield from self.check_what_follows(source, slips)
            elif type(value) is not dict:
                yield from self._check_after_scalar(source[-1].isdigit())
        except Broken as fault:
            self.parser = None
            yield from self.recover(str(fault), start, is_element, path)
        else:
            self.repaired(line, slips, source)
            is_changed = slips or path or "\n" in source or HALF_PAIR.search(source)
            if type(value) is dict and not is_changed:
                self.take(Item(value, line, source.encode(), is_element))
            else:
                self.give(value, line, source, is_element, path)
        text.release()

    def repaired(self, line: int, slips: set[str], source: str = "") -> None:
        if slips:
            self.take(Flaw("repaired", line, ", ".join(sorted(slips)[:20]), source))

    def give(self, value: Any, line: int, source: str, is_element: bool, path: Keys) -> None:
        settings, value = self.settings, dig(value, *path)
        if path and settings.repair and type(value) is str and container_in(value) is not None:
            self.repaired(line, {"a list or an object written as a string"}, source)
            value = container_in(value)
        is_list = type(value) is list and bool(path or not is_element)
        if path and not (is_list or type(value) is dict):
            self.take(Flaw("malformed", line, f"no list or object at '{'.'.join(path)}'", source))
            return
        if is_list and not path:
            if not (settings.repair and {*map(type, value)} == {dict}):
                self.take(Flaw("malformed", line, "a list, not an object", source))
                return
            self.repaired(line, {"a list of objects in place of lines"}, source)
        for each in value if is_list else [value]:
            if type(each) is dict or settings.anywhere or settings.wants_values:
                record = each if type(each) is dict else {"value": each}
                self.take(Item(record, line, dumps(record, len(source)), is_element or bool(path)))
            else:
                self.take(Flaw("malformed", line, "an element that is not an object", source))

    def check_what_follows(self, source: str, slips: set[str]) -> Waits[None]:
        """Raise `Broken` if the value's last closer may have come early."""
        text, repair, self.is_whole = self.text, self.settings.repair, True
        rest = (yield from text.peek(REST_OF_LINE))[0]
        if rest and self.setting == "block":
            if not (end := _CLEAN_END.match(rest)) or (end["comment"] and not repair):
                raise Broken(_CLOSED_EARLY)
            if end["comment"]:
                slips.add("a comment")
                text.pos += end.end()
        elif rest and MORE_MEMBERS.match(rest) and not (repair and LAST_CLOSER.match(rest)):
            raise Broken(_CLOSED_EARLY)
        if rest.strip() in ("", ",") and (opening := _OPENS_LINE.match(source)):
            # Its `}` should start a line, less indented than the members. If nothing is indented,
            # only a comma after it shows that more members may come.
            margin = source[source.rfind("\n") + 1 : -1]
            is_odd = margin.strip(MARGIN) or (len(margin) >= len(opening[1]) and (margin or rest))
            if is_odd and (yield from text.peek(NEXT))["first"] in ('"', "'", "}"):
                raise Broken(_CLOSED_EARLY)

    def _check_after_scalar(self, is_number: bool) -> Waits[None]:
        after = yield from self.text.peek(_AFTER_SCALAR)
        if is_number and len(after["digits"] or "") == 2:
            raise Broken("a comma may be a part of the number")
        if not after["comma"] and (char := self.text.after(after)) not in "]\n/#，":
            raise Broken(f"expected ',' or a closer, found {char!r}")
        if is_number and not after["comma"] and not (yield from self.text.peek(NEXT))["first"]:
            raise Broken(CUT_OFF)

    def recover(self, reason: str, start: int, is_element: bool, path: Keys) -> Waits[None]:
        """Go back to the start of a broken value, find its end, and mend or report it."""
        text, fault = self.text, self.text.offset
        text.rewind(start)
        if self.may_be_prose and reason != CUT_OFF:
            raise OnlyProse
        self.reread_to, line = max(self.reread_to, fault), text.line
        damage = Damage(text, "list" if is_element else self.setting, self.settings, fault)
        damage.has_closed = reason == _CLOSED_EARLY
        if reason == CUT_OFF and self.settings.is_data:  # A torn row must not take the last one.
            reason = NEVER_CLOSED
        if reason == CUT_OFF:
            yield from text.skip(_EVERYTHING)
        source = text.since(start) if reason == CUT_OFF else (yield from damage.skip())
        is_cut = reason == CUT_OFF or bool(damage.open and not damage.next)
        # The next record, a fence or a tag shows that nothing is lost. So does a list's closer.
        has_ended = self.has_stopped_normally if is_cut else damage.next in "{]`~<"
        has_ended &= not is_element or (damage.next in "{]" and not is_cut)
        is_unbalanced = damage.open or damage.has_surplus or reason == WRONG_CLOSER
        is_wrong = has_ended if is_cut else is_unbalanced
        if is_wrong and self.settings.repair and source[:1] in "{[" and len(source) < MOST_MENDED:
            # The comma after an element that has lost its closer is the list's own.
            own = source.rstrip().removesuffix("," if is_element else "")
            if mended := brackets.mend(own, damage.indent, has_ended, self.settings):
                self.repaired(line, mended[1], source)
                self.give(mended[0], line, source, is_element, path)
                return
        has_run_on = damage.open and text.offset < fault  # The fault lies in a later value.
        self.malformed(line, CUT_OFF if is_cut else NEVER_CLOSED if has_run_on else reason, source)

    def report_text(self, reason: str) -> Waits[None]:
        """Report text that is no value, with the lines that belong to it."""
        line, damage = self.text.line, Damage(self.text, self.setting, self.settings)
        self.malformed(line, reason, (yield from damage.skip()))
        self.text.release()

    def malformed(self, line: int, reason: str, source: str = "") -> None:
        if not self.is_cut:  # A cut is reported once, though it cuts a list as well as an element.
            self.is_cut = reason == CUT_OFF
            self.take(Flaw("malformed", line, reason, source))
