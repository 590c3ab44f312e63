"""Schemas as the providers' requests have them, and the short syntax's longer names."""

import json

import pytest
from support import block, parse

from spark_cli import Parser, SparkError

AGE = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}
FORMAT = {"type": "json_schema", "json_schema": {"name": "dog", "strict": True, "schema": AGE}}


def fitting(schema, *objects, **options):
    return parse(block(*map(json.dumps, objects)), schema=schema, **options).records


@pytest.mark.parametrize(
    "wrapper",
    [
        FORMAT,
        {"model": "m", "response_format": FORMAT},
        {"text": {"format": {"type": "json_schema", "name": "dog", "schema": AGE}}},
        {"output_config": {"format": {"type": "json_schema", "schema": AGE}}},
        {"model": "m", "format": AGE},
        {"name": "save", "inputSchema": AGE, "outputSchema": {"type": "object"}},
        {"name": "save", "description": "Saves", "input_schema": AGE},
        {"tools": [{"type": "function", "function": {"name": "save", "parameters": AGE}}]},
        {"toolSpec": {"name": "save", "inputSchema": {"json": AGE}}},
        {"toolConfig": {"tools": [{"toolSpec": {"inputSchema": {"json": AGE}}}]}},
        json.dumps([{"name": "save", "input_schema": AGE}]),
        {"generationConfig": {"responseMimeType": "application/json", "responseSchema": AGE}},
        {"response_mime_type": "application/json", "response_json_schema": AGE},
        {"tools": [{"functionDeclarations": [{"name": "save", "parametersJsonSchema": AGE}]}]},
    ],
)
def test_a_wrapper_is_opened(wrapper):
    assert fitting(wrapper, {"colour": "red"}, {"age": 3}) == [{"age": 3}]


@pytest.mark.parametrize(
    ("document", "advice"),
    [
        ({"name": "string"}, "it has only name; list the fields"),
        ({"title": "string", "description": "string"}, "any object"),
        ({"items": [{"name": "Rex"}]}, "any object"),
        ({"age": {"type": "integer"}}, "properties"),
        ({"type": "object", "age": {"type": "integer"}}, "properties"),
        ({"response_format": {"type": "json_object"}}, "any object"),
        ({"$defs": {"Dog": AGE}}, "any object"),
        ({"type": "function", "function": {"name": "save"}}, "any object"),
        ({"tools": [{"input_schema": AGE}] * 2}, "has 2 tools; give only one"),
    ],
)
def test_a_document_that_would_check_nothing_is_refused(document, advice):
    with pytest.raises(SparkError, match=advice):
        Parser(schema=document)


@pytest.mark.parametrize(
    "document", [{}, {"type": "object"}, {"$schema": "http://json-schema.org/draft-07/schema#"}]
)
def test_a_schema_may_accept_anything_on_purpose(document):
    assert fitting(document, {"a": 1}) == [{"a": 1}]


@pytest.mark.parametrize(
    ("node", "good"),
    [
        ({"type": "integer"}, 1),
        ({"type": ["integer", "boolean"]}, True),
        ({"type": "STRING", "enum": ["a", "b"]}, "a"),
        ({"anyOf": [{"type": "integer"}, {"type": "boolean"}]}, 1),
        ({"allOf": [{"$ref": "#/$defs/age"}]}, {"age": 1}),
    ],
)
def test_nullable_allows_null_and_nothing_more(node, good):
    schema = {"properties": {"a": {**node, "nullable": True}}, "$defs": {"age": AGE}}
    before = json.dumps(schema)
    assert fitting(schema, {"a": None}, {"a": good}, {"a": "z"}) == [{"a": None}, {"a": good}]
    assert json.dumps(schema) == before


def test_nullable_among_the_components_of_openapi():
    dog = {"properties": {"a": {"type": "integer", "nullable": True}}}
    schema = {"$ref": "#/components/schemas/Dog", "components": {"schemas": {"Dog": dog}}}
    assert fitting(schema, {"a": None}, {"a": "z"}) == [{"a": None}]


def test_names_and_values_that_look_like_keywords_stay():
    value = {"type": "STRING", "nullable": True}
    fields = {"nullable": {"type": "BOOLEAN"}, "min_items": {"const": value}}
    schema = {"type": "OBJECT", "properties": fields}
    good = {"nullable": True, "min_items": value}
    assert fitting(schema, good, {"nullable": 1}, {"min_items": 1}) == [good]


@pytest.mark.parametrize("settings", [{}, {"by_alias": True, "exclude_none": True}])
def test_a_schema_dumped_by_google_genai(settings):
    from google.genai.types import Schema

    size = Schema(type="INTEGER", format="enum", enum=["1", "2"])
    fields = {
        "sizes": Schema(type="ARRAY", items=Schema(ref="#/defs/size"), min_items=1),
        "tag": Schema(any_of=[Schema(type="STRING"), Schema(type="NUMBER")], nullable=True),
    }
    schema = Schema(type="OBJECT", properties=fields, required=["sizes"], defs={"size": size})
    good = {"sizes": [2], "tag": None}
    bad = [{"sizes": []}, {"sizes": [3]}, {"sizes": [1], "tag": True}, {}]
    assert fitting(schema.model_dump_json(**settings), good, *bad) == [good]


def test_the_short_syntax_takes_json_schemas_names():
    good = {"a": "x", "b": 1, "c": 1.5, "d": [True]}
    bad = [{**good, name: None} for name in good] + [{**good, "b": 1.5}]
    assert fitting("a string, b integer, c number, d boolean[]", good, *bad) == [good]


@pytest.mark.parametrize("extract", [False, True])
def test_a_date_must_be_a_real_day(extract):
    days = [{"on": day} for day in ("2025-04-02", None, "2025-02-30", "2/4/2025", 20250402)]
    assert fitting("on date?", *days, extract=extract) == days[:2]
