"""Fast path for a whole reply that has one valid value, and nothing else at which a scanner stops.

It gives what a `Parser` would, less the prose, or else it gives nothing.
"""

from typing import Any

from .events import Counts, End
from .jsonio import LONG_TEXT, Object, plain
from .options import Options
from .patterns import pattern
from .reading import ranks
from .reading.answers import is_empty, is_placeholder
from .reading.damage import MORE_MEMBERS
from .reading.parser import decode
from .reading.scanner import MARKS
from .reading.tags import OPENING_WORDS
from .reading.text import BEHIND
from .sources.detect import NO_FIELD
from .sources.formats import is_envelope

_OPENING_FENCE = pattern(r"(?<![^\n])```(?:json)?\n[ \n]{0,8}(?=[{\[])")
_CLOSING_FENCE = pattern(r"[ \n]*```(?![^\n])")
# What follows an unfenced value, unless a closer, a key or a last comma makes it doubtful.
_PLAIN_END = pattern(r"""\s*\Z|[\s,]*[^\s,}\]"']""")
# What is taken out of a text before it is read, or after: control codes and an emotion.
_NOT_PROSE = pattern(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]|\[(?i:emotion)")
_LONE_SURROGATE = pattern("[\ud800-\udfff]")


def read_one_value(reply: str, options: Options) -> tuple[list[Object], list[Any], End] | None:
    """The records, the same as instances of any Pydantic model, and the end."""
    if not (options.takes_one_value and len(reply) <= LONG_TEXT):
        return None
    start, is_fenced = (0, False) if reply[:1] == "{" else _find_start(reply, options.strict)
    if start is None or not (whole := decode(reply, start, options.settings)):
        return None
    value, end = whole
    if (is_fenced or end < len(reply)) and not _ends_plainly(reply, end, is_fenced):
        return None
    records = [value] if type(value) is dict else value
    if type(value) is list and ({*map(type, value)} != {dict} or options.one or options.unique):
        return None
    if is_placeholder(first := records[0]) or is_empty(first) or is_envelope(first):
        return None
    if not reply.isascii() and _LONE_SURROGATE.search(reply):
        return None
    instances = records = records if options.keeps_digits or options.schema else plain(records, end)
    if schema := options.schema:
        fits = [schema.check_as_written(record, end) for record in records]
        if any(fit.faults for fit in fits) or any(map(schema.is_foreign, records)):
            return None
        records = [fit.data for fit in fits]
        instances = [plain(fit.data, end) if fit.instance is ... else fit.instance for fit in fits]
    counts = Counts(len(records))
    counts.blocks = int(is_fenced)
    return records, instances, End("completed", None, counts)


def _find_start(reply: str, is_strict: bool) -> tuple[int | None, bool]:
    """Where the value starts if only plain words come first, and whether a fence holds it."""
    if not (mark := MARKS.search(reply)):
        return None, False
    head = reply[: mark.start()]
    if words := head.lstrip():
        may_be_more = words.startswith(("<", *OPENING_WORDS)) or not NO_FIELD.match(words)
        if may_be_more or _NOT_PROSE.search(head):
            return None, False
    if fence := _OPENING_FENCE.match(reply, len(head)):
        return fence.end(), True
    if mark[0][0] not in "{[" or not (start := ranks.START.match(reply, len(head))):
        return None, False
    place = ranks.Place("prose", None, 0, above := head[-BEHIND:], above.rpartition("\n")[2], True)
    rank = ranks.rule_for(place, start, False, False).rank
    return len(head) if rank >= (ranks.SURE if is_strict else ranks.DOUBTFUL) else None, False


def _ends_plainly(reply: str, end: int, is_fenced: bool) -> bool:
    if not (after := (_CLOSING_FENCE if is_fenced else _PLAIN_END).match(reply, end)):
        return False
    if not is_fenced and MORE_MEMBERS.match(reply[end : end + 200].partition("\n")[0]):
        return False
    tail = reply[after.end() if is_fenced else end :]
    return not (tail and (MARKS.search(tail) or _NOT_PROSE.search(tail)))
