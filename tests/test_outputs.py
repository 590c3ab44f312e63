"""CSV, the table, the prose file, and what a problem carries."""

import csv
import io
import json
import signal
import sqlite3

import pytest
from support import SAMPLES, block, parse, shell, spark
from terminal import Terminal

AWKWARD = ['say "hi", ok', "two\r\nlines\n", "출구 改札", "=1+1", "-x", " @y", "\tz", ""]


def read_csv(done):
    return list(csv.reader(io.StringIO(done.stdout.decode(), newline="")))


def line(n, source, translation, **more):
    return json.dumps(
        {"type": "line", "n": n, "source": source, "translation": translation, **more}
    )


def test_csv_reads_back_whole(tmp_path):
    reply = json.dumps(
        [{"=text": text, "n": -1.5, "v": [{"a": None}], "b": True} for text in AWKWARD]
    )
    done = spark("extract", "--output", "csv", input=reply)
    texts = AWKWARD[:3] + ["'" + text for text in AWKWARD[3:-1]] + [""]
    expected = [[text, "-1.5", '[{"a":null}]', "true"] for text in texts]
    assert read_csv(done) == [["'=text", "n", "v", "b"], *expected]
    (tmp_path / "out.csv").write_bytes(done.stdout)
    assert shell("sqlite-utils insert db t out.csv --csv --silent", tmp_path).code == 0
    stored = [row[0] for row in sqlite3.connect(tmp_path / "db").execute("select * from t")]
    assert [text.replace("\r", "") for text in stored] == [text.replace("\r", "") for text in texts]


def test_without_a_schema_the_columns_are_all_the_keys_even_of_many_rows():
    reply = block(*[json.dumps({"a": "x" * 100})] * 50_000, '{"b": null, "c": 1}')
    table = read_csv(spark("parse", "--raw", "--output", "csv", input=reply))
    assert (table[0], table[-1], len(table)) == (["a", "b", "c"], ["", "", "1"], 50_002)


def test_with_a_schema_rows_stream_and_a_field_with_no_column_is_named():
    with Terminal("spark extract -q --schema 'a int' --output csv | cat") as terminal:
        terminal.send('{"a": 1, "b": 2}\n')
        terminal.wait_for("a\n1")
        assert "no column for b" in terminal.text
    assert (
        spark("extract", "--schema", "a, b", "-H", "--output", "csv", input="[]").stdout
        == b"a,b,_file\r\n"
    )


def test_every_field_of_the_vocabulary_has_a_column():
    flags = ("--about", "x", "--target-language", "en", "--output", "csv")
    done = spark("parse", "-q", *flags, SAMPLES / "menu.txt")
    assert (len(read_csv(done)), done.stderr) == (10, "")


def test_the_final_table_has_revisions_in_place_and_gaps():
    reply = block(
        line(1, "매표소", "Ticket"),
        "oops",
        line(3, "出口", "Exit", note="east"),
        line(1, "매표소", "Tickets"),
    )
    table = (
        shell('spark parse -q --output table <<<"$R"', R=reply, COLUMNS="80")
        .stdout.decode()
        .splitlines()
    )
    assert [row.split() for row in table[::2]] == [
        ["#", "source", "translation", "remarks"],
        ["1", "매표소", "Tickets"],
        ["3", "出口", "Exit", "east"],
    ]
    assert "malformed, line 3" in table[3]
    current = shell('spark parse -q <<<"$R" | spark current --table', R=reply, COLUMNS="80")
    assert current.stdout.decode().splitlines() == table[:3] + table[4:]


def test_a_narrow_table_hides_no_field():
    record = {f"field{n}": f"value{n}" for n in range(9)}
    table = shell(
        'spark extract -q --output table <<<"$R"', R=json.dumps(record), COLUMNS="40"
    ).stdout.decode()
    assert all(word in table for pair in record.items() for word in pair)
    assert max(map(len, table.splitlines())) < 40


@pytest.mark.parametrize("flags", ["", "-q", "2>/dev/null"])
def test_the_live_table_fills_in_and_a_revision_replaces_its_row(flags):
    with Terminal(f"spark parse --partial --output table {flags}") as terminal:
        terminal.send('```spark\n{"type": "line", "n": 1, "source": "매표소", "translation": "Tic')
        terminal.wait_for("Tic▍")
        terminal.send('k"}\noops\n' + line(1, "매표소", "Tickets") + "\n")
        terminal.wait_for("Tickets\n╌╌ malformed")
        terminal.send("```\n")
        assert (terminal.finish(), terminal.text.count("매표소")) == (1, 1)


@pytest.mark.parametrize("columns", [40, 120])
def test_more_rows_than_the_screen_and_ctrl_c_leave_each_row_once(columns):
    with Terminal("exec spark parse --output table", columns, lines=12) as terminal:
        terminal.send(
            "```spark\n" + "".join(line(n, f"改札{n}口", f"출구{n}번") + "\n" for n in range(250))
        )
        terminal.wait_for("출구249번")
        assert "245 above" in terminal.text and len(terminal.text.splitlines()) <= 12
        terminal.child.send_signal(signal.SIGINT)
        terminal.wait_for("interrupted")
        assert terminal.finish() == 130
        assert [row.split()[-1] for row in terminal.text.splitlines()[2:-1]] == [
            f"출구{n}번" for n in range(250)
        ]


@pytest.mark.parametrize(
    ("no_color", "colours"), [("", {"blue", "green", "default"}), ("1", {"default"})]
)
def test_json_on_a_terminal_is_coloured(no_color, colours):
    with Terminal("spark extract -q", NO_COLOR=no_color) as terminal:
        terminal.send('{"a": "null: \\""}')
        terminal.finish()
        assert terminal.text == '{"a": "null: \\""}'
        assert {cell.fg for cell in terminal.rows[0]} == colours


@pytest.mark.parametrize("target", ["prose", ">(cat >prose)"])
def test_the_prose_file_has_only_the_last_attempts_prose(target, tmp_path):
    texts = ["First.\n", None, f"<think>Hm</think>**Hi** \x1b\n{block('{}')}Bye"]
    events = [
        {"type": "text", "text": text} if text else {"type": "stream_reset"} for text in texts
    ]
    (tmp_path / "saved").write_text("\n".join(map(json.dumps, [*events, {"type": "done"}])))
    assert shell(
        f"spark parse --raw --chunk-size 9 --prose {target} saved; wait $!", tmp_path
    ).records == [{}]
    assert (tmp_path / "prose").read_text() == "**Hi** \x1b\nBye"


def test_a_problem_carries_its_object_and_every_fault():
    value = {"a": "x" * 300, "b": [0] * 50}
    (invalid,) = parse(block(json.dumps(value)), schema="a int, b str[]").problems
    assert invalid.as_dict()["data"] == value
    assert [error.split(":")[0] for error in invalid.errors] == [
        "/a",
        *(f"/b/{n}" for n in range(19)),
    ]
    assert parse(block(json.dumps(value))).problems[0].data == value
