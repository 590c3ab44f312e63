"""`--repair`: what it mends, and what it must refuse."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from replies import objects, written
from support import block, feed, raw

MENDED = [
    ('{"a": [1, 2,],}', {"a": [1, 2]}, "trailing comma"),
    ('{"a": 1 "b": ["x" "y"]}', {"a": 1, "b": ["x", "y"]}, "missing comma"),
    ('{\n  "a": 1\n  "b": 2\n}', {"a": 1, "b": 2}, "missing comma"),
    ("{'a': 'it\\'s', 'b': 'it's \"so\"'}", {"a": "it's", "b": 'it\'s "so"'}, "single quotes"),
    ("{“a”: “x”, ‘b’: ‘y’}", {"a": "x", "b": "y"}, "curly quotes"),
    ('{a: 1, 이름: "x", b-c: 2}', {"a": 1, "이름": "x", "b-c": 2}, "bare key"),
    ('{"a": True, "b": None}', {"a": True, "b": None}, "the value True"),
    ('{"a": tru, "b": fals, "c": nul}', {"a": True, "b": False, "c": None}, "the value tru"),
    ('{"a": 1} // done', {"a": 1}, "comment"),
    ('{\n  "a": "x", # it\'s {\n  "b": 2\n}', {"a": "x", "b": 2}, "comment"),
    ('{"a": "x\n  y\n"}', {"a": "x\n  y\n"}, "raw newline"),
    ('{"a": "say "hi", then go", "b": 1}', {"a": 'say "hi", then go', "b": 1}, "stray"),
    ('{"a": "he said "no""}', {"a": 'he said "no"'}, "stray"),
    ('{"a": "the "End," they say"}', {"a": 'the "End," they say'}, "stray"),
    ('{"a": """say "hi"\n"""}', {"a": 'say "hi"\n'}, "triple quotes"),
    ('{"a": "a 5" nail"}', {"a": 'a 5" nail'}, "stray"),
    ('{"a": "C:\\Users\\me"}', {"a": "C:\\Users\\me"}, "bad escape"),
    ('{"a": -02, "b": 0., "c": .0}', {"a": -2, "b": 0.0, "c": 0.0}, "the value"),
    ('{"a": 4_250_000, "b": 2.5 ml, "c": 80%}', {"a": 4250000, "b": "2.5 ml", "c": "80%"}, "80%"),
    ('{1: {"a": 1}}', {"1": {"a": 1}}, "bare key"),
    ('{"a": 12", "b": 1}', {"a": 12, "b": 1}, "stray quote"),
    ('{a:<|"|>say "x"<|"|>}', {"a": 'say "x"'}, "Gemma"),
    ('{"a": "x”, "b": ["y”], "c”: 1}', {"a": "x", "b": ["y"], "c": 1}, "curly quotes"),
    ('{"a": "say “x”, “y”", "b": "5”, ",}', {"a": "say “x”, “y”", "b": "5”, "}, "trailing comma"),
    ('{"a": "es ist „nass", sagt er", "b": 1}', {"a": 'es ist „nass", sagt er', "b": 1}, "stray"),
    ('{"a": "„nass“", "b": "„x",}', {"a": "„nass“", "b": "„x"}, "trailing comma"),
    ('{"a": [{"b": [1}]], "c": 2}', {"a": [{"b": [1]}], "c": 2}, "swapped"),
    ('{"a": [{"b": 1]}, "c": 2}', {"a": [{"b": 1}], "c": 2}, "swapped"),
    ('{"a": [{"b": 1}}, {"b": 2}]}', {"a": [{"b": 1}, {"b": 2}]}, "closer"),
    (r'{"a\_b": "x\_y\tz"}', {"a_b": "x_y\tz"}, "bad escape"),
    (r'{"a": "x\_y"}', {"a": "x_y"}, "bad escape"),
    ('{\n  "a": {"b": 1, "c": 2}\n', {"a": {"b": 1, "c": 2}}, "closer"),
    ('{"a": [{"b": 1, {"b": 2}]}', {"a": [{"b": 1}, {"b": 2}]}, "closer"),
    ('{"a": [{]}', {"a": [{}]}, "closer"),
    ('{"a": ["x]}', {"a": ["x"]}, "unclosed string"),
    ('{"a": [{"b": 1], "c": 2}', {"a": [{"b": 1}], "c": 2}, "closer"),
    ('{"a": {"b": 1}', {"a": {"b": 1}}, "closer"),
    ('{"a": 1}}', {"a": 1}, "closer"),
    ('{"a": " x\\n", "b": "\\ud83c\\udf3f",}', {"a": " x\n", "b": "🌿"}, "trailing comma"),
    ('{"a": 123456789012345678901234567890,}', {"a": 123456789012345678901234567890}, "comma"),
    ('{"a": [1}, "b": 2}', {"a": [1], "b": 2}, "a list closed with }"),
    (r'{"a": "\sqrt{2} \times 3\nSo"}', {"a": "\\sqrt{2} \\times 3\nSo"}, "bad escape"),
    (r'{"a": "\(x\)", "b": "\frac12\tend"}', {"a": r"\(x\)", "b": "\\frac12\tend"}, "bad escape"),
    (r'{"a": "\(x \ne y\)\ne = 2"}', {"a": "\\(x \\ne y\\)\ne = 2"}, "bad escape"),
    (r'{"a": "C:\Program Files\new\t.txt"}', {"a": r"C:\Program Files\new\t.txt"}, "bad escape"),
    (r'{"a": "\fA\bB",}', {"a": "\fA\bB"}, "trailing comma"),
    (r'{"a": "\b\d+\b"}', {"a": r"\b\d+\b"}, "bad escape"),
    (r'{"a": "\frac12",}', {"a": r"\frac12"}, "bad escape"),
    (r'{"a\_b": "x\n\tend"}', {"a_b": "x\n\tend"}, "bad escape"),
    ('{"a":\xa01，"b"：2}', {"a": 1, "b": 2}, "full-width"),
    ('{{"a": 1}}', {"a": 1}, "braces around"),
    ('{a="x", "b" = 2}', {"a": "x", "b": 2}, "= in place"),
    ('{\n  "a": {"b": [1,\n    2],\n  "c": 3\n}', {"a": {"b": [1, 2]}, "c": 3}, "closer"),
    ('{\n "a": {\n  "b": {\n   "c": 1\n },\n "d": 2\n}', {"a": {"b": {"c": 1}}, "d": 2}, "closer"),
    ('[{"a": 1}, {"a": 2}]', [{"a": 1}, {"a": 2}], "list of objects"),
]

REFUSED = [
    '{"a": 1 2}',
    '{"a": [1 000]}',
    '{"a": [1,000]}',
    '{"a": [1,, 2]}',
    '{"a": }',
    '{"a", "b": 1}',
    '{"a": hello}',
    '{"a": NaN}',
    '{"a": 1/3}',
    '{"a": t}',
    '{"a": [1, ...]}',
    '{"a": 1,',
    '{"a": [',
    '{"a":',
    '{"a": 1,250}',
    '{"a": +1}',
    '{"a": ["苹果"、"香蕉"]}',
    '{"a": ["x"; "y"]}',
    '{"a": ["x""y"]}',
    "{'a': ['x', y']}",
    '{"a": [{{"k": 1}]}',
    '{"a": "x, b: 1}',
    '{"a": 1, "a": 2,}',
    '{"a": ["x", "y", "b": 1}',
    '{"a": {"b": 1, "c": 2}',
    '{"a": {"b": {"c": 1, "d": 2}, "e": 3}',
    '{"a": [[1, 2, [3]]}',
    '{\n"a": {\n"b": 1,\n"c": 2\n}',
    '{"a": {"b": {"c": 1}}, "d": 2}}',
    '{"a": "x"]}',
    '{"a": "never clos',
    '{"a": "use {x}',
    '{"a": "x, "b": "y"}',
    '{"a": "x" + "y"}',
    '{"a": "x"+y+"z"}',
    '{"a": "x" "y", "b": 1}',
    '{"a": {"b": 1}}, "c": 2}',
    '{"a": [1，000]}',
    '{"zip": 00501}',
    '{\n  "a": {\n    "b": [\n      1\n  },\n  "c": 2\n}}',
    '{"a": {"b": 1 // note }, "c": 2}',
    "{'a': '\\x41'}",
    "{“a: 1, “b”: 2}",
    '{"a": 1} and {"b": 2}',
    '[{"a": 1}, 2]',
    '# {"a": 1}',
]


@pytest.mark.parametrize(("text", "value", "slip"), MENDED)
def test_a_plain_slip_is_mended_and_reported_at_its_line(text, value, slip):
    result = raw(block(text), repair=True, strict=True)
    assert json.dumps(result.records) == json.dumps(value if isinstance(value, list) else [value])
    ((kind, line, reason),) = [(p.kind, p.line, p.reason) for p in result.problems]
    assert (kind, line, result.end.exit_code) == ("repaired", 2, 0)
    assert slip in reason
    assert raw(block(text)).records == []


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\boxed{3} or \frac{1}{2}", r"\boxed{3} or \frac{1}{2}"),
        (r"2 \times 3\nSo six", "2 \\times 3\nSo six"),
        (r"C:\temp\new\report.txt", r"C:\temp\new\report.txt"),
        (r"so $x \neq 0$ and $f: A \to B$", r"so $x \neq 0$ and $f: A \to B$"),
        (r"$\tan x$, $2\tau$, $\nu = 3$", r"$\tan x$, $2\tau$, $\nu = 3$"),
        (r"cd C:\temp", r"cd C:\temp"),
        (r".\build\new", r".\build\new"),
        (r"src\test\run.py", r"src\test\run.py"),
        (r"Solve for x:\nfirst \frac12", "Solve for x:\nfirst \\frac12"),
        (r"Option C:\n\tnone", "Option C:\n\tnone"),
        (r"one\rtwo\nthree", "one\rtwo\nthree"),
        (r"\bcat\b", r"\bcat\b"),
        (r"Solve:\n$$\ne^x = 2\n$$", "Solve:\n$$\ne^x = 2\n$$"),
        (r"$5\tan apple \ne.g. $6", "$5\tan apple \ne.g. $6"),
        (r"A:\tno\nB:\tno\nC:\tyes\r\nok", "A:\tno\nB:\tno\nC:\tyes\r\nok"),
        (r"\\text{x} and \\frac12", r"\text{x} and \frac12"),
        (r"One.\nTwo.\tThree.\tandem", "One.\nTwo.\tThree.\tandem"),
        (r"Q:\nwhy\nA:\nbecause", "Q:\nwhy\nA:\nbecause"),
    ],
)
def test_backslashes_in_valid_json_are_judged_in_each_string(written, meant):
    result = raw(block(f'{{"a": "{written}", "b": "x\\ny"}}'), repair=True)
    assert result.records == [{"a": meant, "b": "x\ny"}]
    assert result.end.counts.repaired == (meant != json.loads(f'"{written}"'))


@pytest.mark.parametrize("text", REFUSED)
def test_a_guess_or_a_loss_is_refused(text):
    result = raw(block(text, '{"ok": 1}'), repair=True)
    assert result.records == [{"ok": 1}]
    assert [problem.kind for problem in result.problems] == ["malformed"]


@given(st.data(), objects)
def test_a_valid_object_is_never_changed(data, value):
    text = block(data.draw(written(value)))
    assert feed([text], raw=True, repair=True).outcome == feed([text], raw=True).outcome


@given(objects)
def test_a_trailing_comma_costs_no_data(value):
    text = json.dumps({"v": value})[:-1] + ",}"
    assert feed([block(text)], raw=True, repair=True).records == [{"v": value}]


@pytest.mark.parametrize("text", [text for text, value, _ in MENDED if isinstance(value, dict)])
@pytest.mark.parametrize("end", ["", "\n"])
def test_no_prefix_of_a_mendable_object_becomes_another_record(text, end):
    (whole,) = raw(block(text), repair=True).records
    for size in range(1, len(text)):
        assert feed([f"```spark\n{text[:size]}{end}"], raw=True, repair=True).records in (
            [],
            [whole],
        )


def test_a_wrapper_whose_rows_are_not_indented_is_one_record():
    result = raw(block('{"rows": [', '{"v": 1},', '{"v": 2},', "]}"), repair=True)
    assert (result.records, result.end.exit_code) == ([{"rows": [{"v": 1}, {"v": 2}]}], 0)
