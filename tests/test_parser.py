"""The tolerant parser gives what the C decoder does for every valid text, in any chunks."""

import json
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st
from replies import values, written
from support import block, corpus_rows, needs_corpus, split

from spark_cli import Parser
from spark_cli.jsonio import dumps
from spark_cli.reading import parser
from spark_cli.reading.findings import Settings
from spark_cli.reading.text import Text
from spark_cli.reading.values import Values

SETTINGS = [Settings(), Settings(repair=True), Settings(is_data=True)]


def parsed(chunks, settings):
    """The value, its end and its slips, from the parser with no help from the decoder."""
    text = Text()
    text.keep()
    steps = (reader := parser.Parser(text, settings)).read()
    with pytest.MonkeyPatch.context() as patch, pytest.raises(StopIteration) as done:
        patch.setattr(parser, "decode", lambda *_: None)
        for chunk in [*chunks, None]:
            text.add(chunk or "")
            text.has_ended = chunk is None
            next(steps)
    return dumps(done.value.value), text.offset, reader.slips


def agree(source, settings, size):
    """Whether the decoder took the text. It leaves a doubtful escape or key to the parser."""
    if whole := parser.decode(source, 0, settings):
        assert parsed(split(source, size), settings) == (dumps(whole[0]), whole[1], set())
    return bool(whole)


@given(st.data(), values, st.sampled_from(SETTINGS), st.sampled_from([0, 1, 5]))
def test_generated_values(data, value, settings, size):
    source = data.draw(written([value], (None, 0, 2, "\t", "\r" * 70)))
    assert agree(source, settings, size) or "\\" in source


@given(
    st.from_regex(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,30})?([eE][+-]?[0-9]{1,3})?", fullmatch=True)
)
def test_generated_numbers(number):
    assert all(agree(f'{{"a": {number}}}', settings, 1) for settings in SETTINGS)


@pytest.mark.parametrize("settings", SETTINGS)
def test_both_take_the_same_depth(settings):
    assert agree("[" * 200 + "]" * 200, settings, 1)
    assert not parser.decode("[" * 201 + "]" * 201, 0, settings)


@needs_corpus
@pytest.mark.parametrize("settings", SETTINGS)
def test_the_outside_suite(settings):
    sources = [f"[{row['text']}]" for row in corpus_rows("jsontestsuite_y.jsonl")]
    left = [source for source in sources if not agree(source, settings, 1)]
    assert all(len(json.loads(source)[0]) < source.count(":") for source in left)  # A key repeats.


def test_members_are_freed_before_reading_goes_on_when_memory_runs_out(monkeypatch):
    class Member:
        pass

    members, left_at_recovery, recover = weakref.WeakSet(), [], Values.recover

    def store(self, container, key, value):
        container.append(Member())
        members.add(container[-1])
        raise MemoryError

    def count_and_recover(*args):
        left_at_recovery.append(len(members))
        return recover(*args)

    monkeypatch.setattr(parser.Parser, "_store", store)
    monkeypatch.setattr(Values, "recover", count_and_recover)
    reader = Parser()
    for char in block('{"v": [1, 2]}'):
        reader.feed(char)
    assert left_at_recovery == [0]
