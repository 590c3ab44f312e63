"""Reads loosely written JSON as tokens, accounting for every character."""

import re
from typing import NamedTuple

from ..jsonio import dumps
from .escapes import shows_no_escaping, unescape
from .refusal import Refusal, require
from .strings import QUOTES, read_string

_TOKEN = re.compile(
    r"""(?P<blank>\s*)(?:
        (?P<mark>[{}\[\],:=，：])
      | (?P<comment>(?://|\#\s)[^\n]*|/\*.*?\*/)
      | (?P<key>[\w$][\w$.-]*)(?=\s*[:=：])
      | (?P<word>[\w.+-]+)
      | (?P<other>\S)
    )""",
    re.VERBOSE | re.DOTALL,
)
_NUMBER = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(\.[0-9]*)?([eE][+-]?[0-9]+)?")
_MOST_TOKENS = 100_000
_CONSTANTS = {"true": "true", "false": "false", "null": "null", "none": "null"}
_CLIPPED = {"tru": "true", "fals": "false", "fal": "false", "nul": "null"}
_FULL_WIDTH = {"，": ",", "：": ":"}


class Token(NamedTuple):
    kind: str
    """One of `{}[],`, or `key` or `value`."""
    json: str
    indent: int | None = None
    """If the token starts a line, the line's indentation."""


class Lexer:
    def __init__(self, text: str, went_on: bool, is_fenced: bool, slips: list[str]) -> None:
        self.has_comment = False
        self._text = text.rstrip()
        self._went_on = went_on
        self._is_fenced = is_fenced
        self._slips = slips
        self._tokens: list[Token] = []
        self._bodies: dict[int, str] = {}
        """The strings as written, by their token's index. They are read once all are known."""

    def tokens(self) -> list[Token]:
        text, tokens, pos = self._text, self._tokens, 0
        while match := _TOKEN.match(text, pos):
            kind, pos, indent = match.lastgroup, match.end(), self._indent(match["blank"])
            if kind == "mark":
                self._mark(match[kind], indent)
            elif kind == "comment":
                require(tokens or "{" not in match[kind])
                self._slips.append("a comment")
                self.has_comment = True
            elif kind == "key":
                self._slips.append("a bare key")
                tokens.append(Token("value", f'"{match[kind]}"', indent))
            elif kind == "word":
                tokens.append(Token("value", self._word(match[kind], match.start(kind)), indent))
            else:
                require(match["other"] in QUOTES)
                may_be_key = self._is_fenced and bool(tokens) and tokens[-1].kind in "{,"
                body, pos = read_string(text, pos - 1, self._went_on, may_be_key, self._slips)
                self._bodies[len(tokens)] = body
                tokens.append(Token("value", '""', indent))
            if tokens and (tokens[0].kind not in "{[" or len(tokens) > _MOST_TOKENS):
                raise Refusal
        self._read_strings()
        return tokens

    def _indent(self, blank: str) -> int | None:
        if blank.strip(" \t\r\n"):
            self._slips.append("an unusual space")
        return len(blank.rpartition("\n")[2].expandtabs(4)) if "\n" in blank else None

    def _read_strings(self) -> None:
        strings = [(at, body, self._tokens[at].kind == "key") for at, body in self._bodies.items()]
        is_markdown = any(is_key and "\\_" in body for _, body, is_key in strings)
        is_literal = any(
            "\\" in body and shows_no_escaping(body, is_markdown) for _, body, _ in strings
        )
        if is_literal or is_markdown:
            self._slips.append("a bad escape")
        for at, body, is_key in strings:
            value = unescape(body, is_markdown, is_literal) if "\\" in body else body
            json = dumps(value, len(value)).decode() + ":" * is_key
            self._tokens[at] = self._tokens[at]._replace(json=json)

    def _mark(self, mark: str, indent: int | None) -> None:
        tokens = self._tokens
        last = tokens[-1] if tokens else Token("", "")
        if mark in _FULL_WIDTH:
            self._slips.append("full-width punctuation")
            mark = _FULL_WIDTH[mark]
        elif mark == "=":
            require(self._is_fenced)
            self._slips.append("= in place of :")
        if mark in ":=":
            require(last.kind == "value" and last.json.startswith('"'))
            tokens[-1] = Token("key", last.json + ":", last.indent)
            return
        if mark == ",":
            require(last.kind in ("value", "}", "]"))
        tokens.append(Token(mark, mark, indent))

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
        require(len(whole) < 4 or whole[0] != "0")  # A postcode needs its zeros.
        plain = (
            sign.lstrip("+")
            + (whole.lstrip("0") or "0")
            + (".0" if fraction == "." else fraction)
            + exponent
        )
        before = self._text[max(0, start - 2) : start]
        require(not re.fullmatch(r"\d[^\S\n]", before))  # 1 000 is not two numbers.
        require(not (re.fullmatch(r"\d，", before) and len(whole) == 3))  # 1，234 may not be.
        if plain != word:
            require(not re.fullmatch(r"\d,", before))  # Nor is 1,000.
            require(start > 1 or len(whole) != 3)  # Its 1 may have gone out as a list's element.
            self._slips.append(f"the number {word[:20]}")
        return plain
