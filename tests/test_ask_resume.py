"""`spark ask`: parts, dry runs, and what a log makes it ask again."""

import os
import shutil
from pathlib import Path

import pytest
from support import TESTS, shell, spark
from test_ask import ASK, VIA, ask, calls, n, numbers
from test_rows import lines

LOG = ("--log", "log")

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


def current():
    return numbers(spark("current", "log"))


def chapters(*numbers):
    return "".join(f"# Chapter\n\ndoc{k}: {n(k)}\n\n" for k in numbers)


def parts(text, size):
    done = spark(*ASK, "--dry-run", "--split", size, input=text)
    return [request["prompt"].partition("\n\nCount")[0] for request in done.records]


def test_a_long_document_is_asked_about_in_parts_that_resume_alone():
    for kept in ([1, 2, 3], [1, 4, 3], [3, 1], [1]):
        Path("a").write_text(chapters(*kept))
        done = spark(*ASK, "a", "--split", 40, *LOG)
        assert done.records == [{"n": k, "_file": "a", "_part": at} for at, k in enumerate(kept, 1)]
        assert current() == kept
    assert [len(calls(k)) for k in (1, 2, 3, 4)] == [1, 1, 1, 1]
    assert calls(2)[0]["prompt"].startswith(f"# Chapter\n\ndoc2: {n(2)}\n\nCount")


@pytest.mark.parametrize("files", [[], ["a"]])
def test_parts_and_the_whole_replace_each_other(files):
    Path("a").write_text(text := chapters(1, 2))
    for flags, expected in [([], [1]), (["--split", 40], [1, 2]), ([], [1])]:
        assert numbers(spark(*ASK, *files, *flags, *LOG, input=text)) == expected == current()


def test_a_row_is_split_too_and_a_failed_part_is_named():
    table = lines({"id": 7, "text": chapters(1) + "# Last\n\ndoc2: Nothing to say."})
    flags = ["--field", "text", "--split", 40, "--tries", 1, "--output", "csv"]
    done = spark(*ASK, *flags, input=table)
    assert done.stdout.startswith(b"id,text,n,_part\r\n") and done.stdout.endswith(b",1,1\r\n")
    assert "row 1, part 2" in done.stderr


@pytest.mark.parametrize("size", [1, 7, 30])
def test_parts_lose_no_text_and_keep_to_their_size(size):
    text = "# A\r\n\r\n| a | b |\n|--|--|\n<!-- c -->\n[d]: e\n```\nf\n```\n一つ。二つ。" + "x" * 50
    found = parts(text, size)
    assert "".join("".join(found).split()) == "".join(text.split()) and max(map(len, found)) <= size


def test_a_part_ends_at_a_heading_or_else_at_a_lines_end():
    sections = ["# One\n\nFirst.\n\n## Two\n\nShort.", "# Three\n\nA paragraph.\n\nAnother."]
    assert parts("\n\n".join(sections), 60) == sections
    rows = [f"**Item {k}** <a{k}@example.com> costs {k}.50" for k in range(40)]
    assert [row for part in parts("\n".join(rows), 300) for row in part.split("\n")] == rows


def test_a_part_keeps_its_indentation_and_its_tables_header():
    code = [f"    step({k})" for k in range(30)]
    assert [line for part in parts("\n".join(code), 50) for line in part.split("\n")] == code
    header, body = "| a | b |\n|---|--:|\n", [f"| {k} | x |" for k in range(30)]
    *found, last = parts(header + "\n".join(body) + "\n\n" + "Words after it. " * 3, 60)
    assert all(part.startswith(header) and len(part) <= 60 for part in found) and "|" not in last
    assert [row for part in found for row in part.split("\n")[2:]] == body


def test_a_heading_is_never_a_part_by_itself():
    text = "# One\n\n## Two\n\n" + "Some words here. " * 9 + "\n\n" + "x" * 48 + "\n\n# End"
    found = parts(text, 50)
    assert found[0].startswith("# One\n\n## Two\n\nSome") and found[-1].endswith("x\n\n# End")
    assert max(map(len, found[:-1])) <= 50


def test_a_line_that_a_file_has_lost_leaves_the_view():
    for kept in ([1, 2, 3], [2, 3], []):
        Path("a").write_text("".join(f"doc{k}: {n(k)}\n" for k in kept))
        assert numbers(spark(*ASK, "--each-line", "a", *LOG)) == kept == current()


def test_tasks_that_stand_alone_do_not_hide_each_other():
    for k in (1, 2):
        spark(*ASK[:-1], f"doc{k}: {n(k)}", *LOG)
    assert current() == [1, 2]


def test_a_dry_run_prints_the_prompts_and_touches_nothing():
    Path("a").write_text(f"doc1: {n(1)}")
    Path("r").write_text("kept")
    done = spark(*ASK, "a", "gone", "a", "--dry-run", *LOG, "--rejects", "r", "--output", "csv")
    assert sorted(os.listdir()) == ["a", "r"] and Path("r").read_text() == "kept"
    spark(*ASK, "a")
    prompt = calls(1)[0]["prompt"]
    assert done.records == [{"custom_id": name, "prompt": prompt} for name in ("a", "a (2)")]
    assert done.code == 2 and f"2 documents to ask, {2 * len(prompt)} characters" in done.stderr


def test_a_dry_run_leaves_out_what_the_log_has_settled():
    ask(n(1), "No.", flags=[*LOG, "--tries", 1])
    before = Path("log").read_bytes()
    done = ask(n(3), "No.", flags=[*LOG, "--dry-run"])
    assert len(done.records) == 2
    done = ask(n(1), "No.", flags=[*LOG, "--dry-run"])
    assert [request["custom_id"] for request in done.records] == ["<stdin>:2"]
    assert "1 settled in the log" in done.stderr and Path("log").read_bytes() == before


@pytest.mark.parametrize(
    "flag", [["--unique"], ["--no-repair"], ["--one"], ["--verbatim", "n"], ["--split", 99]]
)
def test_a_flag_that_decides_the_records_asks_again(flag):
    for flags, asked in [([], 1), (flag, 2), (flag, 2), ([], 2)]:
        assert numbers(ask(n(1), flags=[*LOG, *flags])) == [1] == current()
        assert len(calls(1)) == asked


def test_another_command_asks_again_and_the_log_keeps_the_answers_of_both():
    for via, expected, asked in [(VIA, 1, 1), (f"{VIA} --key secret", 2, 2), (f" {VIA}", 1, 2)]:
        done = ask(f"{n(1)} | {n(2)}", flags=[*LOG, "--via", via, "--tries", 2, "--jobs", 2])
        assert (numbers(done), current(), len(calls(1))) == ([expected], [expected], asked)
    assert "secret" not in Path("log").read_text()


def test_a_log_of_version_0_2_resumes_with_any_command():
    shutil.copy(TESTS / "stored" / "log-1-ask.jsonl", "log")
    for _ in range(2):
        done = spark(*ASK, *LOG, "--via", "false", input="text 2")
        assert (numbers(done), current()) == ([2], [2])


@pytest.mark.parametrize("flags", [["--field", "text", "--one", "t.csv"], ["--split", 60, "a.md"]])
def test_a_log_of_version_0_3_resumes_with_no_call(flags):
    """It was made with the default command, which has changed, as has the cutting of parts."""
    shutil.copytree(TESTS / "stored" / "ask-0.3", ".", dirs_exist_ok=True)
    before = [
        record
        for record in spark("current", "log").records
        if flags[-1] in record.get("_file", "t.csv")
    ]
    done = spark("ask", "--schema", "n int", "Count", *LOG, *flags, env={"PATH": "/nowhere"})
    assert (done.records, done.code) == (before, 0) and len(before) > 1


@pytest.mark.parametrize(
    "command",
    [
        "echo {0} | {1}",
        "echo {0} | {1} /dev/stdin",
        "echo {0} >f; {1} <f",
        "{1} <(echo {0})",
        "echo {0} | {1} --each-line",
        "(echo text; echo {0}) | {1} --field text",
    ],
)
def test_piped_documents_do_not_hide_each_other(command):
    for k in (1, 2, 1):
        asking = "spark ask --schema 'n int' --log log Count"
        assert shell(command.format(f"'doc{k}: {{n: {k}}}'", asking), SPARK_VIA=VIA).code == 0
    assert current() == [1, 2] and len(calls(1)) == 1


def test_a_piped_document_that_is_asked_something_else_shows_once():
    for task in ("Count", "Recount"):
        spark(*ASK[:-1], task, *LOG, input=f"doc1: {n(1)} | {n(2)}")
    assert current() == [2]


def test_a_pipe_only_adds_to_the_view_and_no_line_shows_twice():
    for piped, expected in [
        ([1, 2, 3, 4], [1, 2, 3, 4]),
        ([1, 5, 3, 4], [1, 2, 3, 4, 5]),
        ([6, 3, 3], [1, 2, 3, 3, 4, 5, 6]),
    ]:
        spark(*ASK, "--each-line", *LOG, input="".join(f"doc{k}: {n(k)}\n" for k in piped))
        assert sorted(current()) == expected


def test_names_that_are_not_utf8_do_not_hide_each_other():
    names = [os.fsdecode(b"caf\xe9"), os.fsdecode(b"caf\xe8")]
    for k, name in enumerate(names, 1):
        Path(name).write_text(f"doc{k}: {n(k)}")
    assert numbers(spark(*ASK, *names, *LOG)) == [1, 2] == current()
    Path(names[0]).write_text(f"doc3: {n(3)}")
    assert numbers(spark(*ASK, *names, *LOG)) == [3, 2] == current()
