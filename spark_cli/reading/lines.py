"""Reads text that has a record on each line: a block, a call's arguments or a table's rows."""

from collections.abc import Callable

import orjson

from ..jsonio import MAX_DEPTH, Object
from .escapes import SUSPECT
from .findings import Item, Lines
from .lists import read_records
from .text import Waits, pattern
from .values import Values

NO_OBJECT = "not a JSON object"
_BETWEEN = pattern(r"[\s,>\ufeff]*")  # A `>` is a quote's margin. Joined files may have BOMs.
# Lines that each look like one object, with the line break above each.
_OBJECT_LINES = pattern(r"(?:\n\{.*\}(?=\n))*")


class LineReader:
    """`wants_only_text` says whether the text of lines with these values is all that is needed."""

    def __init__(self, values: Values, wants_only_text: Callable[[list[Object]], bool]) -> None:
        self._values, self._wants_only_text, self._tried_to = values, wants_only_text, 0

    def read_block(self, has_fence: bool) -> Waits[int]:
        """Read to the end, or to what may be a fence. Returns 0 or 1 for so many values, or more."""
        values, count = self._values, 0
        while True:
            count += 2 * self.take_valid_lines()
            char = yield from values.text.skip(_BETWEEN)
            if not char or (has_fence and char in "`~"):
                return count
            count += 1
            yield from read_records(values) if char in "{[" else values.report_text(NO_OBJECT)

    def take_valid_lines(self) -> bool:
        """Fast path for the valid objects that each fill a line below. Returns whether any do."""
        values, text = self._values, self._values.text
        window, start = text.window, text.pos
        if values.settings.path or not window.startswith('\n{"', start):
            return False
        if text.offset >= max(self._tried_to, values.reread_to) and self._wants_only_text([]):
            self._take_only_text()
        line = text.line
        while window.startswith('\n{"', end := text.pos):
            text.pos, line = end + 1, line + 1
            if not (whole := values.decode()) or whole[1] != window.find("\n", text.pos):
                text.pos = end
                break
            values.take(Item(whole[0], line, window[text.pos : whole[1]].encode()))
            text.pos, values.is_whole, values.has_list = whole[1], True, False
        return text.pos > start

    def _take_only_text(self) -> None:
        text, settings = self._values.text, self._values.settings
        run = found[0] if (found := _OBJECT_LINES.match(text.window, text.pos)) else ""
        self._tried_to, lines = text.offset + len(run), (data := run.encode()).split(b"\n")[1:]
        long_lines = (each for each in lines if len(each) > 2 * MAX_DEPTH)
        may_be_deep = any(each.count(b"{") + each.count(b"[") > MAX_DEPTH for each in long_lines)
        if may_be_deep or (settings.repair and "\\" in run and SUSPECT.search(run)):
            return
        try:
            values = list(map(orjson.loads, lines))
        except ValueError:
            return
        # A key that came twice has left fewer quotes in the values, unless an escape hides that.
        has_all_keys = settings.keeps_lines or (
            orjson.dumps(values).count(b'"') == data.count(b'"') and "\\u0022" not in run
        )
        if lines and has_all_keys and self._wants_only_text(values):
            self._values.take(Lines(lines))
            text.pos += len(run)
