"""Looks below a value that seems to be over, to see whether the text goes on with it.

Each look covers at most `LOOKAHEAD` bytes, and gives None if it takes more text to say.
"""

from collections.abc import Iterator

from .scan import LOOKAHEAD, Buffer, lazy

MEMBER_LINE = lazy(
    rb"""(?x) [ \t,]* (?: "[^"\n]*" | '[^'\n]*' ) [ \t]*:[ \t]*
    (?: [{\[] | (?: "(?:[^"\\\n]|\\.)*" | '[^'\n]*' | -?\d[\d.eE+-]* | true | false | null )
                [ \t]* (?: ,? [ \t]* (?:\n|\Z) | [}\]] | ,[ \t]*["'] ) )"""
)
_STRING = lazy(rb'"(?:[^"\\]|\\.)*"')
_FENCE = lazy(rb"(?:```+|~~~+)(\w*)")
_STRING_END = lazy(rb'(?:[^"\\]|\\.)*"[ \t]*(?:[}\]]|,[ \t]*"|,?\Z)')
_MOST_LINES_OF_WORDS = 2


def value_goes_on(text: Buffer, start: int, is_final: bool, takes_objects: bool) -> bool | None:
    """Whether more members, or a closer with no opener, come within a few lines.

    With `takes_objects` a list is open, so whole objects may be more of its elements.
    """
    words = 0
    for line, _ in _lines(text, start):
        if not line or _FENCE.fullmatch(line):
            continue
        bare = _STRING.sub(b"", line)
        depth = sum(map(bare.count, b"{[")) - sum(map(bare.count, b"}]"))
        is_closing = depth < 0 and bare.rstrip(b", ").endswith((b"}", b"]"))
        if is_closing or line.startswith(b",") or MEMBER_LINE.match(line):
            return True
        is_value = line.startswith((b"{", b"["))
        words += not is_value
        if words > _MOST_LINES_OF_WORDS or (is_value and (depth or not takes_objects)):
            return False
    return False if _has_seen_all(text, start, is_final) else None


def end_of_fence_in_string(text: Buffer, start: int, is_final: bool) -> int | None:
    """A string is open at the fence line at `start`. If the string ends below, and so holds the
    fence, this gives the end of the line on which it does. Otherwise it gives 0.
    """
    is_inside = False
    for line, end in _lines(text, start):
        if fence := _FENCE.match(line):
            if is_inside and fence[1]:
                return 0
            is_inside = not is_inside
        elif is_inside:
            continue
        elif line.startswith((b"{", b"[")):
            return 0
        if _STRING_END.match(line) and b'"' in _STRING.sub(b"", line):
            return end
    return 0 if _has_seen_all(text, start, is_final) else None


def _lines(text: Buffer, start: int) -> Iterator[tuple[bytes, int]]:
    """Each whole line without the blanks around it, and its end."""
    limit = start + LOOKAHEAD
    while end := text.find(b"\n", start, limit) + 1:
        yield bytes(text[start:end].strip()), end
        start = end


def _has_seen_all(text: Buffer, start: int, is_final: bool) -> bool:
    return is_final or len(text) >= start + LOOKAHEAD
