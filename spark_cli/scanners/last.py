"""Finds the JSON value with which a text ends."""

import re

from .syntax import Walker

_OPENER = re.compile(rb"[{\[]")
_AFTER = re.compile(rb"(?:\s|`|~~~|<[^<>\n]{1,80}>)*")
_INSIDE_MORE = re.compile(rb"""(?:[\[{(=]|["']\s*:|["}\]]\s*,)\s*\Z""")
_HAS_MEMBER = re.compile(rb'[\s\[]*\{\s*"')


def last_value(text: bytes) -> tuple[int, int] | None:
    """Its start and end, if it is valid and no part of anything larger. Fences or tags may follow.

    A list with no objects must start its line, since a sentence may end in `[1]`.
    """
    pos = 0
    while opener := _OPENER.search(text, pos):
        walker = Walker()
        start = walker.pos = opener.start()
        verdict, pos = walker.run(text), max(walker.pos, start + 1)
        if verdict == "whole" and _AFTER.fullmatch(text, pos):
            before = text[max(0, start - 200) : start]
            is_list = text[start] == ord("[") and before.rstrip(b" \t")[-1:] in b"\n>"
            is_alone = not _INSIDE_MORE.search(before)
            return (
                (start, pos) if is_alone and (is_list or _HAS_MEMBER.match(text, start)) else None
            )
    return None
