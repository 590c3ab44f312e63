"""Records as a table for people, laid out for the width of the terminal."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from rich.cells import cell_len, chop_cells
from rich.console import Console

from ..events import Event
from ..jsonio import loads
from .cells import NUMBER, REMARKS, SOURCE, TRANSLATION, Cells, cells_of, text_of
from .files import STDOUT
from .rows import Gap, Row, Rows

_SPACE = 2
_NARROWEST = 10
_STEADY = 18
"""Source and translation start this wide, so that the columns seldom move as they fill."""
_WIDTH_FOR_REMARKS = 70
_LONGEST_LIVE_CELL = 400
_CARET = "▍"

BOLD, DIM, RED, CYAN = "1", "2", "31", "36"


class Style:
    def __init__(self, is_terminal: bool) -> None:
        self._is_on = is_terminal and os.environ.get("TERM") != "dumb"
        self._has_colour = not os.environ.get("NO_COLOR")

    def __call__(self, text: str, code: str | None) -> str:
        is_allowed = self._is_on and (self._has_colour or code in (BOLD, DIM))
        return f"\x1b[{code}m{text}\x1b[0m" if code and text and is_allowed else text


class _Layout:
    """Columns that the width has no room for go under their row, so that no field is hidden."""

    def __init__(self, rows: list[Cells], is_vocabulary: bool, width: int, style: Style) -> None:
        self._width, self._style, self._is_vocabulary = width, style, is_vocabulary
        wanted: dict[str, int] = {}
        for row in rows:
            for name, value in row.items():
                wanted[name] = max(wanted.get(name, 0), cell_len(text_of(value)))
        if is_vocabulary:
            wanted.update({name: max(wanted[name], _STEADY) for name in (SOURCE, TRANSLATION)})
            wanted = {
                name: size
                for name, size in wanted.items()
                if size and (name != REMARKS or width >= _WIDTH_FOR_REMARKS)
            }
        wanted = {name: max(size, cell_len(text_of(name)), 1) for name, size in wanted.items()}
        while (
            len(wanted) > 1
            and sum(min(size, _NARROWEST) + _SPACE for size in wanted.values()) > width + _SPACE
        ):
            wanted.popitem()
        if is_vocabulary and REMARKS in wanted:  # They give way to the source and the translation.
            spare = width - sum(size + _SPACE for name, size in wanted.items() if name != REMARKS)
            wanted[REMARKS] = min(wanted[REMARKS], max(spare, width // 5))
        self._widths = _share(wanted, width - _SPACE * (len(wanted) - 1))
        self._total = sum(self._widths.values()) + _SPACE * (len(wanted) - 1)
        self._numeric = {
            name
            for name in wanted
            if all(type(row.get(name)) in (int, float, type(None)) for row in rows)
            and any(row.get(name) is not None for row in rows)
        }

    def header(self) -> list[str]:
        names = {name: name for name in self._widths}
        return [*self.row(names, BOLD), self._style("─" * self._total, DIM)] if names else []

    def row(self, cells: Cells, code: str | None = None) -> list[str]:
        wrapped = {
            name: _wrap(text_of(cells.get(name)), size) for name, size in self._widths.items()
        }
        lines = []
        for at in range(max(map(len, wrapped.values()), default=0)):
            parts = []
            for name, size in self._widths.items():
                text = wrapped[name][at] if at < len(wrapped[name]) else ""
                is_faint = self._is_vocabulary and name not in (SOURCE, TRANSLATION)
                styled, padding = (
                    self._style(text, code or (DIM if is_faint else None)),
                    " " * (size - cell_len(text)),
                )
                parts.append(padding + styled if name in self._numeric else styled + padding)
            lines.append((" " * _SPACE).join(parts).rstrip())
        below = list(self._below(cells, code))
        return below if below and not any(lines) else lines + below

    def gap(self, gap: Gap) -> list[str]:
        what = (
            f"{gap.kind}, line {gap.line}"
            if gap.size == 1
            else f"{gap.size:,} {gap.kind}, from line {gap.line}"
        )
        return [self._style(f"╌╌ {what} ".ljust(self._total, "╌")[: self._width], RED)]

    def _below(self, cells: Cells, code: str | None) -> Iterator[str]:
        margin = (
            self._widths[NUMBER] + _SPACE
            if self._is_vocabulary and NUMBER in self._widths
            else _SPACE
        )
        for name, value in cells.items():
            if name not in self._widths and (text := text_of(value)):
                label = "↳" if self._is_vocabulary and name == REMARKS else f"{text_of(name)}:"
                for line in _wrap(f"{label} {text}", max(2, self._width - margin)):
                    yield " " * margin + self._style(line, code or DIM)


def _share(wanted: dict[str, int], room: int) -> dict[str, int]:
    """Narrow columns get what they want, and the wide ones share the rest evenly."""
    widths = dict(wanted)
    for left, name in zip(
        range(len(wanted), 0, -1), sorted(wanted, key=wanted.__getitem__), strict=True
    ):
        widths[name] = min(wanted[name], max(2, room // left))
        room -= widths[name]
    return widths


@lru_cache(maxsize=1024)
def _wrap(text: str, width: int) -> list[str]:
    """Break at spaces, and inside a word only if it is wider than the column."""
    if cell_len(text) <= width:
        return [text]
    lines: list[str] = []
    for word in text.split(" "):
        if lines and cell_len(lines[-1]) + 1 + cell_len(word) <= width:
            lines[-1] += " " + word
        else:
            lines += chop_cells(word, width)
    return lines


def _cells(row: Row) -> Cells:
    return cells_of(loads(row.json), row.is_vocabulary)


def live_lines(rows: Rows, width: int, height: int) -> list[str]:
    """The header and the newest rows that fit, with the open one filling in."""
    kept, partial, style = list(rows.rows.values()), rows.open, Style(is_terminal=True)
    shown = [row if isinstance(row, Gap) else _shortened(_cells(row)) for row in kept[-height:]]
    filling = None
    if partial and (
        last := next((name for name in reversed(partial) if partial[name] is not None), None)
    ):
        if isinstance(partial[last], str) and last != "type":
            partial = {**partial, last: partial[last] + _CARET}
        filling = _shortened(cells_of(partial, rows.is_vocabulary))
        number = (
            filling.get(NUMBER) if rows.is_vocabulary and partial.get("type") == "line" else None
        )
        earlier = (
            at
            for at, row in enumerate(shown)
            if isinstance(row, dict) and number and row.get(NUMBER) == number
        )
        at = next(earlier, len(shown))
        shown[at : at + 1] = [filling]  # A line that is written again fills in over the old one.
    layout = _Layout(
        [row for row in shown if isinstance(row, dict)],
        rows.is_vocabulary and any(isinstance(row, dict) for row in shown),
        width,
        style,
    )
    header = layout.header()
    room = height - len(header) - 1
    if room < 1 or not shown:
        return []
    body, earlier_rows = list[str](), rows.left_behind + len(kept[:-height]) + len(shown)
    for row in reversed(shown):
        lines = (
            layout.gap(row)
            if isinstance(row, Gap)
            else layout.row(row, CYAN if row is filling else None)
        )
        if body and len(body) + len(lines) > room:
            break
        body[:0], earlier_rows = lines[:room], earlier_rows - 1
    return [*header, *[style(f"⋮ {earlier_rows:,} above"[:width], DIM)] * bool(earlier_rows), *body]


def _shortened(cells: Cells) -> Cells:
    texts = {name: text_of(value) for name, value in islice(cells.items(), 30)}
    return {
        name: text[:_LONGEST_LIVE_CELL] + "…" if len(text) > _LONGEST_LIVE_CELL else cells[name]
        for name, text in texts.items()
    }


class FinalTable:
    def __init__(self) -> None:
        self._rows = Rows()

    def encode(self, events: Sequence[Event]) -> bytes:
        self._rows.take([event for event in events if event.event != "partial"])
        return b""

    def finish(self, send: Callable[[bytes, int], None]) -> None:
        kept = list(self._rows.rows.values())
        is_vocabulary = all(row.is_vocabulary for row in kept if isinstance(row, Row))
        shown = [
            row if isinstance(row, Gap) else cells_of(loads(row.json), is_vocabulary)
            for row in kept
        ]
        if records := [row for row in shown if isinstance(row, dict)]:
            layout = _Layout(records, is_vocabulary, Console().width - 1, Style(os.isatty(STDOUT)))
            lines = layout.header()
            for row in shown:
                lines += layout.gap(row) if isinstance(row, Gap) else layout.row(row)
            send("".join(f"{line}\n" for line in lines).encode(), 0)
