"""A `Parser` over a whole iterable of chunks."""

from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from typing import Any

from .events import Event
from .parser import Parser


def stream(chunks: Iterable[str | bytes], **options: Any) -> Iterator[Event]:
    """The events of a reply, each before the next chunk is asked for. Options: see `Parser`."""
    parser = Parser(**options)  # Made here, so that a wrong option raises at the call.

    def events() -> Iterator[Event]:
        for chunk in [chunks] if isinstance(chunks, str | bytes) else chunks:
            yield from parser.feed(chunk)
        yield from parser.finish()

    return events()


def astream(chunks: AsyncIterable[str | bytes], **options: Any) -> AsyncIterator[Event]:
    """Like `stream`, for an async iterable."""
    parser = Parser(**options)

    async def events() -> AsyncIterator[Event]:
        async for chunk in chunks:
            for event in parser.feed(chunk):
                yield event
        for event in parser.finish():
            yield event

    return events()
