"""The vocabulary, keys and revisions, beyond the tables in cases/."""

import json

import pytest
from support import Result, block, parse, raw

from spark_cli import stream


def lines(*values):
    return block(*map(json.dumps, values))


def test_a_number_becomes_text_and_other_values_are_kept_aside():
    value = {"type": "card", "source": 12, "translation": 2.5, "note": ["x"], "root": "r"}
    assert parse(lines({**value, "use": None})).records == [
        {
            "id": 1,
            "kind": "card",
            "source": "12",
            "translation": "2.5",
            "source_key": "12",
            "fields": {"note": ["x"], "root": "r"},
        }
    ]


@pytest.mark.parametrize("kind", [["a"], 7, "extra"])
def test_an_extra_keeps_any_type(kind):
    assert parse(lines({"type": kind, "note": "x"})).records[0]["type"] == kind


def test_keys_ignore_case_and_spacing_but_not_kind():
    cards = [("card", "Por  favor"), ("card", "POR FAVOR"), ("answer", "por favor")]
    result = parse(lines(*({"type": t, "source": s, "translation": "x"} for t, s in cards)))
    assert [record.get("revises") for record in result.records] == [None, 1, None]


def test_a_record_with_no_source_is_matched_by_its_whole_content():
    notes = [{"note": "a", "x": 1, "y": 2}, {"y": 2, "x": 1, "note": "a"}, {"note": "b"}]
    result = parse(lines(*notes))
    assert [(r["note"], r.get("revises")) for r in result.records] == [("a", None), ("b", None)]


def test_several_keys_and_objects_that_lack_them():
    rows = [{"a": 1, "b": 1}, {"a": 1, "b": 2}, {"a": 1, "b": 1, "v": 0}, {"x": 1}, {"x": 2}]
    result = raw(lines(*rows, rows[-1]), key=["a", "b"])
    assert [record.get("_revises") for record in result.records] == [None, None, 1, None, None]


def test_a_model_cannot_set_the_added_fields_and_its_own_are_kept():
    result = raw(lines({"_id": "x", "_revises": 9}, {"_id": "x", "__id": 1}), key="_id")
    assert result.records == [
        {"_id": 1, "__id": "x", "__revises": 9},
        {"_id": 2, "__id": "x", "___id": 1, "_revises": 1},
    ]
    assert {problem.kind for problem in result.problems} == {"warning"}


@pytest.mark.parametrize(
    ("label", "options"), [("_turn", {"with_turn": True}), ("_file", {"filename": "f"})]
)
@pytest.mark.parametrize("is_own", [True, False])
def test_a_key_may_name_a_label_or_the_models_own_field_of_that_name(label, options, is_own):
    rows = [{label: "x"} if is_own else {} for _ in range(3)]
    rows = [{**row, "a": a, "v": v} for v, (row, a) in enumerate(zip(rows, [1, 2, 1], strict=True))]
    options = {**options, "key": [label, "a"], "raw": True}
    result = parse(lines(*rows), **options)
    assert [record.get("_revises") for record in result.records] == [None, None, 1]
    assert result.end.absent_keys == []
    again = Result(list(stream(lines(*rows[1:]), take_up=result.records[:2], **options)))
    assert again.records == result.records[2:]
