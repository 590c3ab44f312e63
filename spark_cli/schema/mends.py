"""Repairs that take a schema: `"42"` where it asks for a number, `"High"` where it lists `high`,
and `"[1]"` where it asks for a list.
"""

import re
from collections.abc import Sequence
from copy import deepcopy
from functools import reduce
from itertools import islice
from operator import getitem
from typing import Any, NamedTuple

from jsonschema_rs import ValidationError, Validator

from ..jsonio import Number, Object, container_in, dumps, excerpt, loads_spelled, plain, pointer

_QUOTED_SCALAR = re.compile(
    r"true|false|-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?"
)
_MOST_ITEMS = 20_000
_LONGEST_STRING = 1 << 18
_TYPES = {
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    Number: {"number"},
    dict: {"object"},
    list: {"array"},
}


class _Mend(NamedTuple):
    path: tuple[str | int, ...]
    value: Any


def mended(value: Object, validator: Validator) -> tuple[Object, list[str]]:
    """A mended copy of the object, and what was done to it."""
    try:
        found = [_mends_for(error, value) for error in validator.iter_errors(abridged(value))]
    except ValueError:
        found = []
    mends = dict(mend for each in found for mend in each or ())
    data, notes = deepcopy(value) if mends else value, []
    for path, new in mends.items():
        parent = _at(data, path[:-1])
        notes.append(
            f"{pointer(path)}: {excerpt(dumps(parent[path[-1]]))} became {excerpt(dumps(new))}"
        )
        parent[path[-1]] = new
    return data, notes


def abridged(value: Any) -> Any:
    """The start of each long string and list. An error holds its value several times over, and
    the validator can't recover if memory runs out.
    """
    if isinstance(value, dict):
        return {key: abridged(item) for key, item in islice(value.items(), _MOST_ITEMS)}
    if isinstance(value, list):
        return [abridged(item) for item in value[:_MOST_ITEMS]]
    if type(value) is Number:
        return plain(value)
    return value[:_LONGEST_STRING] if isinstance(value, str) else value


def path_in(value: Any, reported: Sequence[str | int]) -> tuple[str | int, ...]:
    """The validator reports a key such as "007" as the number 7. This finds the key again."""
    path = []
    for step in reported:
        if isinstance(value, dict) and isinstance(step, int):
            is_match = re.compile(rf"\+?0*{step}").fullmatch
            step = str(step) if str(step) in value else next(filter(is_match, value), str(step))
        path.append(step)
        value = (
            value.get(step)
            if isinstance(value, dict)
            else value[int(step)]
            if isinstance(value, list)
            else None
        )
    return tuple(path)


def _mends_for(error: ValidationError, value: Object) -> list[_Mend] | None:
    """What would make this error go away, if anything plain would."""
    if branches := getattr(error.kind, "context", None):
        return _mends_for_choice(branches, value)
    path, kind = path_in(value, error.instance_path), error.kind.as_dict()
    text = error.instance
    if not isinstance(text, str) or not path or error.kind.name not in ("type", "enum", "const"):
        return None
    scalars = [loads_spelled(text.encode())] if _QUOTED_SCALAR.fullmatch(text) else []
    if error.kind.name == "type":
        written = _at(value, path)  # The error may have only its start.
        container = container_in(written) if isinstance(written, str) else None
        readings = scalars if container is None else [container]
        fitting = [each for each in readings if _types_of(each) & set(kind["types"])]
    else:
        options = kind["options"] if error.kind.name == "enum" else [kind["expected_value"]]
        fitting = [
            each for each in options if isinstance(each, str) and each.casefold() == text.casefold()
        ]
        fitting += [each for each in scalars if each in options]
    return [_Mend(path, fitting[0])] if len(fitting) == 1 else None


def _mends_for_choice(branches: list[list[ValidationError]], value: Object) -> list[_Mend] | None:
    """Those of the one branch of an `anyOf` or `oneOf` that needs the fewest."""
    ways = []
    for errors in branches:
        found = [_mends_for(error, value) for error in errors]
        if found and None not in found:
            ways.append([mend for each in found for mend in each or ()])
    ways.sort(key=len)
    return (
        ways[0] if ways and all(way == ways[0] or len(way) > len(ways[0]) for way in ways) else None
    )


def _types_of(scalar: Any) -> set[str]:
    return _TYPES[int if isinstance(scalar, float) and scalar.is_integer() else type(scalar)]


def _at(value: Any, path: Sequence[str | int]) -> Any:
    return reduce(getitem, path, value)
