"""Fast path: reads a whole reply without a `Parser`, if it has one plain answer that fits.

It gives what a `Parser` would, less the prose, or else it gives nothing at all.
"""

from contextlib import suppress
from typing import Any

from .core.records.recorder import latex_in
from .core.whole import find_answer
from .events import Counts, End, Problem
from .jsonio import LONG_TEXT, Object, loads_exact
from .options import Options
from .scanners.scan import excerpt, lazy
from .scanners.whole import objects_of
from .sources.formats import is_envelope

_MAY_BE_STREAM = lazy(rb"(?i)\s*(?:(?:data|event|error|id|retry)\b|http/|<!|<html|:|\xef\xbb)")
_MAY_END_VALUE = lazy(rb"\n(?:[ \t]*(?:```|~~~)|\{)")
_SLIPS_IN_STRINGS = {"a raw newline or tab in a string", "a bad escape"}
"""No other slip leaves it certain where the value ends."""

Answer = tuple[list[Object], list[Any], list[Problem], End]
"""The records, the same as instances of any Pydantic model, the repair if any, and the end."""


class Shortcut:
    def __init__(self, options: Options) -> None:
        self._is_on = options.extract and options.from_ in ("auto", "text")
        self._is_on &= not (options.items or options.tool or options.key)
        self._compares = options.one or options.unique
        self._repairs, self._schema = options.repair, options.schema

    def read(self, reply: str) -> Answer | None:
        if not self._is_on:
            return None
        try:
            json = text = reply.encode()
        except UnicodeEncodeError:
            return None
        if len(text) > LONG_TEXT:
            return None
        problems, blocks = [], 0
        if not (text.startswith((b"{", b" {", b"[{")) and (records := objects_of(text))):
            if _MAY_BE_STREAM.match(text) or not (span := find_answer(text)):
                return None
            start, end, blocks = span
            if not (records := objects_of(json := text[start:end])):
                if not (blocks and self._repairs and (mended := _mended(text, start, end))):
                    return None
                json, problem = mended
                if not (records := objects_of(json)):
                    return None
                problems.append(problem)
        if (self._compares and len(records) > 1) or is_envelope(records[0]):
            return None
        if self._repairs and latex_in(json):
            return None
        values = records
        if self._schema:
            given, records, values = records, [], []
            for record in given:
                data, faults, instance, _ = self._schema.check_as_written(record, len(json))
                if faults or self._schema.is_foreign(record):
                    return None
                records.append(data)
                values.append(data if instance is ... else instance)
        counts = Counts(len(records))
        counts.repaired, counts.blocks = len(problems), int(blocks)
        return records, values, problems, End("completed", None, counts)


def _mended(text: bytes, start: int, end: int) -> tuple[bytes, Problem] | None:
    """The valid form of a fenced object whose only slips are inside its strings."""
    from .repair import mend

    broken = text[start:end]
    has_own_lines = text.startswith(b"\n{", start - 1) and broken.rstrip(b" \n").endswith(b"}")
    if not has_own_lines or _MAY_END_VALUE.search(broken):
        return None
    with suppress(ValueError):
        loads_exact(broken)
        return None  # It is valid after all, with a value that only the slower reader takes.
    mended = mend(broken, went_on=False, is_fenced=True)
    if not mended or len(mended.texts) > 1 or not _SLIPS_IN_STRINGS.issuperset(mended.slips):
        return None
    line, slips = text.count(b"\n", 0, start) + 1, ", ".join(mended.slips)
    return mended.texts[0], Problem("repaired", line, slips, excerpt(broken))
