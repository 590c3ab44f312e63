"""Text that arrives in bulk takes fast paths, and must give what single bytes do."""

import json
import random

import damage
import pytest
from hypothesis import given
from hypothesis import strategies as st
from replies import blocks, soup
from support import Result, feed, split
from test_envelopes import chunk, piece, sse

from spark_cli import Parser
from spark_cli.sources.formats import openai

ODD_LINES = ["", "{}", r'{"a": "\frac12"}', '{"choices": [{"message": {}}]}', 'So: {"serial": 9}']


@given(blocks(), st.lists(st.sampled_from(ODD_LINES), max_size=3), st.randoms(), st.booleans())
def test_unfenced_lines(body, odd_lines, rng, only_json):
    lines = [*body[0], *odd_lines, *['{"serial": 0}'] * 3]
    rng.shuffle(lines)
    reply = "\n".join(lines).encode()
    parser = Parser(extract=True, from_="text")
    if only_json:
        parser.only_json()
    fast = Result(parser.feed(reply) + parser.finish())
    plain = feed(split(reply, 1), extract=True, from_="text")
    assert b"\n".join(fast.outcome[0]) == b"\n".join(plain.outcome[0])
    assert fast.outcome[1:] == plain.outcome[1:]


@given(blocks(), st.sampled_from([", ", ",\n  ", ",\n"]), soup, st.sampled_from(["", "```json\n"]))
def test_the_elements_of_a_list(body, comma, more, opener):
    reply = f"{opener}[{comma[1:]}{comma.join(body[0] * 2)}\n]".encode() + more
    assert feed([reply], extract=True).outcome == feed(split(reply, 1), extract=True).outcome


@pytest.mark.parametrize("seed", range(4))
def test_real_shaped_answers_with_a_damaged_bracket(seed):
    rng = random.Random(seed)
    for _ in range(40):
        text = damage.damaged(rng, damage.answer(rng, rng.choice([None, 2]))[1])
        reply = (rng.choice(rng.choice([*damage.SETTINGS.values()])) % text).encode()
        assert feed([reply], extract=True).outcome == feed(split(reply, 1), extract=True).outcome


TEXT = chunk(content='{"a": 1}\n')
EVENTS = [
    *[sse(TEXT)] * 6,
    sse(chunk(content="\ud83c")),
    sse(chunk(content="\udf3f", reasoning="Hm")),
    sse(chunk("length", content="x")),
    sse(chunk("stop")),
    sse(piece("{}", "f")),
    sse(piece('{"a": 2}')),
    sse({"id": "c", "choices": [{"text": "x", "finish_reason": "stop"}]}),
    sse(chunk(id="d", content="x")),
    sse({**TEXT, "usage": {"prompt_tokens": 1}}),
    sse({**TEXT, "error": "no"}),
    sse({**TEXT, "object": "error"}),
    sse({**TEXT, "choices": [{"index": 1, "delta": {"content": "x"}}]}),
    sse({**TEXT, "choices": ["x"]}),
    sse(chunk(content=[{"text": "x"}])),
    f"event: chunk\n{sse(TEXT)}",
    f"event: error\n{sse(TEXT)}",
    f"data: {json.dumps(TEXT)}\n",
    'data: {"id":\n\n',
    ": ping\n\n",
    "data: [DONE]\n\n",
]


@given(st.lists(st.sampled_from(EVENTS), max_size=12))
def test_the_deltas_of_a_stream(events):
    body = (sse(TEXT) * 3 + "".join(events)).encode()
    fast = feed([body], extract=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(openai.Reader, "only_text")
        assert fast.outcome == feed(split(body, 1), extract=True).outcome


@pytest.mark.parametrize("closer", ["</think>", "</THINK>", "◁/think▷", "AssistantFinal"])
def test_a_closer_with_no_opener_in_any_letter_case(closer):
    reply = f'Maybe {{"a": 1}} will do.{closer} [x]\n{{"a": 2}}\n'.encode()
    whole = feed([reply], extract=True)
    assert whole.records == [{"a": 2}]
    assert whole.outcome == feed(split(reply, 1), extract=True).outcome


@pytest.mark.parametrize("shift", range(-12, 4))
def test_a_closer_at_the_edge_of_a_piece_of_reasoning(shift):
    thought = "é<" * 100 + "x" * ((1 << 16) - 207 + shift)
    reply = f'<think>{thought}</think>{{"a": 2}}\n'.encode()
    whole = feed([reply], extract=True)
    assert whole.records == [{"a": 2}]
    assert whole.outcome == feed(split(reply, 7), extract=True).outcome


def test_a_long_number_among_whole_lines_stays_exact():
    values = [{"n": 1}, {"n": 10**30 + 1}, {"n": 3}] * 3
    reply = "".join(f"{json.dumps(value)}\n" for value in values)
    assert feed([f"```spark\n{reply}```\n".encode()], raw=True).records == values
