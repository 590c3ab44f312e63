"""`--schema`, and the Python API."""

import asyncio
import datetime
import json
import subprocess
import sys

import pydantic
import pytest
from support import SAMPLES, Result, block, parse, spark, split, start

import spark_cli
from spark_cli import Parser, SparkError


class Stop(pydantic.BaseModel):
    name: str = pydantic.Field(alias="stopName")
    minutes: int


class Route(pydantic.BaseModel):
    day: datetime.date
    items: list[Stop]
    next: "Route | None" = None

    @pydantic.model_validator(mode="before")
    @classmethod
    def refuse_nothing(cls, data):
        if "boom" in data:
            raise KeyError("boom")
        return data


ROUTE = '{"day": "2030-01-02", "items": [{"stopName": "Quay", "minutes": 4}]}'


def test_an_object_that_does_not_fit_has_its_path_and_reason():
    text = block('{"province": "Gansu", "capital": {"name": 7, "on_coast": false}}')
    for schema in (SAMPLES / "province.schema.json", f"{SAMPLES}/provinces.py:Province"):
        (problem,) = parse(text, schema=schema).problems
        assert problem.kind == "invalid"
        assert problem.reason.startswith("/capital/name: ") and "string" in problem.reason


def test_short_syntax_splits_at_newlines_if_there_are_any():
    text = block('{"bio": "x", "tall": true, "kg": 1}', '{"bio": "x", "tall": 1, "kg": 1}')
    result = parse(text, schema="bio: short, kind\ntall bool extra words\n\nkg float")
    assert (len(result.records), result.end.counts.invalid) == (1, 1)


def test_repair_unquotes_only_what_the_schema_asks_for():
    optional = {"anyOf": [{"type": "boolean"}, {"type": "null"}]}
    schema = {"properties": {"n": {"items": {"type": "integer"}}, "b": optional, "s": {}}}
    text = block('{"n": ["42"], "b": "true", "s": "7"}', '{"n": ["4.5"]}', '{"n": ["007"]}')
    result = parse(text, schema=schema, repair=True)
    assert result.records == [{"n": [42], "b": True, "s": "7"}]
    assert [problem.kind for problem in result.problems] == ["repaired", "invalid", "invalid"]


def test_a_model_converts_types_only_under_repair():
    text = block('{"stopName": "Quay", "minutes": "4"}')
    assert parse(text, schema=Stop).end.counts.invalid == 1
    assert parse(text, schema=Stop, repair=True).records == [{"stopName": "Quay", "minutes": 4}]


def test_a_record_is_the_users_class_and_a_partial_has_its_attributes():
    result = Result(list(spark_cli.stream(split(block(ROUTE), 1), schema=Route, partial=True)))
    first, *_, last = (partial.value for partial in result.partials)
    assert (first.day, first.items, first.next) == (None, None, None)
    assert (last.items[0].name, last.items[0].minutes) == ("Quay", 4)
    stops = [p.value.items[0] for p in result.partials if p.value.items]
    assert (stops[0].name, stops[0].minutes) == (None, None)
    (record,) = result.of(spark_cli.Record)
    assert record.value == record.record == Route.model_validate_json(ROUTE)
    assert record.data == json.loads(record.json) == json.loads(ROUTE)


def test_a_validator_that_raises_costs_one_object():
    result = parse(block('{"boom": 1}', ROUTE), schema=Route)
    assert (len(result.records), result.problems[0].kind) == (1, "invalid")


def test_a_model_can_come_from_a_module_in_the_current_folder():
    args = ("parse", "--schema", "provinces:Province", "--items", "provinces", "provinces.txt")
    assert len(spark(*args, cwd=SAMPLES).records) == 3


def test_a_schema_file_may_have_a_bom_and_spaces_in_its_name(tmp_path):
    path = tmp_path / "my schema.json"
    path.write_text('{"required": ["a"]}\r\n', encoding="utf-8-sig")
    assert parse(block('{"a": 1}', "{}"), schema=str(path)).records == [{"a": 1}]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("name, age whole", "has type 'whole'"),
        ("a, a", "twice"),
        ("a, : b", "no name"),
        ("", "empty"),
        ('{"type": ', "not valid JSON"),
        ('{"type": "strng"}', "/type"),
        ('{"type": "array"}', "--items"),
        ('{"$ref": "#/$defs/gone"}', "does not exist"),
        ('{"$ref": "http://127.0.0.1:9/schema"}', "Retrieval is disabled"),
        ("missing.json", "No such file"),
        ("missing.py:Model", "No such file"),
        ("no_such_module:Model", "No module"),
        ("json:loads", "not a Pydantic model"),
        (f"{SAMPLES}/provinces.py:Nope", "Nope"),
        (f"{SAMPLES}/provinces.py", "name the model"),
    ],
)
def test_a_wrong_schema_is_exit_2_before_any_input(spec, cause):
    with start("parse", "--schema", spec) as child:  # Its stdin stays open.
        assert child.wait(60) == 2
        message = child.stderr.read().decode()
    assert cause in message and message.count("\n") == 1


def test_astream_gives_what_stream_gives():
    chunks = split((SAMPLES / "menu.txt").read_bytes(), 9)

    async def source():
        for chunk in chunks:
            yield chunk

    async def collect():
        return [event async for event in spark_cli.astream(source())]

    assert asyncio.run(collect()) == list(spark_cli.stream(chunks))


def test_text_chunks_may_split_a_surrogate_pair():
    chunks = ['```spark\n{"a": "\ud83c', '\udf3f \ud83c"}\n']
    assert Result(list(spark_cli.stream(chunks, raw=True))).records == [{"a": "🌿 \ufffd"}]


@pytest.mark.parametrize(
    "options",
    [
        {"key": "id"},
        {"raw": True, "about": "x"},
        {"target_language": "Korean"},
        {"items": "a..b"},
        {"fence": "two words"},
        {"from_": "xml"},
    ],
)
def test_wrong_options_raise_at_the_call(options):
    with pytest.raises(SparkError):
        spark_cli.stream([], **options)


def test_feeding_after_the_end_is_an_error():
    parser = Parser()
    parser.finish()
    with pytest.raises(SparkError):
        parser.feed("more")


def loaded_by(code):
    code += "\nimport sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_the_library_loads_nothing_that_it_does_not_use():
    heavy = {
        "typer",
        "rich",
        "pydantic",
        "openai",
        "anthropic",
        "google",
        "ollama",
        "jsonschema_rs",
        "json_repair",
        "fcntl",
        "termios",
    }
    heavy -= loaded_by("import orjson")  # On Python 3.10 that reaches fcntl, by way of uuid.
    assert not heavy & loaded_by("import spark_cli; list(spark_cli.stream('```spark\\n{}'))")


def test_the_command_loads_nothing_that_it_does_not_use():
    code = (
        "import contextlib, spark_cli.cli.app as cli\n"
        f"with contextlib.suppress(SystemExit): cli.app(['parse', {str(SAMPLES / 'sign.txt')!r}])"
    )
    unused = {"rich", "pydantic", "jsonschema_rs", "json_repair", "spark_cli.sinks.log"}
    assert not unused & loaded_by(code)
