"""The commands, and the one place where errors become exit codes."""

import functools
import gc
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any, ParamSpec

import typer
from typer.core import TyperCommand

from .. import __version__
from ..errors import SparkError
from ..sinks import interrupts
from ..sinks.files import reserve_standard_streams
from ..sinks.plain import say
from ..sinks.words import error_line
from .ask import ask
from .current import current
from .parse import extract, parse
from .prompt import prompt
from .replay import replay

_P = ParamSpec("_P")

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _flag(name: str, action: Callable[[], int], help: str) -> Any:
    """A flag that does its one thing in place of a command."""

    def act(context: typer.Context, wanted: bool) -> None:
        if wanted and not context.resilient_parsing:  # Tab reads the flags too, and must not act.
            _with_exit_code(action)()

    return typer.Option(name, callback=act, is_eager=True, help=help)


def _show_version() -> int:
    typer.echo(f"spark {__version__}")
    return 0


def _install_completion() -> int:
    from .completion import install

    typer.echo(install())
    return 0


def _show_completion() -> int:
    from .completion import script

    typer.echo(script())
    return 0


@app.callback()
def _spark(
    install_completion: Annotated[
        bool,
        _flag("--install-completion", _install_completion, "Set up Tab in bash, zsh or fish."),
    ] = False,
    show_completion: Annotated[
        bool,
        _flag("--show-completion", _show_completion, "Only print the script that does so."),
    ] = False,
    version: Annotated[bool, _flag("--version", _show_version, "Show the version.")] = False,
) -> None:
    """Stream the JSON objects in a model's reply to JSON Lines, each the moment it is whole.

    \b
    Examples:
      llm 'Three dogs, as JSON' | spark extract
      llm -s "$(spark prompt)" 'Translate: Sortie' | spark parse
      spark ask --schema 'vendor, total float' 'List the expenses' *.txt
    """


def _with_exit_code(command: Callable[_P, int]) -> Callable[_P, int]:
    @functools.wraps(command)
    def run(*args: _P.args, **kwargs: _P.kwargs) -> int:
        try:
            code = command(*args, **kwargs)
        except SparkError as error:
            say(error_line(error) + "\n")
            code = 2
        except MemoryError:
            say(error_line("out of memory") + "\n")
            code = 2
        except BrokenPipeError:
            code = 0
        except KeyboardInterrupt:
            code = 130
        sys.exit(130 if interrupts.has_come() else code)

    return run


class _Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        from .help import write_parameters

        write_parameters(ctx, formatter)


_COMMANDS: list[Callable[..., int]] = [extract, parse, ask, prompt, replay, current]
for _command in _COMMANDS:
    app.command(cls=_Command)(_with_exit_code(_command))


def main() -> None:
    reserve_standard_streams()
    interrupts.install()
    gc.freeze()
    gc.set_threshold(20_000)  # Records hold no cycles, so frequent collections only cost time.
    # typer reads the signature of every command on each run, so leave it only the one in use.
    named = [
        each
        for each in app.registered_commands
        if each.callback and each.callback.__name__ in sys.argv[1:2]
    ]
    if named:
        app.registered_commands = named
        app.callback()(lambda: None)  # The flags that go before a command can't be in use either.
    else:
        from .completion import answer_tab

        answer_tab()
    try:
        app(prog_name="spark")
    except OSError as error:  # The commands report their own, so this came from --help or the like.
        say(error_line(f"can't write to stdout: {error.strerror}") + "\n")
        os._exit(2)  # A normal exit would try the write again.
