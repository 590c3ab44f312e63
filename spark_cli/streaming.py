"""A `Parser` over a whole reply."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Iterator
from contextlib import aclosing
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, TypeVar, overload

from .errors import ExtractError
from .events import End, Event, EventOf, Problem, Record
from .jsonio import Object
from .parser import Parser
from .sources.sdk import as_message, is_payload

if TYPE_CHECKING:
    from typing_extensions import TypeForm, Unpack

    from .typed import ListType, PlainSchema, Reply, StreamOptions

T = TypeVar("T")


@overload
def stream(
    chunks: Reply, *, schema: PlainSchema = None, **options: Unpack[StreamOptions]
) -> Iterator[EventOf[Object]]: ...
@overload
def stream(
    chunks: Reply, *, schema: ListType[T], **options: Unpack[StreamOptions]
) -> Iterator[EventOf[T]]: ...
@overload
def stream(
    chunks: Reply, *, schema: type[T], **options: Unpack[StreamOptions]
) -> Iterator[EventOf[T]]: ...
@overload
def stream(
    chunks: Reply, *, schema: TypeForm[T], **options: Unpack[StreamOptions]
) -> Iterator[EventOf[T]]: ...
@overload
def stream(
    chunks: Reply, *, schema: object, **options: Unpack[StreamOptions]
) -> Iterator[EventOf[Any]]: ...
def stream(chunks: Reply, **options: Any) -> Iterator[Event]:
    """The events of a reply, each before the next chunk is asked for. Options: see `Parser`.

    If the iterator raises, what is held comes out with an `End`, and then the exception goes on.
    """
    return events_of(_parser(**options), chunks)


def events_of(parser: Parser[Any], chunks: object) -> Iterator[Event]:
    source = iter(as_chunks(chunks))
    while True:
        try:
            chunk = next(source)
        except StopIteration:
            break
        except Exception as error:
            yield from _break_off(parser, error)
            raise
        yield from parser.feed(chunk)
    yield from parser.finish()


@overload
def astream(
    chunks: AsyncIterable[object] | Reply,
    *,
    schema: PlainSchema = None,
    **options: Unpack[StreamOptions],
) -> AsyncGenerator[EventOf[Object], None]: ...
@overload
def astream(
    chunks: AsyncIterable[object] | Reply,
    *,
    schema: ListType[T],
    **options: Unpack[StreamOptions],
) -> AsyncGenerator[EventOf[T], None]: ...
@overload
def astream(
    chunks: AsyncIterable[object] | Reply, *, schema: type[T], **options: Unpack[StreamOptions]
) -> AsyncGenerator[EventOf[T], None]: ...
@overload
def astream(
    chunks: AsyncIterable[object] | Reply, *, schema: TypeForm[T], **options: Unpack[StreamOptions]
) -> AsyncGenerator[EventOf[T], None]: ...
@overload
def astream(
    chunks: AsyncIterable[object] | Reply, *, schema: object, **options: Unpack[StreamOptions]
) -> AsyncGenerator[EventOf[Any], None]: ...
def astream(chunks: AsyncIterable[object] | Reply, **options: Any) -> AsyncGenerator[Event, None]:
    """Like `stream`, for an async iterable. It closes that when it ends or is closed itself."""
    return _async_events_of(_parser(**options), chunks)


async def _async_events_of(parser: Parser[Any], chunks: object) -> AsyncGenerator[Event, None]:
    async with aclosing(as_async_chunks(chunks)) as source:
        while True:
            try:
                chunk = await anext(source)
            except StopAsyncIteration:
                break
            except Exception as error:
                for event in _break_off(parser, error):
                    yield event
                raise
            for event in parser.feed(chunk):
                yield event
    for event in parser.finish():
        yield event


@overload
def extract(
    reply: Reply, *, schema: PlainSchema = None, **options: Unpack[StreamOptions]
) -> list[Object]: ...
@overload
def extract(reply: Reply, *, schema: ListType[T], **options: Unpack[StreamOptions]) -> list[T]: ...
@overload
def extract(reply: Reply, *, schema: type[T], **options: Unpack[StreamOptions]) -> list[T]: ...
@overload
def extract(reply: Reply, *, schema: TypeForm[T], **options: Unpack[StreamOptions]) -> list[T]: ...
@overload
def extract(reply: Reply, *, schema: object, **options: Unpack[StreamOptions]) -> list[Any]: ...
def extract(reply: Reply, **options: Any) -> list[Any]:
    """The records in any reply. Raises `ExtractError` where `spark extract` would not exit 0."""
    records, problems, end = outcome_of(stream(reply, **{"extract": True, **options}))
    if end.exit_code:
        raise ExtractError(records, problems, end)
    return records


def outcome_of(events: Iterable[Event]) -> tuple[list[Any], list[Problem], End]:
    """The values of an input's records, its problems, and the first of its worst ends."""
    records: list[Any] = []
    problems: list[Problem] = []
    worst: End | None = None
    for event in events:
        if isinstance(event, Record):
            records.append(event.value)
        elif isinstance(event, Problem):
            problems.append(event)
        elif isinstance(event, End) and (not worst or event.exit_code > worst.exit_code):
            worst = event
    assert worst
    return records, problems, worst


def _parser(take_up: Iterable[Event | Object] = (), **options: Any) -> Parser[Any]:
    parser: Parser[Any] = Parser(**options)
    parser.take_up(take_up)
    return parser


def as_chunks(chunks: Any) -> Iterable[object]:
    """A whole reply is its own only chunk."""
    if isinstance(chunks, list) and (message := as_message(chunks)):
        return [message]
    is_whole = chunks is None or isinstance(chunks, str | bytes | bytearray) or is_payload(chunks)
    return [chunks] if is_whole or not isinstance(chunks, Iterable) else chunks


async def as_async_chunks(chunks: Any) -> AsyncGenerator[object, None]:
    """Closes an async source at the end. An SDK's stream has `close`, and its iterator `aclose`."""
    if not isinstance(chunks, AsyncIterable):
        for chunk in as_chunks(chunks):
            yield chunk
        return
    source = aiter(chunks)
    try:
        async for chunk in source:
            yield chunk
    finally:
        for each in [source] if source is chunks else [source, chunks]:
            close = getattr(each, "aclose", None) or getattr(each, "close", None)
            if close and isawaitable(closing := close()):
                await closing


def _break_off(parser: Parser[Any], error: Exception) -> list[Event]:
    return parser.finish("broken", f"the stream broke off: {error!r}")
