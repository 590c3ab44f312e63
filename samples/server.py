"""Streams a model's dogs as SSE, and serves them again from the log. Run: uvicorn server:app"""

from contextlib import aclosing

import anyio
from openai import APIError, AsyncOpenAI
from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

import spark_cli

LOG = "dogs.log"


class Dog(BaseModel):
    name: str
    age: int


async def in_thread(function, *args):
    """The log waits for the disk, so it stays off the event loop. A cancel doesn't stop this."""
    with anyio.CancelScope(shield=True):
        return await anyio.to_thread.run_sync(function, *args)


async def frames(log, task):
    messages = [{"role": "user", "content": spark_cli.instructions(schema=Dog, task=task)}]

    async def logged(events):
        await in_thread(log.append, events)
        return b"".join(event.sse() for event in events)

    async with AsyncOpenAI() as client:
        for attempt in range(3):
            if attempt:
                yield spark_cli.Reset().sse()
            parser = spark_cli.Parser(schema=Dog, extract=True, partial=True, key="name")
            parser.take_up(await in_thread(log.records))  # So no record comes twice.
            error = "the client left, or the server stopped"
            try:
                async with await client.chat.completions.create(
                    model="gpt-4o-mini", messages=messages, stream=True
                ) as reply:
                    async for chunk in reply:
                        yield await logged(parser.feed(chunk))
                error = None
            except APIError as raised:
                error = str(raised)
            finally:  # However the attempt stops, the log gets its end.
                events = parser.finish("broken" if error else None, error)
                last_frames = await logged(events)
            yield last_frames
            if events[-1].exit_code == 0:
                return


async def ask(request):
    task = (await request.body()).decode()
    try:
        log = await in_thread(spark_cli.Log, LOG, request.path_params["name"])
    except spark_cli.SparkError as error:  # Most likely, this turn is still running.
        return JSONResponse({"error": str(error)}, status_code=409)

    async def respond(scope, receive, send):
        with log:
            # Starlette would leave the generator open when the client goes.
            async with aclosing(frames(log, task)) as body:
                await StreamingResponse(body, media_type="text/event-stream")(scope, receive, send)

    return respond


def show(request):
    """Starlette runs a plain function in a thread."""
    with spark_cli.Log(LOG) as log:
        return JSONResponse([record.data for record in log.current(request.path_params["name"])])


app = Starlette(
    routes=[Route("/turns/{name}", ask, methods=["POST"]), Route("/turns/{name}", show)]
)
