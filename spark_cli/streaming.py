"""A `Parser` over a whole reply."""

from __future__ import annotations

from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar, overload

from .errors import ExtractError
from .events import End, Event, EventOf, Problem, Record, Reset
from .jsonio import Object
from .parser import Parser
from .sources.sdk import is_payload

if TYPE_CHECKING:
    from typing_extensions import TypeForm, Unpack

    from .typed import PlainSchema, Reply, StreamOptions

T = TypeVar("T")


@overload
def stream(
    chunks: Reply, *, schema: PlainSchema = None, **options: Unpack[StreamOptions]
) -> Iterator[EventOf[Object]]: ...
@overload
def stream(
    chunks: Reply, *, schema: type[list[T]], **options: Unpack[StreamOptions]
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
        yield from parser.reset() if type(chunk) is Reset else parser.feed(chunk)
    yield from parser.finish()


@overload
def astream(
    chunks: AsyncIterable[object] | Reply,
    *,
    schema: PlainSchema = None,
    **options: Unpack[StreamOptions],
) -> AsyncIterator[EventOf[Object]]: ...
@overload
def astream(
    chunks: AsyncIterable[object] | Reply,
    *,
    schema: type[list[T]],
    **options: Unpack[StreamOptions],
) -> AsyncIterator[EventOf[T]]: ...
@overload
def astream(
    chunks: AsyncIterable[object] | Reply, *, schema: type[T], **options: Unpack[StreamOptions]
) -> AsyncIterator[EventOf[T]]: ...
@overload
def astream(
    chunks: AsyncIterable[object] | Reply, *, schema: TypeForm[T], **options: Unpack[StreamOptions]
) -> AsyncIterator[EventOf[T]]: ...
@overload
def astream(
    chunks: AsyncIterable[object] | Reply, *, schema: object, **options: Unpack[StreamOptions]
) -> AsyncIterator[EventOf[Any]]: ...
def astream(chunks: AsyncIterable[object] | Reply, **options: Any) -> AsyncIterator[Event]:
    """Like `stream`, for an async iterable."""
    parser = _parser(**options)

    async def events(source: AsyncIterator[object]) -> AsyncIterator[Event]:
        while True:
            try:
                chunk = await anext(source)
            except StopAsyncIteration:
                break
            except Exception as error:
                for event in _break_off(parser, error):
                    yield event
                raise
            for event in parser.reset() if type(chunk) is Reset else parser.feed(chunk):
                yield event
        for event in parser.finish():
            yield event

    return events(as_async_chunks(chunks))


@overload
def extract(
    reply: Reply, *, schema: PlainSchema = None, **options: Unpack[StreamOptions]
) -> list[Object]: ...
@overload
def extract(
    reply: Reply, *, schema: type[list[T]], **options: Unpack[StreamOptions]
) -> list[T]: ...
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
    is_whole = chunks is None or isinstance(chunks, str | bytes | bytearray) or is_payload(chunks)
    return [chunks] if is_whole or not isinstance(chunks, Iterable) else chunks


def as_async_chunks(chunks: Any) -> AsyncIterator[object]:
    return aiter(chunks) if isinstance(chunks, AsyncIterable) else _as_async(as_chunks(chunks))


async def _as_async(chunks: Iterable[object]) -> AsyncIterator[object]:
    for chunk in chunks:
        yield chunk


def _break_off(parser: Parser[Any], error: Exception) -> list[Event]:
    return parser.finish("broken", f"the stream broke off: {error!r}")
