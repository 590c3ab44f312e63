"""The real SDKs' streams and objects, and the sample server."""

import asyncio
import importlib
import json
import runpy
import threading
from contextlib import nullcontext, suppress

import pydantic
import pytest
from sdk_server import Play, playing
from support import CORPUS, SAMPLES, Result, feed, needs_corpus, rows

import spark_cli
from spark_cli import Record, Usage


class Dog(pydantic.BaseModel):
    name: str
    age: int


DOGS = '[{"name": "Rex", "age": 3}, {"name": "Ada", "age": 9}]'
ASKING = {"model": "m", "messages": [{"role": "user", "content": "Dogs"}]}
REQUESTS = {
    "chat": ("openai", "OpenAI", lambda c: c.chat.completions.create(**ASKING, stream=True)),
    "responses": (
        "openai",
        "OpenAI",
        lambda c: c.responses.create(model="m", input="Dogs", stream=True),
    ),
    "messages": (
        "anthropic",
        "Anthropic",
        lambda c: c.messages.create(**ASKING, max_tokens=9, stream=True),
    ),
}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def client_of(sdk, name, url):
    return getattr(importlib.import_module(sdk), name)(
        base_url=url, api_key="unused", max_retries=0
    )


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("tool", [None, "save"])
@pytest.mark.parametrize(
    ("ending", "cause"), [("stop", None), ("length", "length"), ("drop", "broken")]
)
@pytest.mark.parametrize("api", REQUESTS)
def test_a_stream_of_the_real_sdk(api, ending, cause, tool, is_async):
    (sdk, name, request), events = REQUESTS[api], []

    async def collect(url):
        async with client_of(sdk, f"Async{name}", url) as client:
            async for event in spark_cli.astream(await request(client), schema=Dog, extract=True):
                events.append(event)

    failure = (
        pytest.raises(Exception, match=r"(?i)connection") if ending == "drop" else nullcontext()
    )
    with playing(Play(DOGS if ending == "stop" else DOGS[:-3], ending, tool)) as url, failure:
        if is_async:
            asyncio.run(collect(url))
        else:
            events += spark_cli.stream(request(client_of(sdk, name, url)), schema=Dog, extract=True)
    result = Result(events)
    dogs = [Dog(name="Rex", age=3), Dog(name="Ada", age=9)][: 1 if cause else 2]
    assert [(record.value, record.tool) for record in result.of(Record)] == [
        (dog, tool) for dog in dogs
    ]
    assert [end.cause for end in result.ends] == [cause]
    assert ending == "drop" or result.end.usage == Usage(3, 5)


@pytest.mark.parametrize("tool", [None, "save"])
def test_the_sdks_stream_helpers_repeat_nothing(tool):
    play = Play('{"name": "Rex", "age": 3}', tool=tool)
    with playing(play, play) as url:
        for helper in (
            client_of("openai", "OpenAI", url).chat.completions.stream(**ASKING),
            client_of("anthropic", "Anthropic", url).messages.stream(**ASKING, max_tokens=9),
        ):
            with helper as reply:
                assert spark_cli.extract(reply, schema=Dog) == [Dog(name="Rex", age=3)]


def payloads(path):
    text = path.read_text("utf-8")
    if path.suffix == ".json":
        return value if isinstance(value := json.loads(text), list) else [value]
    return [json.loads(line.removeprefix("data: ")) for line in text.split("\n") if line.strip()]


def as_sdk_object(folder, payload):
    if folder == "gemini":
        from google.genai.types import GenerateContentResponse

        return GenerateContentResponse._from_response(response=payload, kwargs={})
    import ollama

    return (ollama.ChatResponse if "message" in payload else ollama.GenerateResponse)(**payload)


@needs_corpus
@pytest.mark.parametrize("folder", ["gemini", "ollama"])
def test_objects_built_from_recordings_give_what_the_bytes_give(folder):
    paths = [
        path for path in (CORPUS / "captures" / folder).iterdir() if "expected" not in path.name
    ]
    assert len(paths) == 6
    for path in paths:
        expected = feed([path.read_bytes()], extract=True).outcome
        objects = [as_sdk_object(folder, payload) for payload in payloads(path)]
        for chunks in (objects[0] if len(objects) == 1 else objects, payloads(path)):
            assert Result(list(spark_cli.stream(chunks, extract=True))).outcome == expected, path


def test_the_sample_server_retries_a_cut_stream_without_doubling(tmp_path, monkeypatch):
    import httpx
    from httpx_sse import aconnect_sse

    async def visit(app):
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://test"
        ) as client:
            async with aconnect_sse(client, "POST", "/turns/t", content="Dogs") as source:
                frames = [frame.json() async for frame in source.aiter_sse()]
            with spark_cli.Log("dogs.log", "t"):
                assert (await client.post("/turns/t", content="Dogs")).status_code == 409
            return frames, (await client.get("/turns/t")).json()

    monkeypatch.chdir(tmp_path)
    reply = f"Two dogs.\n{DOGS}"
    with playing(Play(reply[:-9], "drop"), Play(reply[:-9], "length"), Play(reply)) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        frames, view = asyncio.run(visit(runpy.run_path(str(SAMPLES / "server.py"))["app"]))
    assert view == [{"_id": 1, "name": "Rex", "age": 3}, {"_id": 2, "name": "Ada", "age": 9}]
    assert [frame["record"] for frame in frames if frame["event"] == "record"] == view
    assert [frame["cause"] for frame in frames if frame["event"] == "end"] == [
        "broken",
        "length",
        None,
    ]
    assert {"prose", "partial", "reset"} <= {frame["event"] for frame in frames}


@pytest.mark.parametrize("spec_version", ["2.3", "2.4"])
def test_the_sample_server_logs_an_end_when_its_client_leaves(spec_version, tmp_path, monkeypatch):
    """Before ASGI 2.4 a message says so, and from then on `send` raises."""
    from starlette.requests import ClientDisconnect

    async def visit(app):
        has_left, requests = asyncio.Event(), [{"type": "http.request", "body": b"Dogs"}]

        async def receive():
            return requests.pop() if requests else await has_left.wait() and disconnect

        async def send(message):
            if b"event: record" in message.get("body", b""):
                has_left.set()
                await asyncio.Event().wait() if spec_version == "2.3" else None
                raise OSError

        disconnect = {"type": "http.disconnect"}
        scope = {"type": "http", "method": "POST", "path": "/turns/t", "headers": []}
        with suppress(ClientDisconnect):
            await app({**scope, "asgi": {"spec_version": spec_version}}, receive, send)
        return rows("dogs.log")

    def lines(log):
        readers.append(threading.current_thread())
        return real_lines(log)

    readers, real_lines = [], spark_cli.Log.lines
    monkeypatch.setattr(spark_cli.Log, "lines", lines)
    monkeypatch.chdir(tmp_path)
    with playing(Play(DOGS)) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        logged = asyncio.run(visit(runpy.run_path(str(SAMPLES / "server.py"))["app"]))
    assert [each["event"] for each in logged] == ["start", "record", "end"]
    assert logged[-1]["cause"] == "broken" and "the client left" in logged[-1]["error"]
    assert readers and threading.main_thread() not in readers
    spark_cli.Log("dogs.log", "t").close()  # The turn is free again.
