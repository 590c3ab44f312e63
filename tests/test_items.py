"""`--items`."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from replies import blocks, objects
from support import Result, block, feed, raw

from spark_cli import Parser


def items(text, path="items", **options):
    result = raw(block(text), items=path, **options)
    return [record["n"] for record in result.records], [p.kind for p in result.problems]


def test_each_element_comes_as_it_closes_from_one_unbroken_line():
    parser = Parser(raw=True, anywhere=True, items="a.b")
    assert Result(parser.feed('{"a": {"b": [{"n": 1')).records == []
    assert Result(parser.feed("}")).records == [{"n": 1}]
    assert Result(parser.feed(', {"n": 2}')).records == [{"n": 2}]
    assert Result(parser.finish()).end.status == "partial"


@given(st.lists(objects, max_size=4), objects, st.sampled_from([None, 0, 2]), st.booleans())
def test_any_valid_list_gives_its_elements(elements, other, indent, fenced):
    text = json.dumps({"before": other, "items": elements, "after": [other]}, indent=indent)
    result = raw(block(text) if fenced else text, items="items", anywhere=True)
    assert (result.records, result.problems) == (elements, [])


@settings(max_examples=settings().max_examples // 3)  # Each example is cut at every byte.
@given(st.lists(objects, max_size=3), st.sampled_from([None, 0, 2]), st.sampled_from(["", "\n"]))
def test_a_cut_list_gives_only_its_finished_elements(elements, indent, end):
    text = json.dumps({"items": elements}, indent=indent)
    for size in range(1, len(text)):
        result = feed([text[:size] + end], raw=True, items="items", anywhere=True, repair=True)
        assert result.records == elements[: len(result.records)]
        assert (result.end.cause, result.end.counts.malformed) == ("cut", 1)


@given(blocks(), st.booleans())
def test_generated_damage_in_a_list_stays_local(body, one_line):
    parts, whole, _ = body
    inner = ",\n".join(re.sub("(?m)^", "  ", part) for part in parts)
    text = f'{{"items": [\n{inner},\n  ...\n]}}'  # The dots stop a cut element from closing.
    records = raw(block(text.replace("\n", "") if one_line else text), items="items").records
    # Only an element has the key serial, which the damage may have touched.
    assert all(re.search("ser|ial", str(list(record))) for record in records if record)
    # A line that ends where a value is due may own the element below it.
    may_own = any(part.rstrip()[-1] in "[,:" for part in parts)
    assert one_line or may_own or [record for record in records if record in whole] == whole


@pytest.mark.parametrize(
    ("text", "kept", "malformed"),
    [
        ('{"items": [{"n": 1}, {"n": oops}, {"n": 3}]}', [1, 3], 1),
        ('{"items": [{"n": 1}, 7, "x", [{"n": 0}], {"n": 3}]}', [1, 3], 3),
        ('{"items": [\n  {"n": 1},\n  {"n": 2,\n  {"n": 3}\n]}', [1, 3], 1),
        ('{"items": [\n  {"n": 1},\n  {"n":\n  {"n": 3}\n]}', [1], 1),
        ('{"items": [\n  {"n": 1},\n  {"n": "x\n  {"n": 3}\n]}', [1, 3], 1),
        ('{"items": [\n  {"n": 1},\n  {"n": 2\n]}', [1], 1),
        ('{"items": [\n  {"n": 1},\n  ...\n  {"n": 3}\n]}', [1, 3], 1),
        ('{"items": [\n  {"n": 1}, "x": {"n": 0}},\n  {"n": 3}\n]}', [1, 3], 1),
        ('{"items": [{"n": 1}, "x": {"n": 0}}, {"n": 3}]}', [1, 3], 1),
        ('{"items": [{"k": [{"n": 0}}, {"n": 0}]}]}', [], 2),
        ('{"items": [{"n": 1}\n{"items": [{"n": 2}]}', [1, 2], 1),
        ('{"items": [{", {"n": 1, "k": [{"\\"": 0}, {"n": 0}]}]}', [], 2),
        ('{"items": [{"n": "a "b" c"}, {"n": 2}]}', [2], 1),
        ('{"items": [\n  {"k":} {"n": 0}},\n  {"n": 2}\n]}', [2], 1),
        ('{"items": [{"n": 1}]} and more', [1], 1),
        ('{"items": [{"n": 1}]', [1], 1),
        ('{"items": [{"n": 1},', [1], 1),
        ('{"other": [{"n": 0}]}', [], 1),
        ('{"items": {"n": 1}}', [1], 0),
        ('{"items": 7}', [], 1),
        ('{"items": [{"n": 1} {"n": 2},]}', [1, 2], 0),
        ('{"items": [{"n": 1}]}\n{"items": [{"n": 2}]}', [1, 2], 0),
    ],
)
def test_damage_in_a_list_is_reported_and_invents_nothing(text, kept, malformed):
    assert items(text) == (kept, ["malformed"] * malformed)


@pytest.mark.parametrize(
    "text",
    [
        '{"items": [{"n": 1}, {"n": 2,}]}',
        '{items: [{"n": 1}, {"n": 2}]}',
        '{"items": [{"n": 1}, /* next */ {"n": 2}]}',
        '{"items": [{"n": 1}, {"n": 2]}',
        '{"items": [\n  {"n": 1,\n  {"n": 2}\n]}',
        '{"items": [{"n": 1}, {"n": 2}]',
        '{"items": [\n  {"n": 1},\n  // next\n  {"n": 2}\n]}',
    ],
)
def test_repair_gives_each_element_once(text):
    assert items(text, repair=True) == ([1, 2], ["repaired"])


def test_problems_keep_their_lines_around_a_list():
    text = block('{\n"items": [\n  {"n": 1},\n  {"n": x}\n]\n}', "oops")
    assert [problem.line for problem in raw(text, items="items").problems] == [5, 8]


def test_an_unfenced_list_may_open_on_a_line_of_its_own():
    result = raw('Here:\n[\n  {"n": 1},\n  {"n": 2}\n]\nDone.', items=".", anywhere=True)
    assert (result.records, result.prose) == ([{"n": 1}, {"n": 2}], "Here:\nDone.")
