"""The types of the options, for editors and type checkers. Nothing imports this at run time."""

import os
from collections.abc import Iterable
from typing import Any, Protocol, TypedDict, TypeVar

from .events import Event
from .jsonio import Object
from .sources.formats import FormatName

PlainSchema = str | os.PathLike[str] | dict[str, Any] | None
"""A schema whose records are plain dicts."""

T = TypeVar("T")


class _Rooted(Protocol[T]):
    root: list[T]


ListType = type[list[T]] | type[_Rooted[T]]
"""A schema that is a list, or a `RootModel` of one. The records are its elements."""


class Dumpable(Protocol):
    """An object of an SDK."""

    def model_dump(self) -> Any: ...


Reply = Iterable[object] | Dumpable | None
"""Chunks, or a whole reply: text, bytes, a dict or an SDK's response."""


class ParserOptions(TypedDict, total=False):
    """`Parser`'s options, but for `schema`."""

    extract: bool
    fence: str | Iterable[str]
    anywhere: bool
    raw: bool
    key: str | Iterable[str]
    items: str | None
    repair: bool | None
    partial: bool
    from_: FormatName
    about: str | None
    target_language: str | None
    strict: bool
    filename: str | None
    turn: str | None
    last: bool
    all: bool
    encoding: str | None
    one: bool
    unique: bool
    with_turn: bool
    tool: str | Iterable[str]
    context: Any
    validated: bool


class StreamOptions(ParserOptions, total=False):
    take_up: Iterable[Event | Object]


class AskOptions(TypedDict, total=False):
    """`ask`'s options, but for `schema`."""

    tries: int
    verbatim: str | Iterable[str]
    one: bool
    unique: bool
    repair: bool | None
    validated: bool
    context: Any
