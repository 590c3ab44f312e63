"""Checks objects against a JSON Schema, with jsonschema-rs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import jsonschema_rs
from jsonschema_rs import ValidationError

from ..errors import SparkError
from ..jsonio import Object, loads, pointer
from .shape import Shape

_QUOTED_SCALAR = re.compile(
    r"true|false|-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?"
)
_LONGEST_REASON = 200


class Fit(NamedTuple):
    data: Object
    fault: str | None = None
    instance: Any = None
    mends: Sequence[str] = ()


class Schema:
    def __init__(self, document: Object) -> None:
        try:
            self._validator = jsonschema_rs.validator_for(document, offline=True)
        except ValueError as error:
            raise SparkError(f"the schema is wrong: {_describe(error)}") from None
        self.document = document
        self.shape = Shape(document, document)
        kind = self.shape.keywords.get("type", "object")
        if "object" not in kind:
            raise SparkError(
                f"the schema must describe one record, an object, but its type is {kind}; "
                "for a list, describe one element and use --items"
            )

    def check(self, value: Object, repair: bool) -> Fit:
        fit = self._check(value)
        if fit.fault and repair:
            data, mends = self._unquote(value)
            if mends:
                return self._check(data)._replace(mends=mends)
        return fit

    def view(self, data: Object) -> Any:
        """A partial value as the Python API gives it."""
        return data

    def _check(self, value: Object) -> Fit:
        try:
            self._validator.validate(value)
        except ValueError as error:
            return Fit(value, _describe(error))
        return Fit(value)

    def _unquote(self, value: Object) -> tuple[Object, list[str]]:
        """A copy in which `"42"` and `"true"` have the type that the schema asks for."""
        data, mends = deepcopy(value), []
        for error in _type_errors(self._validator.iter_errors(value)):
            parent: Any = data
            for step in error.instance_path[:-1]:
                parent = parent[step]
            text = parent[error.instance_path[-1]] if error.instance_path else None
            if isinstance(text, str) and _QUOTED_SCALAR.fullmatch(text):
                parent[error.instance_path[-1]] = loads(text.encode())
                mends.append(f'{pointer(error.instance_path)}: "{text}" became {text}')
        return data, mends


def _type_errors(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    for error in errors:
        if error.kind.name in ("type", "enum", "const"):
            yield error
        for branch in getattr(error.kind, "context", ()):
            yield from _type_errors(branch)


def _describe(error: ValueError) -> str:
    if isinstance(error, ValidationError):
        return fault_at(error.instance_path, error.message)
    return str(error)


def fault_at(path: Sequence[str | int], reason: str) -> str:
    if len(reason) > _LONGEST_REASON:  # The value is quoted first, and the reason comes last.
        reason = f"{reason[: _LONGEST_REASON // 2]}…{reason[-_LONGEST_REASON // 2 :]}"
    return f"{pointer(list(path))}: {reason}" if path else reason
