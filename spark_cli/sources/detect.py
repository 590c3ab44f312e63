"""Tells plain text from a stream by its first characters, as early as they allow."""

from collections.abc import Callable
from functools import cache
from typing import Literal

from ..jsonio import Object, container_in
from ..patterns import pattern
from ..reading.findings import CUT_OFF, Broken
from ..reading.text import Text, Waits
from .formats import format_of, formats, is_envelope
from .payloads import read_document

Kind = Literal["text", "stream"]

_MOST_PREAMBLE = 1 << 16
_LOOKAHEAD = 4096

_LIST_START = pattern(r"(?:\[\s{0,1024})?")
_PAGES = ("<!doctype html", "<html")
_FENCE = pattern(r"```|~~~")
_EVERYDAY = pattern(r'\{\s*"(?:key|status|message)"')
"""Keys too common to show that a text which is cut off in its first object was an envelope."""
_FIRST_MEMBER = pattern(r'\{\s*(?:"(\w{0,40})(?:"\s*(?::\s*("[^"]{0,40}"?|[^"\s])?)?)?)?')

# How the lines at the start of an SSE body begin, with no space after the colon and each digit as
# a 0. A line that has come in part is matched against the same table.
_SSE_LINES: dict[str, Literal["stream", "preamble"]] = {
    **dict.fromkeys(("data:{", "error:{", "data:[DONE]", "event:error\n"), "stream"),
    **{f"HTTP/{v} 000{end}": "stream" for v in ("0", "0.0") for end in " \n"},
    **dict.fromkeys(("event:", "id:", "retry:", "data:\n", "data\n", "\n"), "preamble"),
}
_AS_IN_THE_TABLE = str.maketrans("123456789\r", "000000000\n")
_COMMENT = pattern(r"(?a):[\w\s]")
_ANY_FIELD = pattern(r"(?a)[\w-]{0,64}(?::|[\r\n]|\Z)")
NO_FIELD = pattern(r"(?a)(?!HTTP)[\w-]{0,64}[^\w:\r\n-]")
_LINE_END = pattern(r"[\r\n]")


class Detector:
    """`eager`: a bare JSON reply is wanted, so it must not wait for its first value to end.

    An object that `is_answer` accepts is no envelope. `send_text` gets what is passed on as text
    whatever follows it.
    """

    def __init__(
        self, eager: bool, is_answer: Callable[[Object], bool], send_text: Callable[[str], None]
    ) -> None:
        self._eager, self._is_answer, self._send_text = eager, is_answer, send_text
        self._held: list[str] = []
        self._head = ""
        """The text from its first character that isn't blank."""
        self._sse: _Sse | None = None
        self._json: tuple[Text, Waits[Kind]] | None = None

    @property
    def is_blank(self) -> bool:
        return not self._head

    def take_held(self) -> str:
        held, self._held = "".join(self._held), []
        return held

    def feed(self, data: str, final: bool) -> Kind | None:
        """Returns None until it can tell."""
        self._held.append(data)
        if not self._json:
            head = self._head = self._head + data if self._head else data.lstrip()
            if not head:
                return "text" if final else None
            if head[0] not in "{[":
                return self._judge_lines(head, len(data), final)
            text, data = Text(), head
            self._json = text, _judge_json(text, self._eager, self._is_answer)
        text, steps = self._json
        text.add(data)
        text.has_ended = final
        try:
            return next(steps)
        except StopIteration as done:
            kind: Kind = done.value
            return kind

    def _judge_lines(self, head: str, new: int, final: bool) -> Kind | None:
        if head[0] == "<":
            start = head[:14].lower()
            if start.startswith(_PAGES):  # A proxy's, unless a fence shows that a model wrote it.
                if _FENCE.search(head, max(0, len(head) - new - 2), _MOST_PREAMBLE):
                    return "text"
                return "stream" if final or len(head) >= _MOST_PREAMBLE else None
            return None if not final and any(page.startswith(start) for page in _PAGES) else "text"
        if NO_FIELD.match(head):
            return "text"
        sse = self._sse = self._sse or _Sse()
        sent, kind = sse.text_end, sse.judge(head, final)
        if sse.text_end > sent:
            held = self.take_held()
            size = len(held) - (len(head) - sse.text_end)
            self._held.append(held[size:])
            self._send_text(held[:size])
        return kind


class _Sse:
    """A field with an unknown name looks like prose, and prose must not wait. So it goes out as
    text, and the input still becomes a stream if a provider's payload follows only such lines.
    """

    def __init__(self) -> None:
        self.text_end = 0
        self._line = self._searched = 0

    def judge(self, held: str, final: bool) -> Kind | None:
        limit = _MOST_PREAMBLE
        while True:
            ending = _LINE_END.search(held, max(self._line, self._searched), limit)
            end = self._searched = ending.end() if ending else min(len(held), limit)
            line = held[self._line : min(end, self._line + 128)]
            role = _role_of(line)
            if role == "stream" and not self.text_end:
                return "stream"
            if role == "stream" and (ending or final):
                payload = container_in(held[self._line : end].partition(":")[2])
                return "stream" if isinstance(payload, dict) and format_of(payload) else "text"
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
            return "stream" if self._line else "text"  # Only keep-alive comments so far.
        was_cut = line.startswith("data:") or held.endswith(("\n\n", "\r\n\r\n"))
        return None if not final else "stream" if was_cut or (self._line and line) else "text"


def _role_of(line: str) -> Literal["stream", "preamble", "unknown", "text"] | None:
    name, colon, value = line.translate(_AS_IN_THE_TABLE).partition(":")
    plain = name + colon + value.lstrip(" ")
    for opening, role in _SSE_LINES.items():
        if plain.startswith(opening):
            return role
    if _COMMENT.match(line):
        return "preamble"
    if line == ":" or any(opening.startswith(plain) for opening in _SSE_LINES):
        return None
    return "unknown" if _ANY_FIELD.match(line) else "text"


def _judge_json(text: Text, eager: bool, is_answer: Callable[[Object], bool]) -> Waits[Kind]:
    """Judges by the first object: by its first member if that is enough, or else by all of it."""
    text.keep()
    while True:
        start = (yield from text.peek(_LIST_START)).end()
        if (is_familiar := _starts_envelope(text.window, start, _LOOKAHEAD, start > 0)) is not None:
            break
        if len(text.window) >= _LOOKAHEAD or not (yield from text.more()):
            return "text"
    if not is_familiar and (eager or text.window[start : start + 1] != "{"):
        return "text"
    is_cut_envelope = is_familiar and not (eager or _EVERYDAY.match(text.window, start))
    text.pos = start
    try:
        value = yield from read_document(text)
    except Broken as fault:
        return "stream" if str(fault) == CUT_OFF and is_cut_envelope else "text"
    if not (value and is_envelope(value, start > 0)) or is_answer(value):
        return "text"
    if is_envelope(value, in_list=False):
        return "stream"
    # The list opens like one of content blocks. Any other element makes it a model's own.
    from .formats.content_blocks import is_block

    text.rewind(0)
    try:
        return "stream" if all(map(is_block, (yield from read_document(text)))) else "text"
    except Broken:
        return "stream"


def _starts_envelope(held: str, start: int, limit: int, in_list: bool) -> bool | None:
    """Whether an envelope can start with the first member. None if it is too early to say."""
    member = _FIRST_MEMBER.match(held, start, limit)
    is_growing = (member.end() if member else start) == len(held)
    if not member or member[2] is None:
        return None if is_growing else False
    values = first_members(in_list).get(member[1], ())
    if member[2].startswith(values):
        return True
    return None if is_growing and any(value.startswith(member[2]) for value in values) else False


@cache
def first_members(in_list: bool) -> dict[str, tuple[str, ...]]:
    """Each key that an envelope can start with, and the ways in which its value can start."""
    from .formats.errors import FIRST_MEMBERS

    members: dict[str, tuple[str, ...]] = {}
    listed = [known.first_members for known in formats().values() if in_list or not known.is_list]
    for entry in " ".join([FIRST_MEMBERS, *listed]).split():
        key, _, value = entry.partition(":")
        members[key] = (*members.get(key, ()), value)
    return members
