"""Markdown that is still being written, as terminal lines.

Only the last block can still change, so the blocks before it are handed over as final and never
rendered again. A last block that grows too tall or too long is split.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.segment import Segment, Segments
from rich.text import Text

from .words import safe

_LONGEST_BLOCK = 4000
_LONGEST_MARKDOWN = 64_000
"""More than this at once is a file, not a model, and is shown as it is: Markdown takes too long."""

# rich shows nothing for HTML, images and link definitions, so here they are only text.
_PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["strikethrough", "table"])
    .disable(["image", "reference"])
)
_OPENING = re.compile(r"\s*(?:(?:```|~~~).{0,80}|\|.{0,500}\n[ |:-]{3,500})\n")


def lines_of(console: Console, renderable: RenderableType) -> list[str]:
    """Render to lines with colour codes, and with no other control character."""
    lines = []
    for segments in console.render_lines(renderable, pad=False):
        while segments and not segments[-1].text.strip() and not _has_background(segments[-1]):
            segments.pop()
        with console.capture() as capture:
            cleaned = [Segment(safe(segment.text), segment.style) for segment in segments]
            console.print(Segments(cleaned), end="", crop=False)
        lines.append(capture.get().rstrip(" "))
    return lines


def _has_background(segment: Segment) -> bool:
    return bool(segment.style and segment.style.bgcolor)


class Flow:
    """A run of prose, or with `dim` of reasoning, which is not read as Markdown."""

    def __init__(self, console: Console, dim: bool, has_gap: bool) -> None:
        self.dim = dim
        self._console = console
        self._source = ""
        self._has_gap = has_gap
        """A blank line is due before the next block."""

    def add(self, text: str) -> None:
        self._source += safe(text)

    def take(self, height: int) -> tuple[list[str], list[str]]:
        """The lines that are now final, and at most `height` that may still change."""
        final = self._take_finished_blocks()
        while True:
            live = self._render(self._source) if len(self._source) <= _LONGEST_BLOCK else None
            if live is not None and len(live) <= height:
                return final, live
            final += self._split_block()

    def take_all(self) -> list[str]:
        final = self._take_finished_blocks()
        source, self._source = self._source, ""
        return final + self._hand_over(source, gap=False)

    def _take_finished_blocks(self) -> list[str]:
        source = self._source
        if self.dim or len(source) > _LONGEST_MARKDOWN:
            head, newline, self._source = source.rpartition("\n")
            return self._plain(head) if newline else []
        lines = source.split("\n")
        starts = [token.map[0] for token in _blocks(source) if token.map]
        # A line that is still being written can turn out to belong to the block above.
        if starts and starts[-1] == len(lines) - 1 and len(lines[-1]) < 8:
            starts.pop()
        if len(starts) < 2:
            return []
        self._source = "\n".join(lines[starts[-1] :])
        return self._hand_over("\n".join(lines[: starts[-1]]), gap=True)

    def _split_block(self) -> list[str]:
        source = self._source
        # The rest of a code block or a table needs the lines that open it.
        opening = None if self.dim else _OPENING.match(source)
        start = opening.end() if opening else 0
        if start == len(source):  # Not even the opening fits.
            opening, start = None, 0
        cut = source.rfind("\n", start) + 1 or source.rfind(" ", start) + 1 or len(source)
        head, self._source = source[:cut], source[cut:]
        if len(head) > _LONGEST_MARKDOWN:
            return self._plain(head)
        if opening and not _is_closed(head):
            self._source = opening[0] + self._source
        return self._hand_over(head, gap=False)

    def _hand_over(self, source: str, gap: bool) -> list[str]:
        lines = self._render(source)
        self._has_gap = gap or (self._has_gap and not lines)
        return lines

    def _render(self, source: str) -> list[str]:
        if not source.strip():
            return []
        if self.dim or len(source) > _LONGEST_MARKDOWN:
            return self._plain(source)
        markdown = Markdown("", code_theme="ansi_dark", hyperlinks=False)
        markdown.parsed = _PARSER.parse(source)
        lines = lines_of(self._console, markdown)
        while lines and not lines[0]:
            del lines[0]
        while lines and not lines[-1]:
            lines.pop()
        return [""] * (self._has_gap and bool(lines)) + lines

    def _plain(self, text: str) -> list[str]:
        if len(text) > _LONGEST_BLOCK:
            return text.split("\n")
        return lines_of(self._console, Text(text, style="dim" if self.dim else ""))


def _blocks(source: str) -> list[Token]:
    return [token for token in _PARSER.parse(source) if token.level == 0 and token.nesting >= 0]


def _is_closed(code: str) -> bool:
    return len(_blocks(code.removesuffix("\n") + "\nx")) > 1
