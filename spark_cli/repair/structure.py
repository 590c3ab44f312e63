"""Puts tokens together as valid JSON, mending commas and closers on the way."""

from ..jsonio import MAX_DEPTH
from .refusal import require
from .tokens import Token

_CLOSER_OF = {"{": "}", "[": "]"}


class Builder:
    def __init__(self, may_mend_closers: bool, slips: list[str]) -> None:
        self._may_mend_closers = may_mend_closers
        self._slips = slips
        self._values: list[list[str]] = []
        self._closers: list[str] = []
        self._last = ""

    def build(self, tokens: list[Token]) -> list[bytes]:
        """The text of each top-level value."""
        last_value = max((at for at, t in enumerate(tokens) if t.kind not in "}],"), default=0)
        for at, token in enumerate(tokens):
            if token.kind in "}]":
                self._close(token.kind, is_at_end=at > last_value)
            elif token.kind != ",":
                self._add(token)
            self._last = token.kind
        if self._closers:
            require(self._last in ("value", "}", "]"))  # Otherwise more was plainly to come.
            self._close_down_to(0)
        return ["".join(parts).encode() for parts in self._values]

    def _add(self, token: Token) -> None:
        if not self._closers:
            require(token.kind == "{" or not self._values)
            self._values.append([])
        else:
            is_key_due = self._closers[-1] == "}" and self._last != "key"
            require(is_key_due == (token.kind == "key"))
            if self._last in ("value", "}", "]"):
                self._slips.append("a missing comma")
            if self._last not in ("key", "{", "["):
                self._values[-1].append(",")
        self._values[-1].append(token.json)
        if token.kind in _CLOSER_OF:
            self._closers.append(_CLOSER_OF[token.kind])
            require(len(self._closers) <= MAX_DEPTH)

    def _close(self, closer: str, is_at_end: bool) -> None:
        require(self._last != "key")
        if self._last == ",":
            self._slips.append("a trailing comma")
        if closer not in self._closers:
            require(is_at_end or (self._closers and self._last == closer))
            self._note_closer()
            return
        require(closer == self._closers[-1] or self._last not in ("[", ","))
        self._close_down_to(len(self._closers) - self._closers[::-1].index(closer))
        self._values[-1].append(self._closers.pop())

    def _close_down_to(self, depth: int) -> None:
        while len(self._closers) > depth:
            self._note_closer()
            self._values[-1].append(self._closers.pop())

    def _note_closer(self) -> None:
        self._slips.append("a missing or extra closer")
        require(self._may_mend_closers)
