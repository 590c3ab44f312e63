"""Fast path for a whole reply that is one valid value, bare or in a `json` fence.

It gives what a `Parser` would, less the prose, or else it gives nothing.
"""

from typing import Any

from .events import Counts, End
from .jsonio import LONG_TEXT, Object, plain
from .options import Options
from .reading.answers import is_empty, is_placeholder
from .reading.parser import decode
from .reading.text import pattern
from .sources.formats import is_envelope

_OPENING_FENCE = pattern(r"[ \n]{0,8}(```(?:json)?\n[ \n]{0,8})?")
_LONE_SURROGATE = pattern("[\ud800-\udfff]")


def read_one_value(reply: str, options: Options) -> tuple[list[Object], list[Any], End] | None:
    """The records, the same as instances of any Pydantic model, and the end."""
    opening = None if reply[:1] == "{" else _OPENING_FENCE.match(reply)
    start, fence = (opening.end(), "```" * bool(opening[1])) if opening else (0, "")
    if not (options.takes_one_value and reply.startswith(("{", "["), start)):
        return None
    if len(reply) > LONG_TEXT or not (whole := decode(reply, start, options.settings)):
        return None
    value, end = whole
    if reply[end:].strip(" \n") != fence or (not reply.isascii() and _LONE_SURROGATE.search(reply)):
        return None
    records = [value] if type(value) is dict else value
    if type(value) is list and ({*map(type, value)} != {dict} or options.one or options.unique):
        return None
    if is_placeholder(first := records[0]) or is_empty(first) or is_envelope(first):
        return None
    instances = records = records if options.keeps_digits or options.schema else plain(records, end)
    if schema := options.schema:
        fits = [schema.check_as_written(record, end) for record in records]
        if any(fit.faults for fit in fits) or any(map(schema.is_foreign, records)):
            return None
        records = [fit.data for fit in fits]
        instances = [plain(fit.data, end) if fit.instance is ... else fit.instance for fit in fits]
    counts = Counts(len(records))
    counts.blocks = int(bool(fence))
    return records, instances, End("completed", None, counts)
