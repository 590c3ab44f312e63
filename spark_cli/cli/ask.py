"""`spark ask`."""

import os
from contextlib import ExitStack, closing
from typing import Annotated, Any

from typer import Argument, Option

from ..decoding import check_encoding
from ..errors import SparkError
from ..labels import Labels
from ..options import Flags
from ..sinks import interrupts
from ..sinks.header import Header
from ..sinks.plain import say
from ..sinks.stdout import Stdout
from ..sinks.views import finishing, open_view
from . import flags
from .overlap import refuse_overlap
from .shared import clean, exit_code_of, torn_line_reporter


def ask(
    task: Annotated[str, Argument(metavar="TASK", help="What to ask about each document.")],
    files: Annotated[
        list[str] | None,
        Argument(
            metavar="[FILE]...", help="Documents. With none, stdin is one unless it is a terminal."
        ),
    ] = None,
    field: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The input is a table: ask about this column. Repeatable."),
    ] = None,
    output: flags.Output = "records",
    via: Annotated[
        str | None,
        Option(
            metavar="COMMAND",
            help="The model: it reads a prompt on stdin. {schema} becomes the reply's JSON Schema, "
            "and {file} the document's path. Default: SPARK_VIA, or else llm --json --no-log.",
        ),
    ] = None,
    each_line: Annotated[
        bool, Option("--each-line", help="Each line that isn't blank is a document.")
    ] = False,
    verbatim: Annotated[
        list[str] | None,
        Option(metavar="FIELD", help="Its value must occur in the document. Repeatable."),
    ] = None,
    split: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Ask about parts of up to N characters."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Call nothing, and print the prompts as JSON Lines.")
    ] = False,
    log: flags.Log = None,
    rejects: flags.Rejects = None,
    encoding: flags.Encoding = None,
    jobs: Annotated[int, Option(metavar="N", min=1, help="Documents at once.")] = 1,
    tries: Annotated[int, Option(metavar="N", min=1, help="Attempts for each document.")] = 3,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="The time for one attempt.")
    ] = None,
    quiet: flags.Quiet = False,
    **given: Any,
) -> int:
    """Ask a model about each document, and write the records that fit.

    --schema is required. With --log, a second run asks only about documents that failed or changed.

    \b
    Examples:
      spark ask --schema 'vendor, total float' 'List the expenses' *.txt
      spark ask --field text --one --schema topic 'Classify it' tickets.csv
      spark ask --via 'llm --schema {schema}' --schema name 'List guests' a.txt

    The exit code is 2 if an input can't be read, or else the highest that spark extract would
    give for any document.
    """
    from ..asking.command import Command
    from ..asking.documents import Documents, Layout, is_pipe
    from ..asking.form import schema_of_reply
    from ..asking.history import History
    from ..asking.model import Model
    from ..asking.question import Question
    from ..asking.report import Report
    from ..asking.run import Run
    from ..sinks.log import Log
    from ..sinks.placement import Placement
    from ..sinks.rejects import Rejects
    from ..tables.reader import Tables

    options, paths = flags.as_options(given), files or []
    if timeout is not None and not 0 < timeout < float("inf"):
        raise SparkError("--timeout must be more than 0")
    if field and each_line:
        raise SparkError("--each-line doesn't go with --field: each row is a document already")
    check_encoding(encoding)
    refuse_overlap(paths or ["-"], options.get("schema"), log=log, rejects=rejects)
    command = Command(via if via is not None else os.environ.get("SPARK_VIA") or None)
    if command.takes_file:
        _check_files(paths, field=field, each_line=each_line, split=split, verbatim=verbatim)
    checked = [clean(name) for name in verbatim or ()]
    question = Question(clean(task), checked, Flags(extract=True, **options), command.takes_schema)
    if command.takes_schema:
        command.set_schema(schema_of_reply(question.schema.document, question.options.one))

    def read_documents(header: Header) -> Documents:
        names = [clean(name) for name in field or ()]
        tables = Tables(names, encoding, header, len(paths) or 1) if names else None
        documents = Documents(paths, Layout(each_line, tables, split, encoding), question, command)
        documents.settled = history.settled if history else ()
        return documents

    has_files = not field and any(path != "-" for path in paths)
    labels = Labels().add("" if has_files else None, 0 if each_line else None)
    labels = labels.of_part(0) if split else labels
    header = Header(question.schema.fields, labels, question.options.aliases)
    with ExitStack() as stack:
        stdout, history = Stdout("records" if dry_run else output, header), None
        if log is not None and (not dry_run or os.path.isfile(log)):
            logbook = stack.enter_context(Log(log))
            history = History(logbook, command.hash, torn_line_reporter(log, quiet))
        documents = read_documents(header)
        if dry_run:
            from ..asking.dry_run import print_prompts

            return exit_code_of(print_prompts(question, documents, stdout, quiet), stdout)
        expected = None if field or each_line or split else len(paths) or 1
        if not (expected or quiet) and paths and not any(map(is_pipe, paths)):
            expected = sum(1 for _ in read_documents(Header()))
        model, jobs = Model(command, timeout), _within_limits(min(jobs, expected or jobs), quiet)
        stack.enter_context(interrupts.deferred())
        rejected = None if rejects is None else stack.enter_context(closing(Rejects(rejects)))
        view = open_view(output, quiet, stdout)
        placement = Placement(stdout, rejected, bool(field) and question.options.one, view.note)
        report = Report(stdout, view, placement, history, documents, expected, quiet)
        with finishing(stdout, view, report.sum_up):
            try:
                Run(question, tries, model, report, history).ask_all(documents, jobs)
            finally:
                if history and (report.is_complete or report.codes):
                    history.finish(documents.files, header.names())
            if rejected:
                rejected.has_reached_end = not report.has_unread_input
    return exit_code_of({0, *report.codes}, stdout, has_rows=True)


def _check_files(paths: list[str], **needing_text: object) -> None:
    if not paths or "-" in paths:
        raise SparkError("{file} in --via needs the documents as files, not on stdin")
    for name, value in needing_text.items():
        if value:
            flag = "--" + name.replace("_", "-")
            raise SparkError(f"{flag} doesn't go with {{file}} in --via: spark then reads no text")


def _within_limits(jobs: int, quiet: bool) -> int:
    from ..asking.model import most_jobs

    most, flag = most_jobs()
    if jobs > most and not quiet:
        say(f"spark: warning: ulimit {flag} leaves room for only --jobs {most}\n")
    return min(jobs, most)


flags.add_options(ask, repair=True)
