"""Puts tokens together as valid JSON, mending commas and closers on the way."""

from dataclasses import dataclass

from ..jsonio import MAX_DEPTH
from .refusal import require
from .tokens import Token

_CLOSER_OF = {"{": "}", "[": "]"}


@dataclass(slots=True)
class _Open:
    closer: str
    indent: int
    """Of the line on which it opened."""
    shows_end: bool
    """Its lines are indented deeper than that one, so a shallower line lies outside it."""


class Builder:
    def __init__(self, may_mend_closers: bool, slips: list[str]) -> None:
        self._may_mend_closers = may_mend_closers
        self._slips = slips
        self._values: list[list[str]] = []
        self._open: list[_Open] = []
        self._last = ""
        self._indent = 0
        self._missing = 0
        """How many more openers than closers the text has, less the closers added so far."""

    def build(self, tokens: list[Token]) -> list[bytes]:
        """The text of each top-level value."""
        last_value = max((at for at, t in enumerate(tokens) if t.kind not in "}],"), default=0)
        self._missing = sum((t.kind in "{[") - (t.kind in "}]") for t in tokens)
        lacks_closers = self._missing > 0
        for at, token in enumerate(tokens):
            if token.indent is not None:
                self._indent = token.indent
                if lacks_closers:
                    self._follow_indentation(token)
            if token.kind in "}]":
                self._close(token, is_at_end=at > last_value)
            elif token.kind != ",":
                self._add(token)
            self._last = token.kind
        if self._open:
            require(self._last in ("value", "}", "]"))  # Otherwise more was plainly to come.
            self._close_down_to(0)
        return ["".join(parts).encode() for parts in self._values]

    def _follow_indentation(self, token: Token) -> None:
        """Close what a line's indentation shows to be over."""
        if self._open and self._last in ("{", "["):
            self._open[-1].shows_end = self._indent > self._open[-1].indent
        elif self._last != "key" and token.kind != ",":
            depth = self._indent + (token.kind in "}]")  # A closer is level with its opener's line.
            while (
                len(self._open) > 1 and self._open[-1].shows_end and depth <= self._open[-1].indent
            ):
                require(self._missing > 0)
                self._close_down_to(len(self._open) - 1)

    def _add(self, token: Token) -> None:
        if not self._open:
            require(token.kind == "{" or not self._values)
            self._values.append([])
        else:
            is_key_due = self._open[-1].closer == "}" and self._last != "key"
            require(is_key_due == (token.kind == "key"))
            if self._last in ("value", "}", "]"):
                self._slips.append("a missing comma")
            if self._last not in ("key", "{", "["):
                self._values[-1].append(",")
        self._values[-1].append(token.json)
        if token.kind in _CLOSER_OF:
            is_indented = bool(self._open) and self._indent > 0 and self._open[-1].shows_end
            self._open.append(_Open(_CLOSER_OF[token.kind], self._indent, is_indented))
            require(len(self._open) <= MAX_DEPTH)

    def _close(self, token: Token, is_at_end: bool) -> None:
        require(self._last != "key")
        if self._last == ",":
            self._slips.append("a trailing comma")
        if not self._open or token.kind != self._open[-1].closer:
            closers = [each.closer for each in self._open]
            if self._open and token.kind == "}" and self._missing == 0:
                require(token.indent is None or token.indent >= self._open[-1].indent)
                self._slips.append("a list closed with }")
            elif token.kind not in closers:
                require(is_at_end or (closers and self._last == token.kind))
                self._note_closer(-1)
                return
            else:
                require(self._last not in ("[", ","))
                self._close_down_to(len(closers) - closers[::-1].index(token.kind))
        self._values[-1].append(self._open.pop().closer)

    def _close_down_to(self, depth: int) -> None:
        while len(self._open) > depth:
            self._note_closer(1)
            self._values[-1].append(self._open.pop().closer)

    def _note_closer(self, added: int) -> None:
        require(self._may_mend_closers)
        self._missing -= added
        self._slips.append("a missing or extra closer")


def without_outer_braces(tokens: list[Token], is_fenced: bool, slips: list[str]) -> list[Token]:
    """Undo `{{ }}` around an object and those in it, and in a fence `{ }` around several."""
    if [token.kind for token in tokens[:2]] != ["{", "{"]:
        return tokens
    kept: list[Token] = []
    counts: list[int | None] = []
    """For each open bracket, how many objects it holds, or None if it is a real one."""
    for token, following in zip(tokens, [*tokens[1:], tokens[-1]], strict=True):
        if token.kind in "{[":
            if counts and counts[-1] is not None:
                counts[-1] += 1
                require(token.kind == "{" and (counts[-1] == 1 or (is_fenced and len(counts) == 1)))
            counts.append(0 if token.kind == following.kind == "{" else None)
            is_outer = counts[-1] is not None
        elif token.kind in "}]":
            require(counts)
            is_outer = counts.pop() is not None
        else:
            is_outer = bool(counts) and counts[-1] is not None
            require(not is_outer or token.kind == ",")
        if not is_outer:
            kept.append(token)
    require(not counts)
    slips.append("braces around whole objects")
    return kept
