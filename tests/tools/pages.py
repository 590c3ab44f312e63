"""Rewrites the generated files in docs/: the commands page, and the picture of a real run."""

import sys
from html import escape
from itertools import groupby
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from manual import commands_page
from support import ROOT
from terminal import Terminal

COMMAND = "spark replay samples/retry.jsonl | spark parse"
COLUMNS, CELL, ROW, MARGIN = 116, 8.4, 21, 16
COLOURS = {"red": "#ff7b72", "green": "#7ee787", "brown": "#e3b341", "magenta": "#d2a8ff"}


def spans(row, top):
    """Each character is placed on its own cell, so that wide ones line up in any font."""
    cells = [(x, cell) for x, cell in enumerate(row) if cell.data.strip()]
    for (colour, bold, italic), run in groupby(cells, lambda c: (c[1].fg, c[1].bold, c[1].italics)):
        style = ' font-weight="bold"' * bold + ' font-style="italic"' * italic
        letters = "".join(
            f'<tspan x="{MARGIN + x * CELL:.1f}">{escape(cell.data)}</tspan>' for x, cell in run
        )
        yield f'<text y="{top}" fill="{COLOURS.get(colour, "#e6edf3")}"{style}>{letters}</text>'


def picture():
    with Terminal(f"echo '$ {COMMAND}'; {COMMAND}", COLUMNS) as terminal:
        assert terminal.finish() == 0
        rows = terminal.rows[: len(terminal.text.splitlines())]
    width, height = round(COLUMNS * CELL + 2 * MARGIN), len(rows) * ROW + 2 * MARGIN
    lines = [span for y, row in enumerate(rows) for span in spans(row, MARGIN + 15 + y * ROW)]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14">',
            f'<rect width="{width}" height="{height}" rx="8" fill="#0d1117"/>',
            *lines,
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    (ROOT / "docs" / "commands.md").write_text(commands_page(), "utf-8")
    (ROOT / "docs" / "demo.svg").write_text(picture(), "utf-8")
