"""`spark extract` and `spark parse`: one engine with different defaults."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import Annotated, Any

from typer import Option

from ..errors import SparkError
from ..events import unique_turn_name
from ..labels import Labels
from ..options import Flags
from ..parser import Parser
from ..signals import Signal
from ..sinks import interrupts
from ..sinks.header import Header
from ..sinks.stdout import Stdout
from ..sinks.views import open_view
from . import flags
from .overlap import refuse_overlap
from .run import ReplyReader, Run, Store
from .shared import exit_code_of, torn_line_reporter

_NOT_FOR_ROWS = {
    "partial": "a row's reply is already whole",
    "turn": "each row is a turn of its own",
    "save": "a transcript has no place for the columns, and the table already has the replies",
    "prose": "the prose of all rows would run together; --output events has each row's",
}


def extract(
    field: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The input is a table, with a reply in this column."),
    ] = None,
    rejects: flags.Rejects = None,
    **given: Any,
) -> int:
    """Write the JSON that any reply gives as its answer, as JSON Lines.

    \b
    Examples:
      llm 'Three dogs, as JSON' | spark extract
      spark extract --schema 'name, age int' reply.txt | jq .name
      spark extract --field reply evals.jsonl

    \b
    Exit codes:
      0  the reply ended whole, gave an answer, and nothing was rejected
      1  no JSON answer, something was rejected, or answers compete
      2  bad flags, a bad schema, or a failed read or write
      3  the reply was cut short, and the turn has records
      4  the same with no record, an empty input, or a broken connection
    """
    return _read_replies(**given, field=field, rejects=rejects, extract=True)


def parse(**given: Any) -> int:
    """Read a reply's spark block: records on stdout, prose on stderr.

    Without --raw or --schema, the records follow the vocabulary for translation.

    \b
    Examples:
      llm -s "$(spark prompt)" 'Translate: Sortie' | spark parse
      spark parse --raw --repair reply.txt | jq .name

    \b
    Exit codes:
      0  the reply ended whole
      1  something was rejected, or the only JSON was outside the block
      2  bad flags, a bad schema, or a failed read or write
      3  the reply was cut short, and the turn has records
      4  the same with no record, an empty input, or a broken connection
    """
    return _read_replies(**given)


def _read_replies(
    files: flags.Replies = None,
    output: flags.Output = "records",
    quiet: flags.Quiet = False,
    with_filename: Annotated[
        bool, Option("--with-filename", "-H", help="Put _file on each record.")
    ] = False,
    prose: Annotated[
        str | None, Option(metavar="FILE", help="Also write the prose, and nothing else.")
    ] = None,
    save: Annotated[str | None, Option(metavar="FILE", help="Also write the transcript.")] = None,
    log: flags.Log = None,
    chunk_size: Annotated[
        int | None, Option(metavar="N", min=1, help="Parse in pieces of up to N bytes.")
    ] = None,
    **given: Any,
) -> int:
    paths, rejects = files or ["-"], given.pop("rejects", None)
    fields = (options := flags.as_options(given)).pop("field", None)
    if options.get("turn") == "":
        raise SparkError("--turn needs a name")
    if fields:
        _check_for_rows(fields, {**options, "prose": prose, "save": save})
    refuse_overlap(paths, options.get("schema"), prose=prose, save=save, log=log, rejects=rejects)
    parser = Parser.with_options(checked := Flags(**options))
    if checked.partial and output == "records":
        output = "events"
    own = Labels().add(file="" if with_filename else None, turn="" if checked.with_turn else None)
    header = Header(parser.fields, own, checked.aliases, bool(checked.key))
    stdout = Stdout(output, header)
    if fields:
        from ..tables.reader import Tables

        tables = Tables(fields, checked.encoding, header, len(paths))
    with ExitStack() as files_written:
        stores: list[Store] = []
        listeners: list[Callable[[Signal], None]] = []
        rejected = failed_turns = None
        if log is not None:
            from ..sinks.log import Log

            logbook = files_written.enter_context(Log(log, options.get("turn")))
            stores.append(logbook)
            parser.name_turn = unique_turn_name
            parser.take_up(logbook.history(parser.mode, torn_line_reporter(log, quiet)))
        if save is not None:
            from ..sinks.transcript import Transcript

            listeners.append(files_written.enter_context(closing(Transcript(save))).write)
        if prose is not None:
            from ..sinks.prose import ProseFile

            stores.append(
                files_written.enter_context(closing(ProseFile(prose, lambda: parser.may_reset)))
            )
        if rejects is not None:
            from ..sinks.rejects import FailedTurns, Rejects

            rejected = files_written.enter_context(closing(Rejects(rejects)))
            if not fields:
                stores.append(failed_turns := FailedTurns(rejected))
                listeners.append(failed_turns.take)
        if listeners:
            parser.on_signal = partial(_tell, listeners)
        if output == "records" and log is None:
            parser.only_json()
        writes_files = bool(stores or listeners or rejected)
        run = Run(stdout, open_view(output, quiet, stdout), stores, rejected, writes_files)
        if fields:
            from ..sinks.placement import Placement
            from .rows import RowReader

            reader = RowReader(
                run,
                checked,
                tables,
                Placement(stdout, rejected, checked.one, run.view.note),
                chunk_size=chunk_size,
                wants_events=output in ("events", "sse"),
                is_logged=log is not None,
            )
            with interrupts.deferred():
                run.read_files(paths, with_filename, reader.read)
        else:
            read = ReplyReader(run, parser, chunk_size, failed_turns).read
            run.read_files(paths, with_filename, read)
    return exit_code_of(run.codes, stdout, has_rows=bool(fields))


def _tell(listeners: list[Callable[[Signal], None]], signal: Signal) -> None:
    for listener in listeners:
        listener(signal)


def _check_for_rows(fields: list[str], given: dict[str, Any]) -> None:
    if len(fields) > 1:
        raise SparkError("extract takes one --field, since each row has one reply")
    for flag, reason in _NOT_FOR_ROWS.items():
        if given.get(flag) not in (None, False):
            raise SparkError(f"--{flag} doesn't go with --field: {reason}")


flags.add_options(extract, _read_replies, repair=True)
flags.add_options(parse, _read_replies)
