"""Tells how much the text at a `{` or `[` looks like the start of JSON."""

import re
from enum import Enum, auto

from ...scanners.scan import LOOKAHEAD, run_of
from .cursor import Cursor
from .openers import WAIT, Undecided

_BLANK = rb"(?:\s|\xc2\xa0|//[^\n]*|/\*.*?(?:\*/|\Z)|/\Z)*"
# Every part is optional, so the match reaches the end of the text just when more could change it.
_start = run_of(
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
_DAMAGED_KEY = re.compile(rb'[\s{.,]*[^\s{}();=]{0,60}":')
_NEAR = 200
_VALUE = re.compile(rb"""["'\[\]{\d\xe2-]|true|false|null|True|False|None""")


class Start(Enum):
    MEMBER = auto()
    """An object, or a list of them, with a quoted key and its colon."""
    LIKELY = auto()
    """The same with only a quote, a damaged key, or a bare key and then a JSON value."""
    EMPTY = auto()
    """`{}`, with nothing after it on its line."""
    LIST = auto()
    """A list whose first element is no object."""
    CUT = auto()
    """The reply ends just after the `{`."""
    PROSE = auto()


def start_at(cursor: Cursor, at: int, leads_line: bool) -> Start | Undecided:
    data, limit = cursor.data, at + LOOKAHEAD
    match = _start(data, at, limit)
    end = match.end()
    if match["quoted"] and (match["colon"] or leads_line):
        return Start.LIKELY if leads_line else Start.MEMBER
    if end == len(data) < limit and not cursor.is_final:
        return WAIT
    is_cut = cursor.is_final and len(data) < limit and not data[end:].strip()
    if match["empty"]:
        if match["list"]:
            return Start.LIKELY
        return Start.EMPTY if data[end : end + 1] in (b"\n", b",", b"{", b"<") else Start.PROSE
    if match["value"] and _VALUE.fullmatch(match["value"]):
        return Start.LIKELY
    if match["brace"]:
        if is_cut and not match["value"]:
            return Start.CUT
        return _damaged_start(cursor, match.end("brace")) if leads_line else Start.PROSE
    is_list = match["list"] and (_VALUE.fullmatch(match["element"]) if match["element"] else is_cut)
    return Start.LIST if is_list else Start.PROSE


def _damaged_start(cursor: Cursor, after_brace: int) -> Start | Undecided:
    """An object that is broken at its first key must be reported, and not pass for prose."""
    near = cursor.data[after_brace : after_brace + _NEAR]
    if _DAMAGED_KEY.match(near):
        return Start.LIKELY
    return Start.PROSE if b"}" in near or len(near) == _NEAR or cursor.is_final else WAIT
