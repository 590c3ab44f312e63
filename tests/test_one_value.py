"""The fast path for a whole reply gives what a `Parser` does, or gives nothing."""

import json
import random

import damage
import pytest
import wild
from replies import FRAGMENTS
from support import TESTS, feed, needs_corpus, rows

from spark_cli.one_value import read_one_value
from spark_cli.options import Options

OPTIONS = [
    {},
    {},
    {"repair": False, "strict": True},
    {"last": True, "from_": "text"},
    {"one": True},
    {"unique": True, "fence": "json"},
    {"schema": {"type": "object", "maxProperties": 2}},
]
WORDS = r"""Sure|Here it is|so|the|Answer:|x =|return|=>|,|.|:|(|)|1)|{|}|[|]|{x}|[1]|[1, 2]|[0, 1)
|\frac{a}{b}|\[|\]|{a: 1}|{'a': 1}|["a"]|{}|"|'|"a":|"a": 1,|`|``|//|/*|- |1. |> |# |**|<|>|<b>|</b>
|<answer>|</answer>|<tool_call>|</tool_call>|<think>|</think>|</x:think>|[THINK]|<|end|>|◁|é|出口|“|：
|[emotion:glad]|data:|event: x|id|<html>|analysis|final|assistantfinal|Thinking...|json|<<EOF|$|_"""
PIECES = [*WORDS.replace("\n", "").split("|"), "<|end|>", "\n", "\n", "\n\n", "\t", "    ", "\xa0"]
FORMS = [
    *[form for forms in damage.SETTINGS.values() for form in forms],
    "```json\n%s\n```",
    "```JSON\n\n%s\n\n```\n",
    "<think>{}\n</think>\n%s",
    "<think>a</think>```json\n%s\n```",
    "<answer>\n%s\n</answer>",
    " %s",
    "Let me think that over. " * 25 + "\n%s",
]
IN_STRINGS = ["\n", "\n\n", "\t", "\\(", "\\frac", "\\'", "\\\\", "\n{", "\n}", "\n```", '"', "”"]
ODD_VALUES = [
    '{"error": "none"}',
    '{"type": "text", "text": "x"}',
    '{"choices": [{"message": {"content": "{}"}}]}',
    '[{"usageMetadata": {}}]',
    '{"a": "..."}',
    '[{"a": 1}, {"a": 1}, 2]',
    '[{"a": 1}, {"a": 1}]',
    '{\n  "a": {\n    "b": 100000000000000000000001 }}',
    '{"a": "\\ud83c", "b": "\\frac12"}',
]


def agrees(reply, **options):
    """Whether the fast path took the reply."""
    if answer := read_one_value(reply, Options(extract=True, **options)):
        records, _, end = answer
        plain = feed([reply], extract=True, **options)
        expected = (json.dumps(plain.records), plain.problems, plain.ends)
        assert (json.dumps(records), [], [end]) == expected, (reply, options)
    return bool(answer)


def generated(rng):
    def prose():
        pieces = rng.choices(
            rng.choice([PIECES] * 4 + [FRAGMENTS]), k=rng.choice([0, 0, 1, 2, 3, 6])
        )
        words = rng.choice(["", " "]).join(pieces)
        return rng.choice(["", "", "Well, then\n"]) + words + rng.choice(["", "\n", "\n", "\n\n"])

    text = damage.answer(rng, rng.choice([None, 0, 2]))[1]
    if (how := rng.random()) < 0.1:
        text = damage.damaged(rng, text)
    elif how < 0.2:
        text = rng.choice(ODD_VALUES)
    for _ in range(rng.randint(1, 3) * (how > 0.7)):
        word = rng.choice(damage.WORDS)
        text = text.replace(word, word + rng.choice(IN_STRINGS), 1)
    reply = prose() + rng.choice(FORMS) % text + rng.choice(["", "\n"]) + prose()
    at = rng.randrange(len(reply))
    return reply[:at] + rng.choice(PIECES) + reply[at:] if rng.random() < 0.2 else reply


@pytest.mark.parametrize("seed", range(4))
def test_generated_replies_whole_and_damaged(seed):
    rng = random.Random(seed)
    assert sum(agrees(generated(rng), **rng.choice(OPTIONS)) for _ in range(3000)) > 100


def test_edits_that_the_fast_path_still_takes():
    """Most edits make it give up, so this keeps only those that don't, and piles them up."""
    rng, options, taken = random.Random(0), Options(extract=True), 0
    values = ['{"a": 1}', '{\n  "a": "x"\n}', '[{"a": {}}, {"b": [2]}]']
    pieces = [*PIECES, *FRAGMENTS, " " * 300, "w " * 150, "\x0c", "\u2028"]
    for _ in range(2000):
        reply = rng.choice(FORMS) % rng.choice(values)
        for _ in range(rng.randint(1, 12)):
            at = rng.choice([0, len(reply), rng.randrange(len(reply))])
            edited = reply[:at] + rng.choice(pieces) + reply[at:]
            reply = edited if read_one_value(edited, options) else reply
        taken += agrees(reply, **rng.choice(OPTIONS))
    assert taken > 500


def test_the_cases():
    inputs = [row["input"] for path in (TESTS / "cases").glob("*.jsonl") for row in rows(path)]
    assert sum(agrees(text, **options) for text in inputs for options in OPTIONS)


@needs_corpus
@pytest.mark.parametrize("options", OPTIONS[1:], ids=lambda options: " ".join(options))
def test_every_real_reply(options):
    replies = [*wild.replies(), *wild.replies("tasks"), *wild.replies("habits")]
    assert sum(agrees(reply["text"], **options) for reply in replies) > 500
