"""Tells plain text from a stream by its first bytes, as early as they allow.

Each detector is given the same growing buffer, and returns None until it can tell.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Literal

from ..jsonio import Object, loads
from ..scanners.scan import LOOKAHEAD, OPEN_OBJECT, run_of
from ..scanners.syntax import Walker
from ..scanners.whole import whole_object
from .formats import format_of, formats, is_envelope

Kind = Literal["text", "stream"]

_MOST_BLANK = 1 << 20
_MOST_PREAMBLE = 1 << 16

_blank = run_of(rb"\s*")
_list_start = run_of(rb"(?:\[\s*)?")
_PAGES = (b"<!doctype html", b"<html")
_FENCE = re.compile(rb"```|~~~")
_EVERYDAY = re.compile(rb'\{\s*"(?:key|status|message)"')
"""Keys too common to show that a text which is cut off in its first object was an envelope."""
_FIRST_MEMBER = re.compile(rb'\{\s*(?:"(\w{0,40})(?:"\s*(?::\s*("[^"]{0,40}"?|[^"\s])?)?)?)?')

# How the lines at the start of an SSE body begin, with no space after the colon and each digit as
# a 0. A line that has come in part is matched against the same table.
_SSE_LINES: dict[bytes, Literal["stream", "preamble"]] = {
    **dict.fromkeys((b"data:{", b"error:{", b"data:[DONE]", b"event:error\n"), "stream"),
    **{b"HTTP/%s 000%c" % (v, end): "stream" for v in (b"0", b"0.0") for end in b" \n"},
    **dict.fromkeys((b"event:", b"id:", b"retry:", b"data:\n", b"data\n", b"\n"), "preamble"),
}
_AS_IN_THE_TABLE = bytes.maketrans(b"123456789\r", b"000000000\n")
_COMMENT = re.compile(rb":[\w\s]")
_ANY_FIELD = re.compile(rb"[\w-]{0,64}(?::|[\r\n]|\Z)")
_LINE_END = re.compile(rb"[\r\n]")


class Detector:
    """`eager`: a bare JSON reply is wanted, so it must not wait for its first value to end.

    An object that `is_answer` accepts is no envelope.
    """

    def __init__(self, eager: bool, is_answer: Callable[[Object], bool] | None = None) -> None:
        self._is_answer = is_answer
        self.held = bytearray()
        self._eager = eager
        self._start = 0
        self._sse = _Sse()
        self._json: _Json | None = None

    @property
    def text_end(self) -> int:
        """The bytes up to here are passed on as text, whatever follows them."""
        return self._sse.text_end

    def feed(self, data: bytes, final: bool = False) -> Kind | None:
        held = self.held
        held += data
        start = self._start = _blank(held, self._start, _MOST_BLANK).end()
        if start == len(held):
            return "text" if final else None
        if held[start] in b"{[":
            self._json = self._json or _Json(self._eager, self._is_answer)
            return self._json.judge(held, start, final)
        head, limit = bytes(held[start : start + 14]).lower(), start + _MOST_PREAMBLE
        if head.startswith(
            _PAGES
        ):  # A proxy's error page, unless a fence shows that a model wrote it.
            if _FENCE.search(held, max(start, len(held) - len(data) - 2), limit):
                return "text"
            return "stream" if final or len(held) >= limit else None
        if any(page.startswith(head) for page in _PAGES):
            return "text" if final else None
        return self._sse.judge(held, start, final)


class _Sse:
    """A field with an unknown name looks like prose, and prose must not wait. So it goes out as
    text, and the input still becomes a stream if a provider's payload follows only such lines.
    """

    def __init__(self) -> None:
        self.text_end = 0
        self._line = self._searched = 0

    def judge(self, held: bytearray, start: int, final: bool) -> Kind | None:
        limit = start + _MOST_PREAMBLE
        self._line = max(self._line, start)
        while True:
            ending = _LINE_END.search(held, max(self._line, self._searched), limit)
            end = self._searched = ending.end() if ending else min(len(held), limit)
            line = bytes(held[self._line : min(end, self._line + 128)])
            role = _role_of(line)
            if role == "stream" and not self.text_end:
                return "stream"
            if role == "stream" and (ending or final):
                payload = _object_in(bytes(held[self._line : end]).partition(b":")[2])
                return "stream" if payload and format_of(payload) else "text"
            if role == "text":
                return "text"
            if role == "unknown":
                self.text_end = len(held) if end == limit else end
            if not ending:
                break
            self._line = end
        if self.text_end:
            return "text" if final or len(held) >= limit else None
        if len(held) >= limit:
            return "stream" if self._line > start else "text"  # Only keep-alive comments so far.
        was_cut = line.startswith(b"data:") or held.endswith((b"\n\n", b"\r\n\r\n"))
        return (
            None if not final else "stream" if was_cut or (self._line > start and line) else "text"
        )


def _role_of(line: bytes) -> Literal["stream", "preamble", "unknown", "text"] | None:
    name, colon, value = line.translate(_AS_IN_THE_TABLE).partition(b":")
    plain = name + colon + value.lstrip(b" ")
    for opening, role in _SSE_LINES.items():
        if plain.startswith(opening):
            return role
    if _COMMENT.match(line):
        return "preamble"
    if line == b":" or any(opening.startswith(plain) for opening in _SSE_LINES):
        return None
    return "unknown" if _ANY_FIELD.match(line) else "text"


class _Json:
    """Judges by the first object: by its first member if that is enough, or else by all of it."""

    def __init__(self, eager: bool, is_answer: Callable[[Object], bool] | None) -> None:
        self._eager = eager
        self._is_answer = is_answer
        self._value = bytearray()
        self._walker = Walker()
        self._blocks: _Blocks | None = None

    def judge(self, held: bytearray, start: int, final: bool) -> Kind | None:
        if self._blocks:
            return self._blocks.judge(held, final)
        limit, outer = start + LOOKAHEAD, start
        start = _list_start(held, start, limit).end()
        in_list = start > outer
        is_familiar = _starts_envelope(held, start, limit, in_list)
        if is_familiar is None:
            return None if not final and len(held) < limit else "text"
        if not is_familiar and (self._eager or held[start] != OPEN_OBJECT):
            return "text"
        value = None if self._value else whole_object(held, start)[1]
        if value is None:
            self._value += held[start + len(self._value) :]
            verdict = self._walker.run(self._value)
            if verdict == "more":
                is_cut_envelope = is_familiar and not (self._eager or _EVERYDAY.match(held, start))
                return None if not final else "stream" if is_cut_envelope else "text"
            value = (
                _object_in(bytes(self._value[: self._walker.pos])) if verdict == "whole" else None
            )
        if not (value and is_envelope(value, in_list)):
            return "text"
        if self._is_answer and self._is_answer(value):
            return "text"
        if is_envelope(value, in_list=False):
            return "stream"
        self._blocks = _Blocks(outer)
        return self._blocks.judge(held, final)


class _Blocks:
    """A list that opens like one of content blocks. Any other element makes it a model's own."""

    def __init__(self, start: int) -> None:
        self._walker = Walker()
        self._start = self._walker.pos = start

    def judge(self, held: bytearray, final: bool) -> Kind | None:
        from .formats.base import decoded
        from .formats.content_blocks import is_block

        verdict = self._walker.run(held)
        if verdict != "whole":
            return None if verdict == "more" and not final else "stream"
        elements = decoded(held[self._start : self._walker.pos]) or ()
        return "stream" if all(map(is_block, elements)) else "text"


def _object_in(text: bytes) -> Object | None:
    try:
        value = loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _starts_envelope(held: bytearray, start: int, limit: int, in_list: bool) -> bool | None:
    """Whether an envelope can start with the first member. None if it is too early to say."""
    member = _FIRST_MEMBER.match(held, start, limit)
    is_growing = (member.end() if member else start) == len(held)
    if not member or member[2] is None:
        return None if is_growing else False
    values = first_members(in_list).get(member[1].decode(), ())
    if member[2].startswith(values):
        return True
    return None if is_growing and any(value.startswith(member[2]) for value in values) else False


@cache
def first_members(in_list: bool) -> dict[str, tuple[bytes, ...]]:
    """Each key that an envelope can start with, and the ways in which its value can start."""
    from .formats.errors import FIRST_MEMBERS

    members: dict[str, tuple[bytes, ...]] = {}
    listed = [known.first_members for known in formats().values() if in_list or not known.is_list]
    for entry in " ".join([FIRST_MEMBERS, *listed]).split():
        key, _, value = entry.partition(":")
        members[key] = (*members.get(key, ()), value.encode())
    return members
