"""`spark current`."""

from contextlib import suppress
from itertools import islice
from typing import Annotated

from typer import Argument, Option

from ..errors import SparkError
from ..sinks.files import display_name, naming, open_input, write_stdout
from ..sinks.plain import say
from ..sinks.stdout import Stdout
from ..sinks.words import error_line
from . import flags
from .overlap import refuse_overlap
from .shared import clean, torn_line_reporter


def current(
    files: Annotated[
        list[str] | None,
        Argument(metavar="[FILE]...", help="Records, events or logs. None, or -, is stdin."),
    ] = None,
    table: Annotated[bool, Option("--table", help="Print a table for people.")] = False,
    with_turn: flags.WithTurn = False,
    turn: Annotated[str | None, Option(metavar="NAME", help="Only this turn.")] = None,
) -> int:
    """Apply revisions: print the latest version of each record, in first-seen order.

    \b
    Examples:
      spark parse reply.txt | spark current
      spark current turns.log --turn menu --table
    """
    from ..core.records.current import Current
    from ..sources.stored import read_stored

    refuse_overlap(files or ["-"])
    view, code = Current(), 0
    for path in files or ["-"]:
        name = display_name(path)
        try:
            with open_input(path) as file, naming("read", name):
                for stored in read_stored(file, clean(turn), torn_line_reporter(name)):
                    view.add(
                        stored.record,
                        stored.labelled() if with_turn else stored.json,
                        stored.turn,
                        stored.mode,
                    )
        except SparkError as error:
            say(error_line(error, name) + "\n")
            code = 2
    if turn is not None and not any(view):
        say(error_line(f"warning: no record has the turn {turn}") + "\n")
    if table:
        from ..sinks.table import table as tabulate

        write_stdout(tabulate(view).encode())
        return code
    stdout, lines = Stdout("records"), (line for _, line in view)
    with suppress(BrokenPipeError):
        while batch := list(islice(lines, 1000)):
            stdout.write_lines(batch)
    return code
