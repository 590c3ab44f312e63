"""Small helpers shared by the scanners."""

import re
from collections.abc import Callable
from typing import cast

Buffer = bytes | bytearray

NEWLINE, RETURN, QUOTE, BACKSLASH, COMMA, COLON = b'\n\r"\\,:'
OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST = b"{}[]"

LOOKAHEAD = 4096
"""The most that is ever held back to see what a piece of text turns out to be."""

LOST = b"\x1a"
"""Stands for text that was lost. No JSON may hold this control character, mended or not."""

_EXCERPT = 200


class _Lazy:
    def __init__(self, pattern: bytes, flags: int) -> None:
        self._pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, method := getattr(re.compile(self._pattern, self._flags), name))
        return method


def lazy(pattern: bytes, flags: int = 0) -> re.Pattern[bytes]:
    """A pattern that is compiled when it is first used. All at once would slow every start."""
    return cast("re.Pattern[bytes]", _Lazy(pattern, flags))


def run_of(pattern: bytes) -> Callable[..., re.Match[bytes]]:
    """The `match` of a pattern that can match nothing, and so never fails."""
    return cast("Callable[..., re.Match[bytes]]", re.compile(pattern).match)


spaces = run_of(rb"[ \t\r]*")
whitespace = run_of(rb"[ \t\r\n]*")


def width(indentation: Buffer) -> int:
    return len(indentation) + 3 * indentation.count(b"\t")


def excerpt(text: Buffer) -> str:
    """The start of a text, short enough to quote in a problem."""
    head = text[: 4 * _EXCERPT + 4].decode(errors="ignore").strip()
    return head if len(head) <= _EXCERPT else head[:_EXCERPT] + "…"
