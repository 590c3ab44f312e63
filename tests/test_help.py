"""`--help` and shell completion."""

import re
import shutil

import pytest
import shellingham
from support import in_process, shell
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


def test_installed_completion_works_in_bash(tmp_path):
    expected = {
        "ex": "extract",
        "parse --ou": "--output",
        "parse --output c": "csv",
        "extract --from oll": "ollama",
        "parse --log re": "",  # With no answer, the shell completes file names.
        "--version --install-completion parse re": "",
    }
    tabs = "".join(
        f"COMP_WORDS=(spark {line}); COMP_CWORD={len(line.split())}; "
        '_spark_completion spark; echo "${COMPREPLY[*]}"; '
        for line in expected
    )
    command = f"spark --install-completion >&2; . ~/.bashrc; {tabs} complete -p spark"
    *answers, setting = shell(command, HOME=str(tmp_path)).stdout.decode().splitlines()
    assert answers == list(expected.values())
    assert "-o default" in setting


def pretend_shell(monkeypatch, name):
    def detect():
        if name is None:
            raise shellingham.ShellDetectionFailure
        return name, name

    monkeypatch.setattr(shellingham, "detect_shell", detect)


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
def test_the_script_that_is_shown_is_the_one_installed(name, tmp_path, monkeypatch, capfdbinary):
    pretend_shell(monkeypatch, name)
    monkeypatch.setenv("HOME", str(tmp_path))
    shown = in_process(capfdbinary, "--show-completion").stdout
    assert f"complete_{name}".encode() in shown and not any(tmp_path.iterdir())
    assert in_process(capfdbinary, "--install-completion").code == 0
    assert [path.read_bytes() for path in tmp_path.rglob("*spark*")] == [shown]


@pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")
def test_the_first_tab_in_zsh_completes(tmp_path):
    first_tab = "_arguments() { echo $2 $1 }; words=(spark ex); CURRENT=2; _spark"
    command = f"zsh -c 'spark --install-completion >&2; . ~/.zshrc; {first_tab}'"
    assert b'"extract"' in shell(command, HOME=str(tmp_path), ZDOTDIR=str(tmp_path)).stdout


@pytest.mark.parametrize("flag", ["--install-completion", "--show-completion"])
@pytest.mark.parametrize(
    ("name", "cause"), [(None, "can't tell the shell"), ("tcsh", "there is no completion for tcsh")]
)
def test_an_unknown_shell_is_an_error(flag, name, cause, monkeypatch, capfdbinary):
    pretend_shell(monkeypatch, name)
    done = in_process(capfdbinary, flag)
    assert (done.code, done.stdout) == (2, b"")
    assert done.stderr == f"spark: {cause}: run this from bash, zsh or fish\n"


def test_a_failed_install_is_an_error(tmp_path, monkeypatch, capfdbinary):
    pretend_shell(monkeypatch, "bash")
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".bashrc").mkdir()
    done = in_process(capfdbinary, "--install-completion")
    assert done.code == 2 and "can't install completion for bash" in done.stderr
