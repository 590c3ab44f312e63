"""`--partial`."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from replies import chunked, objects, written
from support import block, feed, grows, split


def partials(text, size=1, **options):
    result = feed(["```spark\n", *split(text, size)], raw=True, partial=True, **options)
    return [(partial.data, partial.open) for partial in result.partials]


@given(st.data(), objects, st.booleans())
def test_values_only_grow_and_end_at_the_record(data, value, as_item):
    text = data.draw(written(value))
    reply = block(f"[{text}]" if as_item else text).encode()
    for chunks in (split(reply, 1), data.draw(chunked(reply))):
        result = feed(chunks, raw=True, partial=True, items="." if as_item else None)
        shown = [partial.data for partial in result.partials]
        assert result.records == [value]
        assert all(grows(old, new) for old, new in pairwise(shown))
        assert shown[-1:] in ([], [value])


def test_each_change_is_shown_and_nothing_half_written():
    assert partials('{"a/b": "x\\n", "n": [12, true]}') == [
        ({}, None),
        ({"a/b": ""}, "/a~1b"),
        ({"a/b": "x"}, "/a~1b"),
        ({"a/b": "x\n"}, "/a~1b"),
        ({"a/b": "x\n"}, None),
        ({"a/b": "x\n", "n": []}, None),
        ({"a/b": "x\n", "n": [12]}, None),
        ({"a/b": "x\n", "n": [12, True]}, None),
    ]


@pytest.mark.parametrize(
    ("text", "strings"),
    [
        (r"\ud83c\udf3f", ["", "🌿"]),
        (r"\\ud83c", ["", "\\", *(r"\ud83c"[:n] for n in range(2, 7))]),
    ],
)
def test_half_a_surrogate_pair_is_never_shown(text, strings):
    assert [data["a"] for data, pointer in partials(f'{{"a": "{text}') if pointer] == strings


def test_fields_yet_to_come_are_null_at_every_depth():
    city = {"properties": {"name": {}, "size": {}}}
    schema = {
        "properties": {"cities": {"items": {"$ref": "#/$defs/city"}}, "year": {}},
        "$defs": {"city": {"anyOf": [city, {"type": "null"}]}},
    }
    shown = partials('{"cities": [{}, {"name": "Ku', schema=schema)
    assert shown[0] == ({"cities": None, "year": None}, None)
    cities = [{"name": None, "size": None}, {"name": "Ku", "size": None}]
    assert shown[-1] == ({"cities": cities, "year": None}, "/cities/1/name")


def test_a_problem_comes_between_a_withdrawn_value_and_the_next():
    events = feed(split(block('{"a": "x"', '{"b": "y"}'), 1), raw=True, partial=True).events
    names = [event.event for event in events]
    assert events[names.index("problem") - 1].data == {"a": "x"}
    assert events[names.index("problem") + 1].data == {}


def test_the_total_size_of_the_values_is_linear():
    def cost(count):
        text = json.dumps({"rows": ["some words"] * count})
        return sum(len(data.get("rows", ())) for data, _ in partials(text, size=4))

    assert cost(7000) < 11 * cost(700)
