"""The live view, on a pseudo-terminal."""

import os
import re
import shutil
import signal

import pytest
from support import block
from terminal import Terminal, Tmux, until


def test_prose_and_counts_show_while_the_reply_forms():
    with Terminal("spark parse --raw >/dev/null") as terminal:
        terminal.send("Some **bold** wor")
        terminal.wait_for("Some bold wor\n… 0 records, 0 malformed")
        assert [cell.bold for cell in terminal.rows[0][4:6]] == [False, True]
        terminal.send('ds.\n```spark\n{"a": 1}\noops\n')
        terminal.wait_for("… 1 record, 1 malformed")
        terminal.send("```\nBye. [emotion:calm]")
        assert terminal.finish() == 1
        assert terminal.text.splitlines() == [
            "Some bold words.",
            "<stdin>:4: malformed: not a JSON object",
            "  oops",
            "Bye. (calm)",
            "✗ completed: 1 record, 1 malformed",
        ]


@pytest.mark.parametrize("columns", [40, 120])
def test_scrollback_has_each_word_of_a_long_reply_once(columns, tmp_path):
    words = [f"출구{n}改札" for n in range(360)]
    parts = [
        " ".join(words[:250]),
        "\n".join(f"- {word}" for word in words[250:280]),
        "```text\n" + "\n".join(words[280:310]) + "\n```",
        "| a | b |\n|---|---|\n" + "\n".join(f"| {word} | x |" for word in words[310:340]),
        "\n\n".join(words[340:]),
    ]
    (tmp_path / "reply").write_text("\n\n".join(parts), encoding="utf-8")
    command = f"spark replay --chunk-size 40 --delay 0.01 {tmp_path}/reply | spark parse"
    with Terminal(command, columns, lines=10) as terminal:
        terminal.finish()
        assert re.findall(r"출구\d+改札", terminal.text) == words
        assert not re.search(r"…|```|\|", terminal.text)


@pytest.mark.parametrize("after", ["", "| cat"])
def test_records_on_the_same_terminal_are_never_garbled(after):
    with Terminal(f"spark parse --raw {after}") as terminal:
        terminal.send("A line of prose that is longer than any record.\n```spark\n")
        for n in range(4):
            terminal.wait_for(f"… {n} record")
            terminal.send(f'{{"n": {n}}}\n')
        terminal.send("```\n")
        terminal.finish()
        lines = terminal.text.splitlines()
        assert lines[0] == "A line of prose that is longer than any record."
        assert sorted(lines[1:]) == [
            *(f'{{"n": {n}}}' for n in range(4)),
            "✓ completed: 4 records, 0 malformed",
        ]


def test_a_models_text_is_only_text():
    prose = "[bold] [/path] <div> \x1b]0;title\x07 &#27;[2J [link](http://x.example)\n"
    with Terminal("spark parse --raw") as terminal:
        terminal.send(prose + block('{"a": "\x9b2J"}', "\x1b[2J"))
        terminal.finish()
        assert "[bold] [/path] <div> ␛]0;title␇" in terminal.text
        assert '{"a": "\\u009b2J"}' in terminal.text
        assert not re.search(rb"\x1b\]|\x1b\[2J|\x07|\xc2\x9b", terminal.received)


def test_reasoning_is_dimmed_and_no_color_is_obeyed():
    with Terminal("spark parse", NO_COLOR="1") as terminal:
        terminal.send("<think>Hmm.</think># Title\n`code`\n" + block("oops"))
        terminal.finish()
        assert b"\x1b[2mHmm." in terminal.received
        assert {(cell.fg, cell.bg) for row in terminal.rows for cell in row} == {("default",) * 2}


def test_a_partial_record_fills_in_and_then_goes():
    with Terminal("spark parse --schema 'name, age int' --partial >/dev/null") as terminal:
        terminal.send('```spark\n{"name": "In')
        terminal.wait_for("In▍")
        terminal.send('es", "age": 3}\n```\n')
        terminal.finish()
        assert terminal.text == "✓ completed: 1 record, 0 malformed"


def test_ctrl_c_keeps_the_prose_and_leaves_the_terminal_as_it_was():
    with Terminal("exec spark parse") as terminal:
        terminal.send("Half a sen")
        terminal.wait_for("… 0 records")
        terminal.child.send_signal(signal.SIGINT)
        terminal.wait_for("interrupted")
        assert terminal.finish() == 130
        assert terminal.text == "Half a sen\n✗ interrupted: 0 records, 0 malformed"
        cursor = terminal.screen.cursor
        assert (cursor.hidden, cursor.x, cursor.y, cursor.attrs.fg) == (False, 0, 2, "default")


@pytest.mark.parametrize("after", ["", "| cat"])
def test_a_stalled_terminal_holds_no_record_back(tmp_path, after):
    out = tmp_path / "out"
    with Terminal(f"spark parse --raw {after} >{out}") as terminal:  # Nobody reads the terminal.
        for n in range(1, 6):
            terminal.send("Plenty of prose.\n" * 6000 + block("{}"))
            until(lambda n=n: out.exists() and out.read_text().count("\n") == n)
        assert terminal.child.poll() is None


def test_a_long_file_shows_progress(tmp_path):
    (tmp_path / "reply").write_text(block(*['{"a": "some words to fill a line"}'] * 60_000))
    with Terminal(f"spark parse --raw {tmp_path}/reply | sleep 30") as terminal:
        terminal.wait_for("% ")
        assert re.search(r"[━·]{10} \d+% [\d,]+ records", terminal.text)


def test_events_on_the_same_terminal_do_not_break_the_prose_up():
    with Terminal("spark parse --partial --chunk-size 3", columns=300) as terminal:
        terminal.send("One whole sentence.")
        terminal.finish()
        assert "One whole sentence." in terminal.text.splitlines()


def wide_row(n):
    return f'{{"name": "{"改札口" * 10}", "number": {n}}}\n'


@pytest.mark.parametrize("flags", ["--output table", ">/dev/null"])
@pytest.mark.parametrize("size", [(30, 24), (80, 4)], ids=["narrower", "shorter"])
def test_a_terminal_that_is_smaller_than_it_says_keeps_no_stale_line(flags, size):
    with Terminal(f"echo Earlier; spark parse --raw {flags}", *size) as terminal:
        terminal.report_size(80, 24)
        terminal.send("Prose.\n```spark\n")
        for n in range(1, 5):
            terminal.send(wide_row(n))
            terminal.wait_for(f"… {n} record")
        terminal.send("```\n")
        terminal.finish()
        assert terminal.text.split()[:2] == ["Earlier", "Prose."]
        assert terminal.text.count("name") == flags.count("table")
        assert "…" not in terminal.text


def test_a_resize_redraws_the_live_region_with_no_new_input():
    with Terminal("spark parse --raw --output table") as terminal:
        terminal.send("```spark\n" + wide_row(1))
        for columns, rule in [(80, 68), (40, 39), (80, 68)]:
            terminal.screen.resize(24, columns)
            terminal.report_size(columns, 24)
            terminal.wait_for(f"number\n{'─' * rule}\n")
        assert terminal.text.count("name") == 1


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_resizing_tmux_leaves_no_stale_line_and_erases_no_other(tmp_path):
    os.mkfifo(tmp_path / "reply")
    command = "seq 30; spark parse --raw --output table reply; read"
    with Tmux(command, tmp_path, 80, 24) as tmux:
        with open(tmp_path / "reply", "r+b", buffering=0) as reply:
            reply.write(("Prose.\n```spark\n" + "".join(map(wide_row, range(30)))).encode())
            for columns, rule in [(80, 68), (40, 39), (80, 68)]:
                tmux.run("resize-window", "-x", columns)
                pattern = f"number *\n─{{{rule}}} *\n[^…]*… 30 records"
                until(lambda pattern=pattern: re.search(pattern, tmux.text))
            reply.write(b"```\n")
        until(lambda: "completed" in tmux.text)
        assert tmux.text.split()[:33] == [*map(str, range(1, 31)), "Prose.", "name", "number"]
        assert tmux.text.count("name") == 1
