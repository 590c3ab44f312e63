"""Where objects begin and end, and how far damage reaches."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from replies import blocks, values
from support import Result, block, feed, raw, split

from spark_cli import Parser, Record
from spark_cli.jsonio import MAX_BYTES, canonical, dumps
from spark_cli.reading.text import Text

OK = '{"ok": 1}'


def lines_of(result):
    return [problem.line for problem in result.problems]


@pytest.mark.parametrize(
    "broken",
    [
        '{\n"a": 1\n"b": 2\n}',
        '{\n  "a": oops,\n  "b": [\n    {"c": 1}\n  ]\n}',
        '{"a": "two\nlines"}',
        '{"a": 1} and more',
        '{"a": 1},, ',
        "[\n1,\n2\n]",
        '[\n{"a": 1},\n{"a": 2}\n]',
        'data = [\n  {"a": 1}\n]',
        '{"a": "\\q"}',
        '{"a": 01}',
        '{"a": 1e99999999999999999999}',
    ],
)
def test_a_broken_value_is_counted_once_and_costs_nothing_else(broken):
    result = raw(block(OK, broken, OK))
    assert (result.records, lines_of(result)) == ([{"ok": 1}] * 2, [3])


def test_whole_lines_inside_a_broken_object_are_records_if_no_deeper():
    result = raw(block('{"rows": [', OK, '{\n "ok": 2\n}', "]}"))
    assert (result.records, lines_of(result)) == ([{"ok": 1}, {"ok": 2}], [2, 7])


def test_extract_keeps_them_unless_they_are_laid_out_as_parts():
    assert raw(block('{"rows": [', OK, OK), extract=True).records == [{"ok": 1}] * 2
    assert raw(block('{"rows": [', f"{OK},", OK, "..."), extract=True).records == []
    assert raw(block("{", '"rows": [', OK, "..."), extract=True).records == []


def test_text_after_an_object_opens_nothing_for_the_lines_below():
    assert raw(block('{"a": 1}, [', f"{OK},", OK)).records == [{"ok": 1}] * 2
    assert raw(block("{", '"a": 1} [', OK)).records == [{"ok": 1}]


def test_a_deeper_object_after_an_unclosed_one_is_a_part_of_it():
    result = raw(block('{"a": oops,', f"  {OK}", OK))
    assert (result.records, lines_of(result)) == ([{"ok": 1}], [2])


def test_lines_that_fitted_into_an_object_cut_inside_a_string_are_no_records():
    result = raw(f'```spark\n{{"rows": [\n{OK},\n{{"a": "cu\n')
    assert (result.records, lines_of(result), result.end.cause) == ([], [2], "cut")


def test_an_object_before_a_broken_one_on_its_line_is_a_record():
    result = raw(block(f'{OK} {{"a": oops}}'))
    assert (result.records, lines_of(result)) == ([{"ok": 1}], [2])


@pytest.mark.parametrize("digits", ["1" * 19, "-" + "9" * 19, "7" * 30, "3" * 5000])
@pytest.mark.parametrize("options", [{"raw": True}, {"raw": True, "key": "note"}, {}])
def test_an_integer_keeps_every_digit(digits, options):
    for space in (" ", "\n"):
        (record,) = feed([block(f'{{"note": "x",{space}"v": {digits}}}')], **options).of(Record)
        assert digits.encode() in record.json
        assert str(record.data.get("fields", record.data)["v"]) == digits


@pytest.mark.parametrize("number", ["1e400", "0.1234567890123456789012", "1.50", "2E3", "-0.0"])
@pytest.mark.parametrize("options", [{}, {"key": "v"}, {"filename": "f"}, {"repair": True}])
@pytest.mark.parametrize("form", ['{"v": %s}', '{\n"v": %s\n}'])
def test_a_number_is_written_with_every_digit(number, options, form):
    result = raw(block(form % number, form % number), **options)
    assert all(number.encode() in record.json for record in result.of(Record)) and result.records


@pytest.mark.parametrize("options", [{"repair": True}, {"anywhere": True}, {"key": "a"}])
def test_a_key_that_comes_twice_is_malformed_unless_nothing_is_lost(options):
    result = raw(block('{"a": 1, "a": 2}', '{"a": 3, "a": 3}'), **options)
    assert ([record["a"] for record in result.records], lines_of(result)) == ([3], [2])


def test_a_record_is_one_line_even_with_a_return_inside():
    assert raw(block('{"a":\r1}')).of(Record)[0].json == b'{"a":1}'


@pytest.mark.parametrize(("levels", "records"), [(200, 2), (201, 1), (100_000, 1)])
def test_nesting_is_bounded(levels, records):
    result = raw(block('{"v":' * levels + "1" + "}" * levels, OK), sizes=[1000])
    assert len(result.records) == records
    assert [p.reason for p in result.problems] == ["nested deeper than 200 levels"] * (2 - records)


def test_the_deepest_object_can_still_be_written_in_every_form():
    text = block('{"note": "x", "v": ' + "[" * 199 + "]" * 199 + "}")
    assert json.loads(feed([text]).of(Record)[0].json)["note"] == "x"


@pytest.mark.parametrize(("extra", "records"), [(0, 2), (1, 1)])
def test_size_is_bounded(extra, records):
    line = '{"v": "%s"}' % ("x" * (MAX_BYTES - 9 + extra))
    result = raw(block(line, OK), sizes=[1 << 16])
    assert len(result.records) == records
    assert [p.reason for p in result.problems] == ["larger than 16 MiB"] * (2 - records)


def test_a_record_comes_after_many_unclosed_lines():
    result = feed([block(*['{"v": ['] * 1030, '{\n "ok": 1\n}')], raw=True)
    assert (result.records, result.end.counts.malformed) == ([{"ok": 1}], 1030)


@pytest.mark.parametrize("line", ['{"v": [', '{"v": "x', "{'v': {", '{"v": 1,'])
@pytest.mark.parametrize("repair", [False, True])
def test_unclosed_lines_are_read_a_bounded_number_of_times(line, repair, monkeypatch):
    reread, rewind = [], Text.rewind
    monkeypatch.setattr(Text, "rewind", lambda t, to: reread.append(t.offset - to) or rewind(t, to))
    text = block(OK, *[line] * 2000)
    feed(split(text, 300), raw=True, repair=repair)
    assert 0 < sum(reread) < 8 * len(text)


def test_a_reset_drops_unfinished_text_and_remembers_records():
    parser = Parser(raw=True, key="ok")
    events = parser.feed(f'```spark\n{OK}\n{{"ok": 2') + parser.reset()
    result = Result(events + parser.feed("}\n" + block(OK, '{"ok": 3}')) + parser.finish())
    assert [record["ok"] for record in result.records] == [1, 3]
    assert (result.end.counts.duplicates, result.problems, result.prose) == (1, [], "}\n")


@pytest.mark.parametrize(("escape", "character"), [("\\u00e9", "é"), ("\\ud83c", "\ufffd")])
def test_a_long_object_is_read_like_a_short_one(escape, character):
    padding = "x" * (3 << 20)
    (record,) = feed([block(f'{{"a": "{escape}", "b": "{padding}"}}')], raw=True).of(Record)
    assert record.data == json.loads(record.json) == {"a": character, "b": padding}


@given(values, st.booleans())
def test_writing_in_parts_agrees_with_orjson(value, sort):
    assert dumps(value, MAX_BYTES, sort) == dumps(value, 0, sort)
    assert canonical(value, 0) == canonical(value, None)


@given(blocks())
def test_passing_lines_on_unread_agrees_with_reading_them(body):
    parser, text = Parser(raw=True), block(*body[0])
    parser.only_json()
    fast, plain = Result(parser.feed(text) + parser.finish()), feed([text], raw=True)
    assert b"\n".join(fast.outcome[0]) == b"\n".join(plain.outcome[0])
    assert fast.outcome[1:] == plain.outcome[1:]


@pytest.mark.parametrize("indent", [None, 1])
def test_many_shallow_values_are_not_too_deep(indent):
    value = {"rows": [{"a": ["]["]}] * 300}
    assert raw(block(json.dumps(value, indent=indent)), sizes=[50]).records == [value]


def test_no_part_of_an_unindented_object_that_closed_early_is_a_record():
    result = raw(block('{\n"a": [\n{"n": 1}\n],\n"b": 2},\n"c": 3\n}', OK))
    assert (result.records, lines_of(result)) == ([{"ok": 1}], [2])
