"""Reads the value with which a model's reasoning ends, for a reply that has no other answer."""

from functools import partial

from ..patterns import pattern
from ..reading.answers import Value
from ..reading.chooser import Chooser
from ..reading.findings import Flaw, Settings
from ..reading.lists import read_records
from ..reading.parser import decode
from ..reading.ranks import IN_SENTENCE
from ..reading.text import Text
from ..reading.values import Values

# An object with a key, a list of such, or any list that starts its line.
_START = pattern(r'(?m)(?:\[\s*)?\{\s*"|(?<![^\n>])\[')
# What may follow the value: fences and tags.
_AFTER = pattern(r"(?:\s|`|~~~|<[^<>\n]{1,80}>)*")
# What comes before a part of something larger.
_INSIDE_MORE = pattern(r"""(?:[\[{(=]|["']\s*:|["}\]]\s*,)\s*\Z""")


def read_last_value(reasoning: str, last_line: int, settings: Settings, chooser: Chooser) -> bool:
    """Returns whether there is one. It must be valid, and is as doubtful as one in a sentence."""
    pos, as_written = 0, settings._replace(repair=False)
    while found := _START.search(reasoning, pos):
        whole = decode(reasoning, start := found.start(), as_written)
        pos = whole[1] if whole else start + 1
        if whole and _AFTER.fullmatch(reasoning, pos):
            if _INSIDE_MORE.search(reasoning[max(0, start - 200) : start]):
                return False
            line = max(1, last_line - reasoning.count("\n", start))
            value, text = Value(IN_SENTENCE, line), Text(reasoning[start:pos], line)
            chooser.begin(value)
            chooser.take(
                value, Flaw("repaired", line, "the answer was left in the reasoning", text.window)
            )
            list(read_records(Values(text, settings, partial(chooser.take, value))))
            chooser.end(value)
            chooser.finish(is_answer_due=False)
            return True
    return False
