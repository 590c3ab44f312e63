"""Reads many whole replies with one set of options."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import TYPE_CHECKING, Any, Generic, overload

from .core.verdict import unreadable
from .errors import SparkError, in_python
from .events import End, Event, Problem, T
from .jsonio import Object
from .one_value import read_one_value
from .options import Options
from .parser import Parser
from .streaming import events_of, outcome_of

if TYPE_CHECKING:
    from typing_extensions import TypeForm, Unpack

    from .typed import ListType, ParserOptions, PlainSchema


@dataclass(slots=True)
class Result(Generic[T]):
    """What one reply gave. One that failed may still have good records."""

    records: list[T]
    problems: list[Problem]
    end: End

    @property
    def ok(self) -> bool:
        """Whether `spark extract` would exit 0."""
        return not self.end.exit_code

    def __bool__(self) -> bool:
        return self.ok

    @property
    def error(self) -> str | None:
        return in_python(self.end.why_failed) if self.end.exit_code else None


class Extractor(Generic[T]):
    """`extract` for many replies. It checks its options, and compiles the schema, only once.

    It keeps nothing from one reply to the next, so threads can share it, and it can be pickled.
    """

    __signature__ = signature(Options)

    @overload
    def __init__(
        self: Extractor[Object], *, schema: PlainSchema = None, **options: Unpack[ParserOptions]
    ) -> None: ...
    @overload
    def __init__(
        self: Extractor[T], *, schema: ListType[T], **options: Unpack[ParserOptions]
    ) -> None: ...
    @overload
    def __init__(
        self: Extractor[T], *, schema: type[T], **options: Unpack[ParserOptions]
    ) -> None: ...
    @overload
    def __init__(
        self: Extractor[T], *, schema: TypeForm[T], **options: Unpack[ParserOptions]
    ) -> None: ...
    @overload
    def __init__(
        self: Extractor[Any], *, schema: object, **options: Unpack[ParserOptions]
    ) -> None: ...
    def __init__(self, **options: Any) -> None:
        self._given = options
        self._options = Options(**{"extract": True, **options})

    def __reduce__(self) -> tuple[Any, ...]:
        """A schema's file may not be on the machine that takes this up, so its content goes."""
        schema, given = self._options.schema, self._given
        return partial(type(self), **{**given, "schema": schema and schema.source}), ()

    def __call__(self, reply: object) -> Result[T]:
        """Takes what `extract` takes, NaN or pandas' NA. A bad reply gives a failed result."""
        if isinstance(reply, str) and (found := read_one_value(reply, self._options)):
            return Result(found[1], [], found[2])
        is_nan = (isinstance(reply, float) and reply != reply) or type(reply).__name__ == "NAType"
        events = read_whole(Parser.with_options(self._options), None if is_nan else reply)
        return Result(*outcome_of(events))


def read_whole(parser: Parser[Any], reply: object) -> list[Event]:
    """The events of a reply. If it can't be read on, the last of them says why."""
    events: list[Event] = []
    try:
        events.extend(events_of(parser, reply))
    except SparkError as error:
        events.append(unreadable(error, parser.counts))
    return events
