"""What becomes of a value once its text is known: mended, opened as a list, or passed on."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, Protocol

from ...events import Partial, ProblemKind
from ...jsonio import Object, dig, dumps, loads_spelled
from ...options import Options
from ...scanners import faults
from ...scanners.faults import Fault
from ...scanners.scan import Buffer
from ...scanners.whole import container_in

if TYPE_CHECKING:
    from .partial import Preview


Setting = Literal["named fence", "other fence", "prose", "sentence", "alone"]
"""Where the text is. A named fence is one of `--fence`. In `prose` values are sure, and in a
`sentence` one is doubtful. `alone` is a text that holds nothing else.
"""

_MOST_KEY_SETS = 1000


class Sink(Protocol):
    def takes_unread(self, text: bytes) -> bool:
        """Whether, of the objects on these lines, their text is all that is needed."""

    def object(self, value: Object, line: int, text: bytes, as_written: bool) -> None:
        """A finished object and its JSON text. With `as_written`, the text may be passed on."""

    def unread_lines(self, lines: list[bytes]) -> None:
        """Valid objects that each fill a line."""

    def nothing(self) -> None:
        """The answer is a list, which is an answer even if it is empty."""

    def mended(self, line: int, slips: str, text: bytes) -> None:
        """The findings that follow are those of a text that was not valid."""

    def malformed(self, line: int, fault: Fault, text: Buffer) -> None: ...

    def problem(self, kind: ProblemKind, line: int, reason: str, text: Buffer = b"") -> None: ...


class Delivery:
    def __init__(self, sink: Sink, options: Options, emit: Callable[[Partial], None]) -> None:
        self.sink = sink
        self.options = options
        self.preview: Preview | None = None
        if options.partial:
            from . import partial

            self.preview = partial.Preview(emit, options.schema)
        self._plain_keys: set[tuple[str, ...]] = set()
        self.open("named fence", False)

    def open(self, setting: Setting, opens_list: bool) -> None:
        self.setting = setting
        self.is_fenced = setting in ("named fence", "other fence")
        self.opens_lists = opens_list or self.options.opens_lists
        self.may_add_closers = True
        self.in_string_to = 0
        """Up to this line the text is known to lie inside a string, whatever it looks like."""
        self.expects_envelope = setting in ("other fence", "prose", "sentence")
        """This text may be a provider's body. In a fence, only until a value shows otherwise."""

    def mend(self, text: bytes, line: int, went_on: bool) -> list[bytes] | None:
        """The valid texts that a broken one stands for, if repair is on and can tell."""
        if not self.options.repair:
            return None
        from ...repair import mend

        if mended := mend(text, went_on and self.may_add_closers, self.is_fenced):
            self.sink.mended(line, ", ".join(mended.slips), text)
            if mended.is_guess:
                reason = "a bracket is missing or extra, and nothing shows where: check the nesting"
                self.sink.problem("warning", line, reason, text)
        return mended.texts if mended else None

    def can_mend(self, text: bytes) -> bool:
        """Whether repair accounts for a text with no closer added."""
        if not self.options.repair:
            return False
        from ...repair import mend

        return mend(text, went_on=False) is not None

    def top_level(self, value: Any, line: int, text: bytes, as_written: bool) -> None:
        options, path = self.options, self.options.item_path
        if self.expects_envelope and (name := self.envelope_name(value)):
            reason = f"a provider's envelope is no record: use --from {name}, or else --from text"
            self.sink.problem("dropped", line, reason, text)
            return
        if path and value and isinstance(value, list) and all(isinstance(v, dict) for v in value):
            for each, spelled in zip(value, loads_spelled(text), strict=True):  # As tool calls are.
                self._elements_at(path, each, line, dumps(spelled))
        elif path is not None:
            self._elements_at(path, value, line, text)
        elif isinstance(value, dict):
            self.sink.object(value, line, text, as_written)
        elif self.opens_lists:
            self._elements_at([], value, line, text)
        elif options.repair and value and all(isinstance(item, dict) for item in value):
            self.sink.problem("repaired", line, "a list of objects in place of lines", text)
            self._elements_at([], value, line, text)
        else:
            self.sink.malformed(line, faults.A_LIST, text)

    def element(self, value: Any, line: int, text: bytes, as_written: bool) -> None:
        if isinstance(value, dict):
            self.sink.object(value, line, text, as_written)
        elif self.options.policy.reads_any_list:
            self.sink.object({"value": value}, line, b'{"value":%s}' % text, as_written)
        else:
            self.sink.malformed(line, faults.BAD_ELEMENT, text)

    def _elements_at(self, path: list[str], value: Any, line: int, text: bytes) -> None:
        found, source = dig(value, *path), text
        if (
            isinstance(found, str)
            and self.options.repair
            and (inner := container_in(found)) is not None
        ):
            kind = "a list" if isinstance(inner, list) else "an object"
            self.sink.problem("repaired", line, f"{kind} written as a string", text)
            source = found.encode()
            found, path = inner, []
        if not isinstance(found, list | dict):
            reason = f"no list or object at '{self.options.items}'"
            self.sink.malformed(line, Fault("no list", reason), text)
            return
        self.sink.nothing()
        # The vocabulary keeps the spelling of numbers, so each element's text must too.
        spelled = found if self.options.raw else dig(loads_spelled(source), *path)
        if isinstance(found, dict):
            found, spelled = [found], [spelled]
        for element, written in zip(found, spelled or found, strict=True):
            self.element(element, line, dumps(written), False)

    def count_records(self, values: list[Object]) -> int:
        """How many of these objects come before the first envelope."""
        if not self.expects_envelope or self._plain_keys.issuperset(map(tuple, values)):
            return len(values)
        return next((at for at, each in enumerate(values) if self.envelope_name(each)), len(values))

    def envelope_name(self, value: Any) -> str | None:
        """Detection misses a provider's body that follows a log line, or is in a fence.

        An object that has the keys of an earlier record is none, which spares most the search.
        """
        name = None
        if isinstance(value, dict) and (keys := tuple(value)) not in self._plain_keys:
            name = self.options.envelope_name(value)
            if not name and len(self._plain_keys) < _MOST_KEY_SETS:
                self._plain_keys.add(keys)
        self.expects_envelope = bool(name) or not self.is_fenced
        return name
