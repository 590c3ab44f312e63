"""Checks objects against a JSON Schema, with jsonschema-rs."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import jsonschema_rs

from ..errors import SparkError
from ..jsonio import Object, objects_in, plain, pointer
from .dialects import as_json_schema
from .mends import abridged, mended, path_in
from .shape import Shape, Steps

MOST_FAULTS = 20
_LONGEST_REASON = 200
_MOST_ROUNDS = 2
"""An object that was written as a string may have slips of its own."""


class Checking(NamedTuple):
    formats: bool = False
    """Whether a JSON Schema's `format`s are asserted."""
    context: Any = None
    validated: bool = False
    """Whether a record is the form that Pydantic gives back, and not what the model wrote."""


class Fit(NamedTuple):
    data: Object
    faults: Sequence[str] = ()
    instance: Any = ...
    """The record as a Pydantic type has it, if there is one. That may be None."""
    mends: Sequence[str] = ()


class Schema:
    NO_FIELDS = "it has none of the schema's fields"

    def __init__(self, given: Object, checking: Checking) -> None:
        document = as_json_schema(given)
        try:
            self._validator = jsonschema_rs.validator_for(
                document, offline=True, validate_formats=checking.formats or None
            )
        except jsonschema_rs.ValidationError as error:
            raise SparkError(
                f"the schema is wrong: {fault_at(error.instance_path, error.message)}"
            ) from None
        except ValueError as error:
            raise SparkError(f"the schema is wrong: {error}") from None
        self.document, self.as_given = document, given
        self.source: Any = given
        """What it can be made from again, in another process."""
        self.shape = Shape(document, document)
        self.fields = self.shape.all_fields()
        self.aliases: dict[str, list[Steps]] = {}
        """For a field whose value may be written under other names, the paths to try in turn."""
        self.is_list = False
        """It was given as a list of records."""
        self.is_of_values = False
        """That list's elements are no objects, so each record is `{"value": …}`."""
        kind = self.shape.keywords.get("type", "object")
        if "object" not in kind:
            raise SparkError(
                f"the schema must describe one record, an object, but its type is {kind}; "
                "for a list, describe one element and use --items"
            )

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        """The shape of each member that a record may have, by any of its names."""
        shapes = {
            name: field
            for shape in (*self.shape.choices, self.shape)
            for name, field in shape.fields.items()
        }
        others = (str(path[0]) for paths in self.aliases.values() for path in paths)
        return {**dict.fromkeys(others, self.shape.child(None)), **shapes}

    def is_foreign(self, value: Object) -> bool:
        """Whether it has members, but none that the schema knows. If all are optional, it fits."""
        shapes = self.shapes
        if not (shapes.keys().isdisjoint(value) and value and shapes):
            return False
        return not (self.shape.element.keywords or "patternProperties" in self.shape.keywords)

    def unnamed_keys(self, value: Object) -> set[str]:
        """The keys in a value, at any depth, that the schema has nowhere."""
        return {key for each in objects_in(value) for key in each} - self._names

    @cached_property
    def _names(self) -> set[str]:
        named = (node.get("properties") for node in objects_in(self.document))
        return set(self.shapes).union(*(each for each in named if isinstance(each, dict)))

    def check(self, value: Object, repair: bool) -> Fit:
        fit = self.check_as_written(value)
        mends: list[str] = []
        for _ in range(_MOST_ROUNDS if repair else 0):
            if not fit.faults:
                break
            value, more = mended(value, self._validator)
            if not more:
                break
            mends += more
            fit = self.check_as_written(value)._replace(mends=mends)
        return fit

    def fits_document(self, value: Object) -> bool:
        """Whether the JSON Schema alone accepts it. No validator of the user's is run."""
        return self._is_valid(value)

    def _is_valid(self, value: Object) -> bool:
        try:
            return self._validator.is_valid(value)
        except ValueError:  # It has come to a `Number`.
            return self._validator.is_valid(plain(value))

    def unwrap(self, value: Object) -> list[Object] | None:
        """The records in an object whose only member is one of them, or a list of them."""
        if len(value) != 1:
            return None
        ((name, member),) = value.items()
        if member == []:  # An empty field of a record doesn't say that there are no records.
            return None if name in self.shapes else []
        records = member if isinstance(member, list) else [member]
        if self.is_of_values and isinstance(member, list) and name not in self.shapes:
            records = [{"value": element} for element in member]
        if not all(isinstance(record, dict) for record in records):
            return None
        good = (not (self.is_foreign(each) or self.check(each, True).faults) for each in records)
        return records if any(good) else None

    def fits_with_no_field(self, value: Object) -> bool:
        return self.is_foreign(value) and self.fits_document(value)

    def may_hold_records(self, value: Object) -> bool:
        """Whether a foreign object has an empty list, or an object with some of the fields."""
        return [] in value.values() or any(self.shapes.keys() & each for each in objects_in(value))

    def view(self, data: Object, open_at: Sequence[str | int]) -> Any:
        """A partial value as the Python API gives it. `open_at` leads to its growing string."""
        return data

    def check_as_written(self, value: Object, size: int | None = None) -> Fit:
        """Mends nothing. If the length of the object's text is known, `size` saves time."""
        try:
            if self._is_valid(value):
                return Fit(value)
            errors = islice(self._validator.iter_errors(abridged(value)), MOST_FAULTS)
            faults = [fault_at(path_in(value, e.instance_path), e.message) for e in errors]
            return Fit(value, faults or ["a long string or list doesn't fit the schema"])
        except ValueError as error:
            return Fit(value, [str(error)])


def fault_at(path: Sequence[str | int], reason: str) -> str:
    if len(reason) > _LONGEST_REASON:  # The value is quoted first, and the reason comes last.
        reason = f"{reason[: _LONGEST_REASON // 2]}…{reason[-_LONGEST_REASON // 2 :]}"
    return f"{pointer(path)}: {reason}" if path else reason
