"""Has json_repair mend commas and closers, and guards against what else it might do."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import json_repair

from ..jsonio import MAX_DEPTH
from .refusal import Refusal, require
from .tokens import Token

_OPENERS = ("{", "[")
_CLOSERS = ("}", "]")
_PUNCTUATION = (",", "}", "]")


def top_level(tokens: list[Token]) -> Iterator[list[Token]]:
    """Split tokens into one run for each top-level value."""
    start = depth = 0
    for at, token in enumerate(tokens):
        if at and depth <= 0 and token.kind not in _PUNCTUATION:
            require(depth == 0 and token.kind == "{")
            yield tokens[start:at]
            start = at
        depth += (token.kind in _OPENERS) - (token.kind in _CLOSERS)
        require(depth <= MAX_DEPTH)
    if tokens:
        yield tokens[start:]


def build(tokens: list[Token], went_on: bool, slips: list[str]) -> Any:
    """The one value that these tokens plainly spell."""
    if tokens[-1].kind == "," and tokens[-2].kind in _CLOSERS and _depth(tokens) <= 0:
        tokens = tokens[:-1]
    require(tokens[-1].kind in ("value", *_CLOSERS))  # Else more was plainly to come.
    closed = list(_close_inner(tokens))
    fixed = len(closed) > len(tokens)
    tokens = _separate(closed, slips)
    if len(tokens) == 1:
        return tokens[0].value
    skeleton = " ".join(
        f'"{at}":' if token.kind == "key" else str(at) if token.kind == "value" else token.kind
        for at, token in enumerate(tokens)
    )
    try:
        shape = json_repair.loads(skeleton)
    except (ValueError, RecursionError):
        raise Refusal from None
    written = [(token.kind, at) for at, token in enumerate(tokens) if token.kind != ","]
    if _closers_changed(written, list(_flatten(shape))) or fixed:
        require(went_on and "a comment" not in slips)  # A comment may have swallowed the rest.
        slips.append("a missing or extra closer")
    return _fill(shape, tokens)


def _depth(tokens: list[Token]) -> int:
    return sum((token.kind in _OPENERS) - (token.kind in _CLOSERS) for token in tokens)


def _close_inner(tokens: list[Token]) -> Iterator[Token]:
    """Add the closers that a later one implies, as in `[{"a": 1]`. The library misplaces them."""
    expected: list[str] = []
    for token in tokens:
        if token.kind in _OPENERS:
            expected.append(_CLOSERS[_OPENERS.index(token.kind)])
        elif token.kind in _CLOSERS and token.kind in expected:
            while (closer := expected.pop()) != token.kind:
                yield Token(closer)
        yield token


def _separate(tokens: list[Token], slips: list[str]) -> list[Token]:
    """Make empty containers values, and add missing commas. The library drops or merges both."""
    result = [tokens[0]]
    for last, token in pairwise(tokens):
        if (pair := last.kind + token.kind) in ("{}", "[]"):
            result[-1] = Token("value", {} if pair == "{}" else [])
            continue
        if last.kind == "," and token.kind in _CLOSERS:
            slips.append("a trailing comma")
        elif last.kind in ("value", *_CLOSERS) and token.kind not in _PUNCTUATION:
            slips.append("a missing comma")
            result.append(Token(","))
        result.append(token)
    return result


def _flatten(shape: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(shape, dict):
        yield "{", None
        for key, item in shape.items():
            yield "key", int(key) if key.isdecimal() else key
            yield from _flatten(item)
        yield "}", None
    elif isinstance(shape, list):
        yield "[", None
        for item in shape:
            yield from _flatten(item)
        yield "]", None
    else:
        yield "value", shape


def _closers_changed(written: list[tuple[str, Any]], mended: list[tuple[str, Any]]) -> bool:
    """The guard: both must have the same tokens in order, but for the closers at the very end."""
    before, after = _segments(written), _segments(mended)
    require(before[:-1] == after[:-1] and before[-1][0] == after[-1][0])
    return before != after


def _segments(tokens: list[tuple[str, Any]]) -> list[tuple[tuple[str, Any], str]]:
    """Each token that is no closer, with the closers that follow it."""
    segments: list[tuple[tuple[str, Any], str]] = []
    for kind, at in tokens:
        if kind in _CLOSERS:
            segments[-1] = segments[-1][0], segments[-1][1] + kind
        else:
            segments.append(((kind, None if kind in _OPENERS else at), ""))
    return segments


def _fill(shape: Any, tokens: list[Token]) -> Any:
    if isinstance(shape, dict):
        return {tokens[int(key)].value: _fill(item, tokens) for key, item in shape.items()}
    if isinstance(shape, list):
        return [_fill(item, tokens) for item in shape]
    return tokens[shape].value
