"""What a schema's fields decide: wrappers, look-alikes of envelopes, aliases and lists."""

import datetime
import io
import json
import pickle
from typing import Annotated, Literal

import pytest
from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    Field,
    RootModel,
    TypeAdapter,
    field_validator,
    model_validator,
)
from support import block, in_process, parse

from spark_cli import Extractor, SparkError, ask, extract, instructions


class Pet(BaseModel):
    name: str | None = None
    age: int | None = None


class Kennel(BaseModel):
    pets: list[Pet]
    annex: "Kennel | None" = None


class Pets(RootModel[list[Pet]]):
    @field_validator("root")
    @classmethod
    def no_strays(cls, pets):
        return [pet for pet in pets if pet.name != "stray"]


class Dog(BaseModel, populate_by_name=True):
    dog_name: str = Field(alias="dogName", serialization_alias="name")
    age: int = Field(validation_alias=AliasChoices("years", "Age", AliasPath("ages", 0)))


Dogs = list[Dog]
OPTIONAL = [Pet, "name str?, age int?", {"properties": {"name": {"type": "string"}}}]


@pytest.mark.parametrize("schema", OPTIONAL)
def test_a_lone_inner_object_may_be_a_field_if_all_are_optional(schema):
    result = parse('{"owner": {"name": "Ann"}}', extract=True, schema=schema)
    assert (result.records, result.end.exit_code) == ([], 1)


@pytest.mark.parametrize("schema", OPTIONAL)
@pytest.mark.parametrize(
    ("reply", "names"),
    [
        ('{"dogs": [{"name": "Rex"}, {"name": "Ada"}]}', ["Rex", "Ada"]),
        ('{"dogs": []}', []),
    ],
)
def test_a_wrapper_is_opened_even_if_all_fields_are_optional(schema, reply, names):
    result = parse(reply, extract=True, schema=schema)
    assert (result.records, result.end.exit_code) == ([{"name": name} for name in names], 0)
    assert len(Extractor(schema=schema)(reply).records) == len(names)


@pytest.mark.parametrize(
    ("reply", "options", "hint"),
    [
        ('{"count": 1, "dogs": [{"name": "Rex"}]}', {"extract": True}, "--items dogs"),
        ('{"count": 0, "dogs": []}', {"extract": True}, None),
        ('{"a": {"dogs": [{"name": "Rex"}]}}', {"extract": True}, "--items a.dogs"),
        (block('{"dogs": [{"name": "Rex"}]}'), {}, "--items dogs"),
    ],
)
def test_a_wrapper_that_stays_whole_is_no_empty_record(reply, options, hint):
    result = parse(reply, schema=Pet, **options)
    assert (result.records, result.end.exit_code, result.end.hint) == ([], 1, hint)


@pytest.mark.parametrize("reply", ['{"owner": {"name": "Bo"}}', '{"dogs": ["Rex"]}'])
def test_an_object_with_none_of_the_fields_is_a_guess_either_way(reply):
    assert parse(reply, extract=True, schema=Pet, strict=True).end.exit_code == 1


def test_what_items_names_is_no_wrapper():
    rows = [{"owner": {"name": "Bo"}}, {"tags": []}]
    assert extract(json.dumps({"a": rows}), schema="name str?", items="a") == rows


def test_what_wraps_no_record_is_left_to_the_schema():
    class Opens(BaseModel):
        name: str

        @model_validator(mode="before")
        @classmethod
        def open(cls, data):
            return data["dog"]

    for schema, value in [
        (Pet, {"toys": [{"colour": "red"}]}),
        (Pet, {"name": "Rex", "pups": [{"name": "Ada"}]}),
        (
            {"properties": {"name": {}}, "additionalProperties": {"type": "object"}},
            {"a": {"name": 1}},
        ),
        (Opens, {"dog": {"name": "Rex"}}),
    ]:
        assert parse(json.dumps(value), extract=True, schema=schema).records == [value]


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ("error", {"error": "none found"}),
        ("type, message", {"type": "error", "message": "Disk full", "line": 3}),
        ("type, text", {"type": "text", "text": "Hello"}),
        ("model, response, done bool", {"model": "m", "response": "Hi", "done": True}),
    ],
)
def test_a_reply_with_the_schemas_fields_is_a_record(schema, value):
    text = json.dumps(value)
    for reply in (text, f"[{text}]", f"Here:\n```json\n{text}\n```"):
        result = parse(reply, extract=True, schema=schema)
        assert (result.records, result.end.exit_code) == ([value], 0)
    assert extract(value, schema=schema) == [value]


@pytest.mark.parametrize(
    ("schema", "body"),
    [
        ("error", {"error": {"message": "No key"}}),
        ("answer str?, error bool", {"error": "No key"}),
        ({"properties": {"error": {"type": "object"}}}, {"error": {"message": "No key"}}),
        ("error, file", {"error": "No key"}),
        (
            "type, message, code int",
            {"object": "error", "message": "No key", "type": "x", "code": 1},
        ),
    ],
)
def test_a_providers_error_stays_one_if_the_schema_only_overlaps_it(schema, body):
    result = parse(json.dumps(body), extract=True, schema=schema)
    assert (result.records, result.end.exit_code, result.end.error[:6]) == ([], 4, "No key")


def test_a_body_or_a_transcript_is_still_opened_if_the_schema_only_overlaps_it():
    answer = {"id": "a", "model": "b", "object": "c"}
    choice = {"message": {"content": json.dumps(answer)}, "finish_reason": "stop"}
    body = {"id": "x", "object": "chat.completion", "model": "m", "choices": [choice]}
    assert extract(json.dumps(body), schema="id, model, object") == [answer]
    schema = {"properties": {"id": {}, "choices": {"type": "array"}}}
    assert extract({"id": "x", "choices": [choice]}, schema=schema) == [answer]
    answer = {"t": 1, "type": "a", "text": "b"}
    first = {"t": 0, "format": 1, "type": "text", "text": json.dumps(answer)}
    transcript = json.dumps(first) + '\n{"t": 0, "type": "done"}\n'
    assert extract(transcript, schema="t float, type, text") == [answer]


def test_parse_reads_no_bare_object_so_an_error_body_stays_an_error():
    assert parse('{"detail": "Not Found"}', schema="detail").end.exit_code == 4


REPLY = '[{"dogName": "Rex", "years": 3}, {"dog_name": "Ada", "Age": 9}]'


@pytest.mark.parametrize("model", ["Dog", "Dogs"])
def test_a_value_under_any_alias_lands_in_its_column(model, tmp_path, capfdbinary):
    import openpyxl

    def run(text, *args):
        (tmp_path / "in").write_text(text)
        schema = f"test_fields:{model}"
        return in_process(capfdbinary, "extract", tmp_path / "in", "--schema", schema, *args)

    done = run(REPLY, "--output", "csv")
    assert done.stdout == b"dogName,years\r\nRex,3\r\nAda,9\r\n" and "warning" not in done.stderr
    sheet = openpyxl.load_workbook(io.BytesIO(run(REPLY, "--output", "xlsx").stdout)).active
    assert list(sheet.values) == [("dogName", "years"), ("Rex", 3), ("Ada", 9)]
    assert run(REPLY, "--output", "csv", "--validated").stdout == b"name,age\r\nRex,3\r\nAda,9\r\n"
    assert run('{"dogName": "Bo", "ages": [1]}', "--output", "csv").stdout.endswith(b"Bo,1\r\n")
    assert run(REPLY).records == json.loads(REPLY)
    row = json.dumps({"dog_name": "gold", "years": 0, "reply": REPLY})
    assert run(row, "--field", "reply", "--output", "csv").stdout.split() == [
        b"dog_name,years,dogName,_years",
        b"gold,0,Rex,3",
        b"gold,0,Ada,9",
    ]


def test_ask_takes_a_record_that_has_only_other_names():
    assert [dog.age for dog in ask(lambda _: REPLY, "Go", schema=Dog, tries=1)] == [3, 9]


@pytest.mark.parametrize(
    "schema", [Pets, TypeAdapter(list[Pet]), TypeAdapter(Pet), tuple[Pet, ...], TypeAdapter(Pets)]
)
def test_any_kind_of_list_means_its_elements(schema):
    reply, pets = '[{"name": "Rex", "age": "3"}, {"age": 9}]', [Pet(name="Rex", age=3), Pet(age=9)]
    assert extract(reply, schema=schema) == pets
    assert extract(reply, schema=schema, validated=True) == pets
    assert pickle.loads(pickle.dumps(Extractor(schema=schema)))(reply).records == pets
    assert parse(reply, (), extract=True, schema=schema, partial=True).records[1] == {"age": 9}
    assert parse('{"age": "x"}', extract=True, schema=schema).problems[0].reason[:6] == "/age: "


@pytest.mark.parametrize("element", [Pet, Kennel, Pet | Kennel])
def test_a_list_has_the_json_schema_of_its_element(element):
    assert instructions(list[element]) == instructions(element)


def test_a_lists_validator_sees_each_element():
    result = Extractor(schema=Pets)('[{"name": "stray"}, {"name": "Rex"}]')
    assert (result.records, result.ok) == ([Pet(name="Rex")], False)


@pytest.mark.parametrize(
    ("schema", "reply", "values"),
    [
        (list[str], '["sage", "dill"]', ["sage", "dill"]),
        (list[str], '{"herbs": ["sage"]}', ["sage"]),
        (list[str], "[]", []),
        (list[str], 'I suggest ["sage", "dill"] for it.', ["sage", "dill"]),
        (list[int], "Here:\n[1, 2]\nAs [3] says.", [1, 2]),
        (list[float], "The sizes are: [1.5, 2]\n", [1.5, 2]),
        (RootModel[list[int]], '```json\n[1, "2"]\n```', [1, 2]),
        (TypeAdapter(list[int | None]), "[1, null]", [1, None]),
        (list[list[int]], "[[1], [2, 3]]", [[1], [2, 3]]),
        (list[Literal["low", "high"]], '["High"]', ["high"]),
        (list[datetime.date], '["2030-01-02"]', [datetime.date(2030, 1, 2)]),
    ],
)
def test_a_list_of_values_gives_the_values(schema, reply, values):
    assert extract(reply, schema=schema) == Extractor(schema=schema)(reply).records == values
    assert ask(lambda _: reply, "Go", schema=schema, tries=1) == values


@pytest.mark.parametrize(
    "reply",
    ["See [1]", "[1] Smith, 2020", "[1,000, 2,500]", "```json\n[1,050]\n```", "[[1, 2], [3]]"],
)
def test_what_only_looks_like_a_list_of_numbers_fails(reply):
    result = Extractor(schema=list[int])(reply)
    assert not result.ok and result.records in ([], [1] * reply.startswith("`"))


def test_a_value_is_still_an_object_as_a_record():
    result = parse(block('["sage", 7, {"herb": "dill"}]'), schema=list[str])
    assert (result.records, result.end.counts.invalid) == ([{"value": "sage"}], 2)


@pytest.mark.parametrize("schema", [Annotated[list[Pet], Field(min_length=2)], set[str]])
def test_a_rule_about_the_whole_list_is_refused(schema):
    with pytest.raises(SparkError, match="one at a time"):
        extract("[]", schema=schema)
