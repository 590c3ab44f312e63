"""`Extractor`: many replies with one set of options."""

import pickle

import pytest
from pydantic import BaseModel
from support import TESTS, feed, rows

from spark_cli import Extractor, SparkError


class Dog(BaseModel):
    name: str
    age: int


REX = '{"name": "Rex", "age": 3}'


@pytest.mark.parametrize(
    "reply",
    [
        REX,
        REX.encode(),
        f"Here:\n```json\n{REX}\n```",
        REX.replace("3", '"3"'),
        [REX[:5], REX[5:]],
        {"choices": [{"message": {"content": REX}, "finish_reason": "stop"}]},
    ],
)
def test_a_good_reply_gives_instances(reply):
    result = Extractor(schema=Dog, one=True)(reply)
    assert (result.ok, result.records, result.error) == (True, [Dog(name="Rex", age=3)], None)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (None, "empty"),
        (float("nan"), "empty"),
        (type("NAType", (), {})(), "empty"),
        ("", "empty"),
        ("No \ud83c.", "no JSON answer"),
        ('{"name": "Rex"}', "/age: Field required"),
        (f"[{REX}, {REX.replace('3', '4')}]", "several"),
        (REX[:-3], "ends inside"),
        (b"\xe9. " + REX.encode(), "not UTF-8"),
        (7, "type int"),
        (object(), "type object"),
        ({"a": 1}, "not a known stream"),
    ],
)
def test_a_bad_reply_never_raises(reply, words):
    result = Extractor(schema=Dog, one=True)(reply)
    assert (result.ok, bool(result), result.records) == (False, False, []) and words in result.error


def test_a_wrong_option_raises_at_once():
    with pytest.raises(SparkError, match="`items`"):
        Extractor(items="a..b")


@pytest.mark.parametrize("options", [{}, {"unique": True}, {"key": "a"}, {"filename": "f"}])
def test_each_reply_gives_what_it_would_alone(options):
    read = Extractor(**options)
    for case in rows(TESTS / "cases" / "extract.jsonl") * 2:
        alone, result = feed([case["input"]], extract=True, **options), read(case["input"])
        assert (result.records, result.problems) == (alone.records, alone.problems)
        assert result.end == max(alone.ends, key=lambda end: end.exit_code)


def test_it_and_its_results_can_be_pickled(tmp_path):
    (path := tmp_path / "dog.json").write_text('{"required": ["name"]}')
    sent = [
        pickle.dumps(Extractor(schema=each, one=True)) for each in (path, list[Dog], "name", None)
    ]
    path.unlink()
    for read in map(pickle.loads, sent):
        assert read(REX).ok and not read(f'{REX}\n{{"name": "Ada", "age": 1}}').ok
        assert pickle.loads(pickle.dumps(read("{"))) == read("{")
    assert not pickle.loads(sent[0])('{"a": 1}').ok
