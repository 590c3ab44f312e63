"""From finished objects to records: the vocabulary or a schema, then the ledger."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from ...errors import SparkError
from ...events import Counts, Event, Problem, ProblemKind, Record, RecordLines
from ...jsonio import Object, container_in, dumps, excerpt, plain
from ...labels import FILE, TURN, Labels
from ...options import Options
from ...reading.findings import CUT_OFF, Finding, Item
from . import vocabulary
from .hints import Clues
from .ledger import Contents, Ledger, by_fields

if TYPE_CHECKING:
    from ...schema import Schema

KEYED = ("_id", "_revises")
"""The fields that `--key` adds."""
_MOST_KEY_SETS = 1000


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
        self.first_skipped: Problem | None = None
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
        self._plain_keys: set[tuple[str, ...]] = set()
        """The keys of objects that were no envelopes, which spares others the search."""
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
        self.counts, self.clues, self.first_skipped = Counts(), Clues(), None
        self._withdrawn = None
        self.absent_keys, self.main_problem = set(self._options.key), None
        self._only, self._offered = None, Contents()
        if not same_turn:
            self._ledger.new_turn()
            self._contents = self._contents and Contents()

    def start_over(self) -> None:
        """Records that are out stand. What else the attempt gave is withdrawn."""
        self._withdrawn, self.first_skipped = replace(self.counts), None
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

    def problem(self, kind: ProblemKind, line: int, reason: str, text: str | bytes = "") -> None:
        self._report(Problem(kind, line, reason, excerpt(text)))

    def take(self, finding: Finding, tool: str | None = None, in_text: bool = False) -> None:
        """`tool` is the one whose arguments it is in. `in_text`: it is in no block or call."""
        if isinstance(finding, Item):
            self._take_item(finding, tool, in_text and not finding.is_element)
        else:
            if finding.kind == "malformed" and finding.reason != CUT_OFF:
                self._note_clues(finding.text)
            self.problem(finding.kind, finding.line, finding.reason, finding.text)

    def _note_clues(self, malformed: str) -> None:
        self.clues.add(*("items", ".") if malformed[:1] == "[" else ("repair", True))
        if self._options.items and isinstance(value := container_in(malformed), dict):
            self.clues.add_lists_in(value)
            self.clues.add_objects_in(value)

    def fits_schema(self, value: Object) -> bool:
        schema = self._options.schema
        return bool(
            schema and value and not schema.is_foreign(value) and schema.fits_document(value)
        )

    def pass_on(self, lines: list[bytes], values: list[Object], in_text: bool) -> bool:
        """Make one event of many lines, if only their text is wanted and none is an envelope."""
        if not (self.only_json and self._is_plain) or self.labels:
            return False
        if in_text and not self._plain_keys.issuperset(map(tuple, values)):
            return False
        self.counts.records += len(lines)
        self._events.append(RecordLines({}, b"\n".join(lines), None))
        return True

    def _take_item(self, item: Item, tool: str | None, may_be_envelope: bool) -> None:
        options, value, line, text = self._options, item.value, item.line, item.text
        if may_be_envelope and (name := self._envelope_name(value)):
            reason = f"a provider's envelope is no record: use --from {name}, or else --from text"
            self.problem("dropped", line, reason, text)
            return
        if options.raw:
            found = _Fitting(value, line, text, len(text), tool)
            if options.schema:
                self._check(options.schema, found)
            else:
                self._keep(found)
            return
        try:
            record = vocabulary.normalize(value)
        except vocabulary.Dropped as reason:
            self.clues.add("raw")
            if len(value) == 1:
                self.clues.add_lists_in(value)
            self._report(Problem("dropped", line, str(reason), excerpt(text), value))
            return
        if options.about is not None:
            record.setdefault("about", options.about)
        if options.target_language is not None:
            record["target_language"] = options.target_language
        self._record(record, None, ..., _Fitting(value, line, None, len(text), tool), "")

    def _envelope_name(self, value: Object) -> str | None:
        """Detection misses a provider's body that follows a log line, or is in a fence."""
        if (keys := tuple(value)) in self._plain_keys:
            return None
        if (
            not (name := self._options.envelope_name(value))
            and len(self._plain_keys) < _MOST_KEY_SETS
        ):
            self._plain_keys.add(keys)
        return name

    def _check(self, schema: "Schema", found: _Fitting) -> None:
        options, (value, line, written, size, tool, _) = self._options, found
        fit = schema.check(value, options.repair)
        faults, may_wrap = fit.faults, options.extract and options.repair
        # Where all fields are optional, an object fits even if it has none of them.
        is_blank = not faults and options.items is None and schema.fits_with_no_field(value)
        if is_blank and schema.may_hold_records(value):
            faults = [schema.NO_FIELDS]
        elif self.faults_of and not faults:
            faults = self.faults_of(value if options.validated else fit.data)
            may_wrap = may_wrap and schema.is_foreign(value)
        # If it fits as it is, an object inside it may as well be a record's own field.
        may_wrap = may_wrap and not (is_blank and isinstance(next(iter(value.values())), dict))
        if faults and may_wrap and (inner := schema.unwrap(value)) is not None:
            self._open_wrapper(schema, found, inner)
        elif faults:
            self.clues.add("repair")
            self.clues.add_lists_in(value)
            self.clues.add_objects_in(value)
            text = excerpt(written or dumps(value))
            self._report(Problem("invalid", line, faults[0], text, value, list(faults)))
        else:
            if is_blank and options.extract:
                self.problem("warning", line, schema.NO_FIELDS, written or dumps(value))
            if fit.mends:
                text = excerpt(written or dumps(value))
                self._report(Problem("repaired", line, ", ".join(fit.mends), text, value))
            written = written if fit.data is value else None
            self._keep(_Fitting(fit.data, line, written, size, tool, fit.instance))

    def _open_wrapper(self, schema: "Schema", found: _Fitting, inner: list[Object]) -> None:
        (name,), text = found.value, found.written or dumps(found.value)
        self.problem("repaired", found.line, f"the records were inside {name!r}", text)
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
        value, line, written, _, _, instance = found
        is_keyed, original = bool(self._options.key), value
        if is_keyed or self.labels.own:
            value, written = self._make_room(value, line), None
        if is_keyed:
            self.absent_keys.difference_update(
                [key for key in self.absent_keys if original.get(key) is not None], self.labels.own
            )
            value = {"_id": 0, **value}
        self._record(value, written, instance, found, "_" if is_keyed else None)

    def _record(
        self,
        data: Object,
        written: bytes | None,
        instance: Any,
        found: _Fitting,
        prefix: str | None,
    ) -> None:
        """`prefix` is that of the id field, if records have one."""
        size = found.size
        if self._contents and not self._contents.add(data, size):
            self.counts.duplicates += 1
        elif prefix is None or self._ledger.admit(data, size, self.counts, self.labels.own):
            if self.labels:
                data = self.labels.put_on(data)
                written = dumps(data, None if self.labels.size is None else size + self.labels.size)
            json = written or dumps(data, size)
            data = data if self._options.keeps_digits else plain(data, len(json))
            value = data if instance is ... else instance
            self.counts.records += 1
            self._events.append(Record(data, json, value, found.tool, prefix, found.line))

    def _report(self, problem: Problem) -> None:
        count = "warnings" if problem.kind == "warning" else problem.kind
        setattr(self.counts, count, getattr(self.counts, count) + 1)
        if problem.data and not self._options.keeps_digits:
            problem.data = plain(problem.data)
        self._events.append(problem)
        if problem.kind == "skipped":
            self.first_skipped = self.first_skipped or problem
            return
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
