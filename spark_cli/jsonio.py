"""JSON in and out with every value intact.

A model's text goes to the standard library's C decoder, which can keep every digit and see a
repeated key. orjson writes, and reads what spark has stored.
"""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NoReturn

import orjson

Object = dict[str, Any]

MAX_BYTES = 16 << 20
MAX_DEPTH = 200
TOO_LARGE = f"larger than {MAX_BYTES >> 20} MiB"
NO_MEMORY = "too large for the memory that is available"

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
LONG_TEXT = 2 << 20  # orjson reserves twelve times a text's size, and can crash if memory ends.
_SAFE_TO_WRITE = 1 << 18  # To write, it reserves hundreds of bytes for each element or key.
_IN_ORDER = orjson.OPT_APPEND_NEWLINE
_SORTED = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SORT_KEYS
_LONG_NUMBER = b"0" * 19
_LONGEST_INT = 4300  # Python refuses to convert more digits than this.
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"{}[]")
_ONE_KIND = bytes.maketrans(b"{}", b"[]")
_EXCERPT = 200


class Number(float):
    """A number that a double would write with other digits. `dumps` writes it as it was spelled."""

    __slots__ = ("text",)
    text: str

    def __repr__(self) -> str:
        return self.text


def loads(text: bytes) -> Any:
    """Read any valid JSON, with U+FFFD for each lone surrogate. Raises ValueError."""
    if len(text) <= LONG_TEXT and not _has_long_number(text):
        with suppress(ValueError):  # orjson refuses lone surrogates, and numbers past a double.
            return orjson.loads(text)
    try:
        value = json.loads(
            text.decode(), parse_int=_int, parse_float=_float, parse_constant=_refuse
        )
    except (RecursionError, ArithmeticError):
        raise ValueError("a value is too deep or too large") from None
    return _tidied(value)


def loads_spelled(text: bytes) -> Any:
    """Read JSON so that `dumps` writes each number with the digits that it had."""
    return _DATA.decode(text.decode())


def container_in(string: str) -> Object | list[Any] | None:
    """The object or list that a string holds as JSON text, if it holds one."""
    if not re.match(r"\s*[{\[]", string):
        return None
    try:
        value: Object | list[Any] = _ANSWER.decode(string)
    except (ValueError, RecursionError, ArithmeticError):
        return None
    return value if is_shallow(string) else None


def is_shallow(text: str, levels: int = MAX_DEPTH) -> bool:
    """Whether a text, if it is valid, has at most so many levels."""
    if text.count("{") + text.count("[") <= levels:
        return True
    data = re.sub(rb"\\.", b"", text.encode(errors="replace"))
    brackets = b"".join(data.split(b'"')[::2]).translate(_ONE_KIND, _NOT_BRACKETS)
    for _ in range(levels):  # Each pass removes the innermost level.
        if not (brackets := brackets.replace(b"[]", b"")):
            break
    return not brackets


def plain(value: Any, size: int | None = None) -> Any:
    """The value with a float for each `Number`, which other libraries don't know."""
    if (_size_of(value) if size is None else size) <= _SAFE_TO_WRITE:
        try:
            orjson.dumps(value)
        except TypeError:
            pass
        else:
            return value
    return _tidied(value)


def excerpt(text: str | bytes) -> str:
    """The start of a text, short enough to quote in a problem."""
    head = text[: 4 * _EXCERPT + 4]
    head = (head if isinstance(head, str) else head.decode(errors="ignore")).strip()
    return head if len(head) <= _EXCERPT else head[:_EXCERPT] + "…"


def dumps(value: Any, size: int | None = None, sort: bool = False) -> bytes:
    """Write compact JSON. If the length of the value's own text is known, `size` saves time."""
    if (_size_of(value) if size is None else size) > _SAFE_TO_WRITE:
        _write_in_parts(value, text := bytearray(), sort)
        return bytes(text)
    # orjson's result keeps kilobytes of spare room. Cutting a newline off makes a tight copy.
    try:
        return orjson.dumps(value, _spelling, _SORTED if sort else _IN_ORDER)[:-1]
    except TypeError:
        return orjson.dumps(_writable(value), _spelling, _SORTED if sort else _IN_ORDER)[:-1]


def canonical(value: Any, size: int | None) -> bytes:
    """The same bytes for equal content in any order of keys. They are not meant to be kept."""
    if size is not None and size <= _SAFE_TO_WRITE:
        try:
            return orjson.dumps(value, None, orjson.OPT_SORT_KEYS)
        except TypeError:
            pass
    return dumps(plain(value, size), size, sort=True)


def pointer(steps: Iterable[str | int]) -> str:
    """The JSON Pointer for a path."""
    return "".join(["/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps])


def dig(value: Any, *path: str) -> Any:
    """The value at a path, or None wherever the shape is not as expected."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def value_at(value: Any, path: Sequence[str | int]) -> Any:
    """Like `dig`, but a number picks an element of a list."""
    for step in path:
        if isinstance(value, list) and isinstance(step, int) and -len(value) <= step < len(value):
            value = value[step]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def objects_in(value: Any) -> Iterator[Object]:
    """Every object in a value, at any depth, each before those inside it."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects_in(item)


def _size_of(value: Any) -> int:
    """Roughly the length of a value's text, counted no further than `_SAFE_TO_WRITE`."""
    size, values = 0, [value]
    while values and size <= _SAFE_TO_WRITE:
        value = values.pop()
        if isinstance(value, str):
            size += len(value)
        elif isinstance(value, dict | list) and (size := size + 4 * len(value)) <= _SAFE_TO_WRITE:
            values += [*value, *value.values()] if isinstance(value, dict) else value
    return size


def _write_in_parts(value: Any, text: bytearray, sort: bool) -> None:
    if isinstance(value, str):
        text += b'"'
        for start in range(0, len(value), _SAFE_TO_WRITE):
            text += dumps(value[start : start + _SAFE_TO_WRITE], 0)[1:-1]
        text += b'"'
    elif value and isinstance(value, dict | list):
        is_object = isinstance(value, dict)
        text += b"{" if is_object else b"["
        for item in sorted(value) if sort and is_object else value:
            _write_in_parts(item, text, sort)
            if is_object:
                text += b":"
                _write_in_parts(value[item], text, sort)
            text += b","
        text[-1:] = b"}" if is_object else b"]"
    else:
        text += dumps(value, 0)


def _has_long_number(text: bytes) -> bool:
    return text.translate(_DIGITS_TO_ZERO).find(_LONG_NUMBER) >= 0


def _int(text: str) -> Any:
    return int(text) if len(text) <= _LONGEST_INT else _decimal(text)


def _float(text: str) -> Any:
    if repr(number := float(text)) == text:
        return number
    if not math.isfinite(number):
        _decimal(text)  # It raises for an exponent that no type can hold.
    (spelled := Number(number)).text = text
    return spelled


def _spelling(number: Any) -> orjson.Fragment:
    if type(number) is not Number:
        raise TypeError
    return orjson.Fragment(number.text)


def _members(pairs: list[tuple[str, Any]]) -> Object:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key comes twice")
    return members


def _decimal(text: str) -> Any:
    from decimal import Decimal

    return Decimal(text)


def _refuse(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


_CONSTANTS = {"Infinity": orjson.Fragment("1e999"), "-Infinity": orjson.Fragment("-1e999")}
_ANSWER = json.JSONDecoder(object_pairs_hook=_members, parse_float=_float, parse_constant=_refuse)
_DATA = json.JSONDecoder(parse_int=_int, parse_float=_float, parse_constant=_CONSTANTS.get)
"""It takes what Python writes beyond JSON: NaN becomes None, and Infinity 1e999."""

Scan = Callable[[str, int], tuple[Any, int]]
"""Gives the value that starts at an index, and its end."""
scan_answer: Scan = _ANSWER.scan_once  # type: ignore[attr-defined]
scan_data: Scan = _DATA.scan_once  # type: ignore[attr-defined]


def _tidied(value: Any) -> Any:
    """A copy with no lone surrogate and no `Number`."""
    if isinstance(value, str):
        return value if value.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", value)
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if isinstance(value, dict):
        return {_tidied(key): _tidied(item) for key, item in value.items()}
    if type(value) is Number:
        return float(value) if math.isfinite(value) else _decimal(value.text)
    return value


def _writable(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_writable(item) for item in value]
    if isinstance(value, dict):
        return {_writable(key): _writable(item) for key, item in value.items()}
    if value is None or isinstance(value, str | bool | float | orjson.Fragment):
        return _tidied(value) if isinstance(value, str) else value
    return orjson.Fragment(str(value))
