"""Tells which fence opens or closes at a run of backticks or tildes."""

from dataclasses import dataclass
from typing import Literal

from ..patterns import pattern
from .findings import Settings
from .ranks import has_words
from .text import Text, Waits

_JSON_NAMES = ("json", "jsonl", "ndjson", "jsonc", "json5", "spark")
_TEXT_NAMES = ("", "text", "txt", "plain", "plaintext", "markdown", "md", "output")
# A run, the word after it, and any blanks. The next character shows whether more is on the line.
_RUN = r"(?x)(?P<marker>`{1,80}|~{1,80}) [ \t]{0,8} (?P<name>[^\s`{\[<]{1,40})?"
_RUN += r"(?P<gap>[^\S\n]{0,80})"
_FENCE = pattern(_RUN)
# The same, the rest of the line unless JSON starts there, and with no name the start of an object.
_OPENING = pattern(rf"""{_RUN} (?P<info> (?! \{{[ \t]*["'}}\n] | \[ ) [^\n]{{0,400}} | )
    (?(name) | [\s>]{{0,200}} (?:\[[\s>]{{0,200}})? (?P<object>\{{[\s>]{{0,200}})? )""")


@dataclass(slots=True, eq=False)
class Fence:
    marker: str
    name: str
    indent: int
    start: int  # The offset of what it holds.
    outer: "Fence | None"
    kind: Literal["block", "json", "text", "code"] = "code"
    is_read: bool = False  # Its values are sure, and it is no prose.
    count: int = 0  # Of the values in it.
    has_words: bool = False


def fence_at(
    text: Text, fence: Fence | None, settings: Settings
) -> Waits[tuple[Fence | None, int]]:
    """The innermost fence that is open after this mark, and the length of the mark."""
    found = yield from text.peek(_FENCE)
    marker, word, following = found["marker"], found["name"] or "", text.after(found)
    name, before, unchanged = word.lower(), text.line_before(), (fence, len(marker))
    is_json = name in _JSON_NAMES + settings.fences
    holds_json = fence is not None and fence.kind in ("block", "json")
    is_opener = following in "\n{[" if is_json else following in "\n" and word.islower()
    if len(marker) < 3 or (fence and fence.kind == "block" and is_opener and not is_json):
        return unchanged
    if fence and not is_opener:
        # In code, a closer must stand clear of the text, and not be indented with it.
        is_clear = text.indent < fence.indent + 4 and (following in "\n<" or not has_words(before))
        closes = marker.startswith(fence.marker) and (is_clear or holds_json)
        return fence.outer if closes else fence, len(marker)
    if before.count(marker) % 2:  # It ends some inline code.
        return unchanged
    if has_words(before):  # After words, an opener must end its line or be followed by JSON.
        is_introduced = before.rstrip().endswith((":", "："))
        has_json = is_json and following in "{[" and (is_introduced or not found["gap"])
        if not (has_json or (following in "\n" and (name or is_introduced))):
            return unchanged
    found = yield from text.peek(_OPENING)
    if "`" in found["info"] and marker[0] == "`":
        return unchanged
    # A model that has lost count of its fences opens a new one where CommonMark sees a nested one.
    may_be_lost = fence and (not fence.name or (fence.kind == "code" and name in settings.fences))
    is_lost = holds_json or (fence and may_be_lost and marker == fence.marker)
    outer = fence.outer if fence and (is_lost or fence.outer) else fence
    new = Fence(marker, name, text.indent, text.start + found.end("info"), outer)
    if (name in settings.fences and not outer) or (fence and fence.kind == "block"):
        new.kind, new.is_read = "block", True
    elif not (outer and outer.kind == "code"):
        if is_json or (found["object"] and text.after(found) in ('"', "'")):
            new.kind, new.is_read = "json", settings.anywhere
        elif name in _TEXT_NAMES:
            new.kind = "text"
    return new, new.start - text.offset
