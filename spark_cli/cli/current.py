"""`spark current`."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..errors import SparkError
from ..events import Event, Placeholder, Record, Start
from ..jsonio import loads, loads_spelled
from ..labels import TURN
from ..sinks.files import display_name, naming, open_input
from ..sinks.header import Header
from ..sinks.plain import say
from ..sinks.stdout import OutputFormat, Stdout
from ..sinks.words import error_line
from . import flags
from .overlap import refuse_overlap
from .shared import clean, exit_code_of, torn_line_reporter

if TYPE_CHECKING:
    from ..core.records.current import Current


def current(
    files: Annotated[
        list[str] | None,
        Argument(metavar="[FILE]...", help="Records, events or logs. None, or -, is stdin."),
    ] = None,
    output: Annotated[
        flags.RecordFormat, Option(metavar="FORMAT", help="records, csv, xlsx or table.")
    ] = "records",
    table: Annotated[bool, Option("--table", help="The same as --output table.")] = False,
    turn: Annotated[str | None, Option(metavar="NAME", help="Only this turn.")] = None,
    with_turn: Annotated[bool, flags.option("with_turn")] = False,
) -> int:
    """Print the latest version of each record, in first-seen order.

    \b
    Examples:
      spark parse reply.txt | spark current
      spark current turns.log --turn menu --table
    """
    from ..core.records.current import Current
    from ..sinks.stored import read_into

    refuse_overlap(files or ["-"])
    view, code = Current(), 0
    for path in files or ["-"]:
        name = display_name(path)
        try:
            with open_input(path) as file, naming("read", name):
                read_into(view, file, clean(turn), torn_line_reporter(name))
        except SparkError as error:
            say(error_line(error, name) + "\n")
            code = 2
    if turn is not None and not any(view):
        say(error_line(f"warning: no record has the turn {turn}") + "\n")
    output = "table" if table else output
    header = Header(view.columns)
    header.is_complete = False  # Other runs may have had other columns.
    stdout, events = Stdout(output, header), _events(view, output, with_turn)
    with suppress(BrokenPipeError):
        while batch := list(islice(events, 1000)):
            stdout.write(batch)
        stdout.finish()
    return exit_code_of({code}, stdout)


def _events(view: "Current", output: OutputFormat, with_turn: bool) -> Iterator[Event]:
    from ..sinks.stored import with_field

    if output == "table":
        with_turn |= len({version.turn for version in view if not version.is_of_document}) > 1
    for version in view:
        json = version.json
        if with_turn and version.turn is not None and TURN not in loads(json):
            json = with_field(json, TURN, version.turn)
        if output == "table":
            yield Start("", "vocabulary" if version.id_prefix == "" else "raw")
        data = loads_spelled(json) if output in ("csv", "xlsx") else {}
        if version.error_fields is None:
            yield Record(data, json, data)
        else:
            yield Placeholder(data, json, data, error_fields=version.error_fields)
