"""The two tags of a reply: a `<think>` section that opens it, an emotion that ends its prose."""

import re
from collections.abc import Callable

_THINK_TAGS = (b"<think>", b"<thinking>")
_EMOTION = re.compile(r"\[emotion: ?([^\s\[\]][^\n\[\]]{0,63})\](\s{0,256})", re.IGNORECASE)
_HALF_AN_EMOTION = re.compile(r"\[emotion:[^\n\[\]]{0,65}", re.IGNORECASE)


class ThinkSplitter:
    """Sends an opening reasoning section to `reasoning`, and everything else to `reply`."""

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
        head = rest[:10].lower()
        for tag in _THINK_TAGS:
            if head.startswith(tag):
                self._closer = b"</" + tag[1:]
                return rest[len(tag) :]
        if any(tag.startswith(head) for tag in _THINK_TAGS):
            self._held = rest
            return b""
        self._is_past = True
        return rest

    def _inside(self, text: bytes) -> bytes:
        closer = self._closer
        if found := re.search(closer, text, re.IGNORECASE):
            self._reasoning(text[: found.start()])
            self._closer = b""
            return text[found.end() :]
        start = text.rfind(b"<", -len(closer))
        if start >= 0 and closer.startswith(text[start:].lower()):
            text, self._held = text[:start], text[start:]
        self._reasoning(text)
        return b""


class EmotionSplitter:
    """Holds back an `[emotion:NAME]` tag until more prose, or none, follows it."""

    def __init__(self) -> None:
        self._held = ""

    def feed(self, text: str) -> str:
        """Returns the prose that is certain."""
        text, self._held = self._held + text, ""
        start = text.rfind("[")
        if start >= 0 and _may_be_emotion(text[start:]):
            text, self._held = text[:start], text[start:]
        return text

    def finish(self) -> tuple[str, str | None]:
        """Returns the last of the prose, and the emotion."""
        tag = _EMOTION.fullmatch(self._held)
        return (tag[2], tag[1].strip()) if tag else (self._held, None)


def _may_be_emotion(text: str) -> bool:
    is_start = "[emotion:".startswith(text[:10].lower())
    return is_start or bool(_HALF_AN_EMOTION.fullmatch(text) or _EMOTION.fullmatch(text))
