"""`spark extract` and `spark parse`: one engine with different defaults."""

import os
from contextlib import ExitStack, closing
from typing import Annotated, Any

from typer import Option

from ..errors import SparkError
from ..parser import Parser
from ..sinks.stdout import OutputFormat, Stdout
from ..sinks.views import open_view
from . import flags
from .overlap import refuse_overlap
from .run import Run, Store
from .shared import clean, torn_line_reporter


def extract(
    files: flags.Replies = None,
    schema: flags.Schema = None,
    output: flags.Output = "records",
    items: flags.Items = None,
    last: flags.Last = False,
    unique: flags.Unique = False,
    strict: flags.Strict = False,
    quiet: flags.Quiet = False,
    tool: flags.Tools = None,
    with_filename: flags.WithFilename = False,
    with_turn: flags.WithTurn = False,
    repair: flags.Repair = True,
    partial: flags.Partial = False,
    key: flags.Keys = None,
    validated: flags.Validated = False,
    from_: flags.From = "auto",
    prose: flags.Prose = None,
    save: flags.Save = None,
    log: flags.Log = None,
    turn: flags.Turn = None,
    fence: flags.Fences = None,
    chunk_size: flags.ChunkSize = None,
) -> int:
    """Write the JSON that any reply gives as its answer, as JSON Lines.

    \b
    Examples:
      llm 'Three dogs, as JSON' | spark extract
      spark extract --schema 'name, age int' reply.txt | jq .name

    \b
    Exit codes:
      0  the reply ended whole, gave an answer, and nothing was rejected
      1  it has no JSON answer, or something was malformed or invalid
      2  bad flags, a bad schema, or a failed read or write
      3  the reply was cut short, and the turn has records
      4  the same with no record, an empty input, or a broken connection
    """
    return _read_replies(**locals(), extract=True)


def parse(
    files: flags.Replies = None,
    raw: Annotated[
        bool, Option("--raw", help="Keep every object as it is: no vocabulary, ids or skipping.")
    ] = False,
    schema: flags.Schema = None,
    output: flags.Output = "records",
    repair: flags.Repair = False,
    partial: flags.Partial = False,
    strict: flags.Strict = False,
    quiet: flags.Quiet = False,
    anywhere: Annotated[
        bool, Option("--anywhere", help="Also read json and unnamed fences, and unfenced JSON.")
    ] = False,
    items: flags.Items = None,
    last: flags.Last = False,
    unique: flags.Unique = False,
    key: flags.Keys = None,
    validated: flags.Validated = False,
    tool: flags.Tools = None,
    with_filename: flags.WithFilename = False,
    with_turn: flags.WithTurn = False,
    from_: flags.From = "auto",
    prose: flags.Prose = None,
    save: flags.Save = None,
    log: flags.Log = None,
    turn: flags.Turn = None,
    fence: flags.Fences = None,
    about: Annotated[
        str | None, Option(metavar="ID", help="Put about on each record that has none.")
    ] = None,
    target_language: Annotated[
        str | None, Option(metavar="TAG", help="Put target_language on each record.")
    ] = None,
    chunk_size: flags.ChunkSize = None,
) -> int:
    """Read a reply's spark block: records on stdout, prose on stderr.

    Without --raw or --schema, the records follow the vocabulary for translation.

    \b
    Examples:
      llm -s "$(spark prompt)" 'Translate: Sortie' | spark parse
      spark parse --raw --repair reply.txt | jq .name

    \b
    Exit codes:
      0  the reply ended whole
      1  every object was rejected, or --strict found something
      2  bad flags, a bad schema, or a failed read or write
      3  the reply was cut short, and the turn has records
      4  the same with no record, an empty input, or a broken connection
    """
    return _read_replies(**locals())


def _read_replies(
    files: list[str] | None,
    output: OutputFormat,
    quiet: bool,
    with_filename: bool,
    prose: str | None,
    save: str | None,
    log: str | None,
    chunk_size: int | None,
    **options: Any,
) -> int:
    """`options` are the `Parser`'s."""
    paths = files or ["-"]
    for name in ("fence", "key", "tool"):
        options[name] = [clean(each) for each in options[name] or ()]
    for name in ("items", "about", "turn"):
        options[name] = clean(options.get(name))
    if options["turn"] == "":
        raise SparkError("--turn needs a name")
    refuse_overlap(paths, options["schema"], prose=prose, save=save, log=log)
    parser = Parser(**options)
    with ExitStack() as files_written:
        stores: list[Store] = []
        if log is not None:
            from ..sinks.log import Log

            logbook = files_written.enter_context(Log(log, options["turn"]))
            stores.append(logbook)
            parser.name_turn = lambda: os.urandom(16).hex()
            parser.take_up(logbook.history(parser.mode, torn_line_reporter(log, quiet)))
        if save is not None:
            from ..sinks.transcript import Transcript

            parser.on_signal = files_written.enter_context(closing(Transcript(save))).write
        if prose is not None:
            from ..sinks.prose import ProseFile

            stores.append(
                files_written.enter_context(closing(ProseFile(prose, lambda: parser.may_reset)))
            )
        if options["partial"] and output == "records":
            output = "events"
        if output == "records" and log is None:
            parser.only_json()
        labels = ["_file"] * with_filename + ["_turn"] * options["with_turn"]
        stdout = Stdout(output, parser.fields and [*parser.fields, *labels])
        run = Run(parser, stdout, open_view(output, quiet, stdout), stores)
        return run.read_files(paths, chunk_size, with_filename)
