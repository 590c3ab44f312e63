"""Reads one loosely written string.

A quote ends the string if JSON could go on after it. Any other is a stray, which is accepted
only where a writer would put one: around a quotation, inside a word, or after a number (inches).
"""

import re

from ..jsonio import dumps, loads
from .refusal import Refusal, require

QUOTES = {'"': '"', "'": "'", "“": '”“"', "”": '”“"', "‘": "’‘'"}
"""For each opening quote, those that can close it."""

_SPECIAL = re.compile(r"""\\.|["'“”‘’]""", re.DOTALL)
_JSON_GOES_ON = re.compile(r"""[ \t]*(?:[,:}\]\r\n]|\Z|/[/*])|[ \t]+["'“‘#{\[]""")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)|[^\\]+", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_LOOKS_LIKE_A_MEMBER = re.compile(r"""["'”’]\s*,\s*["'“‘][^"'”’]*["'”’]\s*:""")
_LAST_CLOSERS = re.compile(r"([^\n{}\[\]:,]*)(?:\n\s*)?((?:[}\]] ?)+),?\s*")


def read_string(text: str, start: int, went_on: bool, slips: list[str]) -> tuple[str, int]:
    """The value of the string whose opening quote is at `start`, and where it ends."""
    if text[start] != '"':
        slips.append("single quotes" if text[start] == "'" else "curly quotes")
    end, strays = _find_end(text, start)
    if end is None:
        rest = _LAST_CLOSERS.fullmatch(text, start + 1)
        if not rest or strays or not went_on or not rest[1].strip():
            raise Refusal
        slips.append("an unclosed string")
        return _unescape(rest[1].rstrip(), slips), rest.start(2)
    body = text[start + 1 : end]
    if strays:
        slips.append("stray quotes in a string")
    if text[start] != '"':
        require(not _LOOKS_LIKE_A_MEMBER.search(body))
    return _unescape(body, slips, text[start] == "'"), end + 1


def _find_end(text: str, start: int) -> tuple[int | None, int]:
    """Where the closing quote is, and how many strays come before it."""
    strays, quotation = 0, None
    for match in _SPECIAL.finditer(text, start + 1):
        mark, at = match[0], match.start()
        if mark not in QUOTES[text[start]]:
            continue
        before, after = text[at - 1], text[at + 1 : at + 2]
        in_word = before.isalnum() and after.isalpha()
        if mark in "'’" and in_word:
            pass
        elif quotation is not None:
            quoted = text[quotation:at]
            require(any(map(str.isalnum, quoted)) and quoted == quoted.strip(" \t\n+,"))
            require(not text[at + 1 : at + 80].lstrip().startswith(":"))
            quotation = None
        elif _JSON_GOES_ON.match(text, at + 1):
            return at, strays
        elif not (before.isdigit() and after == " "):
            quotation = at + 1
        strays += 1
    return None, strays


def _unescape(body: str, slips: list[str], single_quoted: bool = False) -> str:
    require(not _CONTROL.search(body))
    if "\n" in body or "\t" in body:
        slips.append("a raw newline or tab in a string")
    if "\\" not in body:
        return body
    pieces, has_bad, has_doubtful = [], False, False
    for match in _ESCAPE.finditer(body):
        code = match[1]
        if code is None:
            pieces.append(dumps(match[0])[1:-1])
        elif code in '"\\/bfnrt' or len(code) == 5:
            has_doubtful |= code in "bfnrt" and body[match.end() : match.end() + 1].isalpha()
            pieces.append(match[0].encode())
        elif code == "'":
            slips.extend([] if single_quoted else ["a bad escape"])
            pieces.append(b"'")
        else:
            require(
                not re.match(
                    r"x[0-9a-fA-F]{2}|U[0-9a-fA-F]{8}|\n", body[match.start(1) : match.end() + 8]
                )
            )
            has_bad = True
            pieces.append(dumps(match[0])[1:-1])
    if has_bad:
        require(not has_doubtful)  # Beside \sqrt, \times may well not start with a tab.
        slips.append("a bad escape")
    value: str = loads(b'"%s"' % b"".join(pieces))
    return value
