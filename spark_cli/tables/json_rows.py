"""The rows of JSON Lines or of a JSON list.

They are found by the reader of a reply's blocks, so memory stays flat and damage stays local.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

from ..decoding import newlines
from ..jsonio import MAX_BYTES, TOO_LARGE
from ..reading.findings import Finding, Flaw, Item, Settings
from ..reading.lines import LineReader
from ..reading.text import LOST, Text
from ..reading.values import Values
from .row import Row


def json_rows(chunks: Iterable[str], is_list: bool) -> Iterator[Row]:
    text, found = Text(), list[Finding]()
    settings = Settings(is_data=True, is_line_by_line=True, opens_lists=is_list)
    steps = LineReader(Values(text, settings, found.append)).read_block(has_fence=False)
    chunks = map(newlines().decode, chunks)
    for chunk in chain(chunks if is_list else _whole_lines(chunks), [None]):
        text.has_ended = chunk is None
        text.add(chunk or "")
        next(steps, None)
        for each in found:
            if isinstance(each, Item):
                yield Row(each.line, each.value, size=len(each.text), is_empty=not each.value)
            elif isinstance(each, Flaw):
                yield _damaged(each, is_list)
        found.clear()


def _whole_lines(chunks: Iterable[str]) -> Iterator[str]:
    """A line past the limit is marked as lost, which spares the time to parse it."""
    line = ""
    for chunk in chain(chunks, "\n"):
        rest, newline, below = chunk.partition("\n")
        line += rest if len(line) <= MAX_BYTES else ""
        if newline:
            yield (line if len(line) <= MAX_BYTES else LOST + line[:4096]) + newline
            whole, newline, line = below.rpartition("\n")
            yield whole + newline


def _damaged(flaw: Flaw, is_list: bool) -> Row:
    text = flaw.text.strip().removesuffix(",")
    reason = TOO_LARGE if text.startswith(LOST + "{") else flaw.reason
    if is_list and "\n" not in text and text.count('}, {"') + text.count('},{"'):
        reason += ", and the rows after it on its line are lost too"
    return Row(flaw.line, {}, reason, text.removeprefix(LOST))
