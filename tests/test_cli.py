"""The command, through real pipes and files."""

import bz2
import gzip
import json
import os
import select
import signal
import subprocess

import orjson
import pytest
from support import SAMPLES, SPARK, block, rows, shell, spark, start

import spark_cli

MENU = SAMPLES / "menu.txt"


def read_line(pipe):
    assert select.select([pipe], [], [], 60)[0], "nothing arrived"
    return pipe.readline()


@pytest.mark.parametrize("flags", [[], ["--chunk-size", "4096"], ["--chunk-size", "1"]])
def test_each_record_arrives_before_the_next_line_is_sent(flags):
    with start("parse", "--raw", *flags) as child:
        child.stdin.write(b"Here.\n```spark\n")
        for n in range(5):
            child.stdin.write(b'{"n": %d}\n' % n)
            assert json.loads(read_line(child.stdout)) == {"n": n}


def test_stderr_is_plain_text_that_ends_in_a_summary():
    reply = "Hi \x1b[2J[/path] \x9b1m[bold]\n" + block("\x1b]0;x\x07", '{"note": "x"}') + "Bye"
    assert spark("parse", input=reply).stderr == (
        "Hi ␛[2J[/path] \ufffd1m[bold]\n"
        "<stdin>:3: malformed: not a JSON object\n"
        "Bye\n"
        "<stdin>: completed: 1 record, 1 malformed\n"
    )


def test_quiet_says_nothing_when_all_is_well():
    assert spark("parse", "-q", MENU).stderr == ""


def test_records_keep_their_own_lines_when_stderr_is_merged_in():
    reply = b'Look: ```spark\n{"a": 1}\n```\nBye'
    merged = subprocess.check_output(
        [*SPARK, "parse", "--raw"], input=reply, stderr=subprocess.STDOUT
    )
    assert merged.splitlines()[:3] == [b"Look: ", b'{"a": 1}', b"Bye"]


def test_a_flood_of_problems_does_not_bury_the_summary():
    lines = spark("parse", input=block(*["oops"] * 5000)).stderr.splitlines()
    assert len(lines) == 102
    assert lines[-1] == "<stdin>: completed: 0 records, 5,000 malformed"


def test_all_files_are_read_ids_run_on_and_exit_2_wins(tmp_path):
    sign = SAMPLES / "sign.txt"
    done = spark("parse", "-H", sign, tmp_path / "gone", tmp_path, SAMPLES / "damaged.txt", sign)
    assert [record["id"] for record in done.records] == list(range(1, 8))
    assert done.records[0]["_file"] == str(sign)
    assert done.code == 2
    assert "gone: No such file" in done.stderr and "Is a directory" in done.stderr
    assert spark("parse", SAMPLES / "damaged.txt", "-", sign).code == 4


SAVED = {
    "reply.txt": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "reply.gz": lambda text: gzip.compress(text.encode()),
    "reply.bz2": lambda text: bz2.compress(text.encode("utf-8-sig")),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize(
    ("command", "text"),
    [
        (["parse", "--raw"], block('{"a": "é"}')),
        (["extract", "--field", "r"], 'r\n"{""a"": ""é""}"\n'),
        (["current"], '{"a": "é"}\n'),
    ],
)
def test_a_file_as_people_save_it_just_reads(name, command, text, tmp_path):
    (tmp_path / name).write_bytes(SAVED[name](text))
    done = spark(*command, tmp_path / name)
    assert (done.records, done.code) == ([{"a": "é"}], 0)


@pytest.mark.parametrize(
    "data", [b"plain", gzip.compress(b'{"a": 1}' * 99)[:-9]], ids=["plain", "cut"]
)
def test_a_damaged_archive_is_an_error_that_names_the_file(data, tmp_path):
    (tmp_path / "reply.gz").write_bytes(data)
    done = spark("extract", tmp_path / "reply.gz")
    assert done.code == 2 and "reply.gz" in done.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--chunk-size", "0"], "--chunk-size"),
        (["--output", "xml"], "xml"),
        (["--key", "id"], "--raw"),
        (["--log", "/no/such/folder/log"], "No such file"),
        (["--save", MENU], "also an input"),
    ],
)
def test_a_wrong_call_is_exit_2_with_its_cause(flags, cause):
    done = spark("parse", *flags, MENU)
    assert (done.code, done.stdout) == (2, b"")
    assert cause in done.stderr


def test_arguments_and_file_names_need_not_be_utf8(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.txt")
    path.write_bytes(MENU.read_bytes())
    record = spark("parse", "-H", "--about", os.fsdecode(b"\xff"), path).records[0]
    assert (record["about"], record["_file"][-8:]) == ("\ufffd", "caf\ufffd.txt")


def test_a_closed_pipe_ends_the_run_silently():
    with start("parse", "--raw") as child:
        child.stdout.close()
        child.stdin.write(block("{}").encode())
        assert (child.wait(60), child.stderr.read()) == (0, b"")


def test_a_closed_stderr_costs_no_record():
    with start("parse", MENU) as child:
        child.stderr.close()
        assert (len(child.stdout.readlines()), child.wait(60)) == (9, 0)


def test_ctrl_c_is_exit_130():
    with start("parse", "--raw") as child:
        child.stdin.write(b"```spark\n{}\n")
        read_line(child.stdout)
        child.send_signal(signal.SIGINT)
        assert (child.wait(60), child.stderr.read()) == (130, b"")


def test_events_have_their_documented_fields():
    reply = "<think>a</think>Hi\n" + block("x", '{"a": "b"}')
    events = spark("parse", "--raw", "--partial", "--chunk-size", "49", input=reply).records
    counts = dict.fromkeys(
        ["revisions", "duplicates", "dropped", "invalid", "repaired", "warnings", "skipped"], 0
    )
    assert events == [
        {"event": "start", "format": 1, "turn": "1", "mode": "raw"},
        {"event": "reasoning", "text": "a"},
        {"event": "prose", "text": "Hi\n"},
        {
            "event": "problem",
            "kind": "malformed",
            "line": 3,
            "reason": "not a JSON object",
            "text": "x",
        },
        {"event": "record", "line": 4, "record": {"a": "b"}},
        {
            "event": "end",
            "status": "completed",
            "emotion": None,
            "counts": {"records": 1, "malformed": 1, "blocks": 1, **counts},
            "cause": None,
            "error": None,
            "hint": None,
            "exit_code": 1,
        },
    ]
    events = spark("parse", "--raw", "--partial", input='```spark\n{"a": "b').records
    assert events[1] == {"event": "partial", "value": {"a": "b"}, "open": "/a"}


def test_version():
    assert spark("--version").stdout.decode() == f"spark {spark_cli.__version__}\n"


@pytest.mark.parametrize("name", ["menu.txt", "retry.jsonl"])
@pytest.mark.parametrize(
    "flags", [["--delay", "0"], ["--speed", "500"], ["--speed", "9e3", "--chunk-size", "7"]]
)
def test_replay_changes_no_byte(name, flags):
    assert spark("replay", *flags, SAMPLES / name).stdout == (SAMPLES / name).read_bytes()


def test_replay_keeps_a_transcripts_chunks_and_waits_for_their_times(tmp_path):
    first = b'{"type":"text","text":"Hi","t":0}\n'
    (tmp_path / "saved").write_bytes(first + b'{"type":"done","t":3600}\n')
    with start("replay", tmp_path / "saved") as child:
        assert child.stdout.read(1000) == first
        assert child.poll() is None
        child.kill()


def test_the_prompts_own_example_parses():
    prompt = spark("prompt", "--fence", "rows").stdout
    done = spark("parse", "--strict", "--fence", "rows", input=prompt)
    assert done.code == 0 and done.records


def test_the_prompt_teaches_a_schema_and_ends_with_the_task():
    text = spark("prompt", "--schema", "name: who, age int", "List $5 dogs").stdout.decode()
    assert '"age":' in text and "who" in text and "translation" not in text
    assert "List $5 dogs" in text.splitlines()[-1]


@pytest.mark.parametrize(
    "command",
    [
        "spark parse --save new --log ./new old",
        "spark parse --save ./new new",
        "spark parse --save ./old old",
        "ln old link; spark parse --log link <old",
        "spark parse --raw old >>old",
        "spark current old >>old",
        "spark replay old >>old",
        "spark parse --schema old --save old </dev/null",
        "spark parse --save old missing.txt",
    ],
)
def test_no_output_harms_an_input_or_another_output(command, tmp_path):
    (tmp_path / "old").write_text('{"a": 1}\n')
    assert shell(command, tmp_path).code == 2
    assert (tmp_path / "old").read_text() == '{"a": 1}\n'
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(("closed", "code"), [(">&-", 2), ("2>&-", 0), ("<&- >&- 2>&-", 2)])
def test_the_text_of_a_closed_stream_does_not_land_in_the_log(closed, code, tmp_path):
    assert shell(f"spark parse --log log {MENU} {closed}", tmp_path).code == code
    assert {row["event"] for row in rows(tmp_path / "log")} <= {"start", "record", "end"}


def test_a_log_whose_reader_leaves_is_an_error(tmp_path):
    (tmp_path / "big").write_text(block(*['{"a": 1}'] * 100_000))
    done = shell("spark parse -q --raw --log >(head -c 10) big >/dev/null", tmp_path)
    assert done.code == 2 and "Broken pipe" in done.stderr


def test_a_closed_pipe_keeps_the_code_of_an_earlier_file(tmp_path):
    (tmp_path / "cut").write_text('```spark\n{"a": 1}\n{"a')
    (tmp_path / "big").write_text(block(*['{"a": 1}'] * 100_000))
    assert shell("spark parse -q --raw cut big | head -2", tmp_path).code == 3


@pytest.mark.parametrize("args", ["--help", "parse --help", "--version", "prompt"])
def test_help_on_a_full_disk_is_an_error(args):
    done = shell(f"spark {args} >/dev/full")
    assert (done.code, done.stderr) == (
        2,
        "spark: can't write to stdout: No space left on device\n",
    )


@pytest.mark.parametrize("flags", ["", "--raw --key note", "--raw --output events --log log"])
@pytest.mark.parametrize(
    ("value", "cap"),
    # To write the list in one go, orjson would reserve 64 MiB, which is just over its cap.
    [("x" * (15 << 20), 250_000), ([1] * 250_000, 64_000)],
    ids=["string", "list"],
)
def test_a_large_record_is_written_under_a_memory_cap(value, cap, flags, tmp_path):
    (tmp_path / "reply").write_text(
        block(json.dumps({"note": "x", "v": value}, separators=(",", ":"))[:-1] + "\n}")
    )
    done = shell(f"ulimit -v {cap}; spark parse -q {flags} reply", tmp_path)
    assert done.code == 0 and orjson.dumps(value) in done.stdout


def test_a_record_that_the_memory_cannot_hold_is_reported(tmp_path):
    (tmp_path / "reply").write_text(block('{"v": [%s{}]}' % ("{}," * 800_000), "{}"))
    caps = (60_000, 64_000, 68_000, 72_000)
    runs = [shell(f"ulimit -v {cap}; spark parse --raw reply", tmp_path) for cap in caps]
    # Now and then the allocation that fails is for the input itself, which has to end the run.
    went_on = [done for done in runs if (done.code, done.stderr) != (2, "spark: out of memory\n")]
    assert went_on
    for done in went_on:
        assert done.code == 1 and done.records == [{}] and "too large for the memory" in done.stderr


@pytest.mark.parametrize(
    ("value", "schema", "cap"),
    [
        ("🌿" + "x" * (15 << 20), "v int", 250_000),
        ([1] * 1_100_000, f"{SAMPLES}/provinces.py:City", 120_000),  # Just over `LONG_TEXT`.
    ],
    ids=["string", "list"],
)
def test_a_large_record_that_fits_no_schema_is_reported_under_a_memory_cap(
    value, schema, cap, tmp_path
):
    (tmp_path / "reply").write_bytes(b"```spark\n%s\n```" % orjson.dumps({"v": value}))
    done = shell(f"ulimit -v {cap}; spark parse --repair --schema '{schema}' reply", tmp_path)
    assert done.code == 1 and "1 invalid" in done.stderr
