"""JSON in and out with every value intact.

orjson does the work. It rounds integers past 64 bits and refuses lone surrogates and numbers
past a double's range, so those rare texts take the standard library's slower, exact reader.
"""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NoReturn

import orjson

Object = dict[str, Any]
Reader = Callable[[bytes], Any]

MAX_BYTES = 16 << 20
MAX_DEPTH = 200

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
LONG_TEXT = 2 << 20  # orjson reserves twelve times a text's size, and can crash if memory ends.
_SAFE_TO_WRITE = 1 << 18  # To write, it reserves hundreds of bytes for each element or key.
_IN_ORDER = orjson.OPT_APPEND_NEWLINE
_SORTED = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SORT_KEYS
_LONG_NUMBER = b"0" * 19
_LONGEST_INT = 4000  # Python refuses to convert many more digits than this.


def loads(text: bytes) -> Any:
    """Read any valid JSON, with U+FFFD for each lone surrogate. Raises ValueError."""
    try:
        return loads_clean(text)
    except ValueError:
        return _without_surrogates(loads_exact(text))


def loads_clean(text: bytes) -> Any:
    """Read JSON that any other reader would take as it is written. Raises ValueError."""
    if len(text) > LONG_TEXT:
        if re.search(rb"\\u[dD]", text):
            raise ValueError("it may have a lone surrogate")
        return loads_exact(text)
    value = orjson.loads(text)
    return loads_exact(text) if _has_long_number(text) else value


def reader_for(text: bytes) -> Reader:
    """`loads_clean` for the lines of a text. One look at them all saves a look at each."""
    return loads_clean if len(text) > LONG_TEXT or _has_long_number(text) else orjson.loads


def loads_exact(text: bytes) -> Any:
    """Read JSON, keeping lone surrogates. A number too big for int or float is a Decimal."""
    try:
        return json.loads(text.decode(), parse_int=_int, parse_float=_float, parse_constant=_refuse)
    except (RecursionError, ArithmeticError):
        raise ValueError("a value is too deep or too large") from None


def loads_spelled(text: bytes) -> Any:
    """Read JSON so that `dumps` writes each fraction and exponent as it was spelled.

    Of what Python writes beyond JSON, NaN becomes None, and Infinity a number past any double.
    """
    return _SPELLED.decode(text.decode())


def dumps(value: Any, size: int | None = None, sort: bool = False) -> bytes:
    """Write compact JSON. If the length of the value's own text is known, `size` saves time."""
    if (_size_of(value) if size is None else size) > _SAFE_TO_WRITE:
        _write_in_parts(value, text := bytearray(), sort)
        return bytes(text)
    # orjson's result keeps kilobytes of spare room. Cutting a newline off makes a tight copy.
    try:
        return orjson.dumps(value, None, _SORTED if sort else _IN_ORDER)[:-1]
    except TypeError:
        return orjson.dumps(_writable(value), None, _SORTED if sort else _IN_ORDER)[:-1]


def canonical(value: Any, size: int | None) -> bytes:
    """The same bytes for equal content in any order of keys. They are not meant to be kept."""
    if size is not None and size <= _SAFE_TO_WRITE:
        try:
            return orjson.dumps(value, None, orjson.OPT_SORT_KEYS)
        except TypeError:
            pass
    return dumps(value, size, sort=True)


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
    number = float(text)
    return number if math.isfinite(number) else _decimal(text)


def _decimal(text: str) -> Any:
    from decimal import Decimal

    return Decimal(text)


def _refuse(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


_CONSTANTS = {"Infinity": orjson.Fragment("1e999"), "-Infinity": orjson.Fragment("-1e999")}
_SPELLED = json.JSONDecoder(
    parse_int=_int, parse_float=orjson.Fragment, parse_constant=_CONSTANTS.get
)


def _without_surrogates(value: Any) -> Any:
    if isinstance(value, str):
        return re.sub("[\ud800-\udfff]", "\ufffd", value)
    if isinstance(value, list):
        return [_without_surrogates(item) for item in value]
    if isinstance(value, dict):
        return {_without_surrogates(key): _without_surrogates(item) for key, item in value.items()}
    return value


def _writable(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_writable(item) for item in value]
    if isinstance(value, dict):
        return {key: _writable(item) for key, item in value.items()}
    if value is None or isinstance(value, str | bool | float | orjson.Fragment):
        return _without_surrogates(value)
    return orjson.Fragment(str(value))
