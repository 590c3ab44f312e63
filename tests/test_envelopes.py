"""Tool calls, agents and batch files. What no recording shows is written here."""

import json
import os
import random
from contextlib import suppress

import pytest
from support import CORPUS, Result, block, feed, needs_corpus, parse, rows, spark
from wild import replies

from spark_cli import Parser, Record, Start, Usage
from spark_cli.sinks.transcript import Transcript
from spark_cli.sources.detect import Detector
from spark_cli.sources.formats import NAMES

A, B = '{"a": 1}', '{"b": 2}'
RECORDINGS = rows(CORPUS / "envelopes" / "manifest.jsonl") if CORPUS else []
FROM = {"openai-chat": "openai", "openai-responses": "responses"}


def lines(*payloads):
    return "".join(json.dumps(payload) + "\n" for payload in payloads)


def sse(*payloads):
    return "".join(f"data: {json.dumps(payload)}\n\n" for payload in payloads)


def chunk(reason=None, id="c", **delta):
    return {"id": id, "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}


def piece(arguments, name=None, **fields):
    return chunk(tool_calls=[{**fields, "function": {"name": name, "arguments": arguments}}])


def chat(text, reason="stop"):
    return {"id": "c", "choices": [{"message": {"content": text}, "finish_reason": reason}]}


def message(*content, reason="end_turn"):
    return {"type": "message", "content": list(content), "stop_reason": reason}


def gemini(text, reason="STOP"):
    return {"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": reason}]}


def result(**fields):
    return {"type": "result", "subtype": "success", "is_error": False, "session_id": "s", **fields}


def said(text):
    return {
        "type": "assistant",
        "session_id": "s",
        "message": {"content": [{"type": "text", "text": text}]},
    }


def logged(**fields):
    return [{"id": "e", "model": "m", "conversation_id": "c", "response": A, **fields}]


def batch_line(name, body, status=200):
    return {
        "id": "r",
        "custom_id": name,
        "response": {"status_code": status, "body": body},
        "error": None,
    }


CALL = {"type": "function_call", "name": "f", "arguments": A}
USE = {"type": "tool_use", "name": "f", "input": {"a": 1}}
THREAD = {"type": "thread.started", "thread_id": "t"}
ANSWER = {"type": "item.completed", "item": {"type": "agent_message", "text": A}}
INIT = {"type": "init", "timestamp": "t", "session_id": "s", "model": "m"}
PIECE = {"type": "message", "role": "assistant", "content": A}
REQUEST = {"contents": [{"parts": [{"text": B}]}]}

# Each input, with how many times it gives the record A, and the cause of each of its turns.
FIXTURES = {
    "no index": (sse(piece('{"a"', "f", id="1"), piece(": 1}", id=""), chunk("stop")), 1, [None]),
    "index reused": (
        sse(piece(A, "f", index=0, id="1"), piece(A, "f", index=0, id="2"), chunk("stop")),
        2,
        [None],
    ),
    "id repeated": (
        sse(piece("{", "f", index=0, id="1"), piece(A[1:], index=0, id="1"), chunk("stop")),
        1,
        [None],
    ),
    "arguments as an object": (sse(piece({"a": 1}, "f"), chunk("stop")), 1, [None]),
    "old function_call": (
        sse(chunk(function_call={"name": "f", "arguments": A}), chunk("function_call")),
        1,
        [None],
    ),
    "mended arguments": (sse(piece("{'a': 1,}", "f"), chunk("stop")), 1, [None]),
    "brace closed early": (sse(piece(B, "f"), piece(', "c": 3}'), chunk("stop")), 0, [None]),
    "cut before arguments": (sse(piece("", "f"), chunk("length")), 0, ["length"]),
    "lost piece": (
        sse(piece('{"a": 1', "f")) + "data: {x\n\n" + sse(piece("}"), chunk("stop")),
        0,
        ["gap"],
    ),
    "example beside a call": (
        sse(chunk(content=f"Like {B}."), piece(A, "f"), chunk("stop")),
        1,
        [None],
    ),
    "responses with no deltas": (
        sse(
            {"type": "response.output_item.done", "output_index": 1, "item": CALL},
            {"type": "response.completed"},
        ),
        1,
        [None],
    ),
    "half a whole call": (lines(message(USE, USE, reason="max_tokens")), 1, ["length"]),
    "server tool": (lines(message({**USE, "type": "mcp_tool_use"}, USE)), 1, [None]),
    "logged calls": (
        json.dumps(
            logged(
                response="",
                tool_calls=[
                    {"name": "f", "arguments": {"a": 1}},
                    {"name": "g", "server_executed": True},
                ],
            )
        ),
        1,
        [None],
    ),
    "logged refusal": (
        json.dumps(logged(response_json={"choices": [{"message": {"refusal": "No."}}]})),
        1,
        ["refusal"],
    ),
    "logged filter": (json.dumps(logged(response_json=gemini("", "MODEL_ARMOR"))), 1, ["refusal"]),
    "continuation": (lines(gemini(A, "CONTINUATION")), 1, ["length"]),
    "call filter": (lines(chat(A, "function_call_filter: MALFORMED_FUNCTION_CALL")), 1, ["error"]),
    "sensitive": (lines(chat(A, "sensitive")), 1, ["refusal"]),
    "network error": (lines(chat(A, "network_error")), 1, ["error"]),
    "server timeout": (lines(message(USE, reason="server_timeout")), 1, ["error"]),
    "azure gateway": (lines({"statusCode": 401, "message": "Unauthorized"}), 0, ["error"]),
    "structured output": (lines(said(B), result(result="", structured_output={"a": 1})), 1, [None]),
    "verbose array": (json.dumps([said(B), said(A), result(result=A)], indent=1), 1, [None]),
    "api failure": (lines(said(A), result(is_error=True, result=A)), 0, ["error"]),
    "too many turns": (lines(said(A), result(subtype="error_max_turns")), 0, ["error"]),
    "aborted": (lines(result(result=A, terminal_reason="aborted_tools")), 0, ["error"]),
    "codex retries": (
        lines(THREAD, {"type": "error", "message": "Again"}, ANSWER, {"type": "turn.completed"}),
        1,
        [None],
    ),
    "codex fails": (
        lines(THREAD, ANSWER, {"type": "turn.failed", "error": {"message": "x"}}),
        0,
        ["error"],
    ),
    "codex interrupted": (
        lines(THREAD, ANSWER, THREAD, ANSWER, {"type": "turn.completed"}),
        1,
        ["broken", None],
    ),
    "gemini cli json": (json.dumps({"response": A, "stats": {"models": {}}}, indent=2), 1, [None]),
    "gemini cli fails": (lines(INIT, PIECE, {"type": "result", "status": "error"}), 0, ["error"]),
    "openai batch errors": (
        lines(
            {"id": "r", "custom_id": "1", "response": None, "error": {"message": "x"}},
            batch_line("2", {"error": {"message": "y"}}, 400),
            batch_line("3", chat(A)),
        ),
        1,
        ["error", "error", None],
    ),
    "damaged batch lines": (
        lines(batch_line("1", chat(A))) + '{"id": "r\n' + lines(batch_line("3", chat(A))) + '{"id"',
        2,
        [None, "broken", None, "broken"],
    ),
    "anthropic batch errors": (
        lines(
            {"custom_id": "1", "result": {"type": "expired"}},
            {"custom_id": "2", "result": {"type": "errored", "error": {"error": {"message": "x"}}}},
            {"custom_id": "3", "result": {"type": "succeeded", "message": message(USE)}},
        ),
        1,
        ["error", "error", None],
    ),
    "gemini batch": (
        lines({"key": "1", "error": {"message": "x"}}, {"key": "2", "response": gemini(A)}),
        1,
        ["error", None],
    ),
    "vertex batch": (
        lines(
            {"status": "Internal error", "request": REQUEST},
            {"status": "", "request": REQUEST, "response": gemini(A)},
        ),
        1,
        ["error", None],
    ),
    "bodies of any provider": (
        lines({"error": "x"}, chat(A), gemini(A), gemini(A), message(USE), {"error": "x"}),
        4,
        ["error", None, None, None, None, "error"],
    ),
    "a dropped stream, then another": (
        sse(
            chunk(content='{"b"'),
            chunk(content=":"),
            chunk(id="d", content=A),
            chunk("stop", id="d"),
        ),
        1,
        ["broken", None],
    ),
    "streams after their sentinels": (
        (sse(chunk(content=A)) + "data: [DONE]\n\n") * 2,
        2,
        [None, None],
    ),
    "an id for every chunk": (
        sse(*(chunk(id=str(n), content=c) for n, c in enumerate(A)), chunk("stop")),
        1,
        [None],
    ),
}


@pytest.mark.parametrize("name", FIXTURES)
def test_fixture(name):
    text, count, causes = FIXTURES[name]
    found = parse(text, extract=True)
    assert (found.records, [end.cause for end in found.ends]) == ([{"a": 1}] * count, causes)


def saved_and_read_again(data, folder):
    def gist(found):
        ends = [(end.status, end.cause, end.counts, end.usage) for end in found.ends]
        return [start.turn for start in found.of(Start)], found.of(Record), found.prose, ends

    parser, transcript = Parser(extract=True), Transcript(str(folder / "saved"))
    parser.on_signal = transcript.write
    first = Result(parser.feed(data) + parser.finish())
    transcript.close()
    return gist(first), gist(feed([(folder / "saved").read_bytes()], extract=True))


@pytest.mark.parametrize(
    "name", [name for name in FIXTURES if not name.startswith(("lost", "damaged"))]
)
def test_a_transcript_keeps_a_fixtures_turns_and_calls(name, tmp_path):
    first, again = saved_and_read_again(FIXTURES[name][0], tmp_path)
    assert again == first


def test_arguments_stream_as_items_and_partial_values():
    parser = Parser(extract=True, items="rows", partial=True)
    assert Result(parser.feed(sse(piece('{"rows": [{"a": "x', "f")))).partials[0].data == {"a": "x"}
    (record,) = Result(parser.feed(sse(piece('"}, ')))).of(Record)
    assert record.as_dict() == {"event": "record", "line": 1, "tool": "f", "record": {"a": "x"}}


def test_with_a_tool_the_text_is_only_prose():
    found = parse(lines(message({"type": "text", "text": block(B)}, USE)), raw=True, tool="f")
    assert (found.records, found.prose) == ([{"a": 1}], block(B))


def test_parse_says_that_it_passed_a_call_over():
    found = parse(lines(message(USE)))
    assert (found.end.hint, found.end.exit_code) == ("--tool f --raw", 0)
    assert "the tool f" in found.problems[0].reason


@pytest.mark.parametrize("text", ['{"error": "none found"}', '{"type": "text", "text": "Hi"}'])
def test_where_nothing_tells_a_record_from_an_envelope_the_error_names_the_flag(text):
    assert "--from text" in parse(text, extract=True).end.error
    assert parse(text, extract=True, from_="text").records == [json.loads(text)]


def test_a_batch_has_one_summary_and_its_names_reach_the_log(tmp_path):
    batch = lines(
        *(batch_line(f"doc-{n}", chat(A, "stop" if n % 3 else "length")) for n in range(1, 31))
    )
    done = spark("extract", "--log", tmp_path / "log", input=batch)
    error, summary = done.stderr.splitlines()
    assert "10 of 30 turns failed: doc-3 (the reply reached its token limit), doc-6" in error
    assert (done.code, summary) == (
        3,
        "<stdin>: partial: 10 of 30 turns failed, 30 records, 0 malformed",
    )
    assert spark("current", "--with-turn", tmp_path / "log").records[1] == {
        "a": 1,
        "_turn": "doc-2",
    }


def test_usage_is_put_together_from_the_events_that_have_it():
    start = {"type": "message_start", "message": {"usage": {"input_tokens": 5, "output_tokens": 1}}}
    stream = sse(start, {"type": "message_delta", "usage": {"output_tokens": 9}})
    assert parse(stream).end.usage == Usage(5, 9)


def recording(row):
    name = row["format"].removesuffix("-json").removesuffix("-stream")
    return (CORPUS / "envelopes" / row["file"]).read_bytes(), FROM.get(name, name)


def has_recorded_text(found, text, file):
    """The corpus gives a reply's text with its remarks, and with nothing where a tool ran."""
    if "commentary-phase" in file:
        return (found.prose, found.reasoning) == ("", text + "\n")
    if "server-tool" in file:
        return found.prose.replace("\n", "", 1) == text
    return found.prose == text


recordings = pytest.mark.parametrize("row", RECORDINGS, ids=lambda row: row["file"])


@recordings
def test_recording_gives_its_turns(row, tmp_path):
    (data, name), turns = recording(row), row["turns"]
    calls = [(call["name"], call["arguments"] or {}) for turn in turns for call in turn["calls"]]
    for options in ({}, {"from_": name}):
        found = parse(
            data, sizes=(1, 50), raw=True, tool=[name for name, _ in calls] or "x", **options
        )
        assert has_recorded_text(found, "".join(turn["text"] for turn in turns), row["file"])
        assert [(record.tool, record.data) for record in found.of(Record)] == calls
        assert [end.cause or "done" for end in found.ends] == [turn["ending"] for turn in turns]
        assert [start.turn for start in found.of(Start)] == [turn["name"] or "1" for turn in turns]
    eager = parse(data, sizes=(7,), extract=True)
    assert [(r.tool, r.data) for r in eager.of(Record) if r.tool] == calls
    assert [end.cause for end in eager.ends] == [end.cause for end in found.ends]
    first, again = saved_and_read_again(data, tmp_path)
    assert again == first


@recordings
def test_recording_cut_before_its_ending_never_completes_or_gives_half_a_call(row):
    data, name = recording(row)
    whole = feed([data], extract=True)
    step = 1 if os.environ.get("SPARK_EVERY_CUT") else len(data) // 60 + 1
    ending = data.rfind(b'"finish_reason":"tool_calls"')
    for cut in range(
        1, ending if ending > 0 and data.startswith(b"data") else len(data.rstrip()) - 20, step
    ):
        found = feed([data[:cut]], extract=True, from_=name)
        assert found.records == whole.records[: len(found.records)], cut
        is_between_turns = len(whole.ends) > 1 and b"\n" in data[cut - 1 : cut + 1]
        assert is_between_turns or found.end.status != "completed", cut


@needs_corpus
@pytest.mark.parametrize("eager", [False, True])
def test_no_real_reply_is_taken_for_an_envelope(eager):
    for reply in replies():
        assert Detector(eager, lambda _: False, [].append).feed(reply["text"], True) == "text"


def with_wrong_types(value, rng):
    if rng.random() < 0.08:
        return rng.choice([None, True, 7, 1.5, "", "x", "\ud83c", [], [[]], ["x"], {}, {"x": {}}])
    if isinstance(value, dict):
        return {key: with_wrong_types(item, rng) for key, item in value.items()}
    return [with_wrong_types(item, rng) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", NAMES[2:])
def test_a_field_of_the_wrong_type_is_never_an_exception(name):
    rng, texts = random.Random(name), [text for text, _, _ in FIXTURES.values()]
    texts += [recording(row)[0].decode() for row in RECORDINGS if recording(row)[1] == name] * 4
    for text in texts * (30 if os.environ.get("HYPOTHESIS_PROFILE") == "long" else 1):
        payloads = [with_wrong_types(value, rng) for value in payloads_in(text)[:40]]
        for options in ({}, {"from_": name}):
            found = feed(
                [sse(*payloads) if "data:" in text else lines(*payloads)], extract=True, **options
            )
            assert found.end and all(event.sse() for event in found.events)


def payloads_in(text):
    decoder, found, pos = json.JSONDecoder(), [], 0
    while (start := text.find("{", pos)) >= 0:
        pos = start + 1
        with suppress(ValueError):
            value, pos = decoder.raw_decode(text, start)
            found.append(value)
    return found
