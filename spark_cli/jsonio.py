"""JSON in and out with every value intact.

orjson does the work. It rounds integers past 64 bits and refuses lone surrogates and numbers
past a double's range, so those rare texts take the standard library's slower, exact reader.
"""

import json
import math
import re
from collections.abc import Callable
from typing import Any, NoReturn

import orjson

Object = dict[str, Any]
Reader = Callable[[bytes], Any]

MAX_BYTES = 16 << 20
MAX_DEPTH = 200

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_LONG_TEXT = 2 << 20  # orjson reserves twelve times a text's size, and can crash if memory ends.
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
    if len(text) > _LONG_TEXT:
        if re.search(rb"\\u[dD]", text):
            raise ValueError("it may have a lone surrogate")
        return loads_exact(text)
    value = orjson.loads(text)
    return loads_exact(text) if _has_long_number(text) else value


def reader_for(text: bytes) -> Reader:
    """`loads_clean` for the lines of a text. One look at them all saves a look at each."""
    return loads_clean if len(text) > _LONG_TEXT or _has_long_number(text) else orjson.loads


def loads_exact(text: bytes) -> Any:
    """Read JSON, keeping lone surrogates. A number too big for int or float is a Decimal."""
    try:
        return json.loads(text.decode(), parse_int=_int, parse_float=_float, parse_constant=_refuse)
    except (RecursionError, ArithmeticError):
        raise ValueError("a value is too deep or too large") from None


def dumps(value: Any, option: int = 0) -> bytes:
    try:
        return orjson.dumps(value, None, option)
    except TypeError:
        return orjson.dumps(_writable(value), None, option)


def dig(value: Any, *path: str) -> Any:
    """The value at a path, or None wherever the shape is not as expected."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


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
