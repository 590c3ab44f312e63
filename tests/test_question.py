"""What `ask` says to the model, and the Python functions that drive the same loop."""

import asyncio
import json
from typing import Literal

import jsonschema_rs
import pytest
from pydantic import BaseModel, Field, field_validator
from support import SAMPLES, split

import spark_cli
from spark_cli import ExtractError, SparkError, aask, ask
from spark_cli.asking import limits
from spark_cli.asking.form import schema_of_reply
from spark_cli.asking.limits import Patience, limit_in, wait_in
from spark_cli.asking.question import Question
from spark_cli.options import Options


class Dog(BaseModel):
    name: str
    age: int


class Line(BaseModel):
    sku: str = Field(description="The shop's\n code")
    size: Literal["S", "L"] | None = None


class Order(BaseModel):
    lines: list[Line]
    prices: dict[str, float] = {}


class Tree(BaseModel):
    children: list["Tree"]


REX = '[{"name": "Rex", "age": 3}]'


class Clock:
    """Stands in for time, so that no test waits."""

    def __init__(self):
        self.now, self.waits = 1000.0, []

    def sleep(self, seconds):
        self.now += seconds
        self.waits += [round(seconds, 3)] * bool(seconds)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr("time.monotonic", lambda: clock.now)
    monkeypatch.setattr("time.sleep", clock.sleep)
    return clock


class Model:
    """Gives its replies in turn, and then the last one again. An exception is raised."""

    def __init__(self, *replies):
        self.replies, self.prompts = replies, []

    def __call__(self, prompt):
        reply = self.replies[min(len(self.prompts), len(self.replies) - 1)]
        self.prompts.append(prompt)
        if isinstance(reply, Exception):
            raise reply
        return reply


def prompt(schema, is_held=False, **options):
    return Question("TASK", (), Options(extract=True, schema=schema, **options), is_held).prompt(
        "TEXT"
    )


def test_the_prompt_has_the_text_then_the_task_then_the_form():
    text = prompt("vendor: who was paid, total float, tags str[]?")
    assert text.startswith("TEXT\n\nTASK\n") and "Schema" not in text
    assert '[{"vendor": string, "total": number, "tags": [string] | null}]' in text
    assert "- vendor: who was paid\n" in text and "[]" in text


def test_one_object_is_asked_for_under_one():
    for is_held in (False, True):
        text = prompt("topic", is_held, one=True)
        assert "one JSON object" in text and "[" not in text


def test_a_nested_schema_keeps_its_descriptions():
    text = prompt(Order)
    assert '{"lines": [{"sku": string, "size": string | null}], ' in text
    assert "Choose the lines.size from: S, L." in text
    assert '"prices": {<any key>: number}}' in text and "Schema" not in text
    assert "- lines.sku: The shop's code\n- prices: (may be left out)\n" in text


@pytest.mark.parametrize(
    "schema", [Tree, {"properties": {"n": {"type": "integer", "minimum": 5}}}, {"required": ["a"]}]
)
def test_a_schema_that_the_form_cannot_show_is_given_whole(schema):
    question = Question("TASK", (), Options(extract=True, schema=schema))
    assert json.loads(question.prompt("").partition("JSON Schema: ")[2]) == question.schema.document


@pytest.mark.parametrize(
    ("record", "good", "bad"),
    [
        (Order.model_json_schema(), {"lines": [{"sku": "a"}]}, {"lines": [{"sku": 1}]}),
        (Tree.model_json_schema(), {"children": [{"children": []}]}, {"children": [{}]}),
        (
            {"properties": {"n": {"type": "integer"}, "m": {"$ref": "#/properties/n"}}},
            {"m": 1},
            {"m": "x"},
        ),
        (
            {"properties": {"next": {"$ref": "#"}}, "required": ["n"]},
            {"n": 1, "next": {"n": 2}},
            {"n": 1, "next": {}},
        ),
        (json.loads((SAMPLES / "province.schema.json").read_bytes()), None, {"province": 1}),
    ],
)
def test_references_still_resolve_in_the_schema_of_a_reply(record, good, bad):
    before = json.dumps(record)
    many, one = (jsonschema_rs.validator_for(schema_of_reply(record, k)) for k in (False, True))
    assert many.is_valid({"items": [good] if good else []}) and not many.is_valid({"items": [bad]})
    assert (not good or one.is_valid(good)) and not one.is_valid(bad)
    assert json.dumps(record) == before


@pytest.mark.parametrize("reply", [REX, split(REX, 3), ["[{", spark_cli.Reset(), REX.encode()]])
def test_a_reply_or_a_stream_gives_instances(reply):
    assert ask(Model(reply), "List the dogs", "Rex is 3", schema=Dog) == [Dog(name="Rex", age=3)]


def test_feedback_names_a_made_up_value_and_allows_none(clock):
    model = Model(REX, "[]")
    assert ask(model, "List the dogs", "No dogs.", schema=Dog, verbatim="name") == []
    feedback = model.prompts[1].removeprefix(model.prompts[0])
    assert '"Rex" is not in the text' in feedback and "[]" in feedback and not clock.waits


def test_with_no_clean_attempt_the_error_has_the_good_records():
    model = Model('[{"name": "Rex", "age": 3}, {"name": "Fido", "age": 3}]', "No.")
    with pytest.raises(ExtractError, match="Fido") as raised:
        ask(model, "Go", "Rex is 3", schema=Dog, verbatim=["name", "age"], tries=2)
    assert (raised.value.records, len(model.prompts)) == ([Dog(name="Rex", age=3)], 2)


def test_a_clean_retry_with_fewer_records_warns():
    with pytest.warns(UserWarning, match="has 0 records, but an earlier one had 1"):
        assert ask(Model(REX[:-1] + ", {}]", "[]"), "Go", schema=Dog) == []


def test_verbatim_sees_what_the_model_wrote_and_not_what_a_validator_made_of_it():
    class Renamed(Dog):
        _ = field_validator("name")(lambda name: "Other")

    (dog,) = ask(Model(REX), "Go", "Rex", schema=Renamed, verbatim="name", validated=True)
    assert dog.name == "Other"


def test_a_copy_of_the_form_is_no_record_unless_the_text_has_that_word():
    model = Model('{"name": "string", "age": 0}')
    assert ask(model, "Go", "A ball of string", schema=Dog)
    with pytest.raises(ExtractError, match="only the form"):
        ask(model, "Go", "A ball", schema=Dog)


@pytest.mark.parametrize(
    ("schema", "record"),
    [
        ("type, message", {"type": "error", "message": "Rate limit exceeded", "line": 3}),
        ("error, code int", {"error": "Your credit balance is too low", "code": 500}),
        ("type, text", {"type": "text", "text": "hello"}),
        ("type, index int", {"type": "content_block_stop", "index": 0}),
    ],
)
def test_a_record_that_looks_like_a_providers_body_is_a_record(schema, record):
    text = json.dumps(record)
    for reply, one in [(f"[{text}]", False), (text, True), (f"Here:\n```json\n{text}\n```", True)]:
        assert ask(Model(split(reply, 3)), "Go", schema=schema, one=one, tries=1) == [record]


def test_a_providers_error_is_no_record_even_if_the_schema_has_that_field():
    with pytest.raises(ExtractError, match=r"^No key"):
        ask(Model('[{"error": {"message": "No key"}}]'), "Go", schema="error", tries=1)


def test_a_schema_of_optional_fields_does_not_fit_just_any_object():
    def names(reply, text="Ann"):
        return ask(Model(reply), "Go", text, schema="name str?", verbatim="name", tries=1)

    assert names('{"people": [{"name": "Ann"}, {}]}') == [{"name": "Ann"}, {}]
    assert names('{"people": []}') == []
    for reply in ('{"people": [{"name": "Zed"}]}', '[{"Name": "Zed"}]'):
        with pytest.raises(ExtractError):
            names(reply)


def body(text, reason):
    return {"choices": [{"message": {"content": text}, "finish_reason": reason}]}


@pytest.mark.parametrize(
    "reply",
    [
        '```spark\n{"n": 1}\n',
        '```json\n{"n": 1}\n{"n": 2}',
        '```\n{"n": 1},\n',
        'Here:\n~~~javascript\n{"n": 1}\n',
        '```json\n[{"n": 1}]\n```\n```json\n',
        "```json\n",
        body('```json\n{"n": 1}\n', None),
    ],
)
def test_an_open_block_of_separate_objects_is_a_cut(reply, clock):
    with pytest.raises(ExtractError) as raised:
        ask(model := Model(reply), "Go", schema="n int")
    assert raised.value.end.cause in ("cut", "broken") and clock.waits == [0.5, 1]
    assert len(set(model.prompts)) == 1


@pytest.mark.filterwarnings("ignore:the block is never closed")
@pytest.mark.parametrize(
    ("reply", "one"),
    [
        ('```json\n[{"n": 1}]\n', False),
        ('```json\n{"n": 1}\n', True),
        ('{"n": 1}\n```python\nprint(', False),
        (body('```json\n{"n": 1}\n', "stop"), False),
    ],
)
def test_an_open_block_is_whole_if_something_else_shows_its_end(reply, one):
    assert ask(Model(reply), "Go", schema="n int", one=one, tries=1) == [{"n": 1}]


def test_an_exception_is_a_failed_attempt_and_the_cause_of_the_error():
    assert ask(Model(OSError("reset"), REX), "Go", schema=Dog)
    with pytest.raises(ExtractError, match="OSError: reset") as raised:
        ask(Model(OSError("reset")), "Go", schema=Dog)
    assert isinstance(raised.value.__cause__, OSError)


@pytest.mark.parametrize(
    "options", [{}, {"schema": Dog, "tries": 0}, {"schema": Dog, "verbatim": "x"}]
)
def test_a_wrong_option_costs_no_call(options):
    with pytest.raises(SparkError):
        ask(model := Model(REX), "Go", **options)
    assert not model.prompts


def test_aask_takes_an_async_call_and_an_async_stream():
    async def stream(prompt):
        for chunk in split(REX if "rejected" in prompt else "No.", 4):
            yield chunk

    async def whole(prompt):
        return REX

    async def opens_stream(prompt):
        return stream(prompt)

    for call in (stream, whole, opens_stream, Model(REX)):
        assert asyncio.run(aask(call, "Go", schema=Dog)) == [Dog(name="Rex", age=3)]
    with pytest.raises(SparkError, match="use aask"):
        ask(stream, "Go", schema=Dog)


@pytest.mark.parametrize(
    ("message", "limit", "seconds"),
    [
        ("Error: Error code: 429 - Rate limit reached. Please try again in 18.6s.", "busy", 18.6),
        ("rate_limit_exceeded: try again in 1m12.5s", "busy", 72.5),
        ("Rate limit reached. Try again in 120ms. See the billing page.", "busy", 0.12),
        ("Exceeded the rate limit. Please retry after 6 seconds.", "busy", 6),
        ("HTTP/1.1 429\nRetry-After: 30", "busy", 30),
        ("rate_limit_error: reduce the prompt length, or try again later", "busy", None),
        ("API Error: 529 overloaded_error", "busy", None),
        ("Error: server busy, please try again.  maximum pending requests exceeded", "busy", None),
        ("curl: (22) The requested URL returned error: 503", "busy", None),
        ("429 RESOURCE_EXHAUSTED", "busy", None),
        ("You exceeded your current quota.\nPlease retry in 26.5s.", "busy", 26.5),
        ("You exceeded your current quota. {'retryDelay': '26s'}", "busy", 26),
        ("You exceeded your current quota. RequestsPerDay {'retryDelay': '2s'}", "quota", 2),
        ("429 You exceeded your current quota. See the page on rate-limits.", "quota", None),
        ("Error code: 429 - insufficient_quota", "quota", None),
        ("Credit balance is too low", "quota", None),
        ("Error code: 400 - context_length_exceeded", "too long", None),
        ("prompt is too long: 250000 tokens > 200000 maximum", "too long", None),
        ("Error: the input length exceeds the context length", "too long", None),
        ("429 Request too large on tokens per min: rate_limit_exceeded", "too long", None),
        ("API Error: Server is temporarily limiting requests (not your usage limit)", "busy", None),
        ("You've hit your weekly limit · resets 2am", "quota", None),
        ("You've hit your limit · resets 2am", "quota", None),
        ("5-hour limit reached ∙ resets 2am", "quota", None),
        ("You have hit your rate limit", "busy", None),
        ("Error code: 429 - Rate limit exceeded: free-models-per-day", "quota", None),
        ("Quota exceeded for quota metric 'Requests per minute'", "busy", None),
        ("Quota exceeded for quota metric 'Requests per day'", "quota", None),
        ("Error: the prompt is longer than the context length", "too long", None),
        ("Error code: 401 - Incorrect API key", None, None),
        ('File "model.py", line 429, in main', None, None),
        ("ModuleNotFoundError: No module named 'ratelimit'", None, None),
        ("cannot read /docs/rate-limits.pdf", None, None),
        ("usage: model [--rate-limit N]", None, None),
        ("Traceback (most recent call last):\n  except RateLimitError:\nNameError: x", None, None),
        ("Traceback (most recent call last):\n  f()\nopenai.RateLimitError: x", "busy", None),
        ("Error: context deadline exceeded", None, None),
    ],
)
def test_what_a_message_says_of_a_limit(message, limit, seconds):
    assert (limit_in(message), wait_in(message)) == (limit, seconds and pytest.approx(seconds))


def test_a_rate_limit_uses_up_no_try(clock):
    asks = RuntimeError("Rate limit reached. Try again in 7s.")
    model = Model(
        *[RuntimeError("Overloaded")] * 3, asks, {"error": {"message": "Overloaded"}}, REX
    )
    assert ask(model, "Go", schema=Dog, tries=1) and clock.waits == [1, 2, 4, 7, 16]


def test_a_model_that_stays_busy_is_given_up_after_ten_minutes(clock):
    with pytest.raises(ExtractError, match="Overloaded"):
        ask(Model(RuntimeError("Overloaded")), "Go", schema=Dog)
    assert (sum(clock.waits), max(clock.waits)) == (600, 60)


@pytest.mark.parametrize(
    "message", ["insufficient_quota", "prompt is too long", "Rate limit: try again in 2h"]
)
def test_what_no_retry_can_mend_is_asked_once(message):
    with pytest.raises(ExtractError, match=message):
        ask(model := Model(RuntimeError(message)), "Go", schema=Dog)
    assert len(model.prompts) == 1


def test_jobs_share_one_wait_and_a_success_renews_their_patience(clock):
    patience = Patience()
    assert all(patience.bear("Overloaded") for _ in range(8))
    assert patience.resume_at == clock.now + 1
    clock.sleep(limits.PATIENCE)
    assert not patience.bear("Overloaded")
    patience.renew()
    assert patience.bear("Overloaded") and patience.resume_at == clock.now + 1
