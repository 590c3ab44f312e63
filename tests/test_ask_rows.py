"""`spark ask --field`, and what came with it."""

import json
from pathlib import Path

import pytest
from support import rows, spark
from terminal import Terminal
from test_ask import ASK, VIA, calls, n
from test_rows import as_csv, lines

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


def ask(table, *flags):
    Path("t").write_bytes(table.encode())
    return spark(*ASK, "--field", "text", "t", *flags)


def test_each_row_is_one_document_and_the_model_sees_only_its_field():
    table = [
        {"id": "007", "text": f"Hello,\ndoc1: {n(1)}"},
        {"id": "008", "text": " "},
        {"id": "009", "text": f"doc2: {n(2)} ; {n(3)}"},
    ]
    done = ask(as_csv(table), "--jobs", "2")
    assert done.records == [{**table[at], "n": k} for at, k in [(0, 1), (2, 2), (2, 3)]]
    assert calls(1)[0]["prompt"].startswith(f"Hello,\ndoc1: {n(1)}\n\n")
    assert "007" not in calls(1)[0]["prompt"]
    assert (done.code, done.stderr) == (
        0,
        "spark: completed: 3 rows, 1 blank row not asked, 3 records, 0 malformed\n",
    )


def test_several_fields_go_by_name():
    done = ask(lines({"text": None, "doc1": n(1), "tags": ["a"]}), "--field=doc1", "--field=tags")
    assert calls(1)[0]["prompt"].startswith(f'doc1: {n(1)}\ntags: ["a"]\n\n') and done.code == 0


def test_a_misspelled_field_costs_no_call():
    done = ask(lines(*[{"text": f"doc1: {n(1)}", "title": "x"}] * 3), "--field", "titel")
    assert (done.code, calls(1)) == (2, [])
    assert done.stderr == "t: error: no row has the field titel; the columns are text, title\n"


def test_one_asks_again_for_exactly_one_and_rejects_have_the_reply():
    table = [{"text": f"doc1: {n(1)} ; {n(2)} | {n(3)}"}, {"text": "doc2: []"}]
    done = ask(lines(*table) + '{"text": \n', "--one", "--tries", "2", "--rejects", "r")
    assert (done.records, done.code) == ([{**table[0], "n": 3}], 4)
    assert "with exactly one object" in calls(1)[1]["prompt"]
    assert "[]" not in calls(1)[0]["prompt"]
    none, damaged = rows("r")
    assert (none["text"], none["_reply"]) == ("doc2: []", "[]\n") and "has none" in none["_error"]
    assert (damaged["_row"], damaged["_line"]) == ('{"text":', 3)
    assert "partial: 2 of 3 rows failed, 1 record" in done.stderr
    assert "by cause: 1 with no answer, 1 unreadable" in done.stderr


@pytest.mark.parametrize("removed", [None, "_error"])
def test_a_damaged_row_fails_again_when_the_rejects_are_run(removed):
    ask("text,id\ndoc1: No.,1\na,b,c\n", "--one", "--tries", "1", "--rejects", "r")
    again = [{name: cell for name, cell in row.items() if name != removed} for row in rows("r")]
    done = ask(lines(*again), "--one", "--tries", "1", "--rejects", "r2")
    assert (done.records, done.code) == ([], 4)
    assert [row.get("_row") for row in rows("r2")] == [None, "a,b,c"]


def test_rejects_name_a_line():
    Path("a").write_text("\ndoc1: No.\n")
    spark(*ASK, "--each-line", "--tries", "1", "--rejects", "r", "a")
    ((error, *others),) = map(dict.values, rows("r"))
    assert "no JSON answer" in error and others == ["No.\n", "a", 2]


def test_a_resumed_row_gets_its_present_columns():
    script = f"doc1: {json.dumps({'n': 1, '_n': 2})}"
    first = ask(as_csv([{"n": "old", "gone": "x", "text": script}]), "--log", "log")
    assert first.records == [{"n": "old", "gone": "x", "text": script, "__n": 1, "_n": 2}]
    table = [{"text": f"doc2: {n(5)}", "new": "a"}, {"text": script, "new": "b"}]
    expected = [{**table[0], "n": 5}, {**table[1], "n": 1, "_n": 2}]
    assert ask(as_csv(table), "--log", "log").records == expected
    size = Path("log").stat().st_size
    assert ask(lines(*table), "--log", "log").records == expected
    assert Path("log").stat().st_size == size
    table[1]["new"] = expected[1]["new"] = "c"
    assert ask(as_csv(table), "--log", "log").records == expected == spark("current", "log").records
    assert (len(calls(1)), len(calls(2))) == (1, 1)
    table[0]["text"] += " "  # The model sees no difference.
    table[1]["text"] = f"doc1: {n(9)}"
    assert [record["n"] for record in ask(as_csv(table), "--log", "log").records] == [5, 9]
    assert (len(calls(1)), len(calls(2))) == (2, 1)


def test_the_current_view_has_no_row_twice_once_rows_have_moved():
    table = [{"text": f"doc{k}: {n(k)}"} for k in (1, 2, 3)]
    for kept in (table, table[1:], [{"text": ""}, table[2]], table):
        assert ask(lines(*kept), "--log", "log").records == spark("current", "log").records
    assert [len(calls(k)) for k in (1, 2, 3)] == [1, 1, 1]


def test_a_damaged_row_fails_again_in_the_rejects_and_an_unread_table_is_exit_2():
    assert ask("text,id\ndoc1: No.,1\na,b,c\n", "--rejects", "r", "--tries", "1").code == 4
    assert "1 unreadable" in ask(Path("r").read_text(), "--tries", "1").stderr
    assert ask("text,id\na,b,c\n", "gone").code == 2


def test_one_is_another_question():
    table = lines({"text": f"doc1: {n(1)} ; {n(2)} | {n(3)}"})
    assert len(ask(table, "--log", "log").records) == 2
    assert [record["n"] for record in ask(table, "--log", "log", "--one").records] == [3]


@pytest.mark.parametrize("flags", [[], ["--each-line"], ["--field", "text"]])
def test_a_document_in_another_encoding(flags):
    Path("t").write_bytes(
        f"{'text' * ('--field' in flags)}\ndoc1: {n(1)} ; café\n".encode("cp1252")
    )
    refused = spark(*ASK, "t", *flags)
    assert refused.code == 2 and "--encoding" in refused.stderr and not calls(1)
    assert spark(*ASK, "t", *flags, "--encoding", "cp1252").code == 0
    assert "café" in calls(1)[0]["prompt"]


def test_each_line_means_nothing_for_a_table():
    done = ask("text\n", "--each-line")
    assert done.code == 2 and "each row is a document already" in done.stderr


def test_a_terminal_shows_the_total_and_the_time_left(tmp_path):
    scripts = [f"doc1: sleep 0.6 ; {n(1)}", f"doc2: await go ; {n(2)}"]
    Path("t").write_text(lines(*({"text": each} for each in scripts)))
    command = f"cd {tmp_path}; spark ask --schema 'n int' --field text Count t >/dev/null"
    with Terminal(command, SPARK_VIA=VIA) as terminal:
        terminal.wait_for("━━━━━····· 50% 1 of 2 settled, 0:00:")
        Path("go").touch()
        assert (
            terminal.finish() == 0
            and terminal.text == "✓ completed: 2 rows, 2 records, 0 malformed"
        )
