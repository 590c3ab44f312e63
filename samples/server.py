"""Streams a model's dogs as SSE, and serves them again from the log. Run: uvicorn server:app"""

from contextlib import suppress

from openai import APIConnectionError, AsyncOpenAI
from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

import spark_cli


class Dog(BaseModel):
    name: str
    age: int


async def frames(turn, task):
    messages = [{"role": "user", "content": spark_cli.instructions(schema=Dog, task=task)}]
    options = {"schema": Dog, "extract": True, "partial": True, "key": "name"}
    async with AsyncOpenAI() as client:
        with spark_cli.Log("dogs.log", turn) as log:
            for attempt in range(3):  # Each skips the records that the log already has.
                if attempt:
                    yield spark_cli.Reset().sse()
                with suppress(APIConnectionError):
                    reply = await client.chat.completions.create(
                        model="gpt-4o-mini", messages=messages, stream=True
                    )
                    async for event in spark_cli.astream(reply, take_up=log.records(), **options):
                        log.append(event)
                        yield event.sse()
                    if event.exit_code == 0:
                        return


async def turn(request):
    name = request.path_params["name"]
    if request.method == "POST":
        task = (await request.body()).decode()
        return StreamingResponse(frames(name, task), media_type="text/event-stream")
    with spark_cli.Log("dogs.log") as log:
        return JSONResponse([record.data for record in log.current(name)])


app = Starlette(routes=[Route("/turns/{name}", turn, methods=["GET", "POST"])])
