"""Choosing the answer: what stands beside it, drafts, reasoning, and values that go on."""

import json

import pytest
from support import Result, block, feed, parse, raw, spark
from test_envelopes import chat, chunk, gemini, lines, message, piece, saved_and_read_again, sse

from spark_cli import Parser, Record, Reset, stream

A, B, C = '{"a": 1}', '{"a": 2}', '{"a": 3}'
BLANK, NULL = '{"a": ""}', '{"a": null}'
THOUGHT = "Let me think. " * 40 + "\n"


def fenced(text):
    return f"```json\n{text}\n```\n"


def gives(text, **options):
    """The value of `a` in each record, the exit code, and the problems that count."""
    result = parse(text, extract=True, **options)
    kinds = " ".join(p.kind for p in result.problems if p.kind not in ("repaired", "skipped"))
    return [record.get("a", record) for record in result.records], result.end.exit_code, kinds


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Bed 1: {A}\nBed 2: {B}\nBed 3: {C}", ([1, 2, 3], 0, "")),
        (f"- north: {A}\n- south: `{B}`", ([1, 2], 0, "")),
        (f'Here: {A}\n{{\n  "a": 2\n}}', ([1, 2], 0, "")),
        (f"{fenced(A)}```text\n{B}\n```", ([1, 2], 0, "")),
        (f'Form: {{"a": "..."}}\n{B}\nTypes: {{"a": "integer"}}', ([2], 0, "")),
        (f'Form: {{"a": <number>}}\n{A}\nOr {{"a": ...}}', ([1], 0, "")),
        (f'Counts:\n"a": 1\n"b": 2\n\n{fenced(A)}"a": 1', ([1], 0, "")),
        (f'{A}\n\n"Note": "estimated"\n', ([1], 0, "")),
        (f"{fenced(A)}```py\nx = {B}\n```\n<think>{B}</think>", ([1], 0, "")),
        (f'{fenced(A)}Unlike {{"b": 2}}.', ([1], 0, "")),
        (f'{A}\n"a": the first letter', ([1], 0, "")),
        (f"if (x) {{\n  run()\n}}\n{A}", ([1], 0, "")),
        (f"So {A}, or else:\n{{}}", ([1], 0, "")),
        (f"{A}\n{{}}", ([1, {}], 0, "")),
        (f"[0, 1) and (1, 2] give: {A}", ([1], 0, "")),
        (f"{fenced(A)}I left one out ({B}).", ([1], 1, "dropped")),
        (f"{A}\n\nFor the second I would return {B}", ([1], 1, "dropped")),
        (f"{A}\n\nreturn {B}", ([1], 1, "dropped")),
        (f"{A}\nx => {{a: 2}}", ([1], 1, "dropped")),
        (f'{fenced(A)}Also {{"a": 2, "b": 0}} there.', ([1], 1, "dropped")),
        (f"{A} and {B}", ([1], 1, "dropped")),
        (f"First: {A}\nSecond: {B}\n{C}", ([2, 3], 1, "dropped")),
        (f'{A}\nSecond: {{"a": oops}}', ([1], 1, "dropped")),
        (f"{A}\n\nThe second call will return\n{B}", ([1, 2], 1, "warning")),
        (f'"a": 0}}\n{A}', ([1], 1, "malformed")),
        (f'1. {A}\n2. "a": 2}}\n3. {C}', ([1, 3], 1, "malformed warning")),
        (f'{A},\n"b": 2\n', ([1], 1, "malformed")),
        (f'{A}\nNext:\n"a": 2}}', ([1], 1, "malformed")),
        (f'{fenced(A)}Bed 2:\n```\n"a": 2\n}}\n```', ([1], 1, "malformed")),
        (f"{A}\n{{" + " \n" * 300, ([1], 3, "malformed")),
        (f'{A}\n{{a": 2}}\n\nBye.', ([1], 1, "malformed")),
        (f"{A}\n]\n}}", ([1], 1, "malformed")),
        ("{a: 1}\n{na\n", ([1], 3, "malformed")),
        (f'{A}\n\nint f()\n{{\n  return "x";\n}}', ([1], 0, "")),
        (f'Given the input {{"q": "x"}}:\n{A}', ([1], 0, "")),
        (f'Here is the "result": {A}', ([1], 0, "")),
        ('Given {"q": 1}:\n<answer>{"a": null}</answer>', ([None], 0, "")),
        (f"Fill in\n{fenced(BLANK)}Here:\n{fenced(A)}", ([1], 0, "")),
        (f'Action:\n{fenced(A)}Final Answer: {{"z": 1}}', ([1, {"z": 1}], 0, "")),
        (f'{A}\nFinal Answer: {{"z": Paris}}', ([1], 1, "malformed")),
        (f'For {A} the labels are:\n["spam", "ham"]', ([1], 1, "dropped")),
        (f"One:\n{fenced(NULL)}Two:\n{fenced(A)}", ([1], 1, "dropped")),
        (f"{A}\nNo:\n[]", ([1], 1, "dropped")),
        (f"{fenced(A)}\n- `{B}` would be wrong.", ([1], 1, "dropped")),
        (f"❌ {A}\n✅ {B}", ([1, 2], 1, "warning")),
        (f"{A} → {B}", ([1], 1, "dropped")),
        (f"{A}\n{{a: Bob}}", ([1], 1, "dropped")),
        (f"{A}\n" + B.encode("utf-16-le").decode(), ([1], 1, "malformed")),
        (f"{A}\nFixed:\n```\n", ([1], 3, "")),
        (f"{A}\nSecond: {{", ([1], 3, "malformed")),
        (f'{fenced(A)}See {{"b": ', ([1], 3, "malformed")),
    ],
)
def test_what_stands_beside_the_answer(text, expected):
    assert gives(text) == expected


RIVALS = f"{fenced(A)}Or:\n{fenced(B)}"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (RIVALS, {}, ([1, 2], 1, "warning")),
        (RIVALS, {"all": True}, ([1, 2], 0, "")),
        (RIVALS, {"last": True}, ([2], 0, "")),
        (RIVALS, {"unique": True}, ([1, 2], 0, "")),
        (RIVALS, {"key": "a"}, ([1, 2], 0, "")),
        (f"{fenced(A)}Again:\n{fenced(A)}", {}, ([1], 0, "")),
        (f"{fenced(A)}Again:\n{fenced(A)}", {"all": True}, ([1, 1], 0, "")),
        (f'{A}\nAnd:\n{{"b": 1}}', {}, ([1, {"b": 1}], 0, "")),
        (f"{block(A)}Or:\n{block(B)}", {}, ([1, 2], 0, "")),
        (f"<tool_call>{A}</tool_call>\nThen\n<tool_call>{B}</tool_call>", {}, ([1, 2], 0, "")),
        (f"I first had {A} in mind.\n{fenced(B)}", {"all": True}, ([1, 2], 0, "")),
        (f"I first had {A} in mind.\n{fenced(B)}", {"last": True}, ([2], 0, "")),
        (f"{fenced(A)}No, make that {B} instead.", {"last": True}, ([1], 1, "dropped")),
        (f"One:\n{fenced(BLANK)}Two:\n{fenced(A)}", {"all": True}, (["", 1], 0, "")),
        (f"Draft: {A}\nFinal: {B}", {"last": True}, ([2], 0, "")),
        (f"{C}\nNo.\n\nHere: {A}\n{B}", {"last": True}, ([1, 2], 0, "")),
        (f"It is {A}, I think.", {"strict": True}, ([], 1, "dropped")),
        (f"Answer: {A}", {"strict": True}, ([1], 0, "")),
    ],
)
def test_several_answers(text, options, expected):
    assert gives(text, **options) == expected


def test_the_error_for_rival_answers_names_both_ways_out():
    done = spark("extract", "-q", input=RIVALS)
    assert (done.code, "--last" in done.stderr, "--all" in done.stderr) == (1, True, True)


def test_events_tell_why_this_record():
    text = f'Like {{"b": 0}} here.\n```py\nx = {B}\n```\n<think>{C}</think>\n\n{fenced(A)}'
    result = parse(text, extract=True, strict=True)
    assert [record.line for record in result.of(Record)] == [8]
    assert sorted((p.line, p.kind, p.text) for p in result.problems) == [
        (1, "skipped", '{"b": 0}'),
        (3, "skipped", B),
    ]
    assert (result.end.exit_code, result.end.counts.skipped) == (0, 2)


def test_an_object_that_fits_the_schema_is_quoted_where_it_is_dropped():
    text = f'{fenced(A)}Or {{"a": 2, "b": 0}} maybe.'
    (problem,) = parse(text, extract=True, schema="a int").problems
    assert (problem.kind, problem.line, problem.text) == ("dropped", 4, '{"a": 2, "b": 0}')


def test_a_look_alike_is_quoted_under_items():
    text = fenced(f'{{"x": {A}}}') + f'Then {{"x": {B}}} too.'
    assert parse(text, extract=True, items="x").problems[0].text == '{"a":2}'


def test_items_reads_each_call_in_a_list():
    calls = f'[{{"name": "f", "arguments": {A}}}, {{"name": "f", "arguments": {B}}}]'
    assert parse(calls, extract=True, schema="a int").end.hint == "--items arguments"
    assert gives(calls, items="arguments") == ([1, 2], 0, "")


def test_quoting_a_record_inside_a_wrapper_is_quiet():
    assert gives(f'{{"rows": [{A}]}}\nNote {A} here.', schema="a int") == ([1], 0, "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{THOUGHT}{A}\nThe answer is: <answer>{B}</answer>.", ([2], 0, "")),
        (f"{THOUGHT}{A}\n<answer>\n{fenced(B)}</answer>", ([2], 0, "")),
        (f"{THOUGHT}{A}\n<answer>It is {B}, I think.</answer>", ([2], 0, "")),
        (f"{THOUGHT}<answer>{A}</answer>\nNo, wait.\n<answer>{B}</answer>", ([2], 0, "")),
        (f"{THOUGHT}{fenced('{oops')}<answer>{B}</answer>", ([2], 0, "")),
        (f"{THOUGHT}{A}\n<answer>[7]</answer>", ([{"value": 7}], 0, "")),
        (f"{THOUGHT}{A}\n<answer>seven</answer>", ([1], 0, "")),
        (f"{THOUGHT}{A}\nI left out the <answer> tags, as in {{}}.", ([1], 0, "")),
        (f"{THOUGHT}{A}\nor\n{B}", ([1, 2], 1, "warning")),
        (f"{THOUGHT}{A}\n</think>No.", ([], 1, "warning")),
        (f"{THOUGHT}{A}\nHm <think>so {B}</think>", ([], 1, "warning")),
        (f"{THOUGHT}{A}\nDone.assistantfinal{B}", ([1], 1, "dropped")),
        (f'{THOUGHT}{A}\nSay "it ends in </think> there".', ([1], 0, "")),
        (f"{THOUGHT}{A}\nStrip it up to the </think> tag.", ([1], 0, "")),
        (f'{THOUGHT}{A}\nThe form is <answer>{{"a": "..."}}</answer>', ([1], 0, "")),
        (f"{THOUGHT}<answer>{A}</answer>\n---\n<answer>{B}</answer>", ([1, 2], 0, "")),
        (f"{THOUGHT}```json\n{A}\n```</think>{B}", ([2], 0, "")),
        (f"{THOUGHT}```json\n{A}\n```</think>{fenced(B)}", ([2], 0, "")),
        (f"{A}\nThat is wrong.\n</think>\nThere are none.", ([1], 1, "warning")),
        (f"{A}\n</think>\n", ([1], 0, "")),
        (f"[{A}, {B}]\n</think>[{A}, {B}]", ([1, 2], 0, "")),
        (f"[{A}, {B}]\n<answer>{A}</answer>", ([1, 2], 1, "warning")),
        (f"{A}\n<answer>[]</answer>", ([1], 1, "warning")),
        (f'{THOUGHT}{A}\n<answer>["a", b]</answer>', ([], 1, "malformed malformed")),
    ],
)
def test_drafts(text, expected):
    assert gives(text) == expected


def written_so_far(text, **options):
    return len(Result(Parser(**{"extract": True, **options}).feed(text)).records)


def test_only_a_late_value_in_extract_waits():
    assert written_so_far(f"{'é' * 499}\n{A}\n") == 1
    assert written_so_far(f"{'é' * 500}\n{A}\n") == 0
    assert written_so_far(f"{A}\n{THOUGHT}{B}\n") == 2
    assert written_so_far(f"<think>{THOUGHT}</think>{A}\n") == 1
    assert written_so_far(f"{THOUGHT}{A}\n{block(B)}") == 2
    assert written_so_far(f"{THOUGHT}{A}\n", partial=True) == 1
    assert written_so_far(f"{THOUGHT}{A}\n", extract=False, raw=True, anywhere=True) == 1


def test_late_values_go_out_once_they_pass_the_limit():
    record = json.dumps({"a": "x" * 1000}) + "\n"
    assert written_so_far(THOUGHT + record * 16) == 0
    assert written_so_far(THOUGHT + record * 17) == 17
    assert gives(f"{THOUGHT}{record * 17}<answer>{A}</answer>")[1:] == (1, "warning")


def test_neither_a_reset_nor_a_cut_loses_what_waits():
    events = stream([f"{THOUGHT}{A}\n", Reset(), B], extract=True)
    assert Result(list(events)).records == [{"a": 1}, {"a": 2}]
    assert gives(f'{THOUGHT}{A}\n{{"a": ') == ([1], 3, "malformed")


@pytest.mark.parametrize(
    "text",
    [
        f"Hi.\n<mm:think>\n{B}\n</mm:think>{A}\n<think>{B}</think>\nBye.",
        f"<|channel|>analysis<|message|>{B}<|start|>assistant<|channel|>final<|message|>{A}",
        f"<|channel|>analysis<|message|>{B}<|channel|>final<|message|>{A}",
        f"analysisWe try\n{B}\nassistantcommentary to=functions.f json{A}",
        f"analysis用户 {B}assistantfinal{fenced(A)}",
        f"final{A}",
        f"finally:\n{A}",
        f"Hm.\nThinking...\n{A}",
        f"Like so:\n\n    <think>\n\n{A}",
        f"```xml\n<think>\n```\n{A}",
    ],
)
def test_reasoning_is_marked_on_any_line_but_not_in_code(text):
    assert gives(text) == ([1], 0, "")


UNCLOSED = f"<think>Maybe {B}. No:\n{fenced(A)}"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lines(chat(UNCLOSED)), ([1], 0, "")),
        (lines(gemini(UNCLOSED)), ([1], 0, "")),
        (lines(message({"type": "text", "text": UNCLOSED})), ([1], 0, "")),
        (sse(chunk(reasoning_content=f"So {A}"), chunk("stop")), ([1], 0, "")),
        (sse(chunk(reasoning_content=A), chunk("stop", content="No.")), ([], 1, "warning")),
        (sse(chunk(content=UNCLOSED)) + "data: [DONE]\n\n", ([], 4, "")),
        (UNCLOSED, ([], 4, "")),
        (lines(chat(UNCLOSED, "length")), ([], 4, "")),
        (lines(chat(UNCLOSED + "That is it.")), ([], 4, "")),
        (lines(chat(f'<think>{{"rows": [{A}')), ([], 4, "")),
        (lines(chat("<think>See [1]")), ([], 4, "")),
        (lines(chat(f"{B}\n{UNCLOSED}")), ([2], 3, "")),
    ],
)
def test_the_end_of_the_reasoning_is_the_answer_only_after_a_normal_stop(body, expected, tmp_path):
    assert gives(body) == expected
    first, again = saved_and_read_again(body.encode(), tmp_path)
    assert again == first


def test_a_call_in_the_middle_of_a_value_takes_none_of_it():
    body = sse(chunk(content='{"a": '), piece(B, "f"), chunk("stop", content="1}\n"))
    found = [
        (event.tool, event.data) for event in stream(body, extract=True) if event.event == "record"
    ]
    assert sorted(found, key=str) == [("f", {"a": 2}), (None, {"a": 1})]


@pytest.mark.parametrize(
    ("text", "records"),
    [
        (f'{{"rows": [{A}\n{B}]}}\nBye.', [{"rows": [{"a": 1}, {"a": 2}]}]),
        (fenced(f'{{"rows": [{A}\n{A}\n{A}]}}'), [{"rows": [{"a": 1}] * 3}]),
        (fenced('{"a": 1\nb: 2}'), []),
        (
            fenced('{"a": "Run\n```sh\nls\n```\nnow", "b": 1}'),
            [{"a": "Run\n```sh\nls\n```\nnow", "b": 1}],
        ),
        (f'{{"a": "Use\n```\n{B}\n```\nnow", "b": 1}}', []),
        ('{"a": [1, 2\nand so on\n], "b": 3}', []),
        (fenced('{"a": [1') + "The rest:\n" + fenced(", 2]}"), []),
        (f'```json\n{{"a": "cu\n{fenced(A)}', []),
        ('<answer>{"a": "x”}</answer>', [{"a": "x"}]),
        ('{"a": "x”, "b": 2}\nBye.', [{"a": "x", "b": 2}]),
        ('[{"a": "x”}, {"a": "y”}]', [{"a": "x"}, {"a": "y"}]),
    ],
)
def test_a_repair_accounts_for_the_whole_text(text, records):
    result = parse(text, extract=True)
    assert (result.records, result.end.exit_code == 0) == (records, bool(records))


@pytest.mark.parametrize(
    "text",
    [f"```spark\n{A}\n``` </s>", f"```spark\n{A}```<|im_end|>\n"],
)
def test_a_fence_may_have_a_token_after_it(text):
    result = raw(text)
    assert (result.records, result.problems) == ([{"a": 1}], [])


def test_code_that_starts_with_a_fences_name_is_code():
    assert feed(['```\njson["a"]\n```\n```\njson\n```'], extract=True).end.exit_code == 1


@pytest.mark.parametrize("lead", ["<tool_call>", "The calls: "])
def test_anywhere_gives_the_objects_in_a_list_that_ends_a_line(lead):
    result = raw(f"{lead}[\n  {A},\n  {B}\n]</tool_call>", anywhere=True, strict=True)
    assert (result.records, result.end.exit_code) == ([{"a": 1}, {"a": 2}], 0)


def test_a_doubtful_value_stays_in_the_prose_as_it_is_written():
    assert Result(Parser(extract=True).feed('So {"a": "x')).prose == 'So {"a": "x'
    text = f'So {{"a": oops,\n\tand [{A},\n\t{B}\nmore\n\nand {A}.'
    assert parse(text, extract=True).prose == text
