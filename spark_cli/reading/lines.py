"""Reads text that has a record on each line: a block, a call's arguments or a table's rows."""

from collections.abc import Callable

import orjson

from ..jsonio import MAX_DEPTH, Object
from ..patterns import pattern
from .escapes import SUSPECT
from .findings import Lines
from .lists import read_records
from .text import Waits
from .values import Values

NO_OBJECT = "not a JSON object"
_BETWEEN = pattern(r"[\s,>\ufeff]*")  # A `>` is a quote's margin. Joined files may have BOMs.
_NEXT_LINE = pattern(r'\n(?=\{\s*")')  # The line break before another object.
_OBJECT_LINES = pattern(
    r'(?:\{.*\}\n(?=\{"))*'
)  # Lines that look like one, each with such a break.


class LineReader:
    """`wants_only_text` says whether the text of lines with these values is all that is needed."""

    def __init__(self, values: Values, wants_only_text: Callable[[list[Object]], bool]) -> None:
        self._values, self._wants_only_text, self._tried_to = values, wants_only_text, 0

    def read_block(self, has_fence: bool) -> Waits[int]:
        """Read to the end, or to what may be a fence. Returns 2 or more for several values."""
        values, count, fence_marks = self._values, 0, "`~" if has_fence else ""
        while (char := (yield from values.text.skip(_BETWEEN))) not in fence_marks:
            count += 1 + self.take_valid_lines()
            yield from read_records(values) if char in "{[" else values.report_text(NO_OBJECT)
        return count

    def take_valid_lines(self) -> bool:
        """Fast path for all but the last of a run of valid objects. Returns whether it ran."""
        values, text, start = self._values, self._values.text, self._values.text.pos
        if not values.settings.path and text.window[start] == "{":
            if text.offset >= max(self._tried_to, values.reread_to) and self._wants_only_text([]):
                self._take_only_text()
            values.take_run(_NEXT_LINE, is_element=False)
        return text.pos > start

    def _take_only_text(self) -> None:
        text, settings = self._values.text, self._values.settings
        run = found[0] if (found := _OBJECT_LINES.match(text.window, text.pos)) else ""
        self._tried_to, lines = text.offset + len(run), (data := run.encode()).split(b"\n")[:-1]
        long_lines = (each for each in lines if len(each) > 2 * MAX_DEPTH)
        may_be_deep = any(each.count(b"{") + each.count(b"[") > MAX_DEPTH for each in long_lines)
        if may_be_deep or (settings.repair and "\\" in run and SUSPECT.search(run)):
            return
        try:
            values = list(map(orjson.loads, lines))
        except ValueError:
            return
        # A key that came twice has left fewer quotes in the values, unless an escape hides that.
        has_all_keys = settings.keeps_lines or orjson.dumps(values).count(b'"') == data.count(b'"')
        if lines and has_all_keys and "\\u0022" not in run and self._wants_only_text(values):
            self._values.take(Lines(lines))
            text.pos += len(run)
