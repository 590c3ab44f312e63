"""Every row that goes in comes out once, however it fares and however the run ends."""

import csv
import io
import json
import os
import random
import signal
import socket
import zipfile
from itertools import product
from pathlib import Path

import openpyxl
import pytest
from support import rows, shell, spark, start
from terminal import until
from test_rows import A, as_csv, lines

pytestmark = pytest.mark.usefixtures("in_a_new_folder")

# A row's text is what the model says of it, unless it is one of these words.
MODEL = """read -r text; echo >>calls
case $text in
crash) exit 1;;
quota) echo insufficient_quota >&2; exit 1;;
INT|TERM) kill -s $text $PPID; exec sleep 60;;
wait) until test -e go; do sleep 0.01; done; echo '{"a": 0}';;
*) printf '%s\\n' "$text";;
esac"""
ASK = ("ask", "--via", "sh model", "--tries", 1, "--schema", "a int", "Go")
FAILURES = ["No.", '{"a": "x"}', '[{"a": 1}, {"a', '[{"a": 1}, {"a": 2}]', "crash"]


@pytest.fixture(autouse=True)
def model(in_a_new_folder):
    Path("model").write_text(MODEL)


def generated(rng, size):
    table = []
    for number in range(size):
        good = json.dumps({"a": number})
        text = rng.choice([good] * 12 + FAILURES + ["", " "]) if number else good
        note = "x".join(
            rng.choices(["a", "é", ",", ";", '"', "\n", "\\", "출"], k=rng.randrange(4))
        )
        table.append({"id": f"{number:04}", "note": note, "text": text})
    return table


def read_back(data, output):
    if output == "csv":
        return list(csv.DictReader(io.StringIO(data.decode(), newline="")))
    if output == "xlsx":
        if not zipfile.is_zipfile(io.BytesIO(data)):
            return []
        header, *cells = openpyxl.load_workbook(io.BytesIO(data)).active.values
        return [{k: v or "" for k, v in zip(header, row, strict=True)} for row in cells]
    if output == "table":
        return [{"id": line[:4]} for line in data.decode().splitlines() if line[:4].isdigit()]
    found = [json.loads(x.removeprefix(b"data: ")) for x in data.splitlines() if b"{" in x]
    return found if output == "records" else [each["record"] for each in found if "record" in each]


def run_to(ending, args, is_under_way):
    """Stdout is a socket, since after its reader has left that still shows all that it took."""
    ours, theirs = socket.socketpair()
    theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1)  # So the run can't end before that.
    with ours, start(*args, "-q", stdout=theirs, stderr=None) as child:
        theirs.close()
        if ending in ("pipe", "INT", "TERM") and is_under_way:
            until(lambda: is_under_way() or child.poll() is not None)
            if ending == "pipe":
                ours.shutdown(socket.SHUT_RD)
                Path("go").touch()
            else:
                child.send_signal(signal.Signals[f"SIG{ending}"])
        return ours.makefile("rb").read(), child.wait(60)


RUNS = [
    (command, output, ending, has_rejects)
    for command, ending in product(["ask", "extract"], [None, "INT", "TERM", "pipe", "quota"])
    if (command, ending) != ("extract", "quota")
    for output in ("records", "csv", "xlsx", "table", "events", "sse")
    for has_rejects in ([True, False] if output in ("records", "csv") else [True])
]


@pytest.mark.parametrize(("command", "output", "ending", "has_rejects"), RUNS)
def test_every_row_comes_out_once_with_its_columns(command, output, ending, has_rejects):
    rng = random.Random(f"{command} {output} {ending} {has_rejects}")
    table = generated(rng, 40 if command == "ask" else 2000 if ending else 200)
    if ending and command == "ask":
        table[rng.randrange(5, 25)]["text"] = "wait" if ending == "pipe" else ending
    Path("t").write_text(rng.choice([as_csv(table), lines(*table), json.dumps(table)]), "utf-8")
    flags = ["--field", "text", "--one", "--output", output, "--log", "log", "t"]
    flags += ["--rejects", "r"] * has_rejects

    def has_logged():
        return Path("log").exists() and Path("log").stat().st_size

    if command == "ask":
        args = (*ASK, "--jobs", rng.choice([1, 4]), *flags)
        data, code = run_to(ending, args, has_logged if ending == "pipe" else None)
    else:
        data, code = run_to(ending, ("extract", "--schema", "a int", *flags), has_logged)

    if ending == "pipe" and not has_rejects:  # Rows go out together then, and the last may be torn.
        data = b"".join(data.rpartition(b"\r\n" if output == "csv" else b"\n")[:2])
    written, rejects = read_back(data, output), rows("r") if has_rejects else []
    ids = [row["id"] for row in written]
    if has_rejects:
        assert sorted(ids + [row["id"] for row in rejects]) == [row["id"] for row in table]
        assert ids == sorted(ids)
    else:
        may_stop_short = ending == "pipe" or (ending and command == "extract")
        assert ids == [row["id"] for row in table[: len(ids) if may_stop_short else None]]
    for row in rejects:
        assert row.items() >= table[int(row["id"])].items() and row["_error"]
    for row in written if output != "table" else ():
        given = table[int(row["id"])]
        assert row["note"] == given["note"]
        if row.get("a") not in (None, ""):
            assert given["text"] in (f'{{"a": {row["a"]}}}', "wait")
        elif output in ("csv", "xlsx"):
            assert "_error" not in row
        else:
            assert ("_error" in row) == bool(command == "extract" or given["text"].strip())
    assert code == {"INT": 130, "TERM": 130, "pipe": 141}.get(ending, 4)
    if (
        command == "ask"
        and output in ("records", "csv")
        and (ending != "pipe" or (has_rejects and output == "records"))
    ):
        assert spark("current", "log", "--output", output).stdout == data


@pytest.mark.parametrize("command", [ASK, ("extract",)], ids=["ask", "extract"])
def test_an_empty_row_and_a_damaged_one_keep_their_places(command):
    Path("t").write_text(f"id,text\n1,{A}\n,\n\n3,a,b\n4,{A}\n,\n,\n")
    args = (*command, "--field", "text", "--one", "t")
    _, empty, damaged, _ = spark(*args, "--log", "log").records
    assert set(empty.values()) == {""} and damaged["_row"] == "3,a,b" and damaged["_error"]
    sheet = spark(*args, "--output", "csv").stdout
    assert [line.strip(b",")[:1] for line in sheet.splitlines()] == [b"i", b"1", b"", b"", b"4"]
    assert spark("current", "log", "--output", "csv").stdout == sheet


def test_a_table_of_one_column_keeps_its_blank_cells_and_one_like_its_header():
    done = spark(*ASK, "--field", "text", "--one", input=f'text\n{A}\n\ntext\n""\n\n')
    assert [row["text"] for row in done.records] == [A, "", "text", ""]


def test_a_row_with_two_replies_is_not_two_rows_under_one():
    body = json.dumps({"choices": [{"message": {"content": A}, "finish_reason": "stop"}]})
    done = spark("extract", "--field", "text", "--one", input=lines({"text": f"{body}\n{body}"}))
    assert ([*map(list, done.records)], done.code) == ([["_error"]], 1)


def test_a_document_goes_to_the_rejects_with_all_its_parts():
    Path("a").write_text(f"{A}\n\nNo.\n\nNever.")
    Path("b").write_text(A)
    for _ in range(2):
        done = spark(*ASK, "--split", 9, "--rejects", "r", "--log", "log", "a", "b")
        assert done.records == [{"a": 1, "_file": "b", "_part": 1}]
        assert done.stdout == spark("current", "log").stdout
        assert [(row["_file"], row["_part"]) for row in rows("r")] == [("a", 2)]
    assert len(spark(*ASK, "--split", 9, "--log", "log", "a", "b").records) == 2
    assert len(Path("calls").read_text()) == 4 + 2 + 2


def test_the_rejects_may_be_piped_into_the_run_that_replaces_them():
    Path("r").write_text(lines(*({"n": n, "reply": "No." if n % 2 else A} for n in range(5000))))
    Path("r").chmod(0o600)
    done = shell("cat r | spark extract -q --field reply --rejects r")
    assert (len(done.records), len(rows("r"))) == (2500, 2500)
    assert Path("r").stat().st_mode & 0o777 == 0o600 and sorted(os.listdir()) == ["model", "r"]


@pytest.mark.parametrize("command", [ASK, ("extract",)], ids=["ask", "extract"])
@pytest.mark.parametrize("table", ["id,txet\n1,x\n", "", None])
def test_an_input_that_is_not_read_leaves_the_old_rejects(command, table):
    Path("r").write_text("old\n")
    done = spark(
        *command,
        "--field",
        "text",
        "--rejects",
        "r",
        *["gone"] * (table is None),
        input=table or "",
    )
    assert done.code and Path("r").read_text() == "old\n" and "r is as it was" in done.stderr
    assert sorted(os.listdir()) == ["model", "r"]


def test_a_pipe_that_is_interrupted_leaves_both_the_old_rejects_and_the_new():
    Path("r").write_text("old\n")
    with start("extract", "-q", "--field", "reply", "--rejects", "r") as child:
        child.stdin.write(lines({"reply": "No."}, {"reply": A}).encode())
        child.stdout.readline()
        child.terminate()
        assert child.wait(60) == 130
        (draft,) = Path().glob("r.*.partial")
        assert draft.name in child.stderr.read().decode()
    assert (Path("r").read_text(), rows(draft)[0]["reply"]) == ("old\n", "No.")


@pytest.mark.parametrize("output", ["csv", "xlsx"])
def test_a_full_temporary_disk_is_an_error_and_leaves_nothing_there(output):
    Path("t").write_text(lines(*({"n": f"{n:01000}", "reply": A} for n in range(5000))))
    Path("tmp").mkdir()
    command = f"ulimit -f 1000; spark extract -q --field reply t --output {output} | cat"
    done = shell(command, TMPDIR="tmp")
    assert (done.code, done.stdout, os.listdir("tmp")) == (2, b"", [])
    assert "can't write to a temporary file" in done.stderr


def test_rows_that_a_full_disk_did_not_take_are_rejects():
    Path("t").write_text(lines(*[{"reply": A}] * 3))
    done = shell("spark extract --field reply t --rejects r >/dev/full")
    assert (done.code, len(rows("r"))) == (2, 3) and "No space left" in done.stderr


def test_the_view_is_what_ask_printed_after_an_edit_and_an_early_stop():
    table = [
        {"n": "=1", "text": f'{{"a": {k}, "b": 0.12345678901234567890{k}0}}'} for k in range(9)
    ]
    quota = {"n": "", "text": "quota"}
    for kept in (table, [*table[2:4], quota, {"n": "", "text": A}, *table[4:]], table[::-1]):
        Path("t").write_text(as_csv(kept))
        for output in ("records", "csv"):
            flags = ("--schema", "b float, a int", "--field", "text", "--jobs", 4, "--log", "log")
            done = spark(*ASK, *flags, "t", "--output", output)
            assert done.stdout == spark("current", "log", "--output", output).stdout
            assert done.stdout.count(b"0.1234567890123456789080") == 1 + 1


def test_files_come_in_the_order_of_the_latest_run():
    for name in "abc":
        Path(name).write_text(A)
    for names, expected in [("ab", "ab"), ("c", "abc"), ("ba", "bac"), ("cb", "cba")]:
        spark(*ASK, "--log", "log", *names)
        assert [row["_file"] for row in spark("current", "log").records] == list(expected)


def test_an_interrupted_run_says_how_to_resume():
    assert "the same command resumes" in spark(*ASK, "--log", "log", input="INT", cwd=".").stderr
    assert "if it had --log" in spark(*ASK, "-q", input="INT", cwd=".").stderr
