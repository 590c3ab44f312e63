"""`spark parse`: its flags."""

import os
from contextlib import ExitStack, closing
from typing import Annotated

from typer import Argument, Option

from ..errors import SparkError
from ..parser import Parser
from ..sinks.files import STDERR
from ..sinks.plain import PlainView
from ..sinks.stdout import OutputFormat, Stdout
from ..sources.formats import NAMES, FormatName
from .overlap import refuse_overlap
from .run import Run, View
from .shared import clean, torn_line_reporter


def parse(
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="Replies. None, or -, is stdin.")
    ] = None,
    fence: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The block name to look for. Default: spark. Repeatable."),
    ] = None,
    anywhere: Annotated[
        bool, Option("--anywhere", help="Also read json and unnamed fences, and unfenced JSON.")
    ] = False,
    raw: Annotated[
        bool, Option("--raw", help="Keep every object as it is: no vocabulary, ids or skipping.")
    ] = False,
    schema: Annotated[
        str | None,
        Option(
            metavar="SPEC",
            help="Like --raw, but keep only what fits: a JSON Schema (file or inline), "
            "'name, age int', or a Pydantic model (file.py:Model, module:Model).",
        ),
    ] = None,
    key: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD",
            help="What identifies a --raw or --schema record, to find repeats and revisions. "
            "Repeatable.",
        ),
    ] = None,
    items: Annotated[
        str | None,
        Option(metavar="PATH", help="The records are the elements of this list: items, a.b or ."),
    ] = None,
    repair: Annotated[
        bool, Option("--repair", help="Mend JSON where one reading is plain.")
    ] = False,
    partial: Annotated[
        bool, Option("--partial", help="Also stream the unfinished record, as events.")
    ] = False,
    from_: Annotated[
        FormatName,
        Option(
            "--from",
            metavar="FORMAT",
            help=f"{', '.join(NAMES[:-1])} or {NAMES[-1]}.",
        ),
    ] = "auto",
    output: Annotated[
        OutputFormat, Option(metavar="FORMAT", help="records, events or sse.")
    ] = "records",
    save: Annotated[str | None, Option(metavar="FILE", help="Also write the transcript.")] = None,
    log: Annotated[str | None, Option(metavar="FILE", help="Also append to this log.")] = None,
    turn: Annotated[
        str | None, Option(metavar="NAME", help="Name the turn; with --log, continue it.")
    ] = None,
    about: Annotated[
        str | None, Option(metavar="ID", help="Put about on each record that has none.")
    ] = None,
    target_language: Annotated[
        str | None, Option(metavar="TAG", help="Put target_language on each record.")
    ] = None,
    with_filename: Annotated[
        bool, Option("--with-filename", "-H", help="Put _file on each record.")
    ] = False,
    chunk_size: Annotated[
        int | None, Option(metavar="N", min=1, help="Parse in pieces of up to N bytes.")
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Exit 1 on any problem or warning, or with no record.")
    ] = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Only errors on stderr.")] = False,
) -> int:
    """Turn replies into records: JSON Lines on stdout, prose and problems on stderr.

    \b
    Examples:
      llm -s "$(spark prompt)" 'Translate: Sortie' | spark parse
      spark parse --raw --repair reply.txt | jq .name
      llm --schema-multi 'name, age int' 'Three dogs' |
        spark parse --raw --anywhere --items items

    \b
    Exit codes:
      0  the reply ended whole
      1  every object was rejected, or --strict found something
      2  bad flags, a bad schema, or a failed read or write
      3  the reply was cut short, and the turn has records
      4  the same with no record, an empty input, or a broken connection
    """
    paths = files or ["-"]
    turn = clean(turn)
    if turn == "":
        raise SparkError("--turn needs a name")
    refuse_overlap(paths, schema, save=save, log=log)
    parser = Parser(
        fence=map(clean, fence or ()),
        anywhere=anywhere,
        raw=raw,
        schema=schema,
        key=map(clean, key or ()),
        items=clean(items),
        repair=repair,
        partial=partial,
        from_=from_,
        about=clean(about),
        target_language=target_language,
        strict=strict,
        turn=turn,
    )
    with ExitStack() as files_written:
        logbook = None
        if log is not None:
            from ..sinks.log import Log

            logbook = files_written.enter_context(closing(Log(log, turn)))
            parser.name_turn = lambda: os.urandom(16).hex()
            parser.take_up(logbook.history(parser.mode, torn_line_reporter(log, quiet)))
        if save is not None:
            from ..sinks.transcript import Transcript

            parser.on_signal = files_written.enter_context(closing(Transcript(save))).write
        stdout = Stdout("events" if partial and output == "records" else output)
        if output == "records" and not (partial or logbook):
            parser.only_json()
        run = Run(parser, stdout, _view(quiet), logbook)
        return run.read_files(paths, chunk_size, with_filename)


def _view(quiet: bool) -> View:
    if quiet or not os.isatty(STDERR) or os.environ.get("TERM") in ("dumb", "unknown"):
        return PlainView(quiet)
    from ..sinks.live import LiveView

    return LiveView()
