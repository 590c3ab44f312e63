"""From finished objects to records: the vocabulary or a schema, then the ledger."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from ...errors import SparkError
from ...events import Counts, Event, Problem, ProblemKind, Record, RecordLines
from ...jsonio import Object, dumps, loads_spelled
from ...labels import FILE, TURN, Labels
from ...options import Options
from ...scanners.faults import Fault
from ...scanners.scan import BACKSLASH, Buffer, excerpt, lazy
from . import vocabulary
from .hints import Clues
from .ledger import Contents, Ledger, by_fields

if TYPE_CHECKING:
    from ...schema import Schema

KEYED = ("_id", "_revises")
"""The fields that `--key` adds."""
_COMMANDS = rb"frac|forall|boxed|begin|binom|beta|bar\{|times|theta|text\w*\{|right"
_LATEX = lazy(rb"(\\(?<!\\\\)\\*)(%s)" % _COMMANDS)


def latex_in(text: bytes) -> str | None:
    """The first LaTeX command whose start JSON reads as a control character."""
    for command in _LATEX.finditer(text) if BACKSLASH in text else ():
        if len(command[1]) % 2:  # Otherwise its backslash is itself escaped.
            return "\\" + command[2].decode()
    return None


class _Fitting(NamedTuple):
    """An object that is fit to be a record. `instance` is its form under any Pydantic type."""

    value: Object
    line: int
    written: bytes | None
    size: int
    tool: str | None
    instance: Any = ...


class Recorder:
    """Emits records and problems and counts them. Ids run on from one turn to the next."""

    def __init__(self, options: Options, events: list[Event]) -> None:
        self.counts = Counts()
        self.clues = Clues()
        self.earlier = 0
        """Records that this turn had before the present reply."""
        self.said_none = False
        """The reply gave an empty list or block."""
        self.absent_keys = set(options.key)
        """The `--key` fields that no record of this reply has had."""
        self.main_problem: Problem | None = None
        self.only_json = False
        self.labels = Labels()
        self.faults_of: Callable[[Object], list[str]] | None = None
        self._withdrawn: Counts | None = None
        """The counts at the latest reset."""
        self._options = options
        self._events = events
        self._only: _Fitting | None = None
        """Under `--one`, the reply's first record. It waits for the end."""
        self._offered = Contents()
        self._contents = Contents() if options.unique else None
        self._label_names = {FILE, TURN} if options.with_turn else {FILE}
        owns = {key: self._renamed(key, {*self._label_names, *KEYED}) for key in options.key}
        keys = [(own, key if key in self._label_names else own) for key, own in owns.items()]
        self._ledger = (
            Ledger(by_fields(keys), "_") if options.raw else Ledger(vocabulary.key_of, "")
        )
        self._is_plain = options.raw and not (options.key or options.schema or options.unique)
        self._is_plain &= not options.one

    def new_reply(self, same_turn: bool) -> None:
        self.earlier = self.earlier + self.counts.records if same_turn else 0
        self.counts, self.clues, self.said_none = Counts(), Clues(), False
        self._withdrawn = None
        self.absent_keys, self.main_problem = set(self._options.key), None
        self._only, self._offered = None, Contents()
        if not same_turn:
            self._ledger.new_turn()
            self._contents = self._contents and Contents()

    def start_over(self) -> None:
        """Records that are out stand. What else the attempt gave is withdrawn."""
        self._withdrawn, self.said_none = replace(self.counts), False
        self._only, self._offered = None, Contents()

    @property
    def attempt(self) -> Counts:
        """The counts since the latest reset."""
        return self.counts - self._withdrawn if self._withdrawn else self.counts

    def write_only_record(self) -> None:
        """Under `--one`, at the end. Beside a rejected object, a record may be the wrong one."""
        if self._only and self.attempt.rejected:
            self._drop(self._only, "one record is due, but the reply has a rejected one too")
        elif self._only:
            self._write(self._only)

    def recall(self, records: Iterable[Object]) -> None:
        mode = self._options.mode
        for record in records:
            if mode == "raw" and not self._contents:
                raise SparkError("taking up a turn with --raw or --schema needs --key or --unique")
            bare = dict(record)
            labels = {name: bare.pop(name) for name in self._label_names if name in bare}
            try:
                bare = bare if mode == "raw" else self._ledger.recall(bare, labels)
            except (KeyError, TypeError):
                raise SparkError(
                    "the turn's earlier records were made with other options"
                ) from None
            if self._contents:
                self._contents.add(bare, None)
            self.earlier += 1

    def problem(self, kind: ProblemKind, line: int, reason: str, text: Buffer = b"") -> None:
        self._report(Problem(kind, line, reason, excerpt(text)))

    def malformed(self, line: int, fault: Fault, text: Buffer) -> None:
        if fault.kind != "cut":
            self.clues.add(*("items", ".") if text[:1] == b"[" else ("repair", True))
        if fault.kind == "no list":
            with suppress(ValueError):
                value = dict(loads_spelled(bytes(text))) if text[:1] == b"{" else {}
                self.clues.add_lists_in(value)
                self.clues.add_objects_in(value)
        self.problem("malformed", line, fault.reason, text)

    def takes_unread(self, text: bytes) -> bool:
        is_plain = self.only_json and self._is_plain and not self.labels
        return is_plain and not (self._options.repair and latex_in(text))

    def unread_lines(self, lines: list[bytes]) -> None:
        self.counts.records += len(lines)
        self._events.append(RecordLines({}, b"\n".join(lines), None))

    def object(
        self, value: Object, line: int, text: bytes, as_written: bool, tool: str | None
    ) -> None:
        """`tool` is the one whose arguments the object is."""
        options = self._options
        if options.repair and (command := latex_in(text)):
            reason = f"JSON reads the start of {command} as a control character"
            self.problem("warning", line, reason, text)
        if options.raw:
            found = _Fitting(value, line, text if as_written else None, len(text), tool)
            if options.schema:
                self._check(options.schema, found)
            else:
                self._keep(found)
            return
        try:
            record = vocabulary.normalize(value, text)
        except vocabulary.Dropped as reason:
            self.clues.add("raw")
            if len(value) == 1:
                self.clues.add_lists_in(value)
            self._report(
                Problem(
                    "dropped",
                    line,
                    str(reason),
                    excerpt(text if as_written else dumps(value)),
                    value,
                )
            )
            return
        if options.about is not None:
            record.setdefault("about", options.about)
        if options.target_language is not None:
            record["target_language"] = options.target_language
        self._record(record, None, record, len(text), "", tool)

    def _check(self, schema: "Schema", found: _Fitting) -> None:
        options, (value, line, written, size, tool, _) = self._options, found
        fit = schema.check(value, options.repair)
        faults, may_wrap = fit.faults, options.policy.opens_wrappers and options.repair
        # Where all fields are optional, an object fits even if it has none of them.
        is_blank = not faults and options.items is None and schema.fits_with_no_field(value)
        if is_blank and schema.may_hold_records(value):
            faults = [schema.NO_FIELDS]
        elif self.faults_of and not faults:
            faults = self.faults_of(value if options.validated else fit.data)
            may_wrap = may_wrap and schema.is_foreign(value)
        if faults and may_wrap and (inner := schema.unwrap(value)) is not None:
            self._open_wrapper(schema, found, inner, is_blank)
        elif faults:
            self.clues.add("repair")
            self.clues.add_lists_in(value)
            self.clues.add_objects_in(value)
            text = excerpt(written or dumps(value))
            self._report(Problem("invalid", line, faults[0], text, value, list(faults)))
        else:
            if is_blank and options.policy.opens_wrappers:
                self.problem("warning", line, schema.NO_FIELDS, written or dumps(value))
            if fit.mends:
                text = excerpt(written or dumps(value))
                self._report(Problem("repaired", line, ", ".join(fit.mends), text, value))
            written = written if fit.data is value else None
            self._keep(_Fitting(fit.data, line, written, size, tool, fit.instance))

    def _open_wrapper(
        self, schema: "Schema", found: _Fitting, inner: list[Object], fits_too: bool
    ) -> None:
        ((name, member),), text = found.value.items(), found.written or dumps(found.value)
        self.problem("repaired", found.line, f"the records were inside {name!r}", text)
        if fits_too and isinstance(member, dict):
            reason = f"{name!r} was taken for a wrapper, but may be a record's own field"
            self.problem("warning", found.line, reason, text)
        self.said_none |= not inner
        for record in inner:
            self._check(schema, found._replace(value=record, written=None))

    def _keep(self, found: _Fitting) -> None:
        if not self._options.one:
            self._write(found)
        elif not self._offered.add(found.value, found.size):
            self.counts.duplicates += 1
        elif self._offered.size == 1:
            self._only = found
        else:
            for each in filter(None, (self._only, found)):
                self._drop(each, "one record is due, but the reply has several")
            self._only = None

    def _drop(self, found: _Fitting, reason: str) -> None:
        text = excerpt(found.written or dumps(found.value))
        self._report(Problem("dropped", found.line, reason, text, found.value))

    def _write(self, found: _Fitting) -> None:
        value, line, written, size, tool, instance = found
        is_keyed, original = bool(self._options.key), value
        if is_keyed or self.labels.own:
            value, written = self._make_room(value, line), None
        if is_keyed:
            self.absent_keys.difference_update(
                [key for key in self.absent_keys if original.get(key) is not None], self.labels.own
            )
            value = {"_id": 0, **value}
        instance = value if instance is ... else instance
        self._record(value, written, instance, size, "_" if is_keyed else None, tool)

    def _record(
        self,
        data: Object,
        written: bytes | None,
        value: Any,
        size: int,
        prefix: str | None,
        tool: str | None,
    ) -> None:
        """`prefix` is that of the id field, if records have one."""
        if self._contents and not self._contents.add(data, size):
            self.counts.duplicates += 1
        elif prefix is None or self._ledger.admit(data, size, self.counts, self.labels.own):
            if self.labels:
                labelled = self.labels.put_on(data)
                value = labelled if value is data else value
                data, written = labelled, dumps(labelled, None if self.labels.columns else size)
            self.counts.records += 1
            self._events.append(Record(data, written or dumps(data, size), value, tool, prefix))

    def _report(self, problem: Problem) -> None:
        count = "warnings" if problem.kind == "warning" else problem.kind
        setattr(self.counts, count, getattr(self.counts, count) + 1)
        self._events.append(problem)
        rejected, warnings = (attempt := self.attempt).rejected, attempt.warnings
        is_first = rejected + warnings == 1 if problem.kind == "warning" else rejected == 1
        if is_first and problem.kind != "repaired":
            self.main_problem = problem

    def _make_room(self, value: Object, line: int) -> Object:
        """Move aside the model's own fields that have the names of those that spark adds."""
        labels = ["_" + name.lstrip("_") for name in self.labels.own]
        added = {FILE, *labels, *(KEYED if self._options.key else ())}
        names = {name: self._renamed(name, added) for name in value}
        for old, new in names.items():
            if old != new:
                self.problem("warning", line, f"the object's own {old} is kept as {new}")
        return {names[name]: item for name, item in value.items()}

    @staticmethod
    def _renamed(name: str, added: set[str]) -> str:
        return "_" + name if name.startswith("_") and "_" + name.lstrip("_") in added else name
