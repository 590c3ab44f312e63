"""Reads a list of records, one element at a time.

Each goes out when it closes, and a broken one costs only itself. The commas are not checked.
"""

from ..jsonio import MAX_BYTES
from ..patterns import pattern
from .findings import CUT_OFF, LEFT_OVER, NEVER_CLOSED, Broken
from .parser import Parser, skip_gap
from .text import Waits
from .values import OnlyProse, Values

_BRACES = pattern(r"\{\s{0,80}\{?")  # A `{`, and perhaps another, as in `{{"a": 1}}`.
_OPENS_LINE = pattern(r".[ \t]{0,80}\n?")  # An opener, and the line break if one follows it.
_AFTER_ELEMENT = pattern(r',[ \t\n]*(?=["{\[1-9])|(?=[ \t\n]*\])')  # Another, or the list's end.


def read_records(values: Values) -> Waits[None]:
    """Read the object or list that starts here."""
    text, settings, path = values.text, values.settings, values.settings.path
    values.is_whole = values.has_list = False
    closer = "]" if text.window[text.pos] == "[" else ""
    may_be_doubled = settings.repair and not (closer or text.window.startswith('{"', text.pos))
    if may_be_doubled and (yield from text.peek(_BRACES))[0].count("{") == 2:
        values.repaired(text.line, {"braces around whole objects"}, "{{")
        closer = "}"
    elif not (path or (closer and (settings.opens_lists or path is not None))):
        yield from values.read(is_element=False)
        return
    start, line = text.keep(), text.line
    outer = Parser(text, settings, start < values.reread_to)
    try:
        if closer:
            yield from _elements(values, closer, None)
        else:
            value = yield from outer.read(lambda: _elements(values, "]", outer))
        source = "" if values.has_list else text.since(start)
        yield from values.check_what_follows(source, outer.slips)
    except Broken as fault:
        if not values.has_list:
            yield from values.recover(str(fault), start, False, path or ())
        elif values.may_be_prose and str(fault) != CUT_OFF:
            raise OnlyProse from None
        elif str(fault) in (CUT_OFF, NEVER_CLOSED):
            # The text is kept again only once the list itself has closed.
            _leave_open(values, line, may_mend=len(outer.open) == 1 and text.kept is not None)
        else:
            yield from values.report_text(str(fault))
    else:
        values.repaired(line, outer.slips, source)
        if source:  # What is at the path was no list.
            values.give(value, line, source, False, path or ())
    text.release()


def _elements(values: Values, closer: str, outer: Parser | None) -> Waits[None]:
    """`outer` reads the object around the list. Without one, the path leads into each element."""
    text, repair, path = values.text, values.settings.repair, () if outer else values.settings.path
    line, indent, values.has_list = text.line, text.indent, True
    is_laid_out = (yield from text.peek(_OPENS_LINE))[0].endswith("\n")
    last = ","  # The first character of the latest element, or the comma after it.
    text.pos += 1
    while True:
        text.release()
        char = yield from skip_gap(text, repair, slips := set[str]())
        values.repaired(text.line, slips)
        if char == closer:
            text.pos += 1
            if outer:
                text.limit = text.keep() + MAX_BYTES
            return
        # With no comma before it, a line at the list's own depth is something new.
        may_be_past = last != "," and char not in ",}" and not (char == "{" and is_laid_out)
        if char in "`~<" or (may_be_past and text.leads_line and text.indent <= indent):
            if outer or (values.may_be_prose and char):
                raise Broken(NEVER_CLOSED if char else CUT_OFF)
            # After a list of lists, the lost closer may as well be the last element's.
            _leave_open(values, line, may_mend=last not in ",[" and closer == "]")
            return
        last = "," if char == "，" and repair else char
        if last in ",}]":
            if last != ",":
                values.malformed(text.line, LEFT_OVER, char)
            text.pos += 1
        elif closer == "]" and not path and values.take_run(_AFTER_ELEMENT, is_element=True):
            last = ","
        else:
            yield from values.read(True, path or ())


def _leave_open(values: Values, line: int, may_mend: bool) -> None:
    """The elements are out, but the model has gone on without a closer."""
    char = values.text.window[values.text.pos : values.text.pos + 1]
    has_ended = char in "{`~<" if char else values.has_stopped_normally and not values.is_cut
    if values.settings.repair and may_mend and has_ended:
        values.repaired(line, {"a missing closer"})
    else:
        values.malformed(line, NEVER_CLOSED if char else CUT_OFF)
