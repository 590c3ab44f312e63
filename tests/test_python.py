"""What Python hands in besides text and the SDKs' streams, and what it gets back."""

import asyncio
import copy
import json
import pickle
import re

import pytest
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage
from pydantic import BaseModel
from sdk_server import Play, chat, messages, responses
from support import Result, block, spark, split

from spark_cli import (
    ExtractError,
    Extractor,
    Parser,
    PartialModel,
    Record,
    Reset,
    SparkError,
    Usage,
    aask,
    ask,
    astream,
    extract,
    instructions,
    stream,
)
from spark_cli.partial_model import partial_model

A, B = '{"n": 1}', '{"n": 2}'
a, b = {"n": 1}, {"n": 2}


def read(reply, **options):
    return Result(list(stream(reply, extract=True, **options)))


@pytest.mark.parametrize("wire", [chat, responses, messages])
@pytest.mark.parametrize("first", [[], [": keep-alive", ""], ["id: 1"]])
def test_a_stream_with_no_line_breaks_is_refused_with_the_remedy(wire, first):
    lines = list(first)
    for each in wire(Play(A)):
        lines += [f"event: {each['type']}"] if "type" in each else []
        lines += [f"data: {json.dumps(each)}", ""]
    for chunks in (lines, map(str.encode, lines), list("".join(lines)), " ".join(lines)):
        events = []
        with pytest.raises(SparkError, match=r"no line breaks.*iter_bytes"):
            events += stream(chunks, extract=True)
        assert not Result(events).records
    assert extract(line + "\n" for line in lines) == [a]


def test_a_reply_may_quote_a_stream():
    value = {"line": 'event: ping data: {"type": "ping"}'}
    body = {"choices": [{"delta": {"content": json.dumps(value)}, "finish_reason": "stop"}]}
    assert extract(f"data: {json.dumps(body)}\n\n") == [value]
    assert extract(f"id: 7 data: {A}", from_="text") == [a]


CALL = {"name": "save", "args": a, "id": "1"}
CHAT_CALL = {"id": "1", "type": "function", "function": {"name": "save", "arguments": A}}
THOUGHT = {"type": "thinking", "thinking": B, "signature": "s"}
USE = {"type": "tool_use", "id": "1", "name": "save", "input": a}


@pytest.mark.parametrize(
    "message",
    [
        AIMessage(f"Sure:\n{A}", additional_kwargs={"reasoning_content": B, "raw": b"\xff"}),
        AIMessage([THOUGHT, {"type": "text", "text": A[:3]}, A[3:]]),
        AIMessage(
            [{"type": "text", "text": B, "phase": "commentary"}, {"type": "text", "text": A}]
        ),
        AIMessage([USE], tool_calls=[CALL]),
        AIMessageChunk("", tool_calls=[CALL]),
        {"role": "assistant", "content": A},
        ["", {"type": "text", "text": A, "index": 0}],
    ],
)
def test_a_message_or_its_content_is_a_reply(message):
    assert extract(message, strict=True) == ask(lambda _: message, "Go", schema="n int") == [a]


def test_a_message_of_an_sdk_or_its_content_is_a_reply():
    # At the top of the file, these imports would cost every worker two seconds.
    from anthropic.types import TextBlock, ThinkingBlock, ToolUseBlock
    from ollama import Message
    from openai.types.chat import ChatCompletionMessage

    for message in (
        ChatCompletionMessage(role="assistant", content=A),
        ChatCompletionMessage(role="assistant", tool_calls=[CHAT_CALL]),
        Message(role="assistant", content=A, thinking=B),
        Message(role="assistant", tool_calls=[{"function": {"name": "save", "arguments": a}}]),
        [ThinkingBlock(**THOUGHT), TextBlock(type="text", text=A)],
        [ToolUseBlock(**USE)],
    ):
        test_a_message_or_its_content_is_a_reply(message)


def test_the_stream_of_a_langchain_model_gives_each_record_as_it_closes():
    from langchain_core.language_models import GenericFakeChatModel

    def chunks():
        yield from GenericFakeChatModel(messages=iter([f"[{A}, {B}]"])).stream("Go")
        seen.append("last chunk")

    seen = []
    for event in stream(chunks(), extract=True):
        seen += [event.value] if isinstance(event, Record) else []
    assert (seen, event.exit_code) == ([a, b, "last chunk"], 0)


def call_chunks(text, **metadata):
    chunks = [AIMessageChunk("", tool_call_chunks=[{"name": "save", "id": "1", "index": 0}])]
    chunks += [
        AIMessageChunk("", tool_call_chunks=[{"args": t, "index": 0}]) for t in split(text, 3)
    ]
    tokens = {"input_tokens": 3, "output_tokens": 5, "total_tokens": 8}
    return [*chunks, AIMessageChunk("", response_metadata=metadata, usage_metadata=tokens)]


def test_the_pieces_of_a_call_are_read_and_not_what_langchain_makes_of_them():
    whole, cut = call_chunks(A, finish_reason="tool_calls"), call_chunks('{"n": 1')
    for chunks in (whole, sum(whole[1:], whole[0])):
        result = read(chunks, tool="save")
        assert (result.records, result.end.exit_code, result.end.usage) == ([a], 0, Usage(3, 5))
    for chunks in (cut, sum(cut[1:], cut[0])):
        assert (read(chunks).records, read(chunks).end.cause) == ([], "cut")


@pytest.mark.parametrize(
    ("fields", "records", "cause"),
    [
        ({"content": A, "response_metadata": {"finish_reason": "length"}}, [a], "length"),
        ({"content": A, "response_metadata": {"finish_reason": "lengthlength"}}, [a], "length"),
        ({"content": A, "response_metadata": {"done_reason": "length"}}, [a], "length"),
        ({"content": A, "response_metadata": {"finish_reason": "SAFETY"}}, [a], "refusal"),
        ({"tool_calls": [CALL], "response_metadata": {"stop_reason": "max_tokens"}}, [], "length"),
        ({"invalid_tool_calls": [{**CALL, "args": '{"n": '}]}, [], "cut"),
        ({"additional_kwargs": {"refusal": "No."}}, [], "refusal"),
    ],
)
def test_a_message_that_fell_short(fields, records, cause):
    result = read(AIMessage(**{"content": "", **fields}))
    assert (result.records, result.end.cause) == (records, cause)


def test_a_remark_in_chunks_is_marked_only_at_its_start():
    blocks = [{"text": "", "phase": "commentary", "index": 0}, {"text": B, "index": 0}]
    blocks += [{"text": "", "phase": "final_answer", "index": 1}, {"text": A, "index": 1}]
    assert extract(AIMessageChunk([{"type": "text", **each}]) for each in blocks) == [a]


def test_each_of_several_messages_is_a_turn():
    result = read([AIMessage("No."), AIMessage(A)])
    assert (result.records, [end.exit_code for end in result.ends]) == ([a], [1, 0])


class Lock(BaseModel):
    keys: list[str]
    inner: "list[Lock] | None" = None


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        (object(), "object"),
        ([("a", 1)], "tuple"),
        (Lock, "ModelMetaclass"),
        (Lock(keys=[A]), "Lock"),
        (HumanMessage(A), "HumanMessage"),
        ([AIMessage(A), HumanMessage(B)], "HumanMessage"),
        (["Hello there", AIMessage(A)], "AIMessage"),
    ],
)
def test_any_other_object_is_named(reply, name):
    with pytest.raises(SparkError, match=f"of type {name} "):
        list(stream(reply))
    assert name in Extractor()(reply).error


def test_the_deltas_of_a_stream_without_their_chunks_are_named():
    from openai.types.chat.chat_completion_chunk import ChoiceDelta

    deltas = [ChoiceDelta(role="assistant", content=A), ChoiceDelta(content=B)]
    test_any_other_object_is_named(deltas, "ChoiceDelta")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Parser(key="n"), "`key` needs `raw` or `schema`"),
        (lambda: Parser(target_language="Korean"), "`target_language` takes"),
        (lambda: Extractor(one=True, partial=True), "`partial` doesn't go with `one`"),
        (lambda: extract("", from_="xml"), "`from_` takes one of"),
        (lambda: extract("", schema="dogs.py"), 'schema="dogs.py:Model"'),
        (lambda: extract("", schema={"type": "array"}), "use `items`"),
        (lambda: extract("", validated=True), "`validated` needs"),
        (lambda: extract("", take_up=[a]), "needs `key` or `unique`"),
        (lambda: extract('{"error": "none"}'), 'use from_="text"'),
        (lambda: extract(f"{A}\n<answer>{B}</answer>"), "`last` leaves"),
        (lambda: extract({"messages": [A]}), "a dict with the keys messages"),
        (lambda: extract(b"caf\xe9."), "`encoding`"),
        (lambda: instructions(fence="a b"), "`fence` takes"),
        (lambda: ask(str, "Go"), 'schema="vendor, total float"'),
        (lambda: ask(str, "Go", schema="n", verbatim="m"), "`verbatim` m: "),
    ],
)
def test_an_error_names_options_and_no_flag(call, words):
    with pytest.raises(SparkError, match=re.escape(words)) as raised:
        call()
    assert "--" not in str(raised.value)


def test_a_flag_in_the_models_text_stays_and_the_command_names_flags():
    assert '"git --last"' in Extractor()('x = {"run": "git --last"}').error
    assert "--key doesn't go with --one" in spark("extract", "--one", "--key", "n").stderr


@pytest.mark.parametrize("withdrawn", ['{"n": "x"}\n', "{oops: }\nHm.\n", '{"n": []}\n[{"n'])
@pytest.mark.parametrize("options", [{}, {"one": True}, {"strict": True}])
def test_an_attempt_that_a_reset_withdrew_fails_nothing(withdrawn, options):
    assert extract([withdrawn, Reset(), A], schema="n int", **options) == [a]


@pytest.mark.parametrize(
    ("chunks", "reason"),
    [
        (['{"n": "x"}\n', Reset(), '{"n": "y"}\n'], '"y" is not'),
        ([f'{A}\n{{"n": "x"}}\n', Reset(), "I can't."], "no JSON answer"),
        ([f'[{A}, {{"n', Reset(), "I can't."], "no JSON answer"),
        (["[]\n", Reset(), "I can't."], "no JSON answer"),
    ],
)
def test_a_reset_forgives_nothing_without_a_clean_answer(chunks, reason):
    with pytest.raises(ExtractError, match=reason):
        extract(chunks, schema="n int")


def test_a_reset_can_be_fed():
    parser = Parser(raw=True)
    events = parser.feed('```spark\n{"n') + parser.feed(Reset()) + parser.feed(block(A))
    result = Result(events + parser.finish())
    assert (result.records, result.of(Reset), result.problems) == ([a], [Reset()], [])


def test_a_partial_model_dumps_and_converts_whatever_its_fields_are_named():
    text = '{"keys": ["a"], "inner": [{"keys": ["b'
    value = read(split(text, 5), schema=Lock, partial=True).partials[-1].value
    assert isinstance(value, PartialModel) and value.inner[0].keys == ["b"]
    assert dict(value) == {"keys": ["a"], "inner": value.inner}
    dumped = value.model_dump()
    assert dumped == {"keys": ["a"], "inner": [{"keys": ["b"], "inner": None}]}
    assert type(dumped["inner"][0]) is dict and dumped["keys"] is not value.keys
    assert value.model_dump(mode="json", exclude_none=True)["inner"] == [{"keys": ["b"]}]
    assert copy.deepcopy(value) == pickle.loads(pickle.dumps(value)) == value
    assert copy.deepcopy(both := partial_model({"keys": [1], "items": [2]})) == both
    assert dict(PartialModel(self=1)) == {"self": 1}


class Stream:
    """As in the SDKs, the object that holds the connection is not its iterator."""

    def __init__(self, *chunks):
        self.chunks, self.closed = chunks, []

    async def __aiter__(self):
        try:
            for chunk in self.chunks:
                yield chunk
        finally:
            self.closed.append("iterator")

    async def close(self):
        self.closed.append("stream")


def test_an_async_source_is_closed_however_reading_stops():
    async def main():
        left, ended, wrong, asked = Stream(A + "\n", B), Stream(A), Stream(7), Stream(7, A)
        events = astream(left, extract=True)
        while not isinstance(await anext(events), Record):
            pass
        await events.aclose()
        assert [event async for event in astream(ended, extract=True)][-1].exit_code == 0
        with pytest.raises(SparkError):
            await anext(astream(wrong))
        with pytest.raises(SparkError):
            await aask(lambda _: asked, "Go", schema="n")
        return {tuple(each.closed) for each in (left, ended, wrong, asked)}

    assert asyncio.run(main()) == {("iterator", "stream")}
