"""From finished objects to records: the vocabulary or a schema, then the ledger."""

from collections.abc import Iterable

from ...errors import SparkError
from ...events import Counts, Event, Problem, ProblemKind, Record, RecordLines
from ...jsonio import Object, dumps
from ...scanners.faults import Fault
from ...scanners.scan import Buffer, excerpt
from ..options import Options
from . import vocabulary
from .hints import Hints
from .ledger import Ledger, by_fields


class Recorder:
    """Emits records and problems and counts them. Ids run on from one turn to the next."""

    def __init__(self, options: Options, events: list[Event]) -> None:
        self.counts = Counts()
        self.hints = Hints(options)
        self.earlier = 0
        """Records that this turn had before the present reply."""
        self.only_json = False
        self.filename: str | None = None
        self._options = options
        self._events = events
        self._ledger = (
            Ledger(by_fields([self._renamed(key, keyed=True) for key in options.keys]), "_")
            if options.raw
            else Ledger(vocabulary.key_of, "")
        )
        self._is_plain = options.raw and not options.keys and not options.schema
        self.object = self._keep if options.raw else self._normalize

    def new_reply(self, same_turn: bool) -> None:
        self.earlier = self.earlier + self.counts.records if same_turn else 0
        self.counts, self.hints = Counts(), Hints(self._options)
        if not same_turn:
            self._ledger.new_turn()

    def recall(self, records: Iterable[Object]) -> None:
        for record in records:
            if self._options.mode == "raw":
                raise SparkError("taking up a turn with --raw or --schema needs --key")
            try:
                self._ledger.recall(record)
            except (KeyError, TypeError):
                raise SparkError("the turn's earlier records were made with other flags") from None
            self.earlier += 1

    def problem(self, kind: ProblemKind, line: int, reason: str, text: Buffer = b"") -> None:
        count = "warnings" if kind == "warning" else kind
        setattr(self.counts, count, getattr(self.counts, count) + 1)
        self._events.append(Problem(kind, line, reason, excerpt(text)))

    def malformed(self, line: int, fault: Fault, text: Buffer) -> None:
        self.hints.note_malformed(fault, excerpt(text))
        self.problem("malformed", line, fault.reason, text)

    @property
    def takes_unread_lines(self) -> bool:
        return self.only_json and self._is_plain and self.filename is None

    def unread_lines(self, lines: list[bytes]) -> None:
        self.counts.records += len(lines)
        self._events.append(RecordLines({}, b"\n".join(lines), None))

    def _normalize(self, value: Object, line: int, text: bytes, as_written: bool) -> None:
        try:
            record = vocabulary.normalize(value)
        except vocabulary.Dropped as reason:
            self._reject("dropped", str(reason), value, line, text if as_written else None)
            return
        options = self._options
        if options.about is not None:
            record.setdefault("about", options.about)
        if options.target_language is not None:
            record["target_language"] = options.target_language
        self._record(record, None, record, len(text), True)

    def _keep(self, value: Object, line: int, text: bytes, as_written: bool) -> None:
        options, instance, written = self._options, None, text if as_written else None
        if options.schema:
            fit = options.schema.check(value, options.repair)
            if fit.fault:
                self._reject("invalid", fit.fault, value, line, written)
                return
            if fit.mends:
                self.problem("repaired", line, ", ".join(fit.mends), written or dumps(value))
                value, written = fit.data, None
            instance = fit.instance
        if options.keys or self.filename is not None:
            value, written = self._make_room(value, line), None
        if options.keys:
            value = {"_id": 0, **value}
        self._record(
            value, written, value if instance is None else instance, len(text), bool(options.keys)
        )

    def _record(
        self, data: Object, written: bytes | None, value: object, size: int, has_id: bool
    ) -> None:
        if has_id and not self._ledger.admit(data, size, self.counts):
            return
        if self.filename is not None:
            data["_file"] = self.filename
        self.counts.records += 1
        self._events.append(Record(data, written or dumps(data, size), value))

    def _reject(
        self, kind: ProblemKind, reason: str, value: Object, line: int, written: bytes | None
    ) -> None:
        self.hints.note_rejected(value)
        self.problem(kind, line, reason, written or dumps(value))

    def _make_room(self, value: Object, line: int) -> Object:
        """Move aside the model's own fields that have the names of those that spark adds."""
        keyed = bool(self._options.keys)
        names = {name: self._renamed(name, keyed) for name in value}
        for old, new in names.items():
            if old != new:
                self.problem("warning", line, f"the object's own {old} is kept as {new}")
        return {names[name]: item for name, item in value.items()}

    @staticmethod
    def _renamed(name: str, keyed: bool) -> str:
        reserved = ("id", "revises", "file") if keyed else ("file",)
        return "_" + name if name.startswith("_") and name.lstrip("_") in reserved else name
