"""Makes a small value that fits a schema, to show a model the form of a record."""

import math
from typing import Any

from ..jsonio import Object
from .check import Schema
from .shape import Shape

_MOST_BRANCHES = 4
_MOST_OPTIONAL = 60
_DEEPEST = 12
_FORMATS = {
    "date": "2000-01-31",
    "time": "09:30:00Z",
    "date-time": "2000-01-31T09:30:00Z",
    "duration": "P1D",
    "email": "name@example.com",
    "hostname": "example.com",
    "uri": "https://example.com/",
    "uri-reference": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "uuid4": "00000000-0000-4000-8000-000000000000",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
}


def examples(schema: Schema) -> list[Object]:
    """One record, or one for each branch of a union. One that doesn't fit is left out."""
    found: list[Object] = []
    for shape in schema.shape.choices[:_MOST_BRANCHES] or [schema.shape]:
        tries = (_Maker(room).value(shape, "value", frozenset(), 0) for room in (_MOST_OPTIONAL, 0))
        fitting = next(
            (each for each in tries if isinstance(each, dict) and schema.fits_document(each)), None
        )
        if fitting and fitting not in found:
            found.append(fitting)
    return found


class _Maker:
    """`room` is how many values it makes before it leaves out all that are optional."""

    def __init__(self, room: int) -> None:
        self._room = room

    def value(self, shape: Shape, name: str, above: frozenset[int], depth: int) -> Any:
        keywords = shape.keywords
        self._room -= 1
        if depth > _DEEPEST or (shape.is_nullable and self._repeats(shape, above)):
            return None
        if listed := shape.values or keywords.get("examples"):
            return next((each for each in listed if each is not None), None)
        if shape.choices:
            choice = next(
                (c for c in shape.choices if not self._repeats(c, above)), shape.choices[0]
            )
            return self.value(choice, name, above | shape.sources, depth + 1)
        above |= shape.sources
        kinds = shape.types or ["object" if shape.fields or shape.required else "string"]
        kind = next((k for k in kinds if k != "null"), "null")
        if kind == "object":
            fields = {**dict.fromkeys(sorted(shape.required), shape.element), **shape.fields}
            return {
                key: self.value(fields[key], key, above, depth + 1)
                for key in dict.fromkeys([*shape.fields, *fields])
                if key in shape.required
                or (self._room > 0 and not self._repeats(fields[key], above))
            }
        if kind == "array":
            return self._list(shape, name, above, depth + 1)
        if kind == "string":
            if "pattern" in keywords and isinstance(keywords.get("default"), str):
                return keywords["default"]
            blank = f"<{name}>".ljust(min(200, int(keywords.get("minLength", 0))), ".")
            return (
                _FORMATS.get(keywords.get("format", ""))
                or blank[: int(keywords.get("maxLength", 999))]
            )
        return (
            _number(keywords, kind)
            if kind in ("integer", "number")
            else True
            if kind == "boolean"
            else None
        )

    def _list(self, shape: Shape, name: str, above: frozenset[int], depth: int) -> list[Any]:
        keywords = shape.keywords
        prefix = keywords.get("prefixItems", keywords.get("items"))
        shapes = [shape.child(node) for node in prefix] if isinstance(prefix, list) else []
        wants_one = not shapes and self._room > 0 and not self._repeats(shape.element, above)
        count = min(max(keywords.get("minItems", 0), wants_one), keywords.get("maxItems", 8), 8)
        shapes += [shape.element] * (int(count) - len(shapes))
        return [self.value(each, name, above, depth) for each in shapes]

    @staticmethod
    def _repeats(shape: Shape, above: frozenset[int]) -> bool:
        return not above.isdisjoint(shape.sources)


def _number(keywords: Object, kind: str) -> float:
    low = max(keywords.get("minimum", -math.inf), keywords.get("exclusiveMinimum", -math.inf))
    high = min(keywords.get("maximum", math.inf), keywords.get("exclusiveMaximum", math.inf))
    step = keywords.get("multipleOf", 1)
    tries = [0 if kind == "integer" else 0.0]
    if math.isfinite(low):
        tries += [math.ceil(low / step) * step, (math.floor(low / step) + 1) * step]
    if math.isfinite(high):
        tries += [
            math.floor(high / step) * step,
            (math.ceil(high / step) - 1) * step,
            (low + high) / 2,
        ]
    excluded = (keywords.get("exclusiveMinimum"), keywords.get("exclusiveMaximum"))
    return next(
        (n for n in tries if low <= n <= high and math.isfinite(n) and n not in excluded), 0
    )
