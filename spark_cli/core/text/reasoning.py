"""Reasoning that a model writes into its text."""

import re
from collections.abc import Callable, Iterator
from functools import cache

_HARMONY = "<|start|>assistant"
_SECTIONS = {
    opener.lower().encode(): closer.lower().encode()
    for opener, closer in {
        "<think>": "</think>",
        "<thinking>": "</thinking>",
        "<thought>": "</thought>",
        "<seed:think>": "</seed:think>",
        "[THINK]": "[/THINK]",
        "<|channel>thought": "<channel|>",
        "<|open|>think<|sep|>": "<|close|>think<|sep|>",
        "◁think▷": "◁/think▷",
        "<|START_THINKING|>": "<|END_THINKING|>",
        "Thinking...\n": "...done thinking.",
        **{
            f"{start}<|channel|>{channel}<|message|>": "" if channel == "final" else "<|end|>"
            for start in ("", _HARMONY)
            for channel in ("analysis", "commentary", "final")
        },
    }.items()
}
"""Each opener with its closer. One with no closer only marks the start of the answer."""

_LONGEST_TAG = max(map(len, _SECTIONS))
# `<|end|>` also ends a whole turn, and ollama's words are too ordinary, so alone they say nothing.
_CLOSERS = {*_SECTIONS.values(), b"<|channel|>final<|message|>"} - {
    b"",
    b"<|end|>",
    b"...done thinking.",
}
_OPENERS = {opener for opener, closer in _SECTIONS.items() if closer in _CLOSERS}
_TAG_START = re.compile(rb"[<\[\xe2]")


class ReasoningSplitter:
    """Sends the reasoning sections that open a reply to `reasoning`, and all else to `reply`."""

    def __init__(self, reasoning: Callable[[bytes], None], reply: Callable[[bytes], None]) -> None:
        self._reasoning = reasoning
        self._reply = reply
        self._held = b""
        self._closer = b""
        self._is_past = False

    def feed(self, text: bytes) -> None:
        if self._held:
            text, self._held = self._held + text, b""
        while text and not self._is_past:
            text = self._inside(text) if self._closer else self._before(text)
        if text:
            self._reply(text)

    def finish(self) -> bool:
        """End the text. Returns whether it ended inside the reasoning."""
        if self._held:
            (self._reasoning if self._closer else self._reply)(self._held)
        return bool(self._closer)

    def _before(self, text: bytes) -> bytes:
        rest = text.lstrip()
        if len(rest) < len(text):
            self._reply(text[: len(text) - len(rest)])
        head = rest[:_LONGEST_TAG].lower()
        for opener, closer in _SECTIONS.items():
            if head.startswith(opener):
                self._closer = closer
                return rest[len(opener.rstrip()) :]
        if any(opener.startswith(head) for opener in _SECTIONS):
            self._held = rest
            return b""
        self._is_past = True
        return rest

    def _inside(self, text: bytes) -> bytes:
        closer, lower = self._closer, text.lower()
        if (found := lower.find(closer)) >= 0:
            self._reasoning(text[:found])
            self._closer = b""
            return text[found + len(closer) :]
        tail = range(max(0, len(text) - len(closer)), len(text))
        start = next((at for at in tail if closer.startswith(lower[at:])), len(text))
        self._reasoning(text[:start])
        self._held = text[start:]
        return b""


class LateTags:
    """Finds reasoning tags later in the prose, without holding any of it back."""

    def __init__(self) -> None:
        self._tail = b""

    def find(self, text: bytes) -> Iterator[tuple[int, bool]]:
        """Where in this piece each tag ends, and whether it is a closer."""
        seen, before = self._tail + text, len(self._tail)
        self._tail = b"" if text.endswith(b"\n") else seen[-_LONGEST_TAG:]
        if _TAG_START.search(seen):
            for tag in _late_tag().finditer(seen.lower()):
                is_mention = seen.endswith((b"`", b'"', b"'"), 0, tag.start())
                if tag.end() > before and not is_mention:
                    yield tag.end() - before, tag[0] in _CLOSERS


@cache
def _late_tag() -> re.Pattern[bytes]:
    return re.compile(b"|".join(map(re.escape, sorted(_OPENERS | _CLOSERS))))
