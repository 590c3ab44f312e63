"""Puts tokens together as valid JSON, mending commas and closers on the way.

A closer that is added or dropped could sometimes have been added or dropped elsewhere. In
`{"a": {"b": 1, "c": 2}` the lost one may have stood before the comma. Such a mend is a guess.
"""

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
    has_lines: bool = False
    could_close_sooner: bool = False
    """One more closer of its kind would fit before a comma in it."""
    last_could_close_sooner: bool = False
    """The same of its latest value, if that is of its kind."""
    could_close_later: bool = False
    """It has a doubled closer of its kind before a comma, of which one could be a slip."""


class Builder:
    def __init__(self, may_add: bool, may_drop: bool, slips: list[str]) -> None:
        """`may_add` and `may_drop` are about closers."""
        self.is_guess = False
        self._may_add, self._may_drop = may_add, may_drop
        self._slips = slips
        self._values: list[list[str]] = []
        self._open: list[_Open] = []
        self._closed: _Open | None = None
        """What the latest closer closed."""
        self._last = self._before_last = ""
        self._indent = 0
        self._missing = 0
        """How many more openers than closers the text has, less the closers added so far."""
        self._has_added_closer = False

    def build(self, tokens: list[Token]) -> list[bytes]:
        """The text of each top-level value."""
        last_value = max((at for at, t in enumerate(tokens) if t.kind not in "}],"), default=0)
        self._missing = sum((t.kind in "{[") - (t.kind in "}]") for t in tokens)
        lacks_closers = self._missing > 0
        for at, token in enumerate(tokens):
            if token.indent is not None:
                self._start_line(token, token.indent, lacks_closers)
            if token.kind in "}]":
                self._close(self._unswapped(tokens, at), is_at_end=at > last_value)
            elif token.kind != ",":
                self._add(token)
            elif self._open and self._before_last == self._last:
                self._open[-1].could_close_later |= self._last == self._open[-1].closer
            self._before_last, self._last = self._last, tokens[at].kind
        if self._open:
            require(self._last in ("value", "}", "]"))  # Otherwise more was plainly to come.
            self._close_down_to(0)
        return ["".join(parts).encode() for parts in self._values]

    def _start_line(self, token: Token, indent: int, lacks_closers: bool) -> None:
        """Close what the line's indentation shows to be over."""
        self._indent = indent
        if self._open and self._last in ("{", "["):
            self._open[-1].shows_end = indent > self._open[-1].indent
        elif lacks_closers and self._last != "key" and token.kind != ",":
            depth = indent + (token.kind in "}]")  # A closer is level with its opener's line.
            while (
                len(self._open) > 1 and self._open[-1].shows_end and depth <= self._open[-1].indent
            ):
                require(self._missing > 0)
                self._close_down_to(len(self._open) - 1)
        if self._open:
            self._open[-1].has_lines = True

    def _add(self, token: Token) -> None:
        if self._missing > 0 and self._last == "," and self._fits_only_outside(token):
            self._close_down_to(len(self._open) - 1)
        if not self._open:
            require((token.kind == "{" and not self._has_added_closer) or not self._values)
            self._values.append([])
        else:
            inner = self._open[-1]
            require((inner.closer == "}" and self._last != "key") == (token.kind == "key"))
            if self._last in ("value", "}", "]"):
                self._slips.append("a missing comma")
            if self._last not in ("key", "{", "["):
                self._values[-1].append(",")
                inner.could_close_sooner |= token.indent is None or not inner.shows_end
                inner.last_could_close_sooner = False
        self._values[-1].append(token.json)
        if token.kind in _CLOSER_OF:
            is_indented = bool(self._open) and self._indent > 0 and self._open[-1].shows_end
            self._open.append(_Open(_CLOSER_OF[token.kind], self._indent, is_indented))
            require(len(self._open) <= MAX_DEPTH)

    def _fits_only_outside(self, token: Token) -> bool:
        """Whether it is a key in a list, or the next element where an element's key is due."""
        closers = [each.closer for each in self._open[-2:]]
        return (closers, token.kind) in ((["}", "]"], "key"), (["]", "}"], "{"))

    def _unswapped(self, tokens: list[Token], at: int) -> Token:
        """The closer at `at`, once `}]` has been put right where `]}` was due."""
        due = [each.closer for each in self._open[-2:]]
        is_swapped = len(set(due)) == 2 and due == [each.kind for each in tokens[at : at + 2]]
        if is_swapped and not self._missing:
            self._slips.append("swapped closers")
            tokens[at : at + 2] = [Token(kind, kind) for kind in reversed(due)]
        return tokens[at]

    def _close(self, token: Token, is_at_end: bool) -> None:
        require(self._last != "key")
        if self._last == ",":
            self._slips.append("a trailing comma")
        if not self._open or token.kind != self._open[-1].closer:
            closers = [each.closer for each in self._open]
            if self._open and token.kind == "}" and self._missing == 0:
                require(token.indent is None or token.indent >= self._open[-1].indent)
                self._slips.append("a list closed with }")
            elif token.kind not in closers or (self._missing < 0 and self._last == token.kind):
                require(is_at_end or (closers and self._last == token.kind))
                self._drop_closer(token.kind)
                return
            else:
                require(self._last not in ("[", ","))
                self._close_down_to(len(closers) - closers[::-1].index(token.kind))
        self._pop()

    def _pop(self) -> None:
        closed = self._closed = self._open.pop()
        self._values[-1].append(closed.closer)
        if self._open and (outer := self._open[-1]).closer == closed.closer:
            # If the outer one had ended on this line, its closer would be alone on the next.
            is_shown = outer.shows_end and outer.has_lines and not closed.has_lines
            outer.last_could_close_sooner = closed.could_close_sooner and not is_shown
            outer.could_close_sooner |= outer.last_could_close_sooner
            outer.could_close_later |= closed.could_close_later

    def _close_down_to(self, depth: int) -> None:
        while len(self._open) > depth:
            self._note_closer(1)
            self.is_guess |= self._open[-1].last_could_close_sooner
            self._has_added_closer = True
            self._pop()

    def _drop_closer(self, kind: str) -> None:
        """One that doubles no closer may as well have lost its opener."""
        self._note_closer(-1)
        closed = self._closed
        self.is_guess |= self._last != kind or not closed or closed.could_close_later

    def _note_closer(self, added: int) -> None:
        require(self._may_add if added > 0 else self._may_drop)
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
