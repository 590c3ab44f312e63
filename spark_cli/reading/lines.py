"""Reads text that has a record on each line: a block, a call's arguments or a table's rows."""

from collections.abc import Callable

import orjson

from ..jsonio import MAX_DEPTH, Object, is_shallow
from ..patterns import pattern
from .escapes import HALF_PAIR, SUSPECT
from .findings import Item
from .lists import read_records
from .text import Waits
from .values import Values

PassOn = Callable[[list[bytes], list[Object]], bool]  # It may take valid lines as they are.

NO_OBJECT = "not a JSON object"
_BETWEEN = pattern(r"[\s,>\ufeff]*")  # A `>` is a quote's margin. Joined files may have BOMs.
_LAYOUT = b" ,\n[]"  # All that tells lines of JSON from a compact list of them.
_PLAIN_END = r'(?:\n(?=\{\s*")|(?=\n```))'  # Another object or a fence is on the next line.
_AFTER_OBJECT = pattern(_PLAIN_END)
_OBJECT_LINES = pattern(rf"(?<![^\n])(?:\{{.*\}}{_PLAIN_END})+")  # Each looks like one object.


class LineReader:
    def __init__(self, values: Values, pass_on: PassOn = lambda *_: False) -> None:
        self._values, self._pass_on, self._tried_to = values, pass_on, 0

    def read_block(self, has_fence: bool) -> Waits[int]:
        """Read to the end, or to what may be a fence. Returns the number of values."""
        values, count, fence_marks = self._values, 0, "`~" if has_fence else ""
        while (char := (yield from values.text.skip(_BETWEEN))) not in fence_marks:
            if char in "{[":
                count += yield from self.read_run()
            else:
                yield from values.report_text(NO_OBJECT)
        return count

    def read_run(self, may_run: bool = True) -> Waits[int]:
        """Read one value, after any run of valid objects, for which this is the fast path."""
        values, text, count = self._values, self._values.text, 0
        if may_run and text.window[text.pos] == "{" and not values.settings.path:
            values.has_list = False
            count = self._take_lines() + values.take_run(_AFTER_OBJECT, is_element=False)
        if text.window[text.pos] == "\n":
            return count
        yield from read_records(values)
        return count + 1

    def _take_lines(self) -> int:
        """orjson is faster still, but drops digits and repeated keys, so its result is checked."""
        text, settings, take = self._values.text, self._values.settings, self._values.take
        is_due = text.offset >= max(self._tried_to, self._values.reread_to)
        if not (is_due and (found := _OBJECT_LINES.match(text.window, text.pos))):
            return 0
        run, self._tried_to = found[0], text.start + found.end()
        lines = (data := run.encode()).splitlines()
        long_lines = (each.decode() for each in lines if len(each) > 2 * MAX_DEPTH)
        has_odd_escape = "\\" in run and (SUSPECT if settings.repair else HALF_PAIR).search(run)
        if has_odd_escape or not all(map(is_shallow, long_lines)):
            return 0
        try:
            values = list(map(orjson.loads, lines))
        except ValueError:
            return 0
        # A key that came twice has left fewer quotes, unless an escape hides that.
        written = b"" if settings.keeps_lines else orjson.dumps(values)
        has_all_keys = settings.keeps_lines or written.count(b'"') == data.count(b'"')
        if not (has_all_keys and "\\u0022" not in run and self._pass_on(lines, values)):
            written = written or orjson.dumps(values)
            if written.translate(None, _LAYOUT) != data.translate(None, _LAYOUT):
                return 0
            for number, (value, line) in enumerate(zip(values, lines, strict=True), text.line):
                take(Item(value, number, line))
        text.pos = found.end()
        return len(lines)
