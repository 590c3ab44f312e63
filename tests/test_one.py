"""`--one`: exactly one record is due from each reply."""

import pytest
from support import parse, spark

from spark_cli import Parser, Reset, SparkError, extract

A, B = '{"a": 1, "b": 2}', '{"a": 3, "b": 4}'


@pytest.mark.parametrize(
    ("reply", "records", "code", "counts"),
    [
        (A, 1, 0, {}),
        (f"[{A}]", 1, 0, {}),
        (f'{A}\n{{"b": 2, "a": 1}}', 1, 0, {"duplicates": 1}),
        (f"{B}\n<answer>{A}</answer>", 1, 0, {}),
        (f"{A}\n{B}\n{A}", 0, 1, {"dropped": 2, "duplicates": 1}),
        (f'{A}\n{{"a": "x", "b": 0}}', 0, 1, {"dropped": 1, "invalid": 1}),
        (f'{A}\n{{"a": ', 0, 4, {"dropped": 1, "malformed": 1}),
        (f"{A}\n</think>\nI can't say.", 0, 1, {"warnings": 1}),
        ("[]", 0, 1, {"warnings": 1}),
        ("No idea.", 0, 1, {"warnings": 1}),
    ],
)
def test_none_or_several_write_nothing(reply, records, code, counts):
    result = parse(reply, extract=True, one=True, schema="a int, b int")
    assert (result.records, result.end.exit_code) == ([{"a": 1, "b": 2}] * records, code)
    assert {name: getattr(result.end.counts, name) for name in counts} == counts


def test_the_record_waits_for_the_end_and_a_reset_withdraws_it():
    parser = Parser(extract=True, one=True)
    assert "record" not in [event.event for event in parser.feed(f"{A}\nMore words.\n")]
    assert extract([f"{B}\nHm.\n", Reset(), A], one=True) == [{"a": 1, "b": 2}]


def test_last_picks_the_answer_first():
    assert extract(f"{B}\nNo, wait:\n{A}", one=True, last=True) == [{"a": 1, "b": 2}]


def test_the_error_says_what_was_due():
    for reply, words in ((f"[{A}, {B}]", "has several"), ("[]", "has none")):
        done = spark("extract", "-q", "--one", input=reply)
        assert (done.code, done.stdout) == (1, b"")
        assert f"one record is due, but the reply {words}" in done.stderr


@pytest.mark.parametrize("other", [{"key": "a"}, {"partial": True}, {"extract": False}])
def test_options_that_mean_nothing_beside_it(other):
    with pytest.raises(SparkError, match="`one`"):
        Parser(**{"extract": True, "one": True, **other})
