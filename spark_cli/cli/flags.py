"""Every flag that more than one command takes, declared once."""

from typing import Annotated, Literal

from typer import Argument, Option

from ..sinks.stdout import OutputFormat
from ..sources.formats import NAMES, FormatName

RecordFormat = Literal["records", "csv", "table"]

Replies = Annotated[
    list[str] | None, Argument(metavar="[FILE]...", help="Replies. None, or -, is stdin.")
]
Schema = Annotated[
    str | None,
    Option(
        metavar="SPEC",
        help="The shape of one record: 'name, age int', a JSON Schema (file or inline), or a "
        "Pydantic model (file.py:Model, module:Model).",
    ),
]
Output = Annotated[
    OutputFormat, Option(metavar="FORMAT", help="records, csv, table, events or sse.")
]
Items = Annotated[
    str | None,
    Option(metavar="PATH", help="The records are the elements of this list: items, a.b or ."),
]
Last = Annotated[bool, Option("--last", help="Only the reply's last answer, once the reply ends.")]
Unique = Annotated[bool, Option("--unique", help="Skip a record that the turn already has.")]
Strict = Annotated[
    bool, Option("--strict", help="Exit 1 on any problem or warning, or with no answer.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Only errors on stderr.")]
WithFilename = Annotated[bool, Option("--with-filename", "-H", help="Put _file on each record.")]
Repair = Annotated[
    bool, Option("--repair/--no-repair", help="Mend JSON where one reading is plain.")
]
Partial = Annotated[bool, Option("--partial", help="Also stream the unfinished record, as events.")]
Tools = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The records are the arguments of calls to this tool. Repeatable."),
]
WithTurn = Annotated[
    bool, Option("--with-turn", help="Put _turn on each record, such as a batch's custom_id.")
]
Validated = Annotated[
    bool,
    Option("--validated", help="Write a Pydantic model's own form, after validators and defaults."),
]
Keys = Annotated[
    list[str] | None,
    Option(
        metavar="FIELD", help="What identifies a record, to find repeats and revisions. Repeatable."
    ),
]
From = Annotated[
    FormatName, Option("--from", metavar="FORMAT", help=f"{', '.join(NAMES[:-1])} or {NAMES[-1]}.")
]
Prose = Annotated[
    str | None, Option(metavar="FILE", help="Also write the prose, and nothing else.")
]
Save = Annotated[str | None, Option(metavar="FILE", help="Also write the transcript.")]
Log = Annotated[str | None, Option(metavar="FILE", help="Also append to this log.")]
Turn = Annotated[str | None, Option(metavar="NAME", help="Name the turn; with --log, continue it.")]
Fences = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The block name to look for. Default: spark. Repeatable."),
]
ChunkSize = Annotated[
    int | None, Option(metavar="N", min=1, help="Parse in pieces of up to N bytes.")
]
