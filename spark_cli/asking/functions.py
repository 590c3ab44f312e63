"""`ask` and `aask`: the loop of `spark ask` for one text, with a function as the model."""

from __future__ import annotations

import time
import warnings
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable
from contextlib import aclosing
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, TypeVar, overload

from ..errors import ExtractError, SparkError, in_python
from ..jsonio import Object
from ..labels import Labels
from ..options import Options
from ..streaming import as_async_chunks, as_chunks
from .attempts import Attempts
from .limits import Patience
from .question import Question
from .reading import CallFailure

if TYPE_CHECKING:
    from typing_extensions import TypeForm, Unpack

    from ..typed import AskOptions, ListType, PlainSchema, Reply

    Call = Callable[[str], Reply]
    AsyncReply = AsyncIterable[object] | Reply
    AnyCall = Callable[[str], Awaitable[AsyncReply] | AsyncReply]

T = TypeVar("T")


@overload
def ask(
    call: Call, task: str, text: str = "", *, schema: PlainSchema, **options: Unpack[AskOptions]
) -> list[Object]: ...
@overload
def ask(
    call: Call, task: str, text: str = "", *, schema: ListType[T], **options: Unpack[AskOptions]
) -> list[T]: ...
@overload
def ask(
    call: Call, task: str, text: str = "", *, schema: TypeForm[T], **options: Unpack[AskOptions]
) -> list[T]: ...
@overload
def ask(
    call: Call, task: str, text: str = "", *, schema: object, **options: Unpack[AskOptions]
) -> list[Any]: ...
def ask(call: Call, task: str, text: str = "", **options: Any) -> list[Any]:
    """The records that a model finds in a text. `call(prompt)` gives a reply or a stream.

    Takes `schema`, `tries`, `verbatim`, `one`, `unique`, `repair`, `validated` and `context`.
    Raises `ExtractError` if no attempt is clean. An exception from `call` is a failed attempt.
    """
    attempts, error = _attempts(task, text, **options), None
    while not attempts.is_over:
        time.sleep(attempts.seconds_to_wait)
        reading, error = attempts.begin(), None
        try:
            reply: object = call(attempts.prompt)
            if isinstance(reply, Awaitable | AsyncIterable) and not isinstance(reply, Iterable):
                raise SparkError("the call is async, so use aask")
            for chunk in as_chunks(reply):
                reading.feed(chunk)
        except Exception as raised:
            error = raised
        attempts.take(reading.finish(_failure(error)))
    return _records(attempts, error)


@overload
async def aask(
    call: AnyCall, task: str, text: str = "", *, schema: PlainSchema, **options: Unpack[AskOptions]
) -> list[Object]: ...
@overload
async def aask(
    call: AnyCall, task: str, text: str = "", *, schema: ListType[T], **options: Unpack[AskOptions]
) -> list[T]: ...
@overload
async def aask(
    call: AnyCall, task: str, text: str = "", *, schema: TypeForm[T], **options: Unpack[AskOptions]
) -> list[T]: ...
@overload
async def aask(
    call: AnyCall, task: str, text: str = "", *, schema: object, **options: Unpack[AskOptions]
) -> list[Any]: ...
async def aask(call: AnyCall, task: str, text: str = "", **options: Any) -> list[Any]:
    """Like `ask`, under asyncio. `call` may be async, and may give an async stream."""
    import asyncio

    attempts, error = _attempts(task, text, **options), None
    while not attempts.is_over:
        if seconds := attempts.seconds_to_wait:
            await asyncio.sleep(seconds)
        reading, error = attempts.begin(), None
        try:
            reply = call(attempts.prompt)
            chunks = as_async_chunks(await reply if isawaitable(reply) else reply)
            async with aclosing(chunks):
                async for chunk in chunks:
                    reading.feed(chunk)
        except Exception as raised:
            error = raised
        attempts.take(reading.finish(_failure(error)))
    return _records(attempts, error)


def _attempts(
    task: str, text: str, *, tries: int = 3, verbatim: str | Iterable[str] = (), **given: Any
) -> Attempts:
    if unknown := given.keys() - {"schema", "one", "unique", "repair", "validated", "context"}:
        raise TypeError(f"ask() got an unexpected keyword argument {unknown.pop()!r}")
    if not (isinstance(tries, int) and tries > 0):
        raise SparkError(f"tries must be 1 or more, not {tries!r}")
    if not isinstance(text, str):
        raise SparkError(f"the text must be a str, not {type(text).__name__}")
    options = Options(extract=True, **given)
    question = Question(task, [verbatim] if isinstance(verbatim, str) else verbatim or (), options)
    return Attempts(question, text.strip("\n"), tries, Patience(), Labels())


def _failure(error: Exception | None) -> CallFailure | None:
    if isinstance(error, SparkError):  # Such as a chunk of the wrong type, which no retry mends.
        raise error
    if error is None:
        return None
    message = f"{type(error).__name__}: {error}"
    return CallFailure(f"the call raised {message}", message)


def _records(attempts: Attempts, error: Exception | None) -> list[Any]:
    result = attempts.result()
    records = [record.value for record in result.records]
    if result.end.exit_code:
        raise ExtractError(records, result.problems, result.end) from error
    for reason in result.warnings:
        warnings.warn(in_python(reason), stacklevel=3)
    return records
