"""The parser: chunks of a reply in, events out. It does no I/O."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from inspect import signature
from typing import TYPE_CHECKING, Any, Generic, get_args, overload

from .core.records.recorder import Recorder
from .core.records.vocabulary import FIELDS
from .core.turn import Turn
from .decoding import BAD_BYTES, Decoder, Pairs
from .errors import SparkError
from .events import Cause, Counts, Event, EventOf, Mode, Record, Reset, Start, T
from .jsonio import Object, dumps
from .labels import Labels
from .options import Options
from .signals import MESSAGES, RESET, Signal
from .sources.source import Source

if TYPE_CHECKING:
    from typing_extensions import TypeForm, Unpack

    from .typed import ListType, ParserOptions, PlainSchema

_LONGEST_CHUNK = 1 << 18


class Parser(Generic[T]):
    """Reads a reply in chunks of any size. The keyword arguments mirror the command's flags.

    `from_` is `--from`. `filename` goes on each record as `_file`. `extract` gives the
    defaults of `spark extract`, and `context` goes to Pydantic's validators.
    Raises `SparkError` for wrong options.
    """

    __signature__ = signature(Options)
    bad_bytes: str | None
    """Why the input can't be read on, if it has bytes that don't decode."""

    @overload
    def __init__(
        self: Parser[Object], *, schema: PlainSchema = None, **options: Unpack[ParserOptions]
    ) -> None: ...
    @overload
    def __init__(
        self: Parser[T], *, schema: ListType[T], **options: Unpack[ParserOptions]
    ) -> None: ...
    @overload
    def __init__(self: Parser[T], *, schema: type[T], **options: Unpack[ParserOptions]) -> None: ...
    @overload
    def __init__(
        self: Parser[T], *, schema: TypeForm[T], **options: Unpack[ParserOptions]
    ) -> None: ...
    @overload
    def __init__(
        self: Parser[Any], *, schema: object, **options: Unpack[ParserOptions]
    ) -> None: ...
    def __init__(self, **options: Any) -> None:
        self._set_up(Options(**options))

    @classmethod
    def with_options(cls, options: Options) -> Parser[Any]:
        """A parser whose options are already checked, and whose schema is compiled."""
        (parser := cls.__new__(cls))._set_up(options)
        return parser

    def _set_up(self, options: Options) -> None:
        self._options = options
        self._name = self._options.turn
        self.on_signal: Callable[[Signal], None] | None = None
        """Called with each piece of the decoded reply, which is what a transcript stores."""
        self.name_turn: Callable[[], str] | None = None
        """Names each turn that `turn` doesn't. A log needs names that no other run has."""
        self._events: list[Event] = []
        self._recorder = Recorder(self._options, self._events)
        self._turn: Turn | None = None
        self._text: list[Signal] = []
        """Fast path: the pieces of text in one chunk of a provider's stream are read together."""
        self._turns = 0
        self._is_finished, self._is_fed = True, False
        self.next_input(self._options.filename)

    @property
    def counts(self) -> Counts:
        """The totals of the current turn so far."""
        return self._recorder.counts

    @property
    def mode(self) -> Mode:
        return self._options.mode

    @property
    def fields(self) -> list[str] | None:
        """The fields that records have, as far as the vocabulary or the schema tells."""
        options = self._options
        if not options.raw:
            return list(FIELDS)
        names = options.schema.fields if options.schema else []
        return (["_id", *names, "_revises"] if options.key else names) if names else None

    @property
    def may_reset(self) -> bool:
        """Whether the input is of a kind in which the model can start over."""
        return self._source.may_reset

    def only_json(self) -> None:
        """Fast path for a caller that only writes each record's `json`: one may hold many lines."""
        self._recorder.only_json = True

    def feed(self, chunk: object) -> list[EventOf[T]]:
        """Read one more chunk, and return the events that it completes.

        A chunk is text, bytes, None, a `Reset`, or a payload: a dict or an object of an SDK.
        """
        self._require_open()
        self._is_fed = True
        if isinstance(chunk, str):
            self._source.feed(self._pairs.join(chunk))
        elif isinstance(chunk, bytes | bytearray | memoryview):
            for start in range(0, len(chunk), _LONGEST_CHUNK):
                self._decode(bytes(chunk[start : start + _LONGEST_CHUNK]))
        elif type(chunk) is Reset:
            return self.reset()
        elif isinstance(chunk, dict) and self._options.is_answer(chunk):
            return self.feed(dumps(chunk) + b"\n")
        elif chunk is not None:
            self._source.take_chunk(chunk)
        return self._collect() if self._events or self._text else []

    def reset(self) -> list[EventOf[T]]:
        """The model starts over. Unfinished text is dropped; the turn's records are remembered."""
        self._require_open()
        self._start_input()
        self._take(RESET)
        return self._collect()

    def finish(self, cause: Cause | None = None, error: str | None = None) -> list[EventOf[T]]:
        """End the input, and return the remaining events. The last is an `End`.

        Plain text can't show that it was stopped. `cause` and `error` say so from outside.
        """
        self._require_open()
        if cause is not None and cause not in get_args(Cause):
            raise SparkError(f"cause takes one of {', '.join(get_args(Cause))}, not {cause!r}")
        self._is_finished = True
        if self._decoder and not self.bad_bytes and BAD_BYTES in self._decode(b"", final=True):
            cause, error = cause or "cut", error or "the text ends inside a character"
            self.bad_bytes = None
        failure = None
        if self.bad_bytes or cause or error:
            message = self.bad_bytes or error or MESSAGES[cause or "error"]
            failure = Signal("error", Pairs().join(message, final=True), cause or "error")
        self._source.finish(self._pairs.join("", final=True), failure)
        self._open_turn()
        self._end_turn(exit_code=2 if self.bad_bytes else None)
        return self._collect()

    def abandon(self) -> list[EventOf[T]]:
        """Give up an input that can't be read on. Returns the events from before that point."""
        self._is_finished = True
        return self._collect()

    def label(self, fields: Labels | Mapping[str, str | int]) -> None:
        """Put these on this input's records. A mapping's names start with an underscore."""
        if isinstance(fields, Labels):
            self._recorder.labels = fields
        else:
            self._recorder.labels.own.update(fields)

    def check_with(self, faults_of: Callable[[Object], list[str]]) -> None:
        """A further check of each object that fits the schema. One with faults is invalid."""
        self._recorder.faults_of = faults_of

    def next_input(self, filename: str | None = None) -> None:
        """Go on to another input. Ids keep rising; it is a new turn unless `turn` was given.

        An input that was not finished is finished here, and its events come with the next call's.
        """
        if self._is_fed and not self._is_finished:
            self._events += self.finish()
        self._turn, self._has_signals, self._is_fed = None, False, False
        self._recorder.labels = Labels().add(file=filename)
        self._is_finished = False
        self._start_input()

    def take_up(self, records: Iterable[Event | Object]) -> None:
        """Remember the records of an earlier run of this turn. Call it before the first `feed`."""
        found = (each.data if isinstance(each, Record) else each for each in records)
        with self._options.rewording():
            self._recorder.recall(each for each in found if not isinstance(each, Event))

    def _start_input(self) -> None:
        options = self._options
        self._source = Source(
            options.from_, options.anywhere, self._take, self._warn, options.is_answer
        )
        self._pairs, self._line = Pairs(), 1
        self._decoder: Decoder | None = None
        self.bad_bytes = None

    def _decode(self, chunk: bytes, final: bool = False) -> str:
        decoder = self._decoder = self._decoder or Decoder(self._options.encoding)
        text = "" if self.bad_bytes else decoder.decode(chunk, final)
        good, bad, _ = text.partition(BAD_BYTES)
        self._source.feed(good)
        self._line += good.count("\n")
        if bad:
            self.bad_bytes = decoder.why_bad(self._line)
        return text

    def _take(self, signal: Signal) -> None:
        if signal.type != "text":
            self._read_text()
        if signal.type == "turn":
            if self._has_signals:  # Otherwise only a warning has opened the turn.
                self._end_turn(is_last=False)
            self._open_turn(signal)
            self._has_signals = True
            return
        turn = self._turn or self._open_turn()
        if self.on_signal:
            self.on_signal(signal)
        if signal.type == "text" and not self._options.partial:
            self._text.append(signal)
        else:
            turn.take(signal)
        self._has_signals = True

    def _read_text(self) -> None:
        if self._text and self._turn:
            (signal, *more), self._text = self._text, []
            if more:
                signal = Signal("text", "".join([each.text for each in (signal, *more)]))
            self._turn.take(signal)

    def _open_turn(self, start: Signal | None = None) -> Turn:
        if not self._turn:
            start = start or Signal("turn")
            self._recorder.new_reply(same_turn=self._name is not None or not self._turns)
            self._turns += 1
            self._turn = Turn(self._options, self._recorder, self._events.append)
            own_name = start.text
            is_generated = self.name_turn and not (
                own_name and (start.is_batch or self._options.with_turn)
            )
            name = self._name or (
                self.name_turn()
                if self.name_turn and is_generated
                else own_name or str(self._turns)
            )
            if self._options.with_turn:
                self._recorder.labels.add(turn=own_name or name)
            self._events.append(
                Start(
                    name,
                    self._options.mode,
                    is_numbered=not (self._name or self.name_turn or own_name),
                    is_batch=start.is_batch,
                )
            )
            if self.on_signal:
                self.on_signal(start)
        return self._turn

    def _end_turn(self, is_last: bool = True, exit_code: int | None = None) -> None:
        self._read_text()
        if self._turn:
            end, self._turn = self._turn.finish(), None
            end.is_last, end.exit_code = is_last, exit_code or end.exit_code
            self._events.append(end)

    def _warn(self, line: int, reason: str) -> None:
        self._read_text()
        self._open_turn().warn(line, reason)

    def _collect(self) -> list[EventOf[T]]:
        self._read_text()
        events = self._events.copy()
        self._events.clear()
        return events

    def _require_open(self) -> None:
        if self._is_finished:
            raise SparkError("this input is finished; call next_input() to read another")
