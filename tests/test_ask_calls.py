"""`spark ask`: placeholders, limits, and commands that behave oddly."""

import json
import os
import shlex
import signal
from pathlib import Path

import pytest
from model_server import model_server
from support import PATH, rows, shell, spark
from test_ask import ASK, VIA, ask, calls, n, numbers

pytestmark = pytest.mark.usefixtures("in_a_new_folder")


def script(text):
    return ["--via", shlex.join(["sh", "-c", text])]


def test_verbatim_keeps_the_records_that_are_in_the_document():
    via = script(f"echo '[{n(5)}, {n(70)}]'")
    done = ask("It was 5.", flags=[*via, "--verbatim", "n", "--tries", 1])
    assert (numbers(done), done.code) == ([5], 1) and "/n: 70 is not in the text" in done.stderr


def test_schema_is_that_of_the_whole_reply_and_the_prompt_asks_for_it():
    flags = ["--via", f"{VIA} --format={{schema}} '${{file}}'", "--schema", "n int: {file}"]
    done = ask(f'{{"items": [{n(1)}, {n(2)}]}}', '{"items": []}', flags=[*flags, "--no-repair"])
    assert (numbers(done), done.code) == ([1, 2], 0)
    (call,) = calls(1)
    items = json.loads(call["argv"][0].removeprefix("--format="))["properties"]["items"]["items"]
    assert items["properties"] == {"n": {"type": "integer", "description": "{file}"}}
    assert call["argv"][1] == "${file}" and '{"items": [{"n": integer}]}' in call["prompt"]


def test_under_schema_a_bare_list_will_do_but_an_open_block_is_still_a_cut():
    flags = ["--via", f"{VIA} {{schema}}", "--tries", 1]
    done = ask(f"[{n(1)}]", "[]", flags=flags)
    assert (done.records, done.code) == ([{"n": 1, "_line": 1}], 0)
    assert ask(f"```json ; {n(1)}", flags=flags).code == 3


def test_under_one_the_schema_is_the_records_own():
    assert numbers(ask(n(1), flags=["--via", f"{VIA} {{schema}}", "--one"])) == [1]
    assert json.loads(calls(1)[0]["argv"][0])["required"] == ["n"]


def test_the_real_llm_takes_a_schema_and_a_photo_and_reports_tokens(tmp_path):
    Path("-a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(20))
    with model_server(tmp_path / "llm") as (server, variables):
        done = spark(
            *(
                "ask",
                "--schema",
                "name, age int",
                "--via",
                "llm --json --schema {schema} -a {file}",
            ),
            *("--", "Name the dogs", "-a.png"),
            env={**os.environ, **variables, "PATH": PATH},
        )
    assert done.records[0] == {"name": "Biscuit", "age": 3, "_file": "-a.png"} and not done.code
    assert done.stderr.endswith("; 11 input and 7 output tokens\n")
    (request,) = server.requests
    assert request["response_format"]["json_schema"]["schema"]["required"] == ["items"]
    assert request["messages"][-1]["content"][1]["image_url"]["url"].startswith("data:image/png")


def test_a_files_bytes_count_for_resuming_but_stay_out_of_the_prompt():
    photo, via = Path("$(x) 'a'.png"), f"{VIA} {{file}}"
    args = ("ask", "--schema", "n int", "--via", via, "--log", "log", f"doc1: {n(1)}", photo)
    for content, asked in [(b"\xffsecret", 1), (b"\xffsecret", 1), (b"\xffother", 2)]:
        photo.write_bytes(content)
        assert (numbers(spark(*args)), len(calls(1))) == ([1], asked)
    assert calls(1)[0]["argv"] == [str(photo.absolute())] and "secret" not in calls(1)[0]["prompt"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([], "not on stdin"),
        (["/dev/stdin"], "pipe"),
        (["gone"], "No such file"),
        (["a;b", "--split", 9], "--split doesn't go with {file}"),
        (["a;b", "--verbatim", "n"], "--verbatim doesn't go with {file}"),
        (["a;b", *script("cat {file}")], "as code"),
        (["a;b", "--via", "bash -ce 'cat {file}'"], "as code"),
        (["a;b", "--via", "python -c 'open(\"{file}\")'"], "as code"),
        (["a;b", "--via", "model {file}.txt"], "a word by itself"),
        (["a;b", *script("echo {schema}")], "sh {schema}"),
    ],
)
def test_a_wrong_use_of_file_costs_no_call(args, cause):
    Path("a;b").write_text("x")
    done = spark(*ASK, "--via", f"{VIA} {{file}}", *args)
    assert done.code == 2 and cause in done.stderr and not Path("calls").exists()


def test_an_empty_file_is_not_sent_and_a_files_name_tells_of_no_limit():
    Path("empty").touch()
    Path("an overloaded truck").write_text("x")
    via = shlex.join(["sh", "-c", 'echo "cannot read $1" >&2; exit 1', "sh", "{file}"])
    done = spark(*ASK, "--via", via, "--tries", 1, "empty", "an overloaded truck")
    assert "empty: warning: " in done.stderr and "1 of 2 documents failed" in done.stderr


def test_an_open_block_is_never_settled():
    cut = f"```spark ; {n(1)}"
    flags = ["--log", "log", "--tries", 1]
    first = ask(f"{cut} | {cut} ; {n(2)} ; ```", flags=flags)
    assert (numbers(first), first.code) == ([1], 3) and "may have been cut off" in first.stderr
    assert numbers(ask(f"{cut} | {cut} ; {n(2)} ; ```", flags=flags)) == [1, 2]


def test_a_cut_reply_and_a_missing_file_are_exit_2():
    Path("a").write_text('doc1: {"n')
    assert spark(*ASK, "--tries", 1, "a", "gone").code == 2


def test_a_warning_names_its_document_on_a_resumed_run_too():
    for _ in range(2):
        done = ask(n(0), f"{n(1)} ; {n(2)} ; {n('x')} | {n(1)}", flags=["--log", "log"])
        assert (numbers(done), done.code, len(calls(2))) == ([0, 1], 0, 2)
        assert "<stdin>:2: warning: the clean attempt has 1 record, but an" in done.stderr


def test_a_blank_file_is_not_asked_about_but_an_empty_pipe_leaves_the_task_alone():
    Path("scan.txt").write_text("\f\n\f")
    done = spark(*ASK[:-1], f"doc1: {n(1)}", "scan.txt")
    assert (done.code, calls(1)) == (0, []) and "scan.txt: warning: the document is" in done.stderr
    assert numbers(spark(*ASK[:-1], f"doc1: {n(1)}")) == [1]


def test_until_a_call_has_worked_only_one_runs():
    done = ask(f"fail no | sleep 0.3 ; {n(1)}", n(2), n(3), flags=["--jobs", 3])
    assert numbers(done) == [1, 2, 3]
    assert min(calls(2)[0]["time"], calls(3)[0]["time"]) > calls(1)[1]["time"] + 0.3


def test_all_jobs_wait_out_a_rate_limit_which_uses_up_no_try():
    busy = "fail Error: 429 Rate limit reached. Please try again in 3s."
    done = ask(
        *(n(1), f"await calls/doc3 ; {busy} | {n(2)}", f"await calls/doc2 ; sleep 1.5 ; {n(3)}"),
        n(4),
        flags=["--jobs", 2, "--tries", 1],
    )
    assert (numbers(done), done.code) == ([1, 2, 3, 4], 0) and "waiting 3 s" in done.stderr
    assert min(calls(2)[1]["time"], calls(4)[0]["time"]) >= calls(2)[0]["time"] + 3


@pytest.mark.parametrize(
    ("message", "why"),
    [("insufficient_quota", "the quota is spent"), ("429, try again in 1h", "stays busy")],
)
def test_a_run_that_cannot_go_on_stops_and_counts_what_is_left(message, why):
    done = ask(n(1), f"fail {message}", n(3), n(4), flags=["--rejects", "r"])
    assert (numbers(done), done.code, len(calls(2)), calls(3)) == ([1], 4, 1, [])
    assert ", 2 never asked, " in done.stderr and why in done.stderr.splitlines()[-1]
    assert [(row["_line"], "never asked" in row["_error"]) for row in rows("r")] == [
        (2, False),
        (3, True),
        (4, True),
    ]


@pytest.mark.parametrize(("reply", "asked"), [("Sign in first.", 3), (n("x"), 10)])
def test_a_run_stops_if_its_first_documents_fail_alike_though_the_command_exits_0(reply, asked):
    done = ask(*[reply] * 12, flags=["--tries", 1])
    assert done.code == 4 and calls(asked) and not calls(asked + 1)
    assert done.stderr.endswith(f"; it printed: {reply}\n")


def test_failures_that_differ_or_follow_an_answer_stop_nothing():
    for first in ([n(1)], ["No.", n("x"), "No.", "Never.", "I won't.", n(1)]):
        assert numbers(ask(*first, *["No."] * 11, n(2), flags=["--tries", 1])) == [1, 2]


def test_a_resumed_run_gets_past_the_documents_that_failed_before():
    for expected in ([], [4]):
        assert (
            numbers(ask("No.", "No.", "No.", n(4), flags=["--tries", 1, "--log", "log"]))
            == expected
        )


@pytest.mark.parametrize(
    "words",
    [
        "--key hunter",
        "--key=hunter",
        "-khunter",
        "'Authorization: Bearer hunter'",
        "https://h/?key=hunter&v=1",
        "-u me:hunter",
    ],
)
@pytest.mark.parametrize(
    "how",
    ['| sed \'s/.*/{"n": "&"}/\'', ">&2; exit 1", "; exit 1", "", '| sed \'s/.*/{"error": "&"}/\''],
)
def test_a_key_in_the_command_is_never_repeated(words, how):
    Path("model").write_text(f'echo "wrong: $(echo "$*" | grep -o hunter)" {how}')
    flags = ["--via", f"sh model {words}", "--log", "log", "--rejects", "r", "--output", "events"]
    done = ask("x", flags=[*flags, "--tries", 1])
    written = done.stderr + done.stdout.decode() + Path("log").read_text() + Path("r").read_text()
    assert "wrong: ***" in written and "hunter" not in written


def test_a_variable_in_place_of_the_program_is_not_repeated_either():
    done = ask("x", flags=["--via", "KEY=hunter llm"])
    assert "can't start KEY" in done.stderr and "hunter" not in done.stderr


def ollama(stderr=""):
    """A stand-in that prints what the real one does under --verbose, and for `ps`."""
    Path("ollama").write_text(
        "#!/bin/sh\n"
        "test $1 = ps && exec echo 'm:latest    1e7d    280 MB    100% CPU     4096    4 minutes'\n"
        f"echo \"$*\" >>argv; echo '{n(1)}'; printf '{stderr}' >&2"
    )
    Path("ollama").chmod(0o755)
    return ["--via", "./ollama run M"]


@pytest.mark.parametrize(("tokens", "is_cut"), [(4095, False), (4096, True), (2050, True)])
def test_a_prompt_that_ollama_has_cut_gives_no_record(tokens, is_cut):
    done = ask("x", flags=ollama(f"prompt eval count:    {tokens} token(s)"))
    assert (numbers(done), done.code, "try --split" in done.stderr) == (
        ([], 4, True) if is_cut else ([1], 0, False)
    )
    assert Path("argv").read_text() == "run --nowordwrap --verbose M\n"


@pytest.mark.parametrize("text", ["See ./a b.PNG.", "See ./a\\ b.PNG", "/no.jpg or {}/a b.PNG"])
def test_a_text_that_would_make_ollama_attach_a_picture_costs_no_call(text):
    Path("a b.PNG").write_text("x")
    done = ask(text.format(os.getcwd()), "See ./gone.png and a b.PNG", flags=ollama())
    assert (done.records, done.code) == ([{"n": 1, "_line": 2}], 4)
    assert (
        "would attach the local file" in done.stderr and Path("argv").read_text().count("run") == 1
    )


@pytest.mark.parametrize(
    ("name", "stderr", "words"),
    [
        ("a.png", "Added image a.png\\nprompt eval count: 9", "completed"),
        ("a.png", "prompt eval count: 9", "did not attach the file"),
        ("a.pdf", "", "would send only its path"),
        ("a.png.jpg", "", "would send only its path"),
    ],
)
def test_a_file_that_ollama_does_not_attach_gives_no_record(name, stderr, words):
    Path(name).write_text("x")
    done = spark(*ASK, "--via", ollama(stderr)[1] + " {file}", "--tries", 1, name)
    assert words in done.stderr and bool(done.records) == (words == "completed")
    assert Path("argv").exists() == bool(stderr)


def test_a_run_that_has_given_up_does_not_read_a_pipe_for_ever():
    for _ in range(2):
        done = shell("yes | spark ask --schema n --each-line --tries 1 --via false --log log Go")
        assert ", over " in done.stderr and " never asked" in done.stderr


def test_a_prompt_that_is_too_long_fails_only_its_document():
    done = ask(*["fail prompt is too long"] * 4, n(5))
    assert (numbers(done), len(calls(1))) == ([5], 1) and "try --split" in done.stderr


def test_a_limit_is_also_read_from_stdout_but_not_from_reasoning():
    via = script("test -e tried || { touch tried; echo API Error: Overloaded; exit 1; }; echo []")
    done = ask("x", flags=[*via, "--tries", 1])
    assert done.code == 0 and "waiting 1 s: sh exited with 1: API Error: Overloaded" in done.stderr
    via = script("echo 'On rate limits: retry in 2h' >&2; echo 'Error: no key' >&2; exit 1")
    assert "stays busy" not in ask("x", flags=[*via, "--tries", 1]).stderr


@pytest.mark.parametrize("redirect", ["", ">/dev/null"])
@pytest.mark.parametrize(("then", "code"), [(f"echo '{n(1)}'", 0), ("echo broken >&2; exit 1", 4)])
def test_a_process_left_in_the_background_does_not_hold_the_run_up(redirect, then, code):
    via = script(f"sleep 100 {redirect} & echo $! >pid; {then}")
    done = ask("x", flags=[*via, "--timeout", 60, "--tries", 1])
    os.kill(int(Path("pid").read_text()), signal.SIGKILL)
    assert done.code == code and ("broken" in done.stderr if code else numbers(done) == [1])


def test_a_reply_that_comes_after_its_command_has_exited_is_waited_for():
    assert numbers(ask("x", flags=script(f"(sleep 1.5; echo '{n(1)}') &"))) == [1]


@pytest.mark.parametrize("limit", ["-n 40", "-v 500000"])
def test_more_jobs_than_ulimit_allows_are_fewer_jobs(limit):
    via = shlex.join(script(f"sleep 0.05; echo '{n(1)}'"))
    done = shell(
        f"ulimit {limit}; seq 40 | spark ask --schema 'n int' --each-line --jobs 40 {via} Go"
    )
    assert (len(done.records), done.code) == (40, 0) and f"ulimit {limit[:2]}" in done.stderr


def test_only_a_missing_command_is_to_be_installed():
    Path("model").write_text("")
    done = ask("x", flags=["--via", "./model"])
    assert done.code == 2 and "Permission denied" in done.stderr and "install" not in done.stderr


def test_a_spinner_is_no_part_of_the_error():
    frame = "\x1b[?2026h\x1b[?25l\x1b[1Gloading ⠙ \x1b[K\x1b[?25h\x1b[?2026l"
    Path("stderr").write_text(
        frame * 3000 + "\x1b[2K\x1b[1G\x1b[?25hError: no such model\n", "utf-8"
    )
    done = ask("x", flags=[*script("cat stderr >&2; exit 1"), "--tries", 1])
    assert done.stderr.endswith(": error: sh exited with 1: Error: no such model\n")
