"""Tells plain text from a stream by its first bytes, as early as they allow."""

import re
from typing import Literal

from ..core.scan import LOOKAHEAD, OPEN_OBJECT, run_of
from ..core.syntax import Walker
from ..jsonio import loads

Kind = Literal["text", "stream"]

_MOST_BLANK = 1 << 20
_MOST_PREAMBLE = 1 << 16

_blank = run_of(rb"\s*")
_list_start = run_of(rb"(?:\[\s*)?")
_FIELDS = (b"data:", b"event:", b"id:", b"retry:", b"error:", b"HTTP/")
_PAGES = (b"<!doctype html", b"<html")
_PREAMBLE = re.compile(rb"(?:(?::(?![^\w\s])|event:|id:|retry:)[^\r\n]*)?[\r\n]")
_HALF_A_PREAMBLE = re.compile(rb":(?![^\w\s])|event:|id:|retry:|(?:data|error): ?\[?\w{0,4}\Z")
_SSE = re.compile(
    rb"(?:data|error): ?\{|data: ?\[DONE\]|event: ?error[\r\n]|HTTP/\d(?:\.\d)? \d{3}\s"
)
_HALF_A_STATUS = re.compile(rb"HTTP/[\d. ]{1,7}\Z")
_FENCE = re.compile(rb"```|~~~")
_FIRST_KEY = re.compile(rb'\{\s*"(\w{0,40})(?:"\s*(?::\s*("[^"]{0,40}"?|[^"\s])?)?)?')
# The keys that a provider's envelope, a transcript or an error body can start with, and how
# the value must start if the key is one that a model may well use too.
_ENVELOPE_STARTS = {
    **dict.fromkeys(
        b"""choices candidates promptFeedback usageMetadata modelVersion responseId createTime
        usage created created_at completed_at system_fingerprint prompt_filter_results citations
        service_tier sequence_number background error detail done t format response""".split(),
        (b"",),
    ),
    **dict.fromkeys(b"id object model code text role provider request_id".split(), (b'"',)),
    b"content": (b"[",),
    b"output": (b"[",),
    b"type": (
        *(b'"text"', b'"reasoning"', b'"stream_reset"', b'"error"', b'"done"'),
        *(b'"message"', b'"message_start"', b'"response.'),
    ),
}


class Detector:
    """`eager`: a bare JSON reply is wanted, so it must not wait for its first value to end."""

    def __init__(self, eager: bool) -> None:
        self.held = bytearray()
        self._eager = eager
        self._start = 0
        self._line = 0
        self._value = bytearray()
        self._walker = Walker()

    def feed(self, data: bytes, final: bool = False) -> Kind | None:
        """The verdict, or None if it takes more bytes."""
        held = self.held
        held += data
        start = self._start = _blank(held, self._start, _MOST_BLANK).end()
        if start == len(held):
            return "text" if final else None
        if held[start] in b"{[":
            return self._json(start, final)
        head = bytes(held[start : start + 14]).lower()
        if head.startswith(_PAGES):
            return self._page(start, len(data), final)
        if any(page.startswith(head) for page in _PAGES):
            return "text" if final else None
        return self._sse(start, final)

    def _page(self, start: int, added: int, final: bool) -> Kind | None:
        """A proxy's error page, unless a fence shows that a model wrote it."""
        limit = start + _MOST_PREAMBLE
        if _FENCE.search(self.held, max(start, len(self.held) - added - 2), limit):
            return "text"
        return "stream" if final or len(self.held) >= limit else None

    def _sse(self, start: int, final: bool) -> Kind | None:
        held, limit = self.held, start + _MOST_PREAMBLE
        pos = self._line = max(self._line, start)
        while not _SSE.match(held, pos, limit):
            if not (line := _PREAMBLE.match(held, pos, limit)):
                break
            pos = self._line = line.end()
        else:
            return "stream"
        rest = bytes(held[pos : pos + 16])
        may_be = _HALF_A_PREAMBLE.match(held, pos) or _HALF_A_STATUS.match(rest)
        if len(held) >= limit and pos > start:
            return "stream"  # Nothing but keep-alive comments so far.
        if len(held) >= limit or not (may_be or any(f.startswith(rest) for f in _FIELDS)):
            return "text"
        if not final:
            return None
        was_cut = rest.startswith(b"data:") or held.endswith((b"\n\n", b"\r\n\r\n"))
        return "stream" if was_cut or (pos > start and rest) else "text"

    def _starts_envelope(self, start: int, limit: int) -> bool | None:
        """Whether an envelope can start with the first member. None if it is too early to say."""
        held = self.held
        member = _FIRST_KEY.match(held, start, limit)
        if not member:
            return None if bytes(held[start:limit]).strip() in (b"", b"{") else False
        is_growing = member.end() == len(held)
        if member[2] is None:
            return None if is_growing else False
        values = _ENVELOPE_STARTS.get(bytes(member[1]), ())
        if member[2].startswith(values):
            return True
        return None if is_growing and any(v.startswith(member[2]) for v in values) else False

    def _json(self, start: int, final: bool) -> Kind | None:
        held, limit = self.held, start + LOOKAHEAD
        start = _list_start(held, start, limit).end()
        is_familiar = self._starts_envelope(start, limit)
        if is_familiar is None:
            return None if not final and len(held) < limit else "text"
        if not is_familiar and (self._eager or held[start] != OPEN_OBJECT):
            return "text"
        self._value += held[start + len(self._value) :]
        verdict = self._walker.run(self._value)
        if verdict == "more":
            is_cut_envelope = is_familiar and not self._eager
            return None if not final else "stream" if is_cut_envelope else "text"
        if verdict != "whole":
            return "text"
        try:
            value = loads(bytes(self._value[: self._walker.pos]))
        except ValueError:
            return "text"
        from .providers import format_of, is_error_body

        return "stream" if format_of(value) or is_error_body(value) else "text"
