"""The one parser of JSON. It waits for text, and with repair it takes plain slips of syntax.

The C decoder gets the first try at each object or list. If that is unfinished or broken, the
parser goes one level down, and the decoder tries each member. Brackets are left to `brackets.py`.
"""

from collections.abc import Callable
from json.decoder import scanstring  # type: ignore[attr-defined]
from typing import Any

from ..decoding import Pairs
from ..jsonio import (
    LONG_TEXT,
    MAX_BYTES,
    MAX_DEPTH,
    NO_MEMORY,
    TOO_LARGE,
    canonical,
    is_shallow,
    scan_answer,
    scan_data,
)
from ..patterns import pattern
from .escapes import HALF_PAIR, SUSPECT, unescape
from .findings import CUT_OFF, NEVER_CLOSED, OPEN_STRING, WRONG_CLOSER, Broken, Settings
from .quotes import CLOSERS, QUOTE, is_closing, skip_loose_string, skip_valid_string
from .scalars import read_scalar
from .text import BLANKS, LOST, NO_LIMIT, Text, Waits

_MOST_TRIES = 8  # Below so many levels the C decoder is not tried, since each failure costs a pass.

# A comment, or the start of one. A `/* */` has `end` once it is whole, and holds no fence.
_COMMENT = pattern(rf"""(?x) (?: (?P<line> (?://|\#[ \t]) [^\n{LOST}]{{0,4096}} )
    | /\* (?:[^*`{LOST}]|\*(?!/)|`(?!`)){{0,4096}} (?P<end>\*/)? | [/\#] )?""")
_QUOTE_NAMES = {"'": "single quotes", '"""': "triple quotes", '<|"|>': "Gemma's quotes"}
_BARE_KEY = pattern(r"(?:[^\W\d]|\$)?[\w$-]{0,256}")


def decode(window: str, pos: int, settings: Settings, depth: int = 0) -> tuple[Any, int] | None:
    """The value at `pos`, and its end, if it is whole, valid and needs no repair."""
    levels = MAX_DEPTH - depth
    try:
        value, end = (scan_data if settings.is_data else scan_answer)(window, pos)
    except (ValueError, StopIteration, RecursionError, ArithmeticError):
        return None
    has_escapes = not settings.is_data and window.find("\\", pos, end) >= 0
    if has_escapes and (SUSPECT if settings.repair else HALF_PAIR).search(window, pos, end):
        return None
    return (value, end) if end - pos <= 2 * levels or is_shallow(window[pos:end], levels) else None


def skip_gap(text: Text, repair: bool, slips: set[str]) -> Waits[str]:
    """Go past blanks and comments. Returns the next character."""
    while (char := (yield from text.skip(BLANKS))) and char in ">/#\xa0\u3000":
        if char == ">" and text.leads_line:  # The margin of a quote.
            text.pos += 1
        elif repair and char in "\xa0\u3000":
            slips.add("an unusual space")
            text.pos += 1
        elif repair and (comment := (yield from text.peek(_COMMENT))).lastgroup:
            slips.add("a comment")
            text.pos = comment.end()
        else:
            break
    return char


class Parser:
    """Reads one value. Whenever it waits, `open`, `keys` and `string_start` show how far it is.

    With `is_reread` it can't run on into the next record, which keeps the time linear.
    """

    def __init__(self, text: Text, settings: Settings, is_reread: bool = False) -> None:
        self.start, self.indent = text.offset, text.indent
        self.slips: set[str] = set()
        self.open: list[Any] = []  # The unfinished objects and lists, with their finished members.
        self.keys: list[str | None] = []  # For each of those, the key whose value is being read.
        self.string_start: int | None = None
        self._text, self._settings, self._is_reread = text, settings, is_reread
        self._repeated_key: str | None = None

    def read(self, read_list: Callable[[], Waits[None]] | None = None) -> Waits[Any]:
        """The caller keeps the text. `read_list` reads the list that `--items` names."""
        text, settings = self._text, self._settings
        text.limit = self.start + MAX_BYTES
        try:
            # A long value is first only measured, so that one past the limit takes little memory.
            value = yield from self._read(read_list, NO_LIMIT if read_list else LONG_TEXT)
            if not read_list and LONG_TEXT < text.offset - self.start <= MAX_BYTES:
                if not (whole := decode(text.since(self.start), 0, settings)):
                    text.rewind(self.start)
                value = whole[0] if whole else (yield from self._read(None, NO_LIMIT))
            if text.offset > text.limit:
                raise Broken(TOO_LARGE)
        except Broken as fault:
            raise Broken(TOO_LARGE if text.offset > text.limit else str(fault)) from None
        except MemoryError as error:  # Let go of the members, which its traceback holds too.
            self.open.clear()
            raise Broken(NO_MEMORY) from error.with_traceback(None)
        finally:
            text.limit = NO_LIMIT
        if (key := self._repeated_key) is None or settings.is_data:
            return value
        if settings.keeps_lines and not read_list and "\n" not in text.since(self.start):
            return value
        raise Broken(f"the key {key[:80]!r} comes twice, with different values")

    def _read(self, read_list: Callable[[], Waits[None]] | None, most: int) -> Waits[Any]:
        """Members are stored only for the first `most` characters."""
        text, settings, opened, keys = self._text, self._settings, self.open, self.keys
        path = settings.path or ()
        while True:
            char = yield from self._next()
            is_on_path = read_list and tuple(keys) == path[: len(keys)]
            may_decode = not (is_on_path or self._is_reread) and 0 < len(opened) < _MOST_TRIES
            if char not in "{[":
                value = yield from self._scalar(char, is_key=False)
            elif read_list and is_on_path and char == "[" and len(keys) == len(path):
                yield from read_list()
                value = []
            elif may_decode and (whole := decode(text.window, text.pos, settings, len(opened))):
                value, text.pos = whole
            elif len(opened) == MAX_DEPTH:
                raise Broken(f"nested deeper than {MAX_DEPTH} levels")
            elif self._is_reread and opened and text.leads_line and text.indent <= self.indent:
                raise Broken(NEVER_CLOSED)
            else:
                opened.append({} if char == "{" else [])
                keys.append(None)
                text.pos += 1
                if (yield from self._has_member(is_first=True)):
                    continue
                value, _ = opened.pop(), keys.pop()
            while opened:
                if text.start + text.pos - self.start <= most:
                    self._store(opened[-1], keys[-1], value)
                if (yield from self._has_member(is_first=False)):
                    break
                value, _ = opened.pop(), keys.pop()
            else:
                return value

    def _store(self, container: Any, key: str | None, value: Any) -> None:
        if key is None:
            container.append(value)
        elif container.setdefault(key, value) is not value:
            is_same = canonical(container[key], None) == canonical(value, None)
            container[key], self._repeated_key = value, self._repeated_key if is_same else key

    def _has_member(self, is_first: bool) -> Waits[bool]:
        """Go on to the next member's value, or else past the closer."""
        text, is_list = self._text, type(self.open[-1]) is list
        char = yield from self._next()
        if has_comma := char in ",，" and not is_first:
            self._slip("full-width punctuation", char != ",")
            text.pos += 1
            char = yield from self._next()
        if char in "}]":
            if (char == "]") != is_list:
                raise Broken(WRONG_CLOSER)
            self._slip("a trailing comma", has_comma)
            text.pos += 1
            return False
        if char in "`~" or (char == "{" and not is_list):
            raise Broken(NEVER_CLOSED)
        if not (has_comma or is_first):
            is_member = char in "\"'“‘" or (char == "{" and not self._settings.is_line_by_line)
            if text.leads_line and not is_member and text.indent <= self.indent:
                raise Broken(NEVER_CLOSED)
            if not (is_member or text.leads_line):  # `1 000` may be one number.
                raise Broken(f"expected ',' or a closer, found {char!r}")
            self._slip("a missing comma")
        if not is_list:
            self.keys[-1] = yield from self._scalar(char, is_key=True)
            if (char := (yield from self._next())) not in ":：=":
                raise Broken(f"expected ':', found {char!r}")
            self._slip(f"{char} in place of :", char != ":")
            text.pos += 1
        return True

    def _scalar(self, char: str, is_key: bool) -> Waits[Any]:
        text = self._text
        may_be_long = self._settings.repair and char in '"<'
        quote = (yield from text.peek(QUOTE))[0] if may_be_long else ""
        if (opener := quote if quote in CLOSERS else char) in CLOSERS:
            return (yield from self._string(opener, is_key))
        if not is_key:
            return (yield from read_scalar(text, self._settings, self.slips))
        if not (key := (yield from text.peek(_BARE_KEY))[0]):
            raise Broken(f"expected a quoted key, found {char!r}")
        self._slip("a bare key")
        text.pos += len(key)
        return key

    def _string(self, opener: str, is_key: bool) -> Waits[str]:
        text, repair = self._text, self._settings.repair
        in_list = not self.open or type(self.open[-1]) is list
        self._slip(_QUOTE_NAMES.get(opener, "curly quotes"), opener != '"')
        text.pos += len(opener)
        start, closer = text.offset, '"'
        self.string_start = None if is_key else start
        is_valid = opener == '"' and (yield from skip_valid_string(text))
        if not (is_valid and (not repair or (yield from is_closing(text, in_list)))):
            if not repair or (self._is_reread and opener == '"'):
                raise Broken(OPEN_STRING if (yield from text.skip(BLANKS)) else CUT_OFF)
            text.rewind(start)
            closer = yield from skip_loose_string(text, opener, self.indent, in_list, self.slips)
            self._slip("curly quotes", closer == "”")
            is_valid = False
        if "\\" in (value := text.since(start)):
            value, is_repaired = unescaped(value, is_valid, self._settings)
            self._slip("a bad escape", is_repaired)
        text.pos, self.string_start = text.pos + len(closer), None
        return value

    def _next(self) -> Waits[str]:
        if not (char := (yield from skip_gap(self._text, self._settings.repair, self.slips))):
            raise Broken(CUT_OFF)
        return char

    def _slip(self, name: str, is_there: bool = True) -> None:
        if is_there and not self._settings.repair:
            raise Broken(name)
        if is_there:
            self.slips.add(name)


def unescaped(body: str, is_valid: bool, settings: Settings) -> tuple[str, bool]:
    """A string's value, and whether its backslashes took a repair."""
    if not is_valid or (settings.repair and SUSPECT.search(body)):
        return unescape(body)
    try:
        value: str = scanstring(body + '"', 0)[0]
    except ValueError:
        return unescape(body)
    return value if settings.is_data else Pairs().join(value, final=True), False
