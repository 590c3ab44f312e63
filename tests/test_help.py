"""`--help` and shell completion."""

import re

import pytest
from support import in_process
from typer.main import get_command

from spark_cli.cli import help as grouping
from spark_cli.cli.app import app

COMMANDS = get_command(app).commands


def sections(capture, command):
    """Each heading of the help, with the flags below it."""
    text = in_process(capture, command, "--help").stdout.decode()
    return {
        heading: re.findall(r"^  (?:-\w, )?(--[\w-]+)", body, re.M)
        for heading, body in re.findall(r"^(\w.*):\n((?:  .*\n)+)", text, re.M)
    }


def flags_of(command):
    return [name for each in COMMANDS[command].params for name in each.opts if name[:2] == "--"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_each_flag_once(command, capfdbinary):
    shown = [flag for flags in sections(capfdbinary, command).values() for flag in flags]
    assert sorted(shown) == sorted([*flags_of(command), "--help"])


@pytest.mark.parametrize("command", ["extract", "parse", "ask"])
def test_a_long_help_starts_with_the_common_flags_and_groups_the_rest(command, capfdbinary):
    found = sections(capfdbinary, command)
    assert list(found)[:2] == ["Arguments", "Common options"]
    assert {"--schema", "--output"} < set(found["Common options"])
    assert found["Other options"] == ["--help"]


def test_a_short_help_has_one_list(capfdbinary):
    assert list(sections(capfdbinary, "replay")) == ["Arguments", "Options"]


def test_a_flag_with_no_group_still_shows(capfdbinary, monkeypatch):
    monkeypatch.setitem(grouping._GROUPS, "Calling the model", "--tries --timeout --dry-run")
    assert sections(capfdbinary, "ask")["Other options"] == ["--jobs", "--help"]


def test_the_groups_name_only_real_flags():
    real = {flag for command in COMMANDS for flag in flags_of(command)}
    assert set(" ".join(grouping._GROUPS.values()).split()) <= real
