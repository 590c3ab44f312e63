"""What a parser reports. `as_dict` gives an event as `--output events` writes it."""

import os
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal

from .jsonio import Object, dumps

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    T = TypeVar("T", default=Any)
else:
    from typing import TypeVar

    T = TypeVar("T")

FORMAT = 1

Mode = Literal["vocabulary", "keyed", "raw"]
ProblemKind = Literal["malformed", "dropped", "invalid", "repaired", "skipped", "warning"]
Cause = Literal["error", "refusal", "length", "cut", "gap", "empty", "broken"]
Status = Literal["completed", "partial", "failed"]


class _Event:
    __slots__: tuple[str, ...] = ()
    event: ClassVar[str]

    def as_dict(self) -> Object:
        return {"event": self.event, **{name: getattr(self, name) for name in self.__slots__}}

    def sse(self) -> bytes:
        """The event as a frame of `--output sse`."""
        return b"event: %s\ndata: %s\n\n" % (self.event.encode(), encode(self))


@dataclass(slots=True)
class Start(_Event):
    """A turn begins. `mode` tells which of its records' fields are spark's own."""

    event: ClassVar[Literal["start"]] = "start"
    turn: str
    mode: Mode
    format: int = FORMAT
    document: str | None = None
    """Under `spark ask`, the document's name. `digest` stands for its text, task and schema."""
    digest: str | None = None
    is_numbered: bool = field(default=False, repr=False, compare=False)
    """`turn` is only its number in this run, which other runs use too."""
    row: int | None = None
    """Under `--field`, the row's number in its table. It starts on `line`."""
    line: int = field(default=1, repr=False, compare=False)
    answers: list[Object] | None = None
    """Under `spark ask --field`, its records as they were before they got the row's columns."""
    is_batch: bool = field(default=False, repr=False, compare=False)
    identity: str | None = None
    """Under `spark ask`, a hash that tells a document from others of the same name."""
    part: int | None = None
    """Under `--split`, which part this is, if the document has several."""
    via: str | None = None
    """A hash of the model command that answered."""
    warnings: list[str] | None = None
    """The document's warnings, so that a resumed run can show them again."""
    order: list[str] | None = None
    """In a log, an empty turn ends a run of `spark ask`, and lists the turns as they were printed.
    `columns` is the header of that run's sheet.
    """
    columns: list[str] | None = None

    def as_dict(self) -> Object:
        fields = {"turn": self.turn, "mode": self.mode, "format": self.format}
        return {
            "event": self.event,
            **fields,
            **_present(document=self.document, digest=self.digest),
            **_present(row=self.row, answers=self.answers),
            **_present(identity=self.identity, part=self.part),
            **_present(via=self.via, warnings=self.warnings),
            **_present(order=self.order, columns=self.columns),
        }


def unique_turn_name() -> str:
    """For a turn that goes in a log, which other runs may share."""
    return os.urandom(16).hex()


@dataclass(slots=True)
class Prose(_Event):
    """More of the text that is meant for a person."""

    event: ClassVar[Literal["prose"]] = "prose"
    text: str


@dataclass(slots=True)
class Reasoning(_Event):
    """More of the model's reasoning, which never gives records."""

    event: ClassVar[Literal["reasoning"]] = "reasoning"
    text: str


@dataclass(slots=True)
class Partial(_Event):
    """The unfinished record. `open` points to a string that is still growing (JSON Pointer).

    `data` is plain JSON. `value` is the same, with attribute access under a Pydantic model.
    """

    event: ClassVar[Literal["partial"]] = "partial"
    data: Object
    open: str | None
    value: Any

    def as_dict(self) -> Object:
        return {"event": self.event, "value": self.data, "open": self.open}


@dataclass(slots=True)
class Record(_Event, Generic[T]):
    """A finished record. `data` is plain JSON, and `json` the line that `spark parse` writes.

    `value` is `data`, or an instance of the schema if that is a type. `tool` names the tool whose
    arguments these are, and `line` is the one of the reply on which the value starts.
    """

    event: ClassVar[Literal["record"]] = "record"
    data: Object
    json: bytes
    value: T
    tool: str | None = None
    _id_prefix: str | None = field(default=None, repr=False, compare=False)
    line: int | None = field(default=None, compare=False)

    @property
    def id(self) -> int | None:
        """The record's number. Only the vocabulary and `key` give records one."""
        return self._own_field("id")

    @property
    def revises(self) -> int | None:
        """The `id` of the record that this one replaces."""
        return self._own_field("revises")

    def _own_field(self, name: str) -> int | None:
        return None if self._id_prefix is None else self.data.get(self._id_prefix + name)

    @property
    def record(self) -> T:
        """`value`, under the name that it has in `--output events`."""
        return self.value

    def as_dict(self) -> Object:
        return {
            "event": self.event,
            **_present(tool=self.tool, line=self.line),
            "record": self.data,
        }


@dataclass(slots=True)
class Placeholder(Record[Object]):
    """Keeps the place of a row that has no record. A sheet leaves out its `error_fields`."""

    error_fields: list[str] = field(default_factory=list)


class RecordLines(Record[None]):
    """Several records whose `json` is joined, with no `data`. See `Parser.only_json`."""

    __slots__ = ()


@dataclass(slots=True)
class Problem(_Event):
    """Something that gave no record, was mended or skipped, or deserves a warning.

    If it is about a whole object, `data` is that object. `errors` has an invalid one's faults.
    """

    event: ClassVar[Literal["problem"]] = "problem"
    kind: ProblemKind
    line: int
    reason: str
    text: str = ""
    data: Object | None = None
    errors: list[str] | None = None

    def as_dict(self) -> Object:
        fields = {"kind": self.kind, "line": self.line, "reason": self.reason, "text": self.text}
        return {"event": self.event, **fields, **_present(data=self.data, errors=self.errors)}


@dataclass(slots=True)
class Reset(_Event):
    """The model starts over: the prose so far and any partial value are withdrawn."""

    event: ClassVar[Literal["reset"]] = "reset"


@dataclass(slots=True)
class Counts:
    """A turn's totals. `records` includes `revisions`."""

    records: int = 0
    revisions: int = 0
    duplicates: int = 0
    malformed: int = 0
    dropped: int = 0
    invalid: int = 0
    repaired: int = 0
    warnings: int = 0
    blocks: int = 0
    skipped: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        (total := replace(self)).add(other)
        return total

    def __sub__(self, other: "Counts") -> "Counts":
        return Counts(*(getattr(self, name) - getattr(other, name) for name in Counts.__slots__))

    def add(self, other: "Counts") -> None:
        self.records += other.records
        self.revisions += other.revisions
        self.duplicates += other.duplicates
        self.malformed += other.malformed
        self.dropped += other.dropped
        self.invalid += other.invalid
        self.repaired += other.repaired
        self.warnings += other.warnings
        self.blocks += other.blocks
        self.skipped += other.skipped

    @property
    def rejected(self) -> int:
        return self.malformed + self.dropped + self.invalid


@dataclass(slots=True)
class Usage:
    """The tokens that the provider counted. Either is None if it didn't say."""

    input_tokens: int | None = None
    output_tokens: int | None = None

    def __add__(self, other: "Usage") -> "Usage":
        pairs = (self.input_tokens, other.input_tokens), (self.output_tokens, other.output_tokens)
        return Usage(*(b if a is None else a + (b or 0) for a, b in pairs))

    def as_dict(self) -> Object:
        return {"input_tokens": self.input_tokens, "output_tokens": self.output_tokens}


@dataclass(slots=True)
class End(_Event):
    """A turn is over. Unless it completed, `cause` says why in a word and `error` in full."""

    event: ClassVar[Literal["end"]] = "end"
    status: Status
    emotion: str | None
    counts: Counts
    cause: Cause | None = None
    error: str | None = None
    hint: str | None = None
    exit_code: int = 0
    usage: Usage | None = None
    is_last: bool = True
    """False if another turn follows in the same input."""
    absent_keys: list[str] = field(default_factory=list)
    """The `--key` fields that none of the records had."""
    suits_extract: bool = False
    """There was JSON outside any block, which `spark extract` would read."""
    alike_answers: bool = False
    """Separate answers had the same keys, so the earlier ones may have been drafts."""
    main_problem: Problem | None = field(default=None, repr=False, compare=False)
    """The first problem that cost a record, or else the first warning."""
    is_block_open: bool = field(default=False, repr=False, compare=False)
    """The text ends in an open fence with a lone object, and no provider reports a normal stop."""

    @property
    def why_failed(self) -> str:
        if self.error or not (problem := self.main_problem):
            return self.error or "the reply has no record"
        return f"line {problem.line}: {problem.reason}"

    def as_dict(self) -> Object:
        return {
            "event": self.event,
            "status": self.status,
            "emotion": self.emotion,
            "counts": {name: getattr(self.counts, name) for name in Counts.__slots__},
            "cause": self.cause,
            "error": self.error,
            "hint": self.hint,
            "exit_code": self.exit_code,
            **_present(
                usage=self.usage and self.usage.as_dict(),
                absent_keys=self.absent_keys or None,
                alike_answers=self.alike_answers or None,
            ),
        }


Event = Start | Prose | Reasoning | Partial | Record | Problem | Reset | End
EventOf = Start | Prose | Reasoning | Partial | Record[T] | Problem | Reset | End
"""`Event` for a schema's type. Use it in annotations, and `Event` with `isinstance`."""


def _present(**fields: Any) -> Object:
    return {name: value for name, value in fields.items() if value is not None}


def encode(event: _Event, turn: str | None = None) -> bytes:
    """The event as one line of JSON, labelled with `turn` if it is for a log."""
    label = {} if turn is None else {"turn": turn}
    if isinstance(event, Record):
        about = _present(tool=event.tool, line=event.line if turn is None else None)
        if type(event) is Placeholder:
            about["error_fields"] = event.error_fields
        head = dumps({"event": "record", **label, **about}, 0)
        return b'%s,"record":%s}' % (head[:-1], event.json)
    return dumps({"event": event.event, **label, **event.as_dict(), **label})
