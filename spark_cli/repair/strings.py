"""Reads one loosely written string.

A quote ends the string if JSON could go on after it. Any other is a stray, which is accepted
only where a writer would put one: around a quotation, inside a word, or after a number (inches).
"""

import re

from .refusal import Refusal, require

QUOTES = {'"': '"', "'": "'", "“": '”“"', "”": '”“"', "‘": "’‘'"}
"""For each opening quote, those that can close it."""

_SPECIAL = re.compile(r"""\\.|["'“”‘’„]""", re.DOTALL)
_JSON_GOES_ON = re.compile(r"""[^\S\r\n]*(?:[,:，：}\]\r\n]|\Z|/[/*])|[ \t]+["'“‘#{\[]""")
_JSON_SURELY_GOES_ON = re.compile(
    r"""\s*(?:[,，]\s*["“{\[}\]]|[:：]\s*(?:["“{\[\d-]|true|false|null)|[}\]]+\s*(?:[,}\]]|\Z))"""
)
_CLEAN_REST = re.compile(r'(?:[^"\\\n]|\\.){0,2000}"(?=[^\S\n]*(?:[,:}\]\n]|\Z))')
_KEY_AND_EQUALS = re.compile(r"""(["'])([\w -]{1,80})\1(?= ?=)""")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_LOOKS_LIKE_A_MEMBER = re.compile(r"""["'”’]\s*,\s*["'“‘][^"'”’]*["'”’]\s*:""")
_LAST_CLOSERS = re.compile(r"([^\n{}\[\]:,]*)(?:\n\s*)?((?:[}\]] ?)+),?\s*")


def read_string(
    text: str, start: int, went_on: bool, may_be_key: bool, slips: list[str]
) -> tuple[str, int]:
    """The string whose opening quote is at `start`, with its escapes unread, and its end."""
    if text[start] != '"':
        slips.append("single quotes" if text[start] == "'" else "curly quotes")
    if text.startswith('"""', start) and (close := text.find('"""', start + 3)) > start + 3:
        slips.append("triple quotes")
        return _checked(text[start + 3 : close], slips), close + 3
    if may_be_key and (key := _KEY_AND_EQUALS.match(text, start)):
        return key[2], key.end()
    end, strays = _find_end(text, start)
    if end is None:
        rest = _LAST_CLOSERS.fullmatch(text, start + 1)
        if not rest or strays or not went_on or not rest[1].strip():
            raise Refusal
        slips.append("an unclosed string")
        return _checked(rest[1].rstrip(), slips), rest.start(2)
    body = text[start + 1 : end]
    if strays:
        slips.append("stray quotes in a string")
    if text[start] == '"' != text[end]:
        slips.append("curly quotes")
    if text[start] != '"':
        require(not _LOOKS_LIKE_A_MEMBER.search(body))
    if text[start] != "'" and "\\'" in body.replace("\\\\", ""):
        slips.append("a bad escape")
    return _checked(body, slips), end + 1


def _find_end(text: str, start: int) -> tuple[int | None, int]:
    """Where the closing quote is, and how many strays come before it."""
    strays, quotation = 0, None
    curly = ""
    """The curly quote that has opened a quotation in the string, until that is closed."""
    for match in _SPECIAL.finditer(text, start + 1):
        mark, at = match[0], match.start()
        if mark not in QUOTES[text[start]]:
            if mark == "”" and text[start] == '"' and not curly and _ends_with_curly(text, at):
                return at, strays
            if mark in "„“”":
                curly = "" if mark == "”" or (curly, mark) == ("„", "“") else mark
            continue
        before, after = text[at - 1], text[at + 1 : at + 2]
        in_word = before.isalnum() and after.isalpha()
        if mark in "'’" and in_word:
            pass
        elif curly == "„" and not _JSON_SURELY_GOES_ON.match(text, at + 1) and after != "\n":
            curly = ""
        elif quotation is not None:
            quoted = text[quotation:at]
            if after == " " and text[at + 2 : at + 3].isalpha():  # As in: the "End," they say.
                quoted = quoted.removesuffix(",")
            require(any(map(str.isalnum, quoted)) and quoted == quoted.strip(" \t\n+,"))
            require(not text[at + 1 : at + 80].lstrip().startswith(":"))
            quotation = None
        elif _JSON_GOES_ON.match(text, at + 1):
            return at, strays
        elif not (before.isdigit() and after == " "):
            quotation = at + 1
        strays += 1
    return None, strays


def _ends_with_curly(text: str, at: int) -> bool:
    """Whether a `”` ends a string that `"` opened: JSON follows it, and no plainer end does."""
    return bool(_JSON_SURELY_GOES_ON.match(text, at + 1)) and not _CLEAN_REST.match(text, at + 1)


def _checked(body: str, slips: list[str]) -> str:
    require(not _CONTROL.search(body))
    if "\n" in body or "\t" in body:
        slips.append("a raw newline or tab in a string")
    return body
