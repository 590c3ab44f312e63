"""Repairs one wrong bracket, if only one reading fits: each edit that may explain it is tried."""

from collections.abc import Iterator
from typing import Any

from ..jsonio import canonical
from ..patterns import pattern
from .findings import CUT_OFF, WRONG_CLOSER, Broken, Settings
from .parser import Parser
from .text import Text

Reading = tuple[Any, set[str]]  # A value and its slips.
Edits = Iterator[tuple[str, str]]  # Each slip, with the text that has it put right.

# A string, a bracket, or the margin of a line and its first character.
_TOKEN = pattern(r'"[^"\\]*(?:\\.[^"\\]*)*"|[][{}]|\n(?P<margin>[ \t]*)(?=(?P<first>\S))')
# An opening bracket that ends its line, and the margin of the next.
_OPENS_LINE = pattern(r"[{\[][ \t]*\n\s*?([ \t]*)\S")
_TWO_CLOSERS = pattern(r"([}\]])(\s*)(?=([}\]]))")  # With the blanks between them.
# The rest of an open string, if that has no colon, and no bracket but the text's last closers.
_TO_CLOSERS = pattern(r"[^][{}:\n]+(?=[]}]+\Z)")


def mend(broken: str, indent: int, has_ended: bool, settings: Settings) -> Reading | None:
    """`has_ended`: what follows the text shows that none of it is lost."""
    readings = {}
    for slip, edited in _edits(broken, indent, has_ended, settings):
        value, parser, end, fault = _parse(edited, settings)
        if not fault and not edited[end:].strip(", \t\n"):
            readings[canonical(value, None)] = value, {*parser.slips, slip}
    return next(iter(readings.values())) if len(readings) == 1 else None


def _parse(source: str, settings: Settings) -> tuple[Any, Parser, int, str | None]:
    """The value, the parser as it stopped, where that was, and any fault."""
    parser = Parser(text := Text(source), settings)
    try:
        next(parser.read())
    except StopIteration as done:
        return done.value, parser, text.pos, None
    except Broken as fault:
        return None, parser, text.pos, str(fault)
    raise AssertionError("a text that has ended makes no reader wait")


def _edits(text: str, indent: int, has_ended: bool, settings: Settings) -> Edits:
    _, parser, at, fault = _parse(text, settings)
    head, found, rest = text[:at], text[at : at + 1], text[at + 1 :]
    # If two such closers also stand together further up, either pair may be the slip.
    pairs = _TWO_CLOSERS.finditer(head.rstrip(" \t\n}]"))
    is_doubled = found in ("}", "]") and head.rstrip().endswith(found)
    if is_doubled and not any(pair[1] == pair[3] == found for pair in pairs):
        yield "a doubled closer", head + rest
    if not parser.open:
        return
    if fault == CUT_OFF and has_ended and parser.string_start:
        if string := _TO_CLOSERS.match(text, parser.string_start):
            yield "an unclosed string", f'{text[: string.end()]}"{text[string.end() :]}'
        return
    closer = "]" if type(parser.open[-1]) is list else "}"
    is_indented = (opening := _OPENS_LINE.match(text)) and len(opening[1]) > indent
    if is_indented and (shown := _unclosed_by_indentation(text, indent)):
        at, closer = shown
    elif fault == WRONG_CLOSER:
        if found == "}":
            yield "a list closed with }", head + closer + rest
        if pair := _TWO_CLOSERS.match(text, at):
            yield "swapped closers", head + pair[3] + pair[2] + pair[1] + text[pair.end(3) :]
    if not is_indented and _could_close_earlier(parser.open[-1]):
        return
    head, rest = text[:at].rstrip(), text[at:]
    if head.endswith(("{", "[")) and closer + rest[:1] != "}]":  # The opener may be the slip.
        return
    if rest or (has_ended and not head.endswith(",")):
        comma = "," if head.endswith(",") else ""
        yield "a missing closer", f"{head.removesuffix(',')}\n{closer}{comma}{rest}"


def _could_close_earlier(container: Any) -> bool:
    """In `{"a": {"b": 1, "c": 2}`, the lost closer may as well have stood before the comma."""
    members = list(container.values()) if type(container) is dict else container
    is_nested = members and type(last := members[-1]) is type(container)
    return bool(is_nested) and (len(last) > 1 or _could_close_earlier(last))


def _unclosed_by_indentation(text: str, indent: int) -> tuple[int, str] | None:
    """Where a line first leaves an object or list without closing it, and the closer it lacks."""
    opened: list[tuple[int, str]] = []
    for token in _TOKEN.finditer(text):
        if token["first"]:
            indent = len(token["margin"])
            if opened and indent < opened[-1][0] + (token["first"] not in "}]"):
                return token.start(), opened[-1][1]
        elif token[0] in "{[":
            opened.append((indent, "}" if token[0] == "{" else "]"))
        elif token[0] in "}]":
            del opened[-1:]
    return None
