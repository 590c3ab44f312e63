"""The rows of JSON Lines or of a JSON list.

They are found by the reader of a reply's blocks, so memory stays flat and damage stays local.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

from ..decoding import newlines
from ..reading.findings import Finding, Flaw, Item, Settings
from ..reading.lines import LineReader
from ..reading.text import Text
from ..reading.values import Values
from .row import Row


def json_rows(chunks: Iterable[str], is_list: bool) -> Iterator[Row]:
    text, found, line_ends = Text(), list[Finding](), newlines()
    settings = Settings(is_data=True, is_line_by_line=True, opens_lists=is_list)
    values = Values(text, settings, found.append)
    steps = LineReader(values).read_block(has_fence=False)
    for chunk in chain(chunks, [None]):
        text.has_ended = chunk is None
        # With no closer after it, a torn line would take the last one for its value.
        text.add(line_ends.decode(("" if is_list else "\n") if chunk is None else chunk))
        next(steps, None)
        for each in found:
            if isinstance(each, Item) and each.value:
                yield Row(each.line, each.value, size=len(each.text))
            elif isinstance(each, Flaw):
                yield _damaged(each, is_list)
        found.clear()


def _damaged(flaw: Flaw, is_list: bool) -> Row:
    text, reason = flaw.text.strip().removesuffix(","), flaw.reason
    if is_list and "\n" not in text and text.count('}, {"') + text.count('},{"'):
        reason += ", and the rows after it on its line are lost too"
    return Row(flaw.line, {}, reason, text)
