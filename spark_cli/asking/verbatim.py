"""`--verbatim`: whether a record's values occur in the document. Nothing here is fuzzy."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import Any

from ..errors import SparkError
from ..jsonio import Object, dumps
from ..schema.check import MOST_FAULTS, fault_at
from ..schema.shape import Shape
from .amounts import numbers_in, readings

Path = tuple[str, ...]

# Over a text's letters from `_kind_of`: a word of an alphabet with capitals, a run of digits, or
# one other character. Scripts without capitals often have no word spaces, or glue particles on.
_UNIT = re.compile(r"(?:A[Am]*[am]*|a[am]*|0+|xm*|m+)")
_POINT = "\uff0e"
"""Stands for a decimal point, and counts as a digit. No normalised text has it."""
_SORTED_BY = 64  # So many letters of each place in the text are in its index.
_BEFORE_COMPARING = str.maketrans("İı™®©ʼ´", "Ii     ")


def path_in(shape: Shape, name: str) -> Path:
    """The steps to a field. One that the schema lacks is refused, or it would check nothing."""
    is_field = name in shape.all_fields()
    path = (name,) if is_field else () if name == "." else tuple(name.removeprefix(".").split("."))
    shapes = _with_elements([shape])
    for step in path:
        known = {field: None for each in shapes for field in each.fields}
        is_scalar = all(each.types and "object" not in each.types for each in shapes)
        if not step or is_scalar or (known and step not in known):
            fields = f"; it has {', '.join(known)}" if known else ""
            raise SparkError(f"--verbatim {name}: the schema has no such field{fields}")
        shapes = _with_elements([each.fields[step] for each in shapes if step in each.fields])
        shapes = shapes or [shape.child({})]
    if all(set(each.types) - {"null"} == {"boolean"} for each in shapes):
        raise SparkError(f"--verbatim {name}: true or false can't be looked for in a text")
    return path


def _with_elements(shapes: list[Shape], depth: int = 8) -> list[Shape]:
    """These and their branches, with each list replaced by its elements."""
    found = []
    for shape in shapes:
        inner = [shape.element] if "array" in shape.types else shape.choices
        found += _with_elements(inner, depth - 1) if inner and depth else [shape]
    return found


class Evidence:
    """A document's text, prepared for looking values up in it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.has = lru_cache(None, typed=True)(self._has)

    def faults(self, record: Object, paths: Sequence[Path]) -> list[str]:
        found = {at: value for path in paths for at, value in _values(record, path, ())}
        return [
            fault_at(at, f"{dumps(value).decode()} is not in the text")
            for at, value in found.items()
            if not self.has(value)
        ][:MOST_FAULTS]

    def _has(self, value: str | float | Decimal) -> bool:
        if isinstance(value, float):
            return value in self._floats
        if not isinstance(value, str):
            return value in self._numbers
        if re.fullmatch(r"-?(?:0|[1-9]\d*)(?:\.\d+)?", value):
            if Decimal(value) in self._numbers:
                return True
            if value.startswith("-"):
                return False
        wanted, own_edges = _joined(value)
        if not wanted:
            return bool(value.strip()) and value.strip() in self._text
        # Digits may be grouped more finely on one side, but not differently, as 1-11 and 11-1 are.
        inner = {at for at in range(1, len(wanted)) if wanted[at - 1 : at + 1].isdigit()}
        (letters, edges), own, starts = self._letters, own_edges & inner, self._starts
        head = wanted[:_SORTED_BY]
        for index in range(bisect_left(starts, (head, 0)), len(starts)):
            text, start = starts[index]
            if not text.startswith(head):
                break
            if start + len(wanted) in edges and letters.startswith(wanted, start):
                found = {at for at in inner if start + at in edges}
                if found <= own or own <= found:
                    return True
        return False

    @cached_property
    def _letters(self) -> tuple[str, set[int]]:
        return _joined(self._text)

    @cached_property
    def _starts(self) -> list[tuple[str, int]]:
        """Where each unit starts, sorted by the letters from there on."""
        letters, edges = self._letters
        return sorted((letters[at : at + _SORTED_BY], at) for at in edges)

    @cached_property
    def _numbers(self) -> set[Decimal]:
        return set(numbers_in(self._text))

    @cached_property
    def _floats(self) -> set[float]:
        return set(map(float, self._numbers))


def _values(
    value: Any, path: Path, at: tuple[str | int, ...]
) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    """Each string and number at or below a path, with its place. A path goes through lists."""
    if isinstance(value, list):
        for index, element in enumerate(value):
            yield from _values(element, path, (*at, index))
    elif isinstance(value, dict):
        for name in path[:1] or value:
            yield from _values(value.get(name), path[1:], (*at, name))
    elif not (path or value is None or isinstance(value, bool)):
        yield at, value


def _joined(text: str) -> tuple[str, set[int]]:
    """The text's units with nothing between them, and where each starts or ends."""
    text = unicodedata.normalize("NFKC", text.translate(_BEFORE_COMPARING))
    text = re.sub(r"\d+(?:[.,]\d+)+", _as_one_unit, text)
    kinds = "".join(map(_kind_of, text))
    units = [text[unit.start() : unit.end()].casefold() for unit in _UNIT.finditer(kinds)]
    return "".join(units), set(accumulate(map(len, units), initial=0))


def _as_one_unit(run: re.Match[str]) -> str:
    """A decimal point is the one punctuation that counts, or 12.50 would be found in 1,250."""
    if not (numbers := readings(run[0])):
        return run[0]
    whole, _, fraction = f"{max(numbers):f}".partition(".")
    return f"{whole}{_POINT}{fraction.rstrip('0')}".removesuffix(_POINT)


@cache
def _kind_of(character: str) -> str:
    """A for a capital, a for a small letter, 0, m for a mark, x for any other that counts."""
    category = "Nd" if character == _POINT else unicodedata.category(character)
    if category in ("Lo", "Lm", "Nl", "No", "Sc", "So") or character == "+":
        return "x"
    kinds = {"Lu": "A", "Lt": "A", "Ll": "a", "Nd": "0", "Mn": "m", "Mc": "m"}
    is_variation_selector = "\ufe00" <= character <= "\ufe0f"
    return " " if is_variation_selector else kinds.get(category, " ")
