"""Which text is a block, which is prose, and which is reasoning."""

import pytest
from support import Result, block, parse, raw

from spark_cli import Parser

A = '{"a": 1}'
B = '{"b": 2}'


@pytest.mark.parametrize(
    "text",
    [
        f"        ```spark\n        {A}\n        ```\n",
        f"\t```spark\n\t{A}\n\t```\n",
        f"- ```spark\n  {A}\n  ```\n",
        f"1. Here:\n\n   ```spark\n   {A}\n   ```\n",
        '> > ```spark\n> > {\n> >   "a": 1\n> > }\n> > ```\n',
        f"> ```spark\n{A}\n```\n",
        f"```spark\n{A}```\n",
        f"```spark {A} ```",
        '```spark {\n"a": 1\n}\n```\n',
        f"Here: ```spark{A}```\n",
        f"Here: ~~~spark\f\n{A}\n~~~\n",
        f"Here: ~~~spark\n{A}\n~~~\n",
        f"```spark {{lines=1}}\n{A}\n```\n",
        f"```spark\n```json\n{A}\n```\n```\n",
        f"````spark\n{A}\n`````\n",
        f"Code: ```python\nx = 1\n```\n{block(A)}",
        f"I would use ```python\n{block(A)}",
        f"```python\n'''\n    ```\n'''\n```\n{block(A)}",
        f"```x``` is inline code.\n{block(A)}",
        f"> ```python\n> never closed\n{block(A)}",
    ],
)
def test_bent_fences_count(text):
    result = raw(text)
    assert result.records == [{"a": 1}]
    assert not result.problems


@pytest.mark.parametrize(
    "text",
    [
        f"Open a ```spark block and write\n{A}\n",
        f"Write ```spark {A}``` to do it.\n",
        f"Use `spark` or ```spark```\n{A}\n",
        f"Use ```x``` spark\n{A}\n",
        f"```sparkle\n{A}\n```\n",
        "- 1. > ``\n~~\n[\n",
    ],
)
def test_mentions_are_prose_and_come_through_whole(text):
    result = raw(text)
    assert (result.records, result.prose) == ([], text)
    assert result.problems[-1].reason.startswith("the reply has no spark block")


@pytest.mark.parametrize("outer", ["````", "```", "~~~"])
def test_a_quoted_block_is_prose_and_the_next_is_read(outer):
    quoted = f"{outer}markdown\n{block(A)}{outer}\n"
    result = raw(quoted + block(B))
    assert (result.records, result.prose) == ([{"b": 2}], quoted)
    assert [(problem.kind, problem.line) for problem in result.problems] == [("skipped", 3)]


@pytest.mark.parametrize("between", ["", "\r\r]\n", "\f]\n"])
def test_json_after_a_quoted_block_is_still_prose(between):
    assert raw(f"```text\n{block()}{between}{A}\n").records == []


def test_a_doubled_fence_does_not_hide_the_next_block():
    result = raw(f"```spark\n```json\n{A}\n```\n```\nMore.\n{block(B)}")
    assert (result.records, result.end.exit_code) == ([{"a": 1}, {"b": 2}], 0)


def test_a_block_that_is_never_closed_is_a_cut():
    result = raw(f"Hi.\n```spark\n{A}\n")
    assert (result.records, result.end.cause, result.end.exit_code) == ([{"a": 1}], "cut", 3)


def test_backticks_after_a_brace_inside_a_cut_string_close_nothing():
    result = raw('```spark\n{"tip": "end with }```\n', repair=True)
    assert (result.records, result.end.cause) == ([], "cut")


@pytest.mark.parametrize(
    ("fed", "shown"),
    [
        ("Hello wor", "Hello wor"),
        ("Use `ls` an", "Use `ls` an"),
        ("Here: ``", "Here: "),
        ("Here: ```spa", "Here: "),
        ("A ```spark block", "A ```spark block"),
        ("Hi [emo", "Hi "),
        ("Hi [ex", "Hi [ex"),
        ("<thi", ""),
        ("<b>", "<b>"),
        ("- one", "- one"),
    ],
)
def test_only_a_possible_fence_or_tag_is_held_back(fed, shown):
    assert Result(Parser().feed(fed)).prose == shown


@pytest.mark.parametrize(
    ("text", "prose", "emotion"),
    [
        ("Hi. [emotion:smile]\n", "Hi. \n", "smile"),
        (f"Hi.[emotion:calm]\n{block(A)}", "Hi.\n", "calm"),
        ("[emotion:smile] is a tag.", "[emotion:smile] is a tag.", None),
        ("[emotion:a][emotion:b]", "[emotion:a]", "b"),
        ("Cut [emotion:smi", "Cut [emotion:smi", None),
    ],
)
def test_an_emotion_tag_that_ends_the_prose_is_split_off(text, prose, emotion):
    result = parse(text)
    assert (result.prose, result.end.emotion) == (prose, emotion)


def test_reasoning_gives_no_records_but_its_lines_count():
    result = raw(f"\n<THINKING>\n{block(A)}</thinking>\n{block('oops', B)}")
    assert (result.records, result.reasoning) == ([{"b": 2}], "\n" + block(A))
    assert result.problems[0].line == 8


def test_a_reply_cut_inside_its_reasoning_fails():
    assert raw(f"<think>{block(A)}").end.status == "failed"


def test_a_think_tag_later_in_the_reply_is_prose():
    assert raw(f"Use <think>\n{block(A)}").records == [{"a": 1}]


def test_a_bad_byte_ends_the_run_and_the_records_above_it_stand():
    result = raw(b'```spark\n{"a": 1}\n{"a": "x\xffy"}\n{"a": 3}\n```\n')
    assert (result.records, result.end.exit_code) == ([{"a": 1}], 2)
    assert "line 3" in result.end.error and "--encoding" in result.end.error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_bom_decides_the_encoding(encoding):
    text = "Hé 🌿\n" + block('{"a": "出口🌿"}')
    assert raw(("\ufeff" + text).encode(encoding), encoding="cp1252").outcome == raw(text).outcome


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_bom_and_other_line_ends_give_the_same_as_clean_text(ending):
    text = f"Hi\n{block(A, 'oops')}Bye\n"
    assert raw("\ufeff" + text.replace("\n", ending)).outcome == raw(text).outcome


def test_a_line_separator_ends_no_line():
    assert raw(block('{"a": "x\u2028y\x85"}')).records == [{"a": "x\u2028y\x85"}]


@pytest.mark.parametrize(
    "text",
    [
        f"Sure.\n```json\n{A}\n```\nDone.\n",
        f"Sure.\n```\n{A}\n```\nDone.\n",
        f"Sure.\n{A}\nDone.\n",
        'Sure.\n  {\n"a":\n1\n}\nDone.\n',
    ],
)
def test_anywhere_reads_other_json(text):
    result = raw(text, anywhere=True)
    assert (result.records, result.prose, result.problems) == ([{"a": 1}], "Sure.\nDone.\n", [])
    assert raw(text).records == []


def test_anywhere_leaves_links_and_code_alone():
    text = f"[a link](x)\n```python\nx = 1\n{A}\n```\n"
    result = raw(text, anywhere=True)
    assert (result.records, result.prose) == ([], text)


def test_anywhere_goes_back_to_prose_after_a_broken_object():
    result = raw(f'{{"a": 1\nSorry.\n{block(B)}', anywhere=True)
    assert (result.records, result.prose) == ([{"b": 2}], "Sorry.\n")
    assert [problem.line for problem in result.problems] == [1]


@pytest.mark.parametrize(
    ("text", "options", "hint"),
    [
        (block(A), {}, "--raw"),
        (f"```json\n{A}\n```\n", {}, "--anywhere --raw"),
        (f"So {A} it is.", {"raw": True}, "--anywhere"),
        ("```json\n[{'a': 1}]\n```", {"raw": True}, "--anywhere --repair"),
        (block(f'{{"my rows": [{A}], "n": 1}}'), {"schema": "a int"}, "--items 'my rows'"),
        (block(f'{{"rows": [{A}]}}'), {"raw": True, "items": "row"}, "--items rows"),
        (block('{"a": oops}'), {"raw": True}, None),
        (f"{A}\n", {"raw": True}, "--anywhere"),
        (block(f"[{A}]"), {"raw": True}, "--items ."),
        (block(f'{{"rows": [{A}]}}'), {}, "--items rows --raw"),
        (block(f'{{"rows": [{A}]}}'), {"schema": "a int"}, "--items rows"),
        (block('{"a": 1,}'), {"raw": True}, "--repair"),
        (block('{"a": "1"}'), {"schema": "a int"}, "--repair"),
        ("Just prose.", {}, None),
        (block(A, "{,}"), {"raw": True}, None),
    ],
)
def test_when_nothing_came_out_the_helpful_flag_is_named(text, options, hint):
    assert parse(text, **options).end.hint == hint
