"""Finds the tags of reasoning and of the answer within prose, without holding any of it back."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

from ...scanners.scan import lazy
from .reasoning import CLOSER_OF

Tag = Literal["opener", "closer", "answer", "answer_end"]

_LONGEST_TAG = 64
_MENTION = lazy(rb"(?:'|\b(?:an?|the|stray|word|tag|token|with|of|to|by|and|or) )\Z")
_MAY_HAVE_TAG = re.compile(rb"[<\[\xe2]|assistantfinal")


class Tags:
    """Is given pieces that each lie within one line. A tag in quotes or backticks is only
    mentioned, and so is one after a word with which no sentence ends, as in "the </think> tag".
    """

    def __init__(self) -> None:
        self._tail = b""
        self._quotes = self._backticks = 0

    def find(self, text: bytes) -> Iterator[tuple[int, Tag]]:
        """Each tag, and where in this piece it ends."""
        seen, before, counted = self._tail + text, len(self._tail), 0
        for tag in _pattern().finditer(seen.lower()) if _MAY_HAVE_TAG.search(seen) else ():
            if (end := tag.end() - before) > 0:
                self._count(text, counted, end)
                counted, is_quoted = end, self._quotes % 2 or self._backticks % 2
                if not (is_quoted or _MENTION.search(seen, max(0, tag.start() - 8), tag.start())):
                    yield end, _KINDS[(tag.lastindex or 0) - 1]
        if text.endswith(b"\n"):
            self._tail, self._quotes, self._backticks = b"", 0, 0
        else:
            self._tail = seen[-_LONGEST_TAG:]
            self._count(text, counted, len(text))

    def _count(self, text: bytes, start: int, end: int) -> None:
        self._quotes += text.count(b'"', start, end)
        self._backticks += text.count(b"`", start, end)


_KINDS: tuple[Tag, ...] = ("opener", "closer", "answer", "answer_end")


@cache
def _pattern() -> re.Pattern[bytes]:
    """`<|end|>` also ends a whole turn, and ollama's words are too ordinary, so neither is here."""
    openers = [*map(re.escape, CLOSER_OF), rb"<[\w.-]{1,30}:think>", rb"<reasoning "]
    closers = [*CLOSER_OF.values(), b"<|channel|>final<|message|>", b"assistantfinal"]
    return re.compile(
        rb"(%s)|(%s|</[\w.-]{1,30}:think>)|(<answer>)|(</answer>)"
        % (b"|".join(openers), b"|".join(map(re.escape, closers)))
    )
