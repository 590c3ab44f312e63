"""Outside suites and real provider bodies, reached through SPARK_CORPUS."""

import json
import os
import re

import pytest
from support import CORPUS, block, corpus_rows, feed, needs_corpus, parse, raw, rows, split
from test_envelopes import has_recorded_text

from spark_cli import Record

pytestmark = needs_corpus

CAPTURES = sorted((CORPUS / "captures").glob("*/*.expected.json")) if CORPUS else []
FORMAT_OF_FOLDER = {"openai-chat": "openai", "openai-responses": "responses", "errors": "openai"}


def test_the_corpus_is_all_there():
    assert len(CAPTURES) == 57
    assert len(corpus_rows("jsontestsuite_y.jsonl")) == 95
    assert len(corpus_rows("commonmark_fences.jsonl")) == 40


@pytest.mark.parametrize("row", corpus_rows("jsontestsuite_y.jsonl"), ids=lambda row: row["name"])
def test_valid_json_survives_as_a_member(row):
    text = f'{{"v": {row["text"]}}}'
    for options in ({}, {"partial": True}, {"repair": True}):
        result = raw(block(text), **options)
        if row["name"] == "y_object_duplicated_key.json" and "repair" in options:
            assert (result.records, result.end.counts.malformed) == ([], 1)
            continue
        assert result.records == [json.loads(text)]
        assert json.loads(result.of(Record)[0].json) == json.loads(text)
        assert not result.problems


# Where spark is more lenient than CommonMark, and the blocks that it finds instead.
MORE_LENIENT = {
    119: [["<"]],  # A lone `>` is the margin of a quote,
    120: [["<"]],
    128: [["aaa", "bbb"]],  # and the end of a quote closes no block.
    239: [["foo"]],
    134: [["aaa"]],  # An opening fence may have any indentation,
    137: [["aaa"]],  # and so may a closing one.
    161: [["int x = 33;"]],  # HTML doesn't hide a fence.
}


@pytest.mark.parametrize("row", corpus_rows("commonmark_fences.jsonl"), ids=lambda r: r["example"])
def test_fences_agree_with_commonmark(row):
    name = re.search(r"(?:`{3,}|~{3,})[ \t]*([^\s`]*)", row["markdown"])[1]
    expected = [found["content"].splitlines() for found in row["blocks"]]
    expected = MORE_LENIENT.get(row["example"], expected)
    # A line that isn't JSON is reported with its text, which shows what is inside the blocks.
    text = (
        row["markdown"] if name else re.sub(r"(`{3,}|~{3,})", r"\1spark", row["markdown"], count=1)
    )
    result = raw(text, fence=name or "spark", from_="text")
    inside = [problem.text for problem in result.problems if problem.kind == "malformed"]
    assert inside == [line.strip() for lines in expected for line in lines if line.strip()]
    assert result.end.counts.blocks == len(expected[:1])  # A later fence has another name.


def test_real_replies_give_all_their_valid_objects():
    replies = sorted((CORPUS / "replies").glob("*.txt"))
    assert len(replies) == len(rows(CORPUS / "replies" / "prompts.jsonl")) == 31
    assert sum(len(raw(path.read_bytes()).records) for path in replies) == 68


def capture(expected):
    stem = expected.name.removesuffix(".expected.json")
    (path,) = (p for p in expected.parent.glob(f"{stem}.*") if p != expected)
    folder = expected.parent.name
    return path, FORMAT_OF_FOLDER.get(folder, folder), json.loads(expected.read_bytes())


@pytest.mark.parametrize("expected", CAPTURES, ids=lambda path: path.name.split(".")[0])
def test_capture_gives_its_text_and_ending(expected):
    path, name, want = capture(expected)
    for options in ({}, {"from_": name}):
        result = parse(path.read_bytes(), sizes=(1, 7, 50), **options)
        assert has_recorded_text(result, want["text"], path.name)
        ending = {None: "complete", "length": "length", "error": "error", "refusal": "error"}
        assert ending[result.end.cause] == want["ending"].replace("tool_use", "complete")
    eager = parse(path.read_bytes(), sizes=(7,), raw=True, anywhere=True, from_=name)
    assert feed(split(path.read_bytes(), 7), raw=True, anywhere=True).outcome == eager.outcome


ENDING = re.compile(
    rb'"finish_?[rR]eason": ?"\w|"type": ?"(message_stop|response.completed)|"done": ?true|\[DONE'
)


@pytest.mark.parametrize("expected", CAPTURES, ids=lambda path: path.name.split(".")[0])
def test_capture_cut_before_its_ending_never_completes(expected):
    """Cuts around every payload's end and at intervals; with SPARK_EVERY_CUT, at every byte."""
    path, name, _ = capture(expected)
    body = path.read_bytes()
    ending = ENDING.search(body)
    last = ending.end() if ending else len(body.rstrip())
    near = (match.end() + step for match in re.finditer(rb"}\r?\n", body) for step in range(-2, 3))
    cuts = range(last) if os.environ.get("SPARK_EVERY_CUT") else {*near, *range(0, last, 97)}
    for cut in (cut for cut in cuts if cut < last):
        assert feed([body[:cut]], from_=name).end.status != "completed", cut
