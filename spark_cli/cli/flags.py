"""The flags that several commands take. Those that are options come from `options.py`."""

from collections.abc import Callable
from dataclasses import Field, fields
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ..options import Options
from ..sinks.stdout import OutputFormat
from ..sources.formats import FormatName
from .shared import clean

RecordFormat = Literal["records", "csv", "xlsx", "table"]

Replies = Annotated[
    list[str] | None, Argument(metavar="[FILE]...", help="Replies. None, or -, is stdin.")
]
Output = Annotated[
    OutputFormat, Option(metavar="FORMAT", help="records, csv, xlsx, table, events or sse.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Only errors on stderr.")]
Log = Annotated[str | None, Option(metavar="FILE", help="Also append to this log.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The input's encoding, if it isn't UTF-8.")
]
Rejects = Annotated[
    str | None, Option(metavar="FILE", help="Also write a line of JSON for each that failed.")
]

_OPTIONS = {each.name: each for each in fields(Options) if each.metadata}


def option(name: str) -> Any:
    """An option's flag, for typer."""
    declared, word = _OPTIONS[name], name.strip("_").replace("_", "-")
    flag = declared.metadata["flag"]
    has_opposite = declared.type is bool and declared.default is None
    spelling = f"--{word}/--no-{word}" if has_opposite else f"--{word}"
    return Option(spelling, metavar=flag.metavar, help=flag.help)


def _type_of(declared: Field[Any]) -> Any:
    if declared.type in (bool, FormatName):
        return declared.type
    return list[str] | None if declared.default == () else str | None


def add_options(command: Callable[..., int], *like: Callable[..., int], **defaults: Any) -> None:
    """Give a command its own parameters, those of `like`, and each option that names it."""
    options = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=defaults.get(name, each.default or (False if each.type is bool else None)),
            annotation=Annotated[_type_of(each), option(name)],
        )
        for name, each in _OPTIONS.items()
        if command.__name__ in each.metadata["flag"].commands.split()
    ]
    own = [
        each.replace(kind=Parameter.KEYWORD_ONLY)
        for function in (*like, command)
        for each in signature(function).parameters.values()
        if each.kind is not Parameter.VAR_KEYWORD
    ]
    parameters = options + own
    vars(command)["__signature__"] = Signature(parameters)
    command.__annotations__ = {each.name: each.annotation for each in parameters}


def as_options(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, as valid text. A schema may be a path, so it keeps its bytes."""
    return {
        name: value if name == "schema" else _cleaned(value)
        for name, value in flags.items()
        if value is not None
    }


def _cleaned(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [clean(each) for each in value]
    return clean(value) if isinstance(value, str) else value
