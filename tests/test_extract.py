"""`spark extract`: where the answer is, and the five promises on ordinary replies."""

import json
import shlex

import damage
import hypothesis
import pytest
import wild
from hypothesis import given
from hypothesis import strategies as st
from replies import blocks, chunked, objects, soup, written
from support import Result, block, feed, needs_corpus, parse, raw, spark, split

from spark_cli import Parser

A, B = '{"a": 1}', '{"b": 2}'
PRETTY = '{\n  "a": 1\n}'


def extract(text, **options):
    return parse(text, extract=True, **options)


@pytest.mark.parametrize(
    "text",
    [
        f"```JSON5\n{A}\n```",
        f"```\n\n{PRETTY}\n```",
        f"> ```\n> {A}\n> ```",
        f"- {A}",
        f"[TOOL_CALLS][{A}]",
        f"<|START_RESPONSE|>{A}<|END_RESPONSE|>",
        f"<|channel|>commentary to=f <|constrain|>json<|message|>{A}<|call|>",
        f"Use {B} as a model. Mine (in JSON): {PRETTY} Enjoy!",
        f"Here: [\n  {A}\n]",
        f"It is `{A}`.",
        f"See [1] and {{x}}: {A}",
        f"答案：{A}。",
        "<a>{'a': 1,}</a>",
        '{\n  "a": 1}\nThat is all.',
        f"```text\n{A}\n```\n```python\nprint({B})\n```",
        f"```markdown\n```json\n{A}\n```\n```",
        f"x = {{\n  'rows': [\n    {B}\n  ]\n}}\n\n{A}",
        "```js\n{a: 1}\n```",
        f"```json\n###{A}###\n```",
        f"Action: search\nAction Input: {A}",
        f"[CONTENT]\n{A}\n[/CONTENT]",
        f"\\boxed{A}",
        f"```json\n{A}\n",
        f"Title\n=====\n{A}",
        f"Maybe {B}, hmm.</think>So {A} it is.",
        f"\x1b[32m{A}\x1b[0m\x1b[K\n",
    ],
)
def test_the_answer_is_found(text):
    result = extract(text)
    assert (result.records, result.end.exit_code) == ([{"a": 1}], 0)


@pytest.mark.parametrize(
    "text",
    [
        f"rows = [\n{A},\n{B}\n]",
        f"send(\n    {A}\n)",
        f"    return {A}",
        f"merge({A}, f(x), {B})",
        f"// gives {A}",
        f"curl -d '{A}'",
        f"cat <<EOF\n{A}\nEOF",
        "int main()\n{\n}\n",
        "Foo() : x(1)\n{}\n",
        "body\n{\n  color: red;\n}",
        f'"rows": [\n  {A}\n]',
        f"{{name: Ann, address: {A}}}",
        '{\n name: Ann,\n tags: ["a", "b"]\n}',
        f"[{{name: Ann}}, {A}]",
        f"{{1: {A}}}",
        "{12:30} lunch",
        f'Answer: [{{"a" 0}}, {A}]',
        "[{a': 0}, {'a': 1}]",
        f"The form is {{name: {A}}}.",
        "```js\nrun({a: 1})\n```",
        "The primes are [2, 3, 5] and so on.",
        '["a", "b"] is a list.',
        "- [ ] one\n- [x] two",
    ],
)
def test_code_and_prose_give_nothing_and_stay_whole(text):
    result = extract(text)
    assert (result.records, result.prose) == ([], text)
    assert (result.end.exit_code, result.end.counts.malformed) == (1, 0)


@pytest.mark.parametrize(
    "text",
    [
        f'{{"a": {A}}}, "b": 2}}',
        f'So: {{"a": {A}}}, "b": 2}} it is',
        '{"a": "say "} now" ok"}',
        'Here:\n{, "a": 1}',
        f'{{\n  rows": [\n    true,\n    {A}\n  ]\n}}',
        'Here:\n{...\n  "a": 1\n}',
        '{\n  "a": {\n    "b": 1\n  }},\n  "c": 2\n}',
        f'Here: {{"a": oops,\n  "rows": [\n    {A}\n  ]}}',
        f'{{\n"rows": [\n{A},\n{B},\n...\n]\n}}',
        f'```json\n{{"rows": [\n{A},\n{B},\n...\n]}}\n```',
        f"{{\n  'a': 1}},\n  'b': {B}\n}}",
        f'[\n{{\n"rows": [\n{A},\noops\n]\n}}\n]',
    ],
)
def test_no_part_of_a_broken_value_is_a_record(text):
    result = extract(text)
    assert (result.records, result.end.exit_code) == ([], 1)
    assert result.end.counts.malformed


@pytest.mark.parametrize(
    ("text", "values", "code"),
    [
        ("[1, null, [2]]", [1, None, [2]], 0),
        ("<think>Hm.</think>\n```\n[1, 2]\n```\n", [1, 2], 0),
        ("[\n  'a',\n  'b',\n]", ["a", "b"], 0),
        ('Two herbs:\n[\n  "sage",\n  "dill"\n]\nEnjoy.', ["sage", "dill"], 0),
        ("[]", [], 0),
        ("[1, 23", [1], 3),
        ('```json\n["a", "b', ["a"], 3),
        ("```json\n", [], 4),
        ("The primes:\n[2, 3, 5]", [2, 3, 5], 0),
        ("[1,000]", [], 1),
    ],
)
def test_a_list_with_no_objects(text, values, code):
    result = extract(text)
    assert (result.records, result.end.exit_code) == ([{"value": v} for v in values], code)


@pytest.mark.parametrize(
    ("opener", "closer"),
    [
        ("<seed:think>", "</seed:think>"),
        ("[THINK]", "[/THINK]"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
        ("◁think▷", "◁/think▷"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
    ],
)
def test_reasoning_in_each_spelling(opener, closer):
    draft, answer = f"Try\n{block(B)}{closer}", f"\n{block(A)}"
    assert raw(opener + draft + answer).records == [{"a": 1}]
    assert raw(opener + draft[:-2]).end.cause == "cut"
    assert "--last" in raw(draft + answer).problems[0].reason
    assert extract(draft + answer, last=True).records == [{"a": 1}]


@pytest.mark.parametrize("between", ["Close it with `</think>`.", "<think>More?</think>"])
def test_a_closing_tag_that_is_not_alone_withdraws_nothing(between):
    assert extract(f"{A}\n{between}\n{B}").end.exit_code == 0


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (f"{B}\nNo:\n{A}\n\n{A}\n", 2),
        (f"{block('oops')}[{B}]\n[{A}]", 1),
        (f"<a>{A}</a><a>{A}</a>", 2),
    ],
)
def test_last_keeps_one_answer(text, count):
    result = extract(text, last=True)
    assert (result.records, result.end.exit_code) == ([{"a": 1}] * count, 0)


def test_a_wide_word_is_unwrapped():
    assert extract('{"a": "un 한é\x1b[3D\x1b[K\n한é! \x1b[K\nb"}').records == [{"a": "un 한é! b"}]


@pytest.mark.parametrize("word", ["नमस्ते", "น้ำแข็ง"])
def test_a_word_with_marks_is_unwrapped_by_what_is_repeated(word):
    text = f'{{"a": "x {word[:4]}\x1b[2D\x1b[K\n{word} y"}}'
    assert extract(text).records == [{"a": f"x {word} y"}]


def test_what_is_held_is_bounded_and_none_of_it_vanishes(monkeypatch):
    monkeypatch.setattr("spark_cli.reading.chooser.MOST_HELD", 2000)
    parser = Parser(extract=True)
    early = Result(parser.feed("".join(f'So {{"a": {n}}} then.\n' for n in range(50))))
    late = Result(parser.finish())
    assert len(early.records) > 30
    assert (late.end.counts.records + late.end.counts.dropped, late.end.exit_code) == (50, 1)


@pytest.mark.parametrize("text", ["Retrying.\n%s\n%s\n", "```json\n%s\n%s\n```\n"])
def test_an_envelope_that_detection_misses_is_no_record(text):
    result = extract(text.replace("%s", '{"choices": [{"message": {"content": "hi"}}]}'))
    assert (result.records, result.end.exit_code) == ([], 1)
    assert "--from openai" in result.problems[0].reason


def test_an_empty_field_is_not_an_empty_answer():
    assert extract('{"tags": []}', schema="name, tags str[]").end.exit_code == 1
    assert extract('{"dogs": []}', schema="name, tags str[]").end.exit_code == 0


@pytest.mark.parametrize("form", ["%s\n", "```json\n%s\n```\n", "```spark\n%s\n```\n"])
@pytest.mark.parametrize(
    ("wrapper", "path"),
    [
        (f'{{"rows": [{A}], "n": 1}}', "rows"),
        (f'{{"name": "f", "arguments": {A}}}', "arguments"),
        (json.dumps({"id": 7, "function": {"name": "f", "arguments": A}}), "function.arguments"),
    ],
)
def test_the_hint_names_the_path_into_a_wrapper(form, wrapper, path):
    assert extract(form % wrapper, schema="a int").end.hint == f"--items {path}"
    assert extract(form % wrapper, schema="a int", items=path).records == [{"a": 1}]


@pytest.mark.parametrize(
    ("wanted", "string", "value"),
    [
        ({"type": "array", "items": {"type": "integer"}}, '[1, "2"]', [1, 2]),
        ({"anyOf": [{"type": "object"}, {"type": "null"}]}, A, {"a": 1}),
        ({"type": "object"}, "[1]", None),
        ({"type": "string"}, A, A),
    ],
)
def test_json_in_a_string_is_read_where_the_schema_wants_it(wanted, string, value):
    result = extract(json.dumps({"v": string}), schema={"properties": {"v": wanted}})
    assert result.records == ([] if value is None else [{"v": value}])


def test_parse_offers_extract_and_its_hint_works_in_a_shell():
    reply = f'Sure:\n```json\n{{"it\'s": [{A}],}}\n```\n'
    first = spark("parse", "--schema", "a int", input=reply).stderr.splitlines()[-1]
    hint = first.partition("try spark extract, or ")[2]
    assert spark("parse", "--schema", "a int", *shlex.split(hint), input=reply).records == [
        {"a": 1}
    ]


@pytest.mark.parametrize(
    ("text", "why"),
    [("No.", "no JSON answer"), (f'{A}\n{{"a": x}}', "x is not"), ('{"a', "ends inside")],
)
def test_quiet_says_in_one_line_why_it_failed(text, why):
    done = spark("extract", "-q", input=text)
    assert done.code and done.stderr.count("\n") == 1 and why in done.stderr


def test_a_key_that_no_record_has_is_named():
    assert "no record has the --key id" in spark("extract", "--key", "id", input=A).stderr


@needs_corpus
@pytest.mark.parametrize(
    ("name", "right", "silent", "invented"),
    [("replies", 0.99, 0, 0), ("tasks", 0.95, 0, 0), ("habits", 0.96, 2, 3)],
)
def test_real_replies_meet_the_published_score(name, right, silent, invented):
    found = wild.score(wild.replies(name), wild.extract)
    assert found["right"] >= right * found["answered"]
    assert found["silent"] <= silent and found["invented"] <= invented
    assert found["false alarms"] <= 0.015 * found["answered"]


@needs_corpus
@pytest.mark.parametrize("name", wild.SETS)
def test_real_replies_give_the_same_in_small_chunks(name):
    for number, reply in enumerate(wild.replies(name)):
        parse(reply["text"], sizes=[3 + number % 20], extract=True)


# The five promises.

BEFORE = [
    "",
    '<think>\n{"draft": 1}\n</think>',
    "x = {\n  'k': [\n    {\"code\": 1}\n  ]\n}\n\n",
    'Like {"k": 0}.\n',
]
SETTINGS = [
    ("", ""),
    ("Sure:\n", "\nBye."),
    ("```json\n", "\n```"),
    ("```\n", "\n```"),
    ("<answer>", "</answer>"),
    ("1. ", " <eos>"),
]
settings = st.tuples(st.sampled_from(BEFORE), st.sampled_from(SETTINGS))
records = objects.map(lambda value: {"serial": 1, **value})


@given(st.data(), settings, blocks(), soup, soup, st.booleans())
def test_chunks_do_not_matter(data, setting, body, before, after, last):
    start, (opener, closer) = setting
    reply = before + (start + opener + "\n".join(body[0]) + closer).encode() + after
    whole = feed([reply], extract=True, last=last).outcome
    assert feed(data.draw(chunked(reply)), extract=True, last=last).outcome == whole
    assert feed(split(reply, 1), extract=True, last=last).outcome == whole


@given(st.data(), settings, records, st.booleans())
def test_nothing_waits(data, setting, value, in_list):
    start, (opener, _) = setting
    text = data.draw(written(value))
    events = Parser(extract=True).feed(start + opener + (f"[{text}" if in_list else f"{text}\n"))
    assert Result(events).records == [value]


@given(settings, blocks(), st.booleans())
def test_damage_stays_local(setting, body, repair):
    parts, whole, broken = body
    result = feed(
        [setting[0] + "```json\n" + "\n".join(parts) + "\n```"], extract=True, repair=repair
    )
    counts = result.end.counts
    assert counts.malformed + counts.repaired >= min(broken, 1)
    # A line that ends where a value is due may own the object below it.
    if not any(part.rstrip()[-1] in "[,:" for part in parts):
        assert [record for record in result.records if record in whole] == whole
    if not repair:
        assert all(record in whole for record in result.records)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("setting", damage.SETTINGS)
def test_nothing_vanishes(setting, indent):
    """With one bracket lost or doubled, other records never come with exit 0."""
    outcomes = list(damage.outcomes(5 * hypothesis.settings().max_examples, setting, indent))
    assert [reply for reply, outcome in outcomes if outcome == "silent"] == []
    assert sum(outcome == "exact" for _, outcome in outcomes) >= len(outcomes) / 5


@hypothesis.settings(max_examples=hypothesis.settings().max_examples // 5)
@given(st.data(), settings, records, st.booleans(), st.sampled_from(["", "\n"]))
def test_nothing_is_invented_from_a_cut(data, setting, value, in_list, end):
    start, (opener, _) = setting
    text = data.draw(written([value] if in_list else value, (None, 0, 2)))
    for lead in (opener, "Here it is: "):
        for size in range(1, len(text)):
            result = feed([start.replace("Like", "x =") + lead + text[:size] + end], extract=True)
            assert result.records in ([], [value] * in_list)
            assert result.end.exit_code


@given(
    st.data(),
    st.lists(
        st.dictionaries(st.sampled_from("abc"), st.integers(), min_size=1), min_size=2, max_size=4
    ),
)
def test_a_lost_closer_in_indented_json_is_put_back_or_refused(data, parts):
    value = {f"k{n}": {"inner": part, "n": n} for n, part in enumerate(parts)}
    lines = json.dumps(value, indent=2).splitlines()
    at = data.draw(
        st.sampled_from([n for n, line in enumerate(lines) if line.strip() in ("}", "},")])
    )
    lines[at - 1] += "," * lines.pop(at).endswith(",")
    assert extract("```json\n" + "\n".join(lines) + "\n```").records == [value]
