"""Rewrites the generated files in docs/: the commands page, and the picture of a real run."""

import sys
from collections import defaultdict
from html import escape
from itertools import groupby
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from manual import commands_page
from support import ROOT
from terminal import Terminal

COMMAND = "spark replay samples/station.txt | spark parse --partial --output table"
COLUMNS, CELL, ROW, MARGIN = 112, 8.4, 21, 16
COLOURS = {
    "red": "#ff7b72",
    "green": "#7ee787",
    "brown": "#e3b341",
    "magenta": "#d2a8ff",
    "cyan": "#79c0ff",
}
FRAME, PAUSE = 0.2, 4


def spans(row, top):
    """Each character is placed on its own cell, so that wide ones line up in any font."""
    cells = [(x, cell) for x, cell in enumerate(row) if cell.data.strip()]
    for (colour, bold, italic), run in groupby(cells, lambda c: (c[1].fg, c[1].bold, c[1].italics)):
        style = ' font-weight="bold"' * bold + ' font-style="italic"' * italic
        places, letters = zip(
            *((f"{MARGIN + x * CELL:.0f}", cell.data) for x, cell in run), strict=True
        )
        style += f' x="{" ".join(places)}"'
        fill, text = COLOURS.get(colour, "#e6edf3"), escape("".join(letters))
        yield f'<text y="{top}" fill="{fill}"{style}>{text}</text>'


def frames():
    """The screen's rows at intervals, while the command runs."""
    with Terminal(f"echo '$ {COMMAND}'; {COMMAND}", COLUMNS) as terminal:
        while terminal.watch(FRAME):
            yield terminal.rows[: len(terminal.text.splitlines())]
        assert terminal.finish() == 1  # For the malformed line.
        yield terminal.rows[: len(terminal.text.splitlines())]


def picture():
    """Each line is drawn once, and shows while its frames do. Unanimated, the last frame shows."""
    screens = list(frames())
    width, height = round(COLUMNS * CELL + 2 * MARGIN), max(map(len, screens)) * ROW + 2 * MARGIN
    shown = defaultdict(set)
    for number, rows in enumerate(screens):
        for y, row in enumerate(rows):
            shown["".join(spans(row, MARGIN + 15 + y * ROW))].add(number)
    steps = [*range(len(screens)), *[len(screens) - 1] * round(PAUSE / FRAME)]
    lines = [
        f'<g opacity="{int(steps[-1] in numbers)}">{text}<animate attributeName="opacity" '
        f'calcMode="discrete" dur="{len(steps) * FRAME:.1f}s" repeatCount="indefinite" '
        f'values="{";".join(str(int(step in numbers)) for step in steps)}"/></g>'
        for text, numbers in shown.items()
        if text
    ]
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
