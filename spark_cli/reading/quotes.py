"""Finds where a string ends. A quote ends it if JSON could go on after that quote."""

from ..patterns import pattern
from .findings import CUT_OFF, OPEN_STRING, Broken
from .text import LOST, Text, Waits

# Each way to open a string, with the quotes that may close it. The longer ones close themselves.
CLOSERS = {'"': '"”', "'": "'", "“": '”"', "‘": "’'", '"""': "", '<|"|>': ""}
# One of the longer ones, or the start of one.
QUOTE = pattern(r"""(?:"{1,3}|<(?:\|(?:"(?:\|>?)?)?)?)?""")
# A stretch of a valid string. It stops at a quote, a control character, or after many escapes.
_VALID_RUN = pattern(r'[^"\\\x00-\x1f]*(?:\\[^\x00-\x1f][^"\\\x00-\x1f]*){0,256}')
# A stretch of a loose string, which stops at a backslash and at every kind of quote too.
_LOOSE_RUN = pattern(r"""[^"'“”„’<\\\x00-\x1f]*""")
_MAY_PART_ELEMENTS = set('、،;；.,"')
_BACKSLASH = pattern(r"\\")
# A quote, blanks, and then perhaps a comma and a word. The next character decides.
_AFTER = pattern(r".(?P<gap>[^\S\n]{0,64})(?:[,，][^\S\n]{0,64}(?P<word>[\w$-]{0,64})[ \t]{0,8})?")
# The line below a raw newline, as far as it shows a fence or the start of the next record.
_BELOW = pattern(r"\n(?P<margin>[ \t]{0,256})(?P<start>\{[\"']?|`{0,3})")


def skip_valid_string(text: Text) -> Waits[bool]:
    """Go to where a valid string would end. Returns whether a quote is there."""
    while (char := (yield from text.skip(_VALID_RUN))) == "\\":
        escaped = text.after((yield from text.peek(_BACKSLASH)))
        text.pos += 1 + (escaped >= " ")
    return char == '"'


def is_closing(text: Text, in_list: bool) -> Waits[bool]:
    """Whether what follows the quote here fits a string that ends with it."""
    after = yield from text.peek(_AFTER)
    char, word = text.after(after), after["word"]
    if word:
        is_scalar = word[0] in "-0123456789" or word.lower() in ("true", "false", "null", "none")
        return is_scalar if in_list else char in ":：="
    if word is not None:
        return char in " \t\r\n\"'“‘<{}[]/#"
    return char in " \t\r\n:：=}]" or (bool(after["gap"]) and char in "\"'“{[/#")


def skip_loose_string(
    text: Text, opener: str, indent: int, in_list: bool, slips: set[str]
) -> Waits[str]:
    """Go to the closing quote of a string that is not valid JSON, and return it."""
    is_quoting = has_strays = has_fence = False  # The first: a quotation inside it is open.
    while char := (yield from text.skip(_LOOSE_RUN)):
        if char == "\\":
            escaped = text.after((yield from text.peek(_BACKSLASH)))
            text.pos += escaped >= " "
        elif char == LOST:
            raise Broken(OPEN_STRING)
        elif char < " ":
            has_fence |= char == "\n" and (yield from _check_line_below(text, indent))
            slips.add("a raw newline or tab in a string")
        elif len(opener) > 1:
            if (yield from text.peek(QUOTE))[0] == opener:
                return opener
        elif opener in '"“' and (char in "“„" or (char == "”" and is_quoting)):
            is_quoting = char != "”" and not (char == "“" and is_quoting)
        elif char in CLOSERS[opener]:
            ends = yield from is_closing(text, in_list)
            before, after = text.window[text.pos - 1], text.window[text.pos + 1 : text.pos + 2]
            # A stray quote that pairs with none, or a key's colon, shows that one was lost.
            if ends and has_strays and (is_quoting or after == ":"):
                raise Broken("a quote may have ended the string")
            if in_list and not (ends or is_quoting) and after in _MAY_PART_ELEMENTS:
                raise Broken("a quote may have ended the string")
            cannot_open = not is_quoting and after in " ,，+"
            is_text = char in "“”" or (char != '"' and before.isalnum())  # Or an apostrophe.
            if ends or (cannot_open and not (is_text or before.isdigit())):  # Or inches.
                return char
            if not is_text:
                is_quoting, has_strays = not (is_quoting or cannot_open), True
                slips.add("stray quotes in a string")
        text.pos += 1
    raise Broken(OPEN_STRING if has_fence else CUT_OFF)


def _check_line_below(text: Text, indent: int) -> Waits[bool]:
    """Raise `Broken` if a string can't go on to the next line. Returns whether that is a fence."""
    below = yield from text.peek(_BELOW)
    is_next_record = below["start"] in ('{"', "{'") and len(below["margin"]) <= indent
    if is_next_record or ">" in text.line_before()[:indent]:  # A quote's margin is not its own.
        raise Broken(OPEN_STRING)
    return below["start"] == "```"
