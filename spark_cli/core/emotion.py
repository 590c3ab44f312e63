"""The `[emotion:NAME]` tag that may end the prose."""

import re

_EMOTION = re.compile(r"\[emotion: ?([^\s\[\]][^\n\[\]]{0,63})\](\s{0,256})", re.IGNORECASE)
_HALF_AN_EMOTION = re.compile(r"\[emotion:[^\n\[\]]{0,65}", re.IGNORECASE)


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
