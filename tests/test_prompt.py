"""`spark prompt`."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from replies import characters
from support import parse

from spark_cli import prompt
from spark_cli.schema import Checking, load_schema


def record(**fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


def shown(schema):
    """The example records in a prompt, each of which must fit the schema."""
    result = parse(
        prompt.system_prompt("spark", load_schema(schema, Checking())), schema=schema, sizes=()
    )
    assert not result.end.counts.rejected
    return result.records


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ({"enum": ["low", "high"]}, "low"),
        ({"type": ["null", "integer"], "exclusiveMinimum": 0}, 1),
        ({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}, 0.5),
        ({"anyOf": [{"type": "boolean"}, {"type": "integer"}]}, True),
        ({"type": "array", "prefixItems": [{"type": "integer"}, {"type": "string"}]}, [0, "<v>"]),
        ({"type": "string", "format": "date"}, "2000-01-31"),
        ({"type": "string", "maxLength": 2}, "<v"),
        ({"$ref": "#size"}, 0),
    ],
)
def test_the_one_example_is_true_to_the_schema(field, value):
    schema = {**record(v=field), "$defs": {"x": {"$anchor": "size", "type": "integer"}}}
    assert shown(schema) == [{"v": value}]


def test_a_union_at_the_root_shows_each_branch():
    schema = {"oneOf": [record(kind={"const": name}) for name in ("cat", "dog")]}
    assert shown(schema) == [{"kind": "cat"}, {"kind": "dog"}]


def test_a_recursive_schema_gives_a_short_example():
    link = {"anyOf": [{"$ref": "#"}, {"type": "null"}]}
    schema = record(
        name={"type": "string"},
        left=link,
        right=link,
        more={"type": "array", "items": {"$ref": "#"}},
    )
    assert shown(schema) == [{"name": "<name>", "left": None, "right": None, "more": []}]


def test_no_example_is_better_than_a_false_one():
    assert shown(record(code={"type": "string", "pattern": "^[A-Z]{3}$"})) == []


@given(
    st.text(characters)
    | st.sampled_from(["\x7f\x92\x85", "a\u2028 b\ufeff\uffff", json.dumps("$x")])
)
def test_a_template_is_valid_yaml_for_any_text(text):
    assert yaml.safe_load(prompt.template("prompt", text)) == {"prompt": text.replace("$", "$$")}
