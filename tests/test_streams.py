"""Provider streams and detection. The bodies are written for these tests, not recorded."""

import json

import pytest
from support import SAMPLES, TESTS, Result, block, feed, in_process, raw, spark, split

from spark_cli import Parser, Start
from spark_cli.jsonio import MAX_BYTES

# The records, exit code, cause, and words of the error for each file in bodies/.
ENDINGS = {
    "openai-dropped.sse": (1, 4, "broken", "broken connection"),
    "openai-done-without-blank-line.sse": (1, 0, None, ""),
    "openai-error-field.sse": (1, 3, "error", "slot unavailable"),
    "openai-returns-and-split-data.sse": (1, 0, None, ""),
    "openai-after-headers.sse": (1, 0, None, ""),
    "responses-refusal.sse": (1, 3, "refusal", "I will stop here."),
    "responses-filter.sse": (1, 3, "refusal", "content_filter"),
    "responses-failed.sse": (1, 3, "error", "server fell over"),
    "responses-error.sse": (1, 3, "error", "slow down"),
    "anthropic-error.sse": (1, 3, "error", "Overloaded"),
    "anthropic-refusal.sse": (1, 3, "refusal", "refusal"),
    "anthropic-context.sse": (1, 3, "length", "token limit"),
    "anthropic-pause.sse": (1, 3, "error", "pause_turn"),
    "anthropic-fence-after-tool.sse": (1, 0, None, ""),
    "gemini-bare-error.sse": (1, 3, "error", "It was cancelled."),
    "gemini-cut-after-stop.sse": (1, 4, "broken", "broken connection"),
    "gemini-safety.json": (1, 3, "refusal", "SAFETY"),
    "gemini-bad-call.json": (1, 3, "error", "MALFORMED_FUNCTION_CALL"),
    "gemini-blocked.json": (0, 4, "refusal", "blocked the prompt"),
    "ollama-error.ndjson": (1, 3, "error", "runner stopped"),
    "error-with-code.json": (0, 4, "error", "Unknown key"),
    "error-page.html": (0, 4, "error", "502 Bad Gateway"),
    "keep-alive-only.sse": (0, 4, "broken", "broken connection"),
    "llm-logs.json": (2, 3, "length", "token limit"),
}


def body(name):
    return (TESTS / "bodies" / name).read_bytes()


def events(*payloads):
    return "".join(f"{p if isinstance(p, str) else json.dumps(p)}\n" for p in payloads)


def text(piece):
    return {"type": "text", "text": piece}


@pytest.mark.parametrize("anywhere", [False, True])
@pytest.mark.parametrize("name", ENDINGS)
def test_how_a_body_ends(name, anywhere):
    count, code, cause, words = ENDINGS[name]
    result = raw(body(name), anywhere=anywhere)
    assert result.records == [{"a": 1}] * count
    assert (result.end.exit_code, result.end.cause) == (code, cause)
    assert words in (result.end.error or "")


@pytest.mark.parametrize("name", [*ENDINGS, "empty", "retry.jsonl", "damaged.txt"])
def test_a_transcript_gives_what_the_run_that_saved_it_gave(name, tmp_path, capfdbinary):
    data = (
        body(name) if name in ENDINGS else b"" if name == "empty" else (SAMPLES / name).read_bytes()
    )
    flags = ("parse", "--raw", "--output", "events")
    (tmp_path / "reply").write_bytes(data)
    first = in_process(capfdbinary, *flags, "--save", tmp_path / "saved", tmp_path / "reply")
    again = in_process(capfdbinary, *flags, tmp_path / "saved")

    def gist(done):
        kept = [event for event in done.records if event["event"] in ("record", "end")]
        return done.code, [(e.get("record"), e.get("status"), e.get("cause")) for e in kept]

    assert gist(again) == gist(first)


def test_the_providers_message_reaches_stderr_even_when_quiet():
    done = spark("parse", "-q", "--raw", input=body("anthropic-error.sse"))
    assert (done.code, done.stderr) == (3, "<stdin>: error: Overloaded\n")


def test_each_entry_of_llm_logs_is_a_turn():
    result = raw(body("llm-logs.json"), key="a")
    assert [start.turn for start in result.of(Start)] == ["01a", "01b"]
    assert [end.status for end in result.ends] == ["completed", "partial"]
    assert [record["_id"] for record in result.records] == [1, 2]


def test_a_reset_after_an_error_is_a_fresh_try():
    stream = events({"type": "error", "message": "x"}, {"type": "stream_reset"}, text(block("{}")))
    assert raw(stream + events({"type": "done"})).end.status == "completed"


def test_an_object_across_a_lost_event_is_no_record():
    stream = events(
        text('```spark\n{"n": 1'),
        '{"type": "text", "te',
        text('3}\n{"n": 4}\n```'),
        {"type": "done"},
    )
    result = raw(stream, repair=True)
    assert (result.records, result.end.status, result.end.cause) == ([{"n": 4}], "partial", "gap")
    assert next((problem.kind, problem.line) for problem in result.problems) == ("warning", 2)


def test_a_surrogate_pair_may_span_two_events():
    stream = events(text('```spark\n{"a": "\ud83c'), text('\udf3f"}'), {"type": "done"})
    assert raw(stream).records == [{"a": "🌿"}]


def test_an_endless_event_is_reported_and_reading_goes_on():
    first, last = (f"data: {json.dumps(text(piece))}\n\n" for piece in ("Hi\n", block("{}")))
    stream = f"{first}data: {'x' * (MAX_BYTES + 99)}\n\n{last}".encode()
    result = feed(split(stream, 1 << 16), raw=True)
    assert result.records == [{}]
    assert "16 MiB" in result.problems[0].reason


@pytest.mark.parametrize(
    ("data", "words"),
    [(body("anthropic-pause.sse"), "looks like anthropic"), (b"Bad Gateway\n", "Bad Gateway")],
)
def test_the_wrong_format_is_named(data, words):
    end = raw(data, from_="openai").end
    assert end.status == "failed" and words in end.error


@pytest.mark.parametrize(
    "start",
    ["He", "do", ":) ", "data: the rows", "error: that is wrong", "<p>", "[1]", "{x}", "id: 7\nB"],
)
def test_detection_does_not_delay_plain_text(start):
    assert Result(Parser().feed(start)).prose == start


@pytest.mark.parametrize("start", ['{"items": [', '{"type": "line", "s', '{"id": 7', '[{"name": "'])
def test_detection_does_not_delay_a_bare_json_reply(start):
    parser = Parser(raw=True, anywhere=True, partial=True, items="." if start[0] == "[" else None)
    assert Result(parser.feed(start)).partials


@pytest.mark.parametrize(
    "value",
    [
        {"choices": ["red", "blue"], "answer": 1},
        {"candidates": [{"name": "A", "content": "text"}]},
        {"error": "typo", "line": 3},
        {"error": None, "code": 1},
        {"type": "message", "content": "hi"},
        {"model": "T", "done": True},
    ],
)
def test_a_models_own_object_is_not_taken_for_an_envelope(value):
    assert raw(json.dumps(value), anywhere=True).records == [value]


@pytest.mark.parametrize("status", ["1.0 200 OK", "1.1 200 OK", "1.1 200", "2 200 ", "3 200 "])
def test_headers_of_any_http_version_are_passed_over(status):
    data = body("openai-after-headers.sse").replace(b"2 200 ", status.encode())
    assert raw(data).records == [{"a": 1}]


@pytest.mark.parametrize("start", ["HTTP/2 is", "HTTP/2 2000 ", "HTTP/1.1.1.1.1.1.1 200 "])
def test_prose_about_http_is_prose(start):
    assert raw(f"{start}\n{block('{}')}").records == [{}]


def test_a_whole_body_that_was_cut_is_not_a_success():
    assert raw(b'{"id": "x", "choices": [{"message": {"cont').end.status == "failed"


@pytest.mark.parametrize("damage", [{"type": "TEXT"}, {"text": None}])
def test_a_transcript_with_a_damaged_first_line_is_not_read_as_prose(damage):
    first = {**text("Hi\n"), "t": 0, "format": 1, **damage}
    result = raw(events(first, {"type": "usage"}, text(block("{}")), {"type": "done"}))
    assert (result.records, result.end.cause, len(result.problems)) == ([{}], "gap", 1)


@pytest.mark.parametrize(
    "opening", ["", "data:\n\n", "data\n\n", "x-trace: 7\n", ":-)\n", ": hi\nfoo\nretry: 5\n\n"]
)
@pytest.mark.parametrize("space", ["", " ", "  "])
def test_any_opening_of_sse_is_detected(opening, space):
    data = body("anthropic-error.sse").decode().replace("data: ", f"data:{space}")
    result = raw(opening + data)
    assert (result.records, result.end.cause) == ([{"a": 1}], "error")


def test_prose_that_looks_like_fields_stays_prose():
    reply = 'Example:\ndata: {"a": 1}\n'
    assert raw(reply).prose == reply


def test_a_reply_cut_after_an_everyday_key_is_not_a_broken_stream():
    assert raw('{"status": "o').end.status == "completed"
