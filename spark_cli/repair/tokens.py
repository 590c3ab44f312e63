"""Reads loosely written JSON as tokens, accounting for every character."""

import re
from typing import NamedTuple

from ..jsonio import dumps
from .refusal import Refusal, require
from .strings import QUOTES, read_string

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<mark>[{}\[\],:])
      | (?P<comment>(?://|\#\s)[^\n]*|/\*.*?\*/)
      | (?P<key>[\w$][\w$.-]*)(?=\s*:)
      | (?P<word>[\w.+-]+)
      | (?P<other>\S)
    )""",
    re.VERBOSE | re.DOTALL,
)
_NUMBER = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(\.[0-9]*)?([eE][+-]?[0-9]+)?")
_MOST_TOKENS = 100_000
_CONSTANTS = {"true": "true", "false": "false", "null": "null", "none": "null"}
_CLIPPED = {"tru": "true", "fals": "false", "fal": "false", "nul": "null"}


class Token(NamedTuple):
    kind: str
    """One of `{}[],`, or `key` or `value`."""
    json: str


class Lexer:
    def __init__(self, text: str, went_on: bool, slips: list[str]) -> None:
        self.has_comment = False
        self._text = text.rstrip()
        self._went_on = went_on
        self._slips = slips
        self._tokens: list[Token] = []

    def tokens(self) -> list[Token]:
        text, tokens, pos = self._text, self._tokens, 0
        while match := _TOKEN.match(text, pos):
            kind, pos = match.lastgroup, match.end()
            if kind == "mark":
                self._mark(match[kind])
            elif kind == "comment":
                require(tokens or "{" not in match[kind])
                self._slips.append("a comment")
                self.has_comment = True
            elif kind == "key":
                self._slips.append("a bare key")
                tokens.append(Token("value", dumps(match[kind]).decode()))
            elif kind == "word":
                tokens.append(Token("value", self._word(match[kind], match.start(kind))))
            else:
                require(match["other"] in QUOTES)
                string, pos = read_string(text, pos - 1, self._went_on, self._slips)
                tokens.append(Token("value", dumps(string).decode()))
            if tokens and (tokens[0].kind not in "{[" or len(tokens) > _MOST_TOKENS):
                raise Refusal
        return tokens

    def _mark(self, mark: str) -> None:
        tokens = self._tokens
        last = tokens[-1] if tokens else Token("", "")
        if mark == ":":
            require(last.kind == "value" and last.json.startswith('"'))
            tokens[-1] = Token("key", last.json + ":")
            return
        if mark == ",":
            require(last.kind in ("value", "}", "]"))
        tokens.append(Token(mark, mark))

    def _word(self, word: str, start: int) -> str:
        name = word.lower()
        if name in _CONSTANTS:
            if word not in ("true", "false", "null"):
                self._slips.append("a Python constant")
            return _CONSTANTS[name]
        if word in _CLIPPED:
            self._slips.append("a clipped constant")
            return _CLIPPED[word]
        if not (number := _NUMBER.fullmatch(word)):
            raise Refusal
        sign, whole, fraction, exponent = number.groups("")
        plain = (
            sign.lstrip("+")
            + (whole.lstrip("0") or "0")
            + (".0" if fraction == "." else fraction)
            + exponent
        )
        before = self._text[max(0, start - 2) : start]
        require(not re.fullmatch(r"\d ", before))  # 1 000 is no missing comma,
        if plain != word:
            require(not re.fullmatch(r"\d,", before))  # and 1,000 is no leading zero.
            self._slips.append(f"the number {word[:20]}")
        return plain
