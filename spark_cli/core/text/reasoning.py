"""Reasoning that a model writes into its text: the sections that open a line."""

from typing import NamedTuple

from ...scanners.scan import lazy
from .cursor import Cursor
from .openers import WAIT, Undecided


class Section(NamedTuple):
    """It ends with `closer`, or before one of `next_headers`. With neither, it has no text."""

    closer: bytes = b""
    next_headers: tuple[bytes, ...] = ()


CLOSER_OF = {
    opener.lower().encode(): closer.lower().encode()
    for opener, closer in {
        "<think>": "</think>",
        "<thinking>": "</thinking>",
        "<thought>": "</thought>",
        "<reasoning>": "</reasoning>",
        "[THINK]": "[/THINK]",
        "<|channel>thought": "<channel|>",
        "<|open|>think<|sep|>": "<|close|>think<|sep|>",
        "◁think▷": "◁/think▷",
        "<|START_THINKING|>": "<|END_THINKING|>",
    }.items()
}
_HEADERS = (b"<|channel|>%s<|message|>", b"<|start|>assistant<|channel|>%s<|message|>")
_CHANNEL = Section(b"<|end|>", (b"<|start|>", b"<|channel|>"))
# A server that drops gpt-oss's special tokens leaves the words that stood between them.
_BARE_CHANNEL = Section(b"", (b"assistantfinal", b"assistantcommentary", b"assistantanalysis"))

_ON_ANY_LINE = {
    **{opener: Section(closer) for opener, closer in CLOSER_OF.items()},
    **{header % name: _CHANNEL for header in _HEADERS for name in (b"analysis", b"commentary")},
}
# These count only before any prose, or straight after a section. Longer ones come first.
_AT_START = {
    **_ON_ANY_LINE,
    **{header % b"final": Section() for header in _HEADERS},
    b"thinking...\n": Section(b"...done thinking."),
    b"assistantfinal": Section(),
    b"assistantcommentary to=": Section(),
    b"assistantcommentary": _BARE_CHANNEL,
    b"assistantanalysis": _BARE_CHANNEL,
    b"analysis": _BARE_CHANNEL,
    b"final": Section(),
}
FIRST_BYTES = bytes({opener[0] for opener in _AT_START}) + b"T"
_LONGEST_OPENER = 64
_WITH_PREFIX = lazy(rb"<([\w.-]{1,30}:think>)|<[\w.-]{1,30}(?::[a-z]{0,5})?\Z")
_PIECE = 16 << 10


def section_at(
    data: bytes, start: int, is_at_start: bool
) -> tuple[Section, int] | Undecided | None:
    """The section that opens here, and where its text starts."""
    if data[start : start + 1].isalpha() and not is_at_start:
        return None
    head = data[start : start + _LONGEST_OPENER].lower()
    if tag := _WITH_PREFIX.match(head):
        return (Section(b"</" + tag[1]), start + tag.end()) if tag[1] else WAIT
    for opener, section in (_AT_START if is_at_start else _ON_ANY_LINE).items():
        if opener.startswith(head):
            return WAIT
        if head.startswith(opener):
            end = start + len(opener.rstrip())
            return (section, end) if _is_marker(opener, data[end : end + 4]) else None
    return None


def _is_marker(opener: bytes, after: bytes) -> bool:
    """Two openers are ordinary words, unless a channel's text follows with no space."""
    first = after.decode(errors="ignore")[:1]
    if opener == b"analysis":
        return first.isalpha() and not first.islower()
    return opener != b"final" or first in ("{", "[", "`")


def read_section(section: Section, cursor: Cursor) -> tuple[bytes, bool] | Undecided:
    """Take more of a section. Returns that text, and whether the section is over."""
    pos = cursor.pos
    window = cursor.data[pos : pos + _PIECE + _LONGEST_OPENER].lower()
    size, found = _PIECE, None
    for end in (section.closer, *section.next_headers):
        if end and (at := _start_of(end, window)) < size:
            size, found = at, end if window.startswith(end, at) else None
    text = cursor.take_prose(cursor.whole_character(pos + size))
    if found == section.closer:
        cursor.take(cursor.pos + len(section.closer))
    return (text, found is not None) if size or found else WAIT


def _start_of(end: bytes, text: bytes) -> int:
    """Where `end` starts in a text, though the text may stop inside it. Or else the text's size."""
    if (at := text.find(end)) < 0:
        at = text.find(end[0], 1 - len(end))
        while at >= 0 and not end.startswith(text[at:]):
            at = text.find(end[0], at + 1)
    return len(text) if at < 0 else at
