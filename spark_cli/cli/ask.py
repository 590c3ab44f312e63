"""`spark ask`."""

import os
from contextlib import ExitStack, closing
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import SparkError
from ..labels import Labels
from ..options import Options
from ..parser import Parser
from ..sinks.header import Header
from ..sinks.stdout import Stdout
from ..sinks.views import finishing, open_view
from ..utf8 import check_encoding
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
            help="The model: it reads a prompt on stdin. Default: SPARK_VIA, or else llm.",
        ),
    ] = None,
    each_line: Annotated[
        bool, Option("--each-line", help="Each line that isn't blank is a document.")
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
      spark ask --schema 'vendor, total float' 'List the expenses' *.txt --output csv
      spark ask --field text --one --schema topic 'Classify the ticket' tickets.csv

    The exit code is 2 if an input can't be read, or else the highest that spark extract would
    give for any document.
    """
    import signal
    from hashlib import blake2b

    from ..asking.attempts import Asker
    from ..asking.documents import Document, Documents
    from ..asking.model import Model
    from ..asking.report import Report
    from ..asking.run import Run
    from ..jsonio import dumps
    from ..prompt import about_document
    from ..schema import Checking, load_schema
    from ..schema.example import blanks
    from ..sinks.rejects import Rejects
    from ..tables.columns import Columns
    from ..tables.reader import Tables

    options = flags.as_options(given)
    if (schema := options.pop("schema", None)) is None:
        raise SparkError("ask needs --schema, such as --schema 'vendor, total float'")
    if timeout is not None and not 0 < timeout < float("inf"):
        raise SparkError("--timeout must be more than 0")
    if field and each_line:
        raise SparkError("--each-line doesn't go with --field: each row is a document already")
    check_encoding(encoding)
    task, paths, validated = clean(task), files or [], options["validated"]
    refuse_overlap(paths or ["-"], schema, log=log, rejects=rejects)
    shape = load_schema(schema, Checking(formats=True, validated=validated))
    shape.blanks = blanks(shape)
    model = Model(via if via is not None else os.environ.get("SPARK_VIA") or "llm", timeout)
    checked = Options(extract=True, schema=shape, **options)
    prompt_for = about_document(task, shape, checked.one)
    asker = Asker(model, lambda: Parser.with_options(checked), prompt_for, tries, checked.one)
    question = dumps(
        [task, shape.document, validated, *["one"] * checked.one, *["row"] * bool(field)]
    )

    def digest_of(document: Document) -> str:
        return blake2b(
            question + dumps([document.text, *document.labels.own]), digest_size=16
        ).hexdigest()

    def read_documents(header: Header) -> Documents:
        names = [clean(name) for name in field or ()]
        tables = Tables(names, encoding, Columns(header), len(paths) or 1) if names else None
        return Documents(paths, each_line, encoding, tables)

    has_files = not field and any(path != "-" for path in paths)
    header = Header(shape.fields, Labels().add("" if has_files else None, 0 if each_line else None))
    stdout, documents = Stdout(output, header), read_documents(header)
    expected = None if field or each_line else len(paths) or 1
    if not (expected or quiet) and paths and all(p != "-" and os.path.isfile(p) for p in paths):
        expected = sum(1 for _ in read_documents(Header()))
    for number in (signal.SIGTERM, signal.SIGHUP):  # The children must not outlive the run.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with ExitStack() as stack:
        logbook = history = None
        if log is not None:
            from ..asking.history import History
            from ..sinks.log import Log

            logbook = stack.enter_context(Log(log))
            history = History(logbook, torn_line_reporter(log, quiet))
        rejected = None if rejects is None else stack.enter_context(closing(Rejects(rejects)))
        view = open_view(output, quiet, stdout)
        report = Report(stdout, view, rejected, expected, bool(field), quiet)
        run = Run(asker, model, digest_of, report.write, logbook, history)
        with finishing(
            stdout, view, lambda: report.finish(run.gave_up, run.is_complete, documents)
        ):
            run.ask_all(documents, jobs)
            if history and not run.gave_up:
                history.retire_other_rows(documents.whole_tables)
    return exit_code_of(report.codes)


flags.add_options(ask, repair=True)
