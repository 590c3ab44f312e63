"""The five promises in the README, over generated replies with generated damage."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from replies import blocks, chunked, objects, option_sets, soup, written
from support import Result, block, feed, split

from spark_cli import Parser


@given(st.data(), blocks(), soup, soup, option_sets)
def test_chunks_do_not_matter(data, body, before, after, options):
    reply = before + b"\n" + block(*body[0]).encode() + after
    whole = feed([reply], **options).outcome
    assert feed(data.draw(chunked(reply)), **options).outcome == whole
    assert feed(split(reply, 1), **options).outcome == whole


@given(st.sampled_from([b"", b"```spark\n", b'```spark\n{"items": [']), soup, option_sets)
def test_chunks_do_not_matter_for_any_text(start, text, options):
    reply = start + text
    assert feed(split(reply, 1), **options).outcome == feed([reply], **options).outcome


@given(blocks())
def test_nothing_waits(body):
    parts, whole, _ = body
    parser, seen, may_be_inside = Parser(raw=True), [], False
    parser.feed("```spark\n")
    for part in parts:
        seen += Result(parser.feed(part + "\n")).records
        value = next((v for v in whole if is_text_of(part, v)), None)
        if value and not may_be_inside:
            assert seen[-1] == value
        if value is None and part.rstrip()[-1] in ":[,":
            may_be_inside = True
        elif value:
            may_be_inside = False


def is_text_of(text, value):
    try:
        return json.loads(text) == value
    except ValueError:
        return False


@given(blocks())
def test_damage_stays_local(body):
    parts, whole, _ = body
    assert feed([block(*parts)], raw=True).records == whole


@settings(max_examples=settings().max_examples // 2)  # Each example is cut at every byte.
@given(st.data(), st.lists(objects, min_size=1, max_size=3), option_sets)
def test_nothing_is_invented_from_a_cut(data, values, options):
    """No prefix of an object becomes a record, with or without the newline that llm adds."""
    options["items"] = None
    *before, last = [data.draw(written(value, (None, 0, 2))) for value in values]
    head = "```spark\n" + "".join(f"{text}\n" for text in before)
    for size in range(1, len(last)):
        for end in ("", "\n"):
            result = feed([head + last[:size] + end], **options)
            assert result.records == values[:-1]
            assert result.end.cause == "cut"


@given(blocks())
def test_nothing_vanishes(body):
    parts, whole, broken = body
    result = feed([block(*parts, *parts)], raw=True, key="serial")
    counts = result.end.counts
    assert (counts.records, counts.duplicates) == (len(whole), len(whole))
    assert counts.malformed == len(result.problems) >= 2 * broken
    line = 2
    for part in parts:
        if not any(is_text_of(part, value) for value in whole):
            assert line in [problem.line for problem in result.problems]
        line += part.count("\n") + 1


@given(blocks(), soup)
def test_fast_paths_agree_with_walking_every_byte(body, more):
    """Under `partial`, single bytes are walked as they come, and no line is taken whole."""
    reply = block(*body[0]).encode()[:-4] + more
    walked = feed(split(reply, 1), raw=True, partial=True)
    assert feed([reply], raw=True).outcome == walked.outcome
