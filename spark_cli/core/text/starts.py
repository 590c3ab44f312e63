"""Tells how much the text at a `{` or `[` looks like the start of JSON."""

from ...scanners.scan import LOOKAHEAD, lazy, run_of
from ..answer.places import Start
from .cursor import Cursor
from .openers import WAIT, Fence, Undecided

_BLANK = rb"(?:\s|\xc2\xa0|//[^\n]*|/\*.*?(?:\*/|\Z)|/\Z)*"
# Every part is optional, so the match reaches the end of the text just when more could change it.
_START = lazy(
    rb"""(?sx) (?P<list>\[ %s)?
    (?: (?P<brace>\{\{?) %s
        (?: (?P<empty>\}) [ \t]*
          | (?: (?P<quoted> "[^"\n]{0,200}"? | '[^'\n]{0,200}'?
                          | \xe2\x80[\x98\x9c] (?:(?!\xef\xbc\x9a)[^\n:]){0,200} )
              | (?P<bare> [\w$\x80-\xff][\w$.\x80-\xff-]{0,100} ) )
            [ \t]* (?: (?P<colon> : | \xef\xbc\x9a ) \s* (?P<value> [a-zA-Z]{1,6} | \S )? )?
        )?
      | (?P<element> [a-zA-Z]{1,6} | \S )
    )?"""
    % (_BLANK, _BLANK)
)
_DAMAGED_KEY = lazy(rb'[\s{.,]*[^\s{}();=]{0,60}":')
_NEAR = 200
_name_and_margin = run_of(rb"(?P<name>[\s>]*(\w{1,30})(?:[ \t]*\n|[ \t]*(?=\{|\Z)))?[\s>]*")
_bounds = run_of(rb'[^][{}()"\n]{0,80}')
_VALUE = lazy(rb"""["'\[\]{\d\xe2-]|true|false|null|True|False|None""")


def start_at(cursor: Cursor, at: int, leads_line: bool) -> Start | Undecided:
    data, limit = cursor.data, at + LOOKAHEAD
    match = _START.match(data, at, limit)
    assert match
    end = match.end()
    if match["quoted"] and (match["colon"] or leads_line):
        return "loose" if leads_line else "member"
    if end == len(data) < limit and not cursor.is_final:
        return WAIT
    is_cut = cursor.is_final and len(data) < limit and not data[end:].strip()
    if match["empty"]:
        if match["list"]:
            return "loose"
        return "empty" if data[end : end + 1] in (b"\n", b",", b"{", b"<") else "prose"
    if match["value"] and _VALUE.fullmatch(match["value"]):
        return "loose"
    if match["brace"]:
        if is_cut and not match["value"]:
            return "cut"
        return _damaged_start(cursor, match.end("brace")) if leads_line else "prose"
    element = match["element"]
    if not (match["list"] and (_VALUE.fullmatch(element) if element else is_cut)):
        return "prose"
    if element in (b'"', b"'", b"\xe2"):
        return "strings"
    end = _bounds(data, at + 1).end()  # An interval, such as [0, 1), is no list.
    if end == len(data) and not cursor.is_final:
        return WAIT
    return "prose" if data.startswith(b")", end) else "list"


def json_below(
    cursor: Cursor, fence: Fence, at: int, wanted: frozenset[str]
) -> Fence | Undecided | None:
    """The unnamed fence at `at`, if it is wanted and holds JSON. A name may stand below it."""
    data, body = cursor.data, cursor.line_end()
    found = _name_and_margin(data, body, body + LOOKAHEAD)
    name, start = (found[2] or b"").decode().casefold(), found.end()
    if start == len(data) < body + LOOKAHEAD and not cursor.is_final:
        return WAIT if any(each.startswith(name) for each in wanted) else None
    if name not in wanted or not data.startswith((b"{", b"["), start):
        return None
    if name:
        return fence._replace(name=name, body=found.end("name") - at)
    kind = start_at(cursor, start, leads_line=True)
    return WAIT if kind is WAIT else fence if kind in ("loose", "empty", "cut") else None


def _damaged_start(cursor: Cursor, after_brace: int) -> Start | Undecided:
    """An object that is broken at its first key must be reported, and not pass for prose."""
    near = cursor.data[after_brace : after_brace + _NEAR]
    if _DAMAGED_KEY.match(near):
        return "loose"
    return "prose" if b"}" in near or len(near) == _NEAR or cursor.is_final else WAIT
