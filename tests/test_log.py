"""The log, transcripts, and `spark current`."""

import json
import random
import resource
import subprocess
import time
from itertools import permutations

import pytest
from support import SAMPLES, SPARK, TESTS, block, rows, shell, spark, start

MENU = SAMPLES / "menu.txt"


def numbered(count, version="x"):
    line = '{"type": "line", "n": %d, "source": "s", "translation": "%s"}'
    return [line % (n, version) for n in range(count)]


def logged(path):
    return [event["record"] for event in rows(path) if event["event"] == "record"]


def content(records):
    return [{k: v for k, v in r.items() if k not in ("id", "revises")} for r in records]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "turns.log"


def test_a_log_has_start_records_and_end_each_with_a_turn_of_its_own(log):
    printed = spark("parse", "--log", log, MENU, MENU).records
    events = rows(log)
    assert [event["event"] for event in events] == (["start"] + ["record"] * 9 + ["end"]) * 2
    assert len({event["turn"] for event in events}) == 2
    assert logged(log) == printed


def test_a_retry_takes_up_the_turns_ids_and_keys(log):
    flags = ("parse", "--log", log, "--turn", "t", "-H")
    assert spark(*flags, input=block(*numbered(2))[:-4] + '{"ty').code == 3
    assert spark(*flags, input='```spark\n{"ty').code == 3
    retry = spark(*flags, input=block(*numbered(3), *numbered(1, "y")))
    assert [(r["id"], r["n"], r.get("revises")) for r in retry.records] == [(3, 2, None), (4, 0, 1)]
    again = spark(*flags, "--strict", input=block(*numbered(3)[1:]))
    assert (again.records, again.code) == ([], 0)
    assert [r["id"] for r in spark("current", log).records] == [4, 2, 3]


def test_taking_up_a_raw_turn_needs_a_key(log):
    flags, reply = ("parse", "--log", log, "--raw", "--turn"), block('{"id": 1}')
    assert spark(*flags, "a", input=reply).code == 0
    for more, cause in (([], "--key"), (["--key", "id"], "other flags")):
        refused = spark(*flags, "a", *more, input=reply)
        assert refused.code == 2 and cause in refused.stderr
    assert [len(spark(*flags, "b", "--key", "id", input=reply).records) for _ in "12"] == [1, 0]


def test_a_torn_line_is_reported_and_harms_nothing(log):
    flags = ("parse", "--log", log, "--turn", "t")
    spark(*flags, input=block(*numbered(2)))
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:3])[:-9])
    before = log.read_bytes()
    retry = spark(*flags, input=block(*numbered(2)))
    assert "turns.log:3: warning: a torn" in retry.stderr
    assert log.read_bytes().startswith(before)
    current = spark("current", log)
    assert ([record["n"] for record in current.records], current.code) == ([0, 1], 0)


def test_a_turn_that_is_running_refuses_a_second_run(log):
    with start("parse", "--log", log, "--turn", "t") as first:
        first.stdin.write(block(*numbered(1)).encode())
        first.stdout.readline()
        second = spark("parse", "--log", log, "--turn", "t", MENU)
        assert second.code == 2 and "already writing turn t" in second.stderr
        assert spark("parse", "--log", log, "--turn", "other", MENU).code == 0
    assert spark("parse", "--log", log, "--turn", "t", MENU).code == 0


def test_six_turns_at_once_lose_nothing(log, tmp_path):
    (tmp_path / "reply").write_text(block(*numbered(1500)))
    flags = ("parse", "-q", "--chunk-size", "150", "--log", log, tmp_path / "reply", "--turn")
    children = [
        subprocess.Popen([*SPARK, *flags, str(n)], stdout=subprocess.DEVNULL) for n in range(6)
    ]
    assert [child.wait(120) for child in children] == [0] * 6
    for turn in range(6):
        assert [r["n"] for r in spark("current", log, "--turn", turn).records] == list(range(1500))


@pytest.mark.parametrize("seed", range(4))
def test_a_killed_turn_is_made_whole_by_a_retry(log, seed):
    rng, reply = random.Random(seed), block(*numbered(300), *numbered(40, "y")).encode()
    flags = ("parse", "-q", "--chunk-size", "16", "--log", log, "--turn", "t")
    printed = []
    for cut in sorted(rng.sample(range(200, len(reply)), 3)):
        with start(*flags) as child:
            child.stdin.write(reply[:cut])
            size, deadline = log.stat().st_size if log.exists() else 0, time.monotonic() + 60
            while (not log.exists() or log.stat().st_size == size) and time.monotonic() < deadline:
                time.sleep(0.001)
            time.sleep(rng.random() / 40)
            child.kill()
            printed += map(json.loads, child.stdout.read().split(b"\n")[:-1])
    assert spark(*flags, input=reply).code == 0
    whole = spark("current", input=spark("parse", input=reply).stdout).records
    assert content(spark("current", log).records) == content(whole)
    assert printed and all(json.dumps(r, separators=(",", ":")) in log.read_text() for r in printed)


@pytest.mark.parametrize("flag", ["--log", "--save", "stdout"])
def test_a_full_disk_is_exit_2_and_named(flag):
    with open("/dev/full", "wb") as full:
        args, stdout = ([], full) if flag == "stdout" else ([flag, full.name], subprocess.PIPE)
        done = subprocess.run([*SPARK, "parse", *args, MENU], stdout=stdout, stderr=subprocess.PIPE)
    assert (done.returncode, done.stdout or b"") == (2, b"")
    assert b"No space left on device" in done.stderr


def test_a_record_that_the_log_could_not_take_is_not_printed(log):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700, 700))

    done = spark("parse", "--chunk-size", "20", "--log", log, MENU, preexec_fn=limit)
    assert done.code == 2
    assert done.records == [json.loads(x)["record"] for x in log.read_bytes().split(b"\n")[1:-1]]


def test_with_a_log_the_reply_is_read_to_its_end_after_the_reader_leaves(log):
    with start("parse", "--chunk-size", "50", "--log", log) as child:
        child.stdout.close()
        child.stdin.write(block(*numbered(50)).encode())
        child.stdin.close()
        assert child.wait(60) == 0
    assert (len(logged(log)), rows(log)[-1]["status"]) == (50, "completed")


def test_an_interrupted_run_leaves_a_transcript_that_replays(tmp_path):
    with start("parse", "--save", tmp_path / "saved") as child:
        child.stdin.write(block(*numbered(1)).encode())
        record = json.loads(child.stdout.readline())
        child.kill()
    again = spark("parse", input=spark("replay", "--delay", "0", tmp_path / "saved").stdout)
    assert (again.records, again.code) == ([record], 4)


@pytest.mark.parametrize("output", ["records", "events", "sse"])
def test_current_reads_the_joined_output_of_several_runs(output):
    runs = [block(*numbered(2, a), *numbered(1, b)) for a, b in ("ab", "cd")]
    joined = b"".join(spark("parse", "--output", output, input=run).stdout for run in runs)
    assert [r["translation"] for r in spark("current", input=joined).records] == list("badc")


def test_current_leaves_a_raw_records_own_fields_alone(log):
    own = [{"id": 1, "kind": "card", "event": "start"}, {"id": 2, "kind": "card", "revises": 1}]
    spark("parse", "--raw", "--log", log, input=block(*map(json.dumps, own)))
    assert spark("current", log).records == own
    plain = [{"id": 1, "event": "end"}, {"id": 2, "revises": 1, "event": "prose", "text": "x"}]
    assert spark("current", input="\n".join(map(json.dumps, plain))).records == plain


def test_the_table_shows_a_models_text_as_text():
    record = {"_id": 1, "[bold]": "[/path]\x1b[2J", "word": "출구"}
    lines = spark("current", "--table", input=json.dumps(record)).stdout.decode().splitlines()
    assert (lines[0].split(), lines[2].split()) == (list(record), ["1", "[/path]␛[2J", "출구"])


def test_files_stored_in_format_1_still_open(log):
    """Never regenerate these fixtures: they stand for the files that users already have."""
    stored = TESTS / "stored"
    expected = rows(stored / "current-1.jsonl")
    assert spark("current", stored / "log-1.jsonl").records == expected
    replayed = spark("parse", stored / "transcript-1.jsonl")  # It has a malformed line.
    assert (spark("current", input=replayed.stdout).records, replayed.code) == (expected[:3], 1)
    log.write_bytes((stored / "log-1.jsonl").read_bytes())
    more = spark("parse", "--log", log, "--turn", "bus", input=block('{"note": "new"}'))
    assert more.records[0]["id"] == 5


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("parse", '{"type":"text","text":"","format":2}'),
        ("current", '{"event":"start","format":2}'),
    ],
)
def test_a_later_format_is_refused_not_misread(command, line):
    done = spark(command, input=line + "\n")
    assert done.code == 2 and "upgrade spark" in done.stderr


def test_current_reads_a_log_as_other_tools_save_it(log):
    spark("parse", "--log", log, MENU)
    saved = log.read_bytes().replace(b'"revises":2', b'"revises":2.0').replace(b"\n", b"\r")
    done = spark("current", input=b"\xef\xbb\xbf" + saved + b'{"event":"RECORD","turn":"t"}')
    assert content(done.records) == content(spark("current", log).records)
    assert "12: warning" in done.stderr


def test_a_transcript_of_one_huge_piece_can_be_read_back(tmp_path):
    reply = '{"text": "' + "\\n" * 7_000_000 + '"}\n' + block("{}")
    spark("parse", "-q", "--raw", "--save", tmp_path / "saved", input=reply)
    done = spark("parse", "-q", "--raw", tmp_path / "saved")
    assert (done.records, done.code) == ([{}], 0)


@pytest.mark.parametrize(
    "record",
    [
        {"event": "problem", "reason": "x"},
        {"event": "record", "record": {"time": 9.58}},
        {"event": "start", "format": "pdf"},
        {"event": "end", "counts": 3},
        {"event": "reset"},
        {"event": "prose", "text": "x"},
        {"event": "partial", "open": True},
    ],
)
def test_current_keeps_a_record_that_resembles_an_event(record):
    events = spark("parse", "--raw", "--output", "events", input=block(json.dumps(record))).stdout
    line = json.dumps(record).encode() + b"\n"
    assert spark("current", input=line + events + line).records == [record] * 3


def test_current_keeps_every_digit_of_a_logged_number(log):
    spark("parse", "--raw", "--log", log, input=block('{"v": 12345678901234567.89}'))
    assert spark("current", log).stdout == b'{"v":12345678901234567.89}\n'


def test_current_reads_a_long_log_in_little_memory(log):
    spark("parse", "-q", "--log", log, input=block(*numbered(60_000)))
    done = shell(f"ulimit -v 120000; spark current {log}")
    assert (done.code, done.stdout.count(b"\n")) == (0, 60_000)


@pytest.mark.parametrize("flags", list(permutations([[], ["--raw"], ["--raw", "--key", "a"]], 2)))
def test_a_turn_that_logged_no_record_can_be_taken_up_with_other_flags(log, flags):
    assert spark("parse", "--log", log, "--turn", "t", *flags[0], input=block("oops")).code == 1
    again = spark("parse", "--log", log, "--turn", "t", *flags[1], input=block('{"note": "x"}'))
    assert (again.code, spark("current", log).records) == (0, again.records)


def test_stored_calls_turn_names_and_documents_still_open(log):
    """Never regenerate these fixtures either."""
    stored = TESTS / "stored"
    done = spark("extract", "--tool", "f", "--with-turn", stored / "transcript-1-calls.jsonl")
    assert (done.records, done.code) == ([{"a": 1, "_turn": "doc-1"}], 4)
    log.write_bytes((stored / "log-1-ask.jsonl").read_bytes())
    again = spark(
        "ask", "--schema", "n int", "--log", log, "--via", "false", "Count", input="text 2"
    )
    assert again.records == spark("current", log).records == [{"n": 2}]
