"""The flags in `--help`: the common ones first, and the rest by purpose."""

from typing import Any

_GROUPS = {
    "Common options": "--raw --schema --via --field --output --quiet",
    "Reading the input": "--each-line --split --from --encoding --chunk-size",
    "Calling the model": "--jobs --tries --timeout --dry-run",
    "Finding the JSON": "--anywhere --fence --items --tool --last --all",
    "Checking the records": "--one --verbatim --strict --repair --validated --unique --key",
    "Adding to the output": "--with-filename --with-turn --about --target-language --partial",
    "Saving to files": "--log --turn --rejects --save --prose",
}
"""All commands share these. A flag that is in no group goes under "Other options"."""
_LONGEST_SINGLE_LIST = 10


def write_parameters(context: Any, formatter: Any) -> None:
    """Takes typer's context and help formatter, whose classes are private."""
    arguments: list[tuple[str, str]] = []
    flags: dict[str, tuple[str, str]] = {}
    for parameter in context.command.get_params(context):
        if row := parameter.get_help_record(context):
            if parameter.param_type_name == "argument":
                arguments.append(row)
            else:
                flags[max(parameter.opts, key=len)] = row
    for heading, rows in {"Arguments": arguments, **_grouped(flags)}.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows)


def _grouped(flags: dict[str, tuple[str, str]]) -> dict[str, list[tuple[str, str]]]:
    if len(flags) <= _LONGEST_SINGLE_LIST:
        return {"Options": list(flags.values())}
    width = max(len(usage) for usage, _ in flags.values())  # So that the groups line up.
    left = {name: (usage.ljust(width), text) for name, (usage, text) in flags.items()}
    groups = {
        heading: [left.pop(name) for name in names.split() if name in left]
        for heading, names in _GROUPS.items()
    }
    return {**groups, "Other options": list(left.values())}
