"""`spark ask`, with a scripted model command."""

import json
import os
import random
import shlex
import signal
import sys
import time
from itertools import pairwise
from pathlib import Path

import pytest
from model_server import model_server
from support import PATH, TESTS, rows, spark, start
from terminal import Terminal, until

VIA = shlex.join([sys.executable, "-S", str(TESTS / "scripted_model.py")])
ASK = ("ask", "--schema", "n int", "--via", VIA, "Count")

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


def n(number):
    return json.dumps({"n": number})


def ask(*scripts, flags=()):
    """Each script is a document, on a line of its own."""
    text = "".join(f"doc{at}: {script}\n" for at, script in enumerate(scripts, 1))
    return spark(*ASK, "--each-line", *flags, input=text)


def calls(at):
    path = Path("calls", f"doc{at}")
    return rows(path) if path.exists() else []


def numbers(done):
    return [record["n"] for record in done.records]


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and " Z " not in stat.read_text()


def test_records_name_their_file_which_never_reaches_a_command_line():
    Path("a $(x).txt").write_bytes(f"\ufeffdoc1: {n(1)} ; {n(2)}\r\n".encode())
    Path("b.txt").write_text("doc2: []")
    done = spark(*ASK, "a $(x).txt", "b.txt", "--via", f"{VIA} '$HOME; b' c")
    assert (done.records, done.code) == ([{"n": k, "_file": "a $(x).txt"} for k in (1, 2)], 0)
    (call,) = calls(1)
    assert call["argv"] == ["$HOME; b", "c"]
    assert (
        "Count" in call["prompt"]
        and '"n": integer' in call["prompt"]
        and "\r" not in call["prompt"]
    )
    assert "[1 of 2] a $(x).txt: 2 records" in done.stderr


def test_stdin_is_one_document_and_the_variable_names_the_model():
    done = spark(
        "ask",
        "--schema",
        "n int",
        "Count",
        input=f"x\n\ndoc1: {n(1)}",
        env={**os.environ, "SPARK_VIA": VIA},
    )
    assert done.records == [{"n": 1}]


def test_a_terminal_is_no_document(tmp_path):
    command = shlex.join(["spark", *ASK[:-1], f"doc1: {n(7)}"])
    with Terminal(f"cd {tmp_path}; {command} <&2") as terminal:
        assert terminal.finish() == 0
        assert terminal.text.splitlines() == [
            '{"n": 7}',
            "✓ completed: 1 document, 1 record, 0 malformed",
        ]


def test_each_line_skips_blank_ones_and_counts_them():
    done = spark(*ASK, "--each-line", "--output", "csv", input=f"\ndoc1: {n(5)}\n \ndoc2: {n(6)}")
    assert done.stdout == b"n,_line\r\n5,2\r\n6,4\r\n"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["ask", "Count"], "--schema"),
        (["ask", "--schema", "n", "Count"], "pipx install llm"),
        ([*ASK, "--via", "./gone"], "can't start ./gone"),
        ([*ASK, "--via", "'"], "--via"),
        ([*ASK, "--timeout", "0"], "--timeout"),
        ([*ASK, "gone.txt"], "No such file"),
    ],
)
def test_a_wrong_call_is_exit_2(args, cause):
    done = spark(*args, env={"PATH": "/nowhere"})
    assert done.code == 2 and cause in done.stderr


def test_a_document_that_does_not_decode_fails_alone():
    Path("a").write_bytes(b"caf\xe9.")
    Path("b").write_text(f"doc1: {n(1)}", "utf-16")
    done = spark(*ASK, "a", "b")
    assert (numbers(done), done.code) == ([1], 2) and "not UTF-8" in done.stderr.splitlines()[-1]


def test_a_cut_or_failed_attempt_is_retried_after_a_growing_pause():
    done = ask(f'{n(1)} ; {{"n | fail busy | {n(2)}')
    assert (numbers(done), done.code) == ([2], 0)
    assert len({call["prompt"] for call in calls(1)}) == 1
    first, second = (b["time"] - a["time"] for a, b in pairwise(calls(1)))
    assert first >= 0.5 and second >= 1


def test_a_rejected_reply_is_quoted_with_every_fault():
    bad = json.dumps({"n": "many", "more": "x" * 300})
    done = ask(
        f"{bad} ; {n(9)} | No idea. | {n(1)}", flags=["--schema", "n int, m str?, more int?"]
    )
    assert (numbers(done), done.code) == ([1], 0)
    _, second, third = (call["prompt"].partition("Your last reply")[2] for call in calls(1))
    assert bad in second and "/n: " in second and "/more: " in second
    assert "No idea." in third and "no JSON answer" in third


def test_with_no_clean_attempt_the_one_with_most_records_wins():
    bad = n("x")
    done = ask(
        f"{n(1)} ; {bad} | {n(2)} ; {n(3)} ; {bad} | {bad}",
        n(4),
        '{"n',
        flags=["--tries", 3, "--jobs", 3],
    )
    assert (numbers(done), done.code) == ([2, 3, 4], 4)
    assert [line.split(": ")[:3] for line in done.stderr.splitlines()[-2:]] == [
        ["<stdin>:1", "error", "line 3"],
        ["<stdin>:3", "error", "the text ends inside an object"],
    ]


def test_a_copy_of_the_prompts_form_is_no_record():
    done = ask('{"name": "<name>"}', flags=["--schema", "name", "--tries", 1])
    assert (done.records, done.code) == ([], 1)


def test_jobs_run_at_once_and_records_keep_the_order_of_the_inputs():
    done = ask(n(1), f"await calls/doc4 ; {n(2)}", n(3), n(4), flags=["--jobs", 2, "-q"])
    assert (numbers(done), done.stderr) == ([1, 2, 3, 4], "")


def test_the_flags_of_extract_apply():
    assert numbers(ask(f"{n(1)} ; {n(1)}", n(1), flags=["--unique"])) == [1, 1]
    assert ask('{"n": 1,}', flags=["--no-repair", "--tries", 1]).code == 1


def test_a_timeout_ends_the_child_and_all_that_it_started():
    done = ask(
        "sleep 60",
        flags=["--timeout", 1.5, "--tries", 1, "--via", f"sh -c {shlex.quote(VIA + '; true')}"],
    )
    assert done.code == 4 and "longer than 1.5 s" in done.stderr
    until(lambda: not any(is_running(call["pid"]) for call in calls(1)))


def test_a_command_that_keeps_failing_stops_the_run_and_shows_its_message():
    done = ask(*["fail Incorrect API key"] * 20, flags=["--tries", 1])
    assert done.code == 4 and not calls(5)
    assert "stopped early" in done.stderr and done.stderr.endswith("Incorrect API key\n")


def test_a_second_run_asks_only_about_what_failed_or_changed():
    flags = ["--log", "log", "--tries", 1]
    assert numbers(ask(n(1), f"{n(2)} ; {n('x')} | {n(3)}", n(4), "[]", flags=flags)) == [1, 2, 4]
    again = ask(n(1), f"{n(2)} ; {n('x')} | {n(3)}", n(5), "[]", flags=flags)
    assert (numbers(again), again.code) == ([1, 3, 5], 0)
    assert [len(calls(at)) for at in (1, 2, 3, 4)] == [1, 2, 2, 1]
    assert numbers(spark("current", "log")) == [1, 3, 5, 4]  # A pipe only adds to the view.
    ask(n(1), flags=[*flags, "--schema", "n float"])
    spark(*ASK[:-1], "Recount", "--each-line", *flags, input=f"doc1: {n(1)}")
    assert len(calls(1)) == 3


def test_a_line_that_has_moved_is_not_asked_again():
    ask(n(1), flags=["--log", "log"])
    done = spark(*ASK, "--each-line", "--log", "log", input=f"doc2: {n(2)}\ndoc1: {n(1)}")
    assert (
        done.records
        == spark("current", "log").records
        == [{"n": 2, "_line": 1}, {"n": 1, "_line": 2}]
    )
    assert len(calls(1)) == 1


def test_a_run_that_was_logged_in_part_counts_for_nothing():
    ask(f"{n(1)} ; {n(2)}", flags=["--log", "log"])
    Path("log").write_bytes(b"".join(Path("log").read_bytes().splitlines(keepends=True)[:2]))
    assert spark("current", "log").records == []
    assert (
        numbers(ask(f"{n(1)} ; {n(2)}", flags=["--log", "log"]))
        == numbers(spark("current", "log"))
        == [1, 2]
    )


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT, signal.SIGUSR1])
def test_an_interrupt_ends_the_children_and_loses_nothing_settled(how):
    Path("docs").write_text(f"doc0: []\ndoc1: sleep 60\ndoc2: {n(2)}\ndoc3: sleep 60\n")
    with start(*ASK, "--each-line", "--jobs", 2, "docs") as child:
        until(lambda: calls(1) and calls(3))
        child.send_signal(how)
        assert (json.loads(child.stdout.read())["n"], child.wait(60)) == (2, 130)
    assert not any(is_running(call["pid"]) for call in calls(1) + calls(3))


@pytest.mark.parametrize("seed", range(2))
def test_killed_at_random_points_it_ends_with_the_same_dataset(seed):
    rng, size = random.Random(seed), 30
    Path("docs").write_text("".join(f"doc{at}: {n(at)} ; {n(-at)}\n" for at in range(1, size + 1)))
    args, log, asked = (
        (*ASK, "--each-line", "-q", "--jobs", 3, "--log", "log", "docs"),
        Path("log"),
        {},
    )
    for at in sorted(rng.sample(range(2, size), 4)):
        with start(*args) as child:
            until(lambda at=at: Path(f"calls/doc{at}").exists())
            time.sleep(rng.random() / 30)
            child.kill()
        for record in spark("current", log).records:
            asked.setdefault(abs(record["n"]), len(calls(abs(record["n"]))))
    done = spark(*args)
    assert (numbers(done), done.code) == ([k for at in range(1, size + 1) for k in (at, -at)], 0)
    assert sorted(numbers(spark("current", log))) == sorted(numbers(done))
    assert asked and all(len(calls(at)) == count for at, count in asked.items())


def test_the_real_llm_is_the_default_model(tmp_path):
    with model_server(tmp_path / "llm") as (server, variables):
        env = {**os.environ, **variables, "PATH": PATH}
        done = spark("ask", "--schema", "name, age int", "Name the dogs", input="Woof", env=env)
    assert ([record["name"] for record in done.records], done.code) == (["Biscuit", "Olive"], 0)
    assert "Woof" in server.requests[0]["messages"][-1]["content"]
    assert "11 input and 7 output tokens" in done.stderr
    assert not any(b"Woof" in path.read_bytes() for path in (tmp_path / "llm").glob("logs*"))
