"""Object framing: from the text inside a block to objects and malformed spans.

An object is walked strictly while it may still be valid. Once it turns out broken, its text is
gone over again tolerantly to find where it ends: where its brackets balance at the end of a
line, or before the first line that is plainly not part of it. What follows is read afresh,
which is how whole objects that seemed to be inside it still become records.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from ..events import ProblemKind
from ..jsonio import MAX_BYTES, MAX_DEPTH, Object, Reader, loads, loads_clean
from .brackets import Brackets
from .scan import (
    COMMA,
    LOOKAHEAD,
    NEWLINE,
    OPEN_OBJECT,
    RETURN,
    Buffer,
    run_of,
    spaces,
    width,
)
from .syntax import TOO_DEEP, TOO_LARGE, Verdict, Walker

if TYPE_CHECKING:
    from .partial import Preview

NEVER_CLOSED = "a bracket is never closed"
CUT_OFF = "the text ends inside an object"

_indentation = run_of(rb"[ \t\r]{0,%d}" % LOOKAHEAD)
_ALWAYS_SHALLOW = 2 * MAX_DEPTH  # No text this short can nest too deep.
_GOES_ON = b"}]\"',:/" + "“".encode()[:1]


class Sink(Protocol):
    def object(self, value: Object, line: int, written: bytes | None) -> None:
        """A finished object. `written` is its text, if that can be passed on as it is."""

    def problem(self, kind: ProblemKind, line: int, reason: str, text: Buffer = b"") -> None: ...


@dataclass(slots=True, eq=False, repr=False)
class Draft:
    """The value that is being read, from the start of the buffer."""

    line: int
    indent: int
    leads_line: bool
    is_text: bool
    walker: Walker
    brackets: Brackets | None = None
    """Set once the draft is known to be broken."""
    fault: str = ""
    mendable: bool = True
    after: int = 0
    """For a whole value, how far the rest of its line has been checked."""
    has_comma: bool = False
    between_lines: bool = False
    head: bytes = b""
    """For a draft past the size bound, all that is kept of it."""


class Framer:
    """Takes a block's text in pieces, each within one line, and tells `sink` what it holds."""

    def __init__(self, sink: Sink, repair: bool = False, preview: "Preview | None" = None) -> None:
        self.line = 1
        """The line on which the buffer starts."""
        self._sink = sink
        self._repair = repair
        self._preview = preview
        self._eager = preview is not None
        self._buffer = bytearray()
        self._offset = 0
        self._declined = -1
        """The offset of the line that the fast path has just turned down."""
        self._indent = 0
        self._line_is_blank = True
        self._last = 0
        self._draft: Draft | None = None
        self._step: Callable[[Draft], bool] = self._walk
        self._doomed: set[int] = set()
        """Offsets of openers that are known never to close, so that none is walked twice."""
        self._shadow: int | None = None
        """The indentation of the broken object just above."""
        self._owed = 0
        """Closers that broken objects above may still supply."""

    @property
    def idle(self) -> bool:
        return not self._buffer and self._draft is None

    def write(self, piece: bytes) -> None:
        self._buffer += piece
        if text := piece.rstrip():
            self._last = text[-1]
        if self._eager or piece.endswith(b"\n") or len(self._buffer) > MAX_BYTES:
            self.drain()

    def take_objects(self, lines: Iterator[bytes], read: Reader) -> bytes | None:
        """Fast path: take whole lines while each is one object. Returns the first that isn't."""
        if not self.idle or self._shadow is not None:
            return next(lines, None)
        for line in lines:
            if not self._take_object(line, read):
                self._declined = self._offset
                return line
            self.line += 1
        return None

    def show(self) -> None:
        """Give the preview the object that is being written."""
        draft = self._draft
        if self._preview and draft and not draft.brackets and self._is_record():
            self._preview.update(draft.walker, self._buffer)

    def follows_closer(self) -> bool:
        """Whether the line so far ends in a brace that is outside any string."""
        self.drain()
        return self._last in b"}]," and not self._in_string()

    def wants(self, indent: int, first: int) -> bool:
        """Whether a line that starts so could go on with the unfinished object."""
        draft = self._draft
        return draft is not None and _goes_on(draft, indent, first, self._last, self._in_string())

    def close(self, cut: bool = False) -> bool:
        """End the block. With `cut` the whole text ends here: returns whether inside an object."""
        if self._buffer or not self._line_is_blank:
            self.write(b"\n")
        inside = False
        while not self.idle:
            inside = self._end_draft(cut) or inside
            self.drain()
        self._indent, self._shadow, self._owed, self._last = 0, None, 0, 0
        self._declined = -1
        self._doomed.clear()
        return inside

    def _end_draft(self, cut: bool) -> bool:
        draft = self._draft
        assert draft
        if brackets := draft.brackets:
            unclosed = brackets.last not in b"}]" if draft.head else brackets.open or brackets.quote
            self._give_up(draft, went_on=not cut)
            return cut and bool(unclosed)
        if cut:
            self._draft = None
            self._sink.problem("malformed", draft.line, CUT_OFF, self._take(len(self._buffer)))
            return True
        self._doom(draft.walker.openers)
        self._break(draft, draft.walker.fault or NEVER_CLOSED)
        return False

    def drain(self) -> None:
        """Take steps until one needs more text."""
        while self._buffer and (self._step(self._draft) if self._draft else self._between()):
            pass

    def _between(self) -> bool:
        buffer = self._buffer
        if blank := spaces(buffer).end() or buffer[0] == NEWLINE:
            self._take(blank)
        else:
            self._begin()
        return True

    def _begin(self) -> None:
        buffer = self._buffer
        self._lift_shadow()
        if self._line_is_blank and self._shadow is None:
            end = buffer.find(b"\n") if self._offset != self._declined else 0
            if end > 0 and self._take_object(bytes(buffer[:end]), loads_clean):
                self._take(end + 1)
                return
        draft = self._new_draft()
        if draft.is_text:
            self._break(draft, "not a JSON object")
        elif self._shadow is not None:
            self._overshadow(draft)
        elif self._offset in self._doomed:
            self._break(draft, NEVER_CLOSED)

    def _lift_shadow(self) -> None:
        """A line no deeper than the broken object above is not a part of it."""
        if self._shadow is not None and self._indent <= self._shadow:
            self._shadow = None

    def _overshadow(self, draft: Draft) -> None:
        draft.mendable = False
        self._break(draft, "it may be a part of the broken object before it")

    def _new_draft(self, list_at: list[str] | None = None) -> Draft:
        is_text = self._buffer[0] not in b"{["
        self._draft = Draft(self.line, self._indent, self._line_is_blank, is_text, Walker(list_at))
        self._step = self._walk
        return self._draft

    def _take_object(self, line: bytes, read: Reader) -> bool:
        """Deliver a line that is just one object, without walking it."""
        line = line.strip(b" \t")
        if not line or line[0] != OPEN_OBJECT or RETURN in line:
            return False
        if len(line) > _ALWAYS_SHALLOW and not _within_bounds(line):
            return False
        try:
            value = read(line)
        except ValueError:
            return False
        self._sink.object(value, self.line, line)
        return True

    def _walk(self, draft: Draft) -> bool:
        walker = draft.walker
        verdict = walker.run(self._buffer)
        if verdict == "more":
            return False
        if verdict == "broken":
            openers = walker.openers
            if walker.fault in (TOO_DEEP, TOO_LARGE):  # The inner ones may be within bounds.
                openers = [at for at in openers[: MAX_DEPTH // 2] if at < MAX_BYTES // 2]
            self._doom(openers)
            self._break(draft, walker.fault)
        else:
            self._walked(draft, verdict)
        return True

    def _walked(self, draft: Draft, verdict: Verdict) -> None:
        draft.after = draft.walker.pos
        self._step = self._check_rest_of_line

    def _check_rest_of_line(self, draft: Draft) -> bool:
        buffer = self._buffer
        draft.after = spaces(buffer, draft.after, MAX_BYTES + LOOKAHEAD).end()
        if draft.after == len(buffer):
            return False
        byte = buffer[draft.after]
        if byte == COMMA and not draft.has_comma:
            draft.has_comma = True
            draft.after += 1
        elif byte in (NEWLINE, OPEN_OBJECT):
            self._finish(draft)
            self._take(draft.after - draft.walker.pos)
        else:
            self._break(draft, "text follows the closing bracket, which may have come early")
        return True

    def _finish(self, draft: Draft) -> None:
        if self._preview and self._is_record():
            self._preview.finish(draft.walker, self._buffer)
        text = self._take(draft.walker.pos)
        self._draft = None
        try:
            value, is_clean = _read(text)
        except ValueError as error:
            self._sink.problem("malformed", draft.line, str(error), text)
        else:
            self._deliver(value, draft.line, text, is_clean and NEWLINE not in text)

    def _deliver(self, value: Any, line: int, text: bytes, as_written: bool) -> None:
        if isinstance(value, dict):
            self._sink.object(value, line, text if as_written else None)
        elif self._repair and value and all(isinstance(item, dict) for item in value):
            self._sink.problem("repaired", line, "a list of objects in place of lines", text)
            for item in value:
                self._sink.object(item, line, None)
        else:
            self._sink.problem("malformed", line, "a list, not an object", text)

    def _doom(self, openers: list[int]) -> None:
        if len(openers) > 1:
            self._doomed = {at for at in self._doomed if at > self._offset}
            self._doomed.update(self._offset + at for at in openers)

    def _break(self, draft: Draft, fault: str) -> None:
        draft.fault = fault
        draft.brackets = Brackets()
        self._step = self._skip

    def _skip(self, draft: Draft) -> bool:
        """Pass over one more line of a broken draft, or as much of one as there is."""
        buffer, brackets = self._buffer, draft.brackets
        assert brackets
        if draft.between_lines:
            start = _indentation(buffer, brackets.pos).end()
            if start == len(buffer):
                return False
            indent, first = width(buffer[brackets.pos : start]), buffer[start]
            if first != NEWLINE and not self._continues(draft, indent, first):
                if draft.walker.pos >= start and not (brackets.quote or draft.head):
                    draft.fault = NEVER_CLOSED  # What the walker met is not in this draft.
                self._give_up(draft, went_on=True)
                return True
        end = buffer.find(b"\n", brackets.pos) + 1
        draft.between_lines = end > 0
        if self._pass_over(draft, brackets, end or len(buffer)):
            return True
        if end and (brackets.last not in b"{[" if draft.is_text else _is_over(draft, brackets)):
            self._give_up(draft, went_on=False)
        elif end:
            draft.is_text = False  # Text that opens a bracket goes on like a broken object.
        return end > 0

    def _continues(self, draft: Draft, indent: int, first: int) -> bool:
        assert draft.brackets
        if first == OPEN_OBJECT:
            return indent > draft.indent
        return _goes_on(draft, indent, first, draft.brackets.last, bool(draft.brackets.quote))

    def _pass_over(self, draft: Draft, brackets: Brackets, end: int) -> bool:
        """Count brackets up to `end`. Returns whether that disposed of the draft."""
        if end <= MAX_BYTES and not draft.head:
            brackets.scan(self._buffer, end)
            return False
        draft.head = draft.head or bytes(self._buffer[:LOOKAHEAD])
        draft.fault, draft.mendable = TOO_LARGE, False
        brackets.skim(self._buffer, end)
        self._take(end)
        brackets.pos = brackets.quote = 0
        brackets.open.clear()
        return False

    def _give_up(self, draft: Draft, went_on: bool) -> None:
        """Mend or report a broken draft. `went_on`: the model wrote something else after it."""
        assert draft.brackets
        text = self._take(draft.brackets.pos) or draft.head
        self._draft = None
        if self._repair and draft.mendable and self._mend(draft.line, text, went_on):
            return
        if self._owed and text[0] in b"}]" and b"{" not in text:
            self._owed = max(0, self._owed - text.count(b"}") - text.count(b"]"))
            return
        if not draft.is_text:
            self._owed += len(draft.brackets.open)
            self._shadow = draft.indent if self._shadow is None else self._shadow
        self._sink.problem("malformed", draft.line, draft.fault, text)

    def _mend(self, line: int, text: bytes, went_on: bool) -> bool:
        from ..repair import mend

        if not (mended := mend(text.decode(), went_on)):
            return False
        self._sink.problem("repaired", line, ", ".join(mended.slips), text)
        for value in mended.values:
            self._deliver(value, line, text, as_written=False)
        return True

    def _is_record(self) -> bool:
        return self._buffer[0] == OPEN_OBJECT

    def _in_string(self) -> bool:
        draft = self._draft
        return bool(draft and (draft.brackets.quote if draft.brackets else draft.walker.in_string))

    def _take(self, size: int) -> bytes:
        """Remove text from the start of the buffer, keeping track of the line and its indent."""
        text = bytes(self._buffer[:size])
        del self._buffer[:size]
        self._offset += size
        line_start = text.rfind(b"\n") + 1
        if line_start:
            self.line += text.count(b"\n")
            self._indent, self._line_is_blank = 0, True
        if self._line_is_blank and line_start < size:
            blank = spaces(text, line_start)
            self._indent += width(blank[0])
            self._line_is_blank = blank.end() == size
        return text


def _goes_on(draft: Draft, indent: int, first: int, last: int, in_string: bool) -> bool:
    return indent > draft.indent or in_string or first in _GOES_ON or last in b"{[,:"


def _is_over(draft: Draft, brackets: Brackets) -> bool:
    return brackets.balanced and not draft.head


def _within_bounds(line: bytes) -> bool:
    return len(line) <= MAX_BYTES and line.count(b"{") + line.count(b"[") <= MAX_DEPTH


def _read(text: bytes) -> tuple[Any, bool]:
    """A valid text's value, and whether the text is fit to pass on."""
    try:
        return loads_clean(text), RETURN not in text
    except ValueError:
        return loads(text), False
