"""Shell completion. typer writes the scripts and answers each Tab.

Its own two flags are left off: they slow each start, and their errors don't say what is wrong.
"""

from typing import Any

import typer.completion

from ..errors import SparkError

_typer: Any = typer.completion  # Not all that is used here is declared as exported.
_SHELLS = ("bash", "zsh", "fish")
_FIRST_TAB_IN_ZSH = "\n[[ $funcstack[1] != _spark ]] || _spark_completion"
"""zsh loads the script at a shell's first Tab. Without this line, that Tab would do nothing."""


def answer_tab() -> None:
    """If the shell's script started this run, it will print the completions and exit."""
    _typer.completion_init()


def script() -> str:
    shell = _shell()
    text: str = _typer.get_completion_script(
        prog_name="spark", complete_var="_SPARK_COMPLETE", shell=shell
    )
    return text + _FIRST_TAB_IN_ZSH if shell == "zsh" else text


def install() -> str:
    shell = _shell()
    try:
        _, path = _typer.install(shell, prog_name="spark")
        path.write_text(script() + "\n")
    except (OSError, UnicodeError) as error:
        raise SparkError(f"can't install completion for {shell}: {error}") from None
    return f"Installed completion for {shell} in {path}. It works in each new shell."


def _shell() -> str:
    shell = _typer._get_shell_name()
    if shell not in _SHELLS:
        problem = f"there is no completion for {shell}" if shell else "can't tell the shell"
        raise SparkError(f"{problem}: run this from bash, zsh or fish")
    return str(shell)
