"""What the providers' own types allow, and what compatible servers send instead."""

import json
from typing import get_args

import pytest
from support import Result, feed, parse
from test_envelopes import (
    INIT,
    PIECE,
    USE,
    A,
    B,
    batch_line,
    chunk,
    lines,
    logged,
    message,
    piece,
    saved_and_read_again,
    sse,
)

import spark_cli
from spark_cli import Parser

a, b = json.loads(A), json.loads(B)


@pytest.fixture
def read(tmp_path):
    """The records and the exit codes, which a transcript must give again."""

    def records_and_codes(text, **options):
        found = parse(text, extract=True, **options)
        first, again = saved_and_read_again(text, tmp_path)
        assert again == first
        return found.records, *(end.exit_code for end in found.ends)

    return records_and_codes


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def said(words, phase=None):
    content = [{"type": "output_text", "text": words, "annotations": []}]
    fields = {"id": "m", "role": "assistant", "status": "completed", "phase": phase}
    return {"type": "message", **fields, "content": content}


def response(*items, status="completed"):
    return {"id": "r", "object": "response", "status": status, "output": list(items)}


def response_stream(*items):
    events = [{"type": "response.created"}]
    for index, item in enumerate(items):
        events.append({"type": "response.output_item.added", "output_index": index, "item": item})
        for part in item.get("content", ()):
            delta = {"type": "response.output_text.delta", "output_index": index}
            events += [{**delta, "delta": letter} for letter in part["text"]]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    return sse(*events, {"type": "response.completed"})


def message_stream(*blocks):
    events = [{"type": "message_start"}]
    for index, block in enumerate(blocks):
        start = text("") if "text" in block else block
        events += [
            {"type": "content_block_start", "index": index, "content_block": start},
            {"type": "content_block_delta", "index": index, "delta": {"text": block.get("text")}},
            {"type": "content_block_stop", "index": index},
        ]
    return sse(*events, {"type": "message_stop"})


def candidate(*parts, reason="STOP"):
    return {"candidates": [{"content": {"parts": list(parts)}, "finishReason": reason}]}


def converse(*blocks, reason="end_turn"):
    return {"output": {"message": {"content": list(blocks)}}, "stopReason": reason}


def interaction(*steps, status="completed"):
    return {"id": "i", "object": "interaction", "status": status, "steps": list(steps)}


def output(words):
    return {"type": "model_output", "content": [text(words)]}


def log_of(body):
    words = [part["text"] for item in body["output"] for part in item.get("content", ())]
    return json.dumps(logged(response="".join(words), response_json=body))


SEARCH = {"type": "web_search_call", "id": "w", "status": "completed"}
SERVER_USE = {"type": "server_tool_use", "id": "s", "name": "search", "input": {"q": "x"}}
RESPONSES = {
    "whole": lambda *items: lines(response(*items)),
    "stream": response_stream,
    "batch": lambda *items: lines(batch_line("1", response(*items))),
    "log": lambda *items: log_of(response(*items)),
    "list": lambda *items: json.dumps(items),
}
responses = pytest.mark.parametrize("form", RESPONSES.values(), ids=RESPONSES)


@responses
def test_commentary_is_a_remark(form, read):
    body = form(said(B, "commentary"), SEARCH, said(A, "final_answer"))
    assert read(body) == ([a], 0)
    assert parse(body).reasoning == B + "\n"


@responses
def test_a_remark_is_no_answer_even_if_there_is_no_other(form, read):
    assert read(form(said(B, "commentary"), SEARCH)) == ([], 1)


@responses
def test_each_message_starts_a_line(form, read):
    assert read(form(said("Found them."), said(f"{A}\n{B}"))) == ([a, b], 0)


def test_a_log_keeps_its_text_if_the_body_has_other_words(read):
    assert read(json.dumps(logged(response_json=response(said({"$": "r"}))))) == ([a], 0)


def test_an_answer_left_in_real_reasoning_is_still_read(read):
    assert read(lines(response({"type": "reasoning", "summary": [text(A)]}))) == ([a], 0)


CODE = {"executableCode": {"code": "print(1)"}}
# For each format: its body, a piece of text, and a tool that the server runs.
TOOLS = {
    "anthropic": (lambda *blocks: lines(message(*blocks)), text, SERVER_USE),
    "anthropic stream": (message_stream, text, SERVER_USE),
    "anthropic batch": (
        lambda *blocks: lines(
            {"custom_id": "1", "result": {"type": "succeeded", "message": message(*blocks)}}
        ),
        text,
        SERVER_USE,
    ),
    "list": (lambda *blocks: json.dumps(blocks), text, SERVER_USE),
    "gemini": (lambda *parts: lines(candidate(*parts)), lambda words: {"text": words}, CODE),
    "gemini stream": (lambda *parts: sse(*map(candidate, parts)), lambda w: {"text": w}, CODE),
    "interactions": (lambda *s: lines(interaction(*s)), output, {"type": "google_search_call"}),
    "bedrock": (
        lambda *blocks: lines(converse(*blocks)),
        lambda words: {"citationsContent": {"content": [{"text": words}]}},
        {"toolUse": SERVER_USE},
    ),
}


@pytest.mark.parametrize(("body", "words", "tool"), TOOLS.values(), ids=TOOLS)
def test_text_after_a_servers_tool_starts_a_line(body, words, tool, read):
    assert read(body(words("I will look."), tool, words(f"{A}\n{B}"))) == ([a, b], 0)
    assert read(body(words('{"a": "x'), words('y"}'))) == ([{"a": "xy"}], 0)
    parts = tool, words("x\n"), tool, words("y"), tool, tool, words("z"), tool
    assert parse(body(*parts)).prose == "x\ny\nz"


def test_a_fallback_model_goes_on_with_the_same_text(read):
    blocks = text('{"a": "x'), {"type": "fallback"}, text('y"}')
    assert read(lines(message(*blocks))) == read(message_stream(*blocks)) == ([{"a": "xy"}], 0)


def test_a_call_that_a_fallback_model_interrupts_is_no_record(read):
    body = message_stream({**USE, "input": {}}, {"type": "fallback"})
    assert read(body.replace('_block_stop"', '_block_stop", "incomplete": true', 1)) == ([], 4)


def test_only_an_interactions_last_reply_is_read(read):
    assert read(lines(interaction(output(B), {"type": "user_input"}, output(A)))) == ([a], 0)


def test_a_call_at_the_end_of_the_context_window_may_be_half(read):
    body = converse({"toolUse": USE}, reason="model_context_window_exceeded")
    assert read(lines(body)) == ([], 4)


def cli_runs(report, severity="warning"):
    event = {"type": "error", "severity": severity, "message": report}
    yield lines({"session_id": "s", "response": A, "stats": {}, "warnings": [report]})
    yield lines(INIT, event, PIECE, {"type": "result", "status": "success"})


@pytest.mark.parametrize(
    "run",
    [
        *cli_runs("Loop detected, stopping execution"),
        *cli_runs("Maximum session turns exceeded", "error"),
        *cli_runs("Agent execution stopped: by a hook"),
    ],
)
def test_a_run_that_gemini_cli_stopped_has_failed(run, read):
    assert read(run) == ([], 4)


@pytest.mark.parametrize("run", [*cli_runs("Slow today"), *cli_runs("Agent execution blocked: x")])
def test_any_other_warning_of_gemini_cli_is_passed_on(run, read):
    assert read(run) == ([a], 0)
    assert "the agent reports" in parse(run, extract=True).problems[0].reason


def test_an_answer_that_a_hook_turned_down_is_a_remark(read):
    _, stream = cli_runs("Agent execution blocked: try again")
    assert read(stream.replace("\n", "\n" + lines({**PIECE, "content": B}), 1)) == ([a], 0)


MEANINGS = {
    None: "stop end_turn stop_sequence tool_use tool_calls function_call completed requires_action",
    "length": """length max_tokens max_output_tokens model_context_window_exceeded continuation
        requires_continuation""",
    "refusal": """refusal content_filter content_filtered guardrail_intervened safety recitation
        blocklist prohibited_content spii image_safety image_prohibited_content image_recitation
        escalation model_armor pup_limited_disabled""",
    "error": """pause_turn compaction server_timeout schema_enforcement_failed failed cancelled
        in_progress queued incomplete budget_exceeded max_messages steered language other
        reasoning_deadline_exceeded finish_reason_unspecified malformed_function_call image_other
        no_image unexpected_tool_call too_many_tool_calls missing_thought_signature
        malformed_response malformed_model_output malformed_tool_use""",
}


def literals(hint):
    return [hint] if isinstance(hint, str) else [s for arg in get_args(hint) for s in literals(arg)]


def test_each_stop_reason_of_the_sdks_has_its_meaning():
    """A reason that an SDK has added since must at least not pass in silence."""
    from anthropic.types.beta import BetaStopReason
    from google.genai.interactions import Interaction
    from google.genai.types import FinishReason
    from openai.types.chat.chat_completion import Choice
    from openai.types.responses.response import IncompleteDetails, Response

    def of(model, field):
        return literals(model.model_fields[field].annotation)

    bedrock = "content_filtered guardrail_intervened malformed_model_output malformed_tool_use"
    cut = response(said(A), status="incomplete")
    causes = {reason: cause for cause, reasons in MEANINGS.items() for reason in reasons.split()}
    for reasons, body in [
        (literals(BetaStopReason), lambda r: message(text(A), reason=r)),
        (of(Choice, "finish_reason"), lambda r: chunk(r, content=A)),
        (of(Response, "status"), lambda r: response(said(A), status=r)),
        (of(IncompleteDetails, "reason"), lambda r: {**cut, "incomplete_details": {"reason": r}}),
        ([r.value for r in FinishReason], lambda r: candidate({"text": A}, reason=r)),
        (of(Interaction, "status"), lambda r: interaction(output(A), status=r)),
        (bedrock.split(), lambda r: converse({"text": A}, reason=r)),
    ]:
        assert len(reasons) > 2
        for reason in reasons:
            found = feed([lines(body(reason))], extract=True)
            if reason.lower() in causes:
                assert (found.end.cause, found.problems) == (causes[reason.lower()], []), reason
            else:
                assert found.end.cause or found.problems, reason


def first(arguments, name="f"):
    return piece(arguments, name, index=0, id="x")


def more(arguments, name=None):
    return piece(arguments, name, index=0)


def custom(words, name=None):
    return chunk(tool_calls=[{"index": 0, "custom": {"name": name, "input": words}}])


# The pieces of a stream, and the arguments of its calls to f.
CALLS = {
    "no index or id": ([piece(A, "f", id=""), piece(B, "g", id=""), piece(B, "f")], [a, b]),
    "no id, in pieces": ([more("", "g"), more(B), more("", "f"), more(A[:3]), more(A[3:])], [a]),
    "equal calls with no id": ([piece(A, "f"), piece(A, "f")], [a, a]),
    "equal calls named first": ([piece("", "f"), piece(A)] * 2, [a, a]),
    "equal calls with ids": ([first(A), piece(A, "f", index=0, id="y")], [a, a]),
    "equal calls with indexes": ([first(A), piece(A, "f", index=1, id="x")], [a, a]),
    "one id for two tools": ([first(B, "g"), first(A)], [a]),
    "a name on every piece": ([piece(A[:3], "f"), piece(A[3:], "f"), piece("", "f")], [a]),
    "empty first": ([first("{}"), more(A[:3]), more(A[3:])], [a]),
    "empty first, in one piece": ([first("{}" + A[:3]), more(A[3:])], [a]),
    "empty first, by the character": ([first(""), *map(more, "{ }" + A)], [a]),
    "empty first, named twice": ([piece("{}", "f"), piece(A, "f")], [a]),
    "an id for each piece": ([first(""), piece(A[:3], id="y"), piece(A[3:], id="z")], [a]),
    "empty last": ([first(A), more("{}")], [a]),
    "only empty": ([first("{}")], [{}]),
    "empty twice": ([first("{}"), first("{}")], [{}]),
    "empty, then another call": ([first("{}"), piece(A, "f", index=1)], [{}, a]),
    "empty inside": ([first('{"a": '), more("{}"), more("}")], [{"a": {}}]),
    "restated": ([first(A[:3]), more(A[3:]), first(A), more(A)], [a]),
    "restated in pieces": ([first(A), more(A[:3]), more(A[3:])], [a]),
    "restated with other spacing": ([first(A), more('{"a":1}')], [a]),
    "restated before another call": ([first(A), first(A), piece(B, "f", index=1)], [a, b]),
    "restated as it grows": ([first(A[:2]), more(A[:5]), more(A)], [a]),
    "a second value": ([first(A), more(B), piece(A, "f", index=1)], [a, b, a]),
    "nested like a restatement": ([first('{"a": '), more(A), more("}")], [{"a": a}]),
    "braces in a string": ([first('{"a": "}'), more("{"), more('"}')], [{"a": "}{"}]),
    "braces in a restated string": (
        [first('{"a": "}'), more('{"}'), more('{"a": "}{"}')],
        [{"a": "}{"}],
    ),
    "name late": ([first("", None), more(None, "f"), more(A)], [a]),
    "name last": ([first(A[:3], None), more(A[3:]), first(A)], [a]),
    "custom": ([custom("", "f"), custom(A[:3]), custom(A[3:])], [a]),
}


@pytest.mark.parametrize(("pieces", "records"), CALLS.values(), ids=CALLS)
def test_calls_of_compatible_servers(pieces, records, read):
    assert read(sse(*pieces, chunk("stop")), tool="f") == (records, 0)


def test_empty_arguments_that_were_cut_off_are_no_record(read):
    assert read(sse(first("{}"), chunk("length"))) == ([], 4)


def test_arguments_after_empty_ones_still_stream():
    parser = Parser(extract=True, items="rows")
    assert Result(parser.feed(sse(first("{}"), more(f'{{"rows": [{A}, {{')))).records == [a]


def custom_calls(words):
    item = {"type": "custom_tool_call", "call_id": "c", "name": "f", "input": words}
    call = {"type": "custom", "custom": {"name": "f", "input": words}}
    yield lines({"choices": [{"message": {"tool_calls": [call]}, "finish_reason": "stop"}]})
    yield sse(custom("", "f"), *map(custom, words), chunk("stop"))
    yield from (RESPONSES[form](item) for form in ("whole", "stream", "list"))


@pytest.mark.parametrize("body", [*custom_calls(A)])
def test_a_custom_call_with_json_is_a_record(body, read):
    assert read(body, tool="f") == read(body) == ([a], 0)


@pytest.mark.parametrize("words", ["", "SELECT 1", f"x = \\\n{A}\n", "{a: 1}", "7", "[1, 2]"])
def test_a_custom_call_with_other_text_is_reported(words, read):
    for body in custom_calls(words):
        assert read(body, tool="f") == read(body) == ([], 1)
        first = parse(body, extract=True).problems[0]
        assert first.kind == "malformed" if words[:1] == "{" else "custom tool f" in first.reason


def test_free_text_for_a_custom_tool_fails_no_answer(read):
    item = {"type": "custom_tool_call", "call_id": "c", "name": "sh", "input": "ls -l"}
    assert read(lines(response(item, said(A)))) == ([a], 0)


@pytest.mark.parametrize(("given", "records"), [("{}" + A, [a]), ("{ }", [{}]), (A + B, [a, b])])
def test_a_whole_body_may_have_been_joined_from_such_pieces(given, records, read):
    calls = [{"id": "x", "function": {"name": "f", "arguments": given}}]
    body = {"choices": [{"message": {"tool_calls": calls}, "finish_reason": "stop"}]}
    assert read(lines(body)) == (records, 0)


def test_arguments_that_never_get_a_name_are_not_passed_over_in_silence(read):
    body = sse(first(""), piece(A, index=1), chunk("stop"))
    assert read(body, tool="f", strict=True)[1] == 1


@pytest.mark.parametrize("between", [first(A), chunk(reasoning_content="Hm.")])
def test_json_after_a_call_or_a_thought_starts_a_line(between, read):
    body = sse(chunk(content="Saving."), between, chunk("stop", content=f"{B}\n"))
    assert b in read(body, strict=True)[0] and parse(body, extract=True).prose == "Saving.\n"


def test_the_text_after_a_reset_starts_on_the_first_line():
    thought = {"type": "reasoning", "text": "Hm."}
    body = lines(text("So"), {"type": "stream_reset"}, thought, text("{a: 1}"), {"type": "done"})
    assert [problem.line for problem in parse(body, extract=True).problems] == [1]


def test_a_list_of_texts_with_more_fields_may_be_the_models_own():
    texts = [text("a", page=1), text("b", page=2)]
    assert "--from text" in parse(json.dumps(texts), extract=True).end.error
    assert parse(json.dumps(texts), extract=True, schema="text, page int").records == texts


def completion(words, reason=None, id="c"):
    choice = {"text": words, "index": 0, "finish_reason": reason}
    return {"id": id, "object": "text_completion", "choices": [choice]}


def test_legacy_bodies_are_turns_and_legacy_chunks_are_one(read):
    assert read(lines(completion(A + '\n{"b":', "length"), completion(B, "stop"))) == ([a, b], 3, 0)
    chunks = completion(A[:3]), completion(A[3:], "stop"), completion("", "stop")
    assert read(sse(*chunks)) == read(lines(*chunks)) == ([a], 0)


THINKING = {"type": "thinking", "thinking": B, "signature": "s"}
LISTS = [
    [text(A)],
    [THINKING, text(A[:3], citations=None), text(A[3:], index=1)],
    [{"type": "output_text", "text": A, "annotations": [], "logprobs": []}],
    [{**USE, "id": "t"}],
    [{**USE, "id": "t", "input": {}, "partial_json": A, "index": 0}],
    [
        {"type": "reasoning", "reasoning": B},
        {"type": "tool_call", "id": "t", "name": "f", "args": a},
    ],
    [{"id": "r", "summary": [], "type": "reasoning"}, text(B, phase="commentary"), text(A)],
    [SERVER_USE, {"type": "web_search_tool_result", "content": [text(B)]}, text(A)],
    [text(A), {"type": "done"}],
]


@pytest.mark.parametrize("blocks", LISTS)
def test_a_list_of_content_blocks(blocks, read):
    for body in (json.dumps(blocks), json.dumps(blocks, indent=1, sort_keys=True)):
        assert read(body) == read(body, from_="content-blocks") == ([a], 0)
        assert spark_cli.extract(body) == [a]
    assert read(json.dumps(blocks) * 2) == ([a, a], 0, 0)


def test_a_list_of_blocks_that_is_cut_off_never_completes():
    for body in (json.dumps([text(A), text(B)]), json.dumps([THINKING, text(A)], indent=1)):
        for cut in range(4, len(body)):
            found = feed([body[:cut]], extract=True)
            assert found.end.exit_code > 1 and found.records in ([], [a], [a, b]), cut


@pytest.mark.parametrize(
    "last",
    [
        {"type": "refusal", "refusal": "No."},
        {"type": "invalid_tool_call", "name": "f", "args": "{"},
        {"type": "tool_call", "tool": "f"},
        {"kind": "other"},
    ],
)
def test_a_list_of_blocks_that_falls_short(last, read):
    assert read(json.dumps([text(A), last])) == ([a], 3)


@pytest.mark.parametrize(
    "values",
    [
        [{"type": "text", "label": "Name"}, {"type": "image", "url": "x"}],
        [{"type": "text", "text": None}],
        [{"type": "tool_use", "name": "f", "input": {}}],
        [{"type": "thinking", "thinking": "Hm", "mood": "calm"}],
        [{"type": "reasoning", "reasoning": "Hm"}, {"type": "answer", "answer": 4}],
        [{"candidates": [{"name": "Ann", "finish_reason": "injury"}]}],
        [{"prompt_feedback": {"tone": "good"}, "usage_metadata": {"total_tokens": 3}}],
    ],
)
def test_a_models_own_list_stays_records(values, read):
    assert read(json.dumps(values)) == (values, 0)
    assert spark_cli.extract(json.dumps(values)) == values


def test_a_block_outside_a_list_is_none(read):
    assert read(lines(THINKING)) == ([THINKING], 0)
    assert read(lines(text(A))) == ([a], 4)  # A transcript that lacks its ending.


def gemini_dumps(*bodies):
    from google.genai import types

    headers = types.HttpResponse(headers={"server": "x"})
    for http in (None, headers):
        replies = [types.GenerateContentResponse(**body, sdk_http_response=http) for body in bodies]
        yield "\n".join(reply.model_dump_json() for reply in replies)
        yield "\n".join(reply.model_dump_json(by_alias=True, indent=1) for reply in replies)
        yield lines(*(reply.to_json_dict() for reply in replies))
        yield json.dumps([reply.model_dump(mode="json") for reply in replies], sort_keys=True)


def test_the_dumps_of_google_genai(read):
    given = {"first_name": None, "lastName": {"finish_reason": "x"}}
    counts = {"usageMetadata": {"promptTokenCount": 3, "candidatesTokenCount": 5}}
    for bodies, expected in [
        ([candidate({"text": B, "thought": True}, {"text": A})], ([a], 0)),
        ([candidate({"text": A[:3]}, reason=None), candidate({"text": A[3:]}), counts], ([a], 0)),
        ([candidate({"text": "So."}, CODE, {"text": f"{A}\n{B}"})], ([a, b], 0)),
        ([candidate({"functionCall": {"name": "f", "args": given}})], ([given], 0)),
        ([candidate({"text": A}, reason="MAX_TOKENS")], ([a], 3)),
        ([{"candidates": [{"finishReason": "SAFETY"}]}], ([], 4)),
        ([{"promptFeedback": {"blockReason": "SAFETY"}}], ([], 4)),
    ]:
        for dump in gemini_dumps(*bodies):
            assert read(dump) == expected, dump
    for dump in gemini_dumps({**candidate({"text": A}), **counts}):
        assert parse(dump).end.usage == spark_cli.Usage(3, 5)


def test_the_dumps_of_the_other_sdks(read):
    import ollama
    from anthropic.types import Message
    from google.genai.interactions import Interaction
    from openai.types import Completion
    from openai.types.chat import ChatCompletion, ChatCompletionChunk
    from openai.types.responses import Response

    use = {**USE, "id": "t", "input": b}
    call = {"id": "t", "type": "function", "function": {"name": "f", "arguments": A}}
    whole = {"finish_reason": "stop", "message": {"role": "assistant", "tool_calls": [call]}}
    claude = Message.construct(id="m", **message(THINKING, use))
    gpt = Response.construct(**response(said(B, "commentary"), SEARCH, said(A)))
    steps = interaction(output(A))
    del steps["object"]
    for reply, record in [
        (claude, b),
        (gpt, a),
        (ChatCompletion.construct(id="c", choices=[whole]), a),
        (ChatCompletionChunk.construct(**chunk("stop", content=A)), a),
        (Completion.construct(**completion(A, "stop")), a),
        (Interaction(**interaction(output(A))), a),
        (Interaction(**steps), a),
        (ollama.ChatResponse(model="m", done=True, message={"role": "x", "content": A}), a),
        (ollama.GenerateResponse(model="m", done=True, response=A), a),
    ]:
        for dump in (reply.model_dump_json(), reply.model_dump_json(exclude_none=True)):
            assert read(dump) == ([record], 0), dump
    for blocks, record in [(claude.content, b), (gpt.output, a), (gpt.output[-1].content, a)]:
        assert read(json.dumps([block.model_dump() for block in blocks])) == ([record], 0)
