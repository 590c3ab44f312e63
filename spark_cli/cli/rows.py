"""The read loop of `extract --field`: each row's reply is one turn, with the row as its labels."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..core.verdict import Failure, failed, judge
from ..events import Counts, End, Event, Record, Start, unique_turn_name
from ..extractor import read_whole
from ..jsonio import container_in, dumps
from ..labels import Labels
from ..one_value import read_one_value
from ..options import Options
from ..parser import Parser
from ..sinks import interrupts
from ..sinks.placement import Outcome, Placement
from ..sinks.turns import Turns
from ..tables.reader import EmptyTable, Tables
from ..tables.row import Path, Row, without
from .run import Input, Run

_NEVER_READ = failed("error", "never read, since the run was interrupted")


class RowReader:
    def __init__(
        self,
        run: Run,
        options: Options,
        tables: Tables,
        placement: Placement,
        *,
        chunk_size: int | None,
        wants_events: bool,
        is_logged: bool,
    ) -> None:
        self._run = run
        self._options = options
        self._tables = tables
        self._field = tables.fields[0]
        self._placement = placement
        self._chunk_size = chunk_size
        self._is_in_full = wants_events or bool(chunk_size)
        """No reply takes the fast path, which has no prose or line numbers."""
        self._is_logged = is_logged
        self._events: list[Event] = []
        self._turns = self._position = 0

    def read(self, source: Input) -> None:
        self._run.turns, self._position = Turns(is_table=True), 0
        rejects = self._placement.rejects
        try:
            rows = self._tables.rows(self._flushing(source.chunks), source.name, True)
            for number, row in enumerate(rows, 1):
                if row.is_empty and not self._placement.keeps_places:
                    continue
                if not interrupts.has_come():
                    self._read_row(row, number, source)
                elif rejects:
                    rejects.write(row.as_source(source.file), _NEVER_READ)
                else:
                    raise KeyboardInterrupt
        except EmptyTable as error:
            if rejects:
                rejects.write(Labels().add(file=source.file), failed("empty", str(error), 2))
            self._run.turns = Turns()
            self._run.deliver(
                [Start("1", self._options.mode), failed("empty", str(error))], 0, Counts()
            )
            return
        finally:
            self._flush()
        while self._tables.warnings:
            self._run.view.note(self._tables.warnings.pop())
        self._run.sum_up()

    def _flushing(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """What one chunk's rows gave goes out together, before the next chunk is waited for."""
        for chunk in chunks:
            self._position += len(chunk)
            yield chunk
            self._flush()

    def _flush(self) -> None:
        events, self._events = self._events, []
        self._run.deliver(events, self._position, Counts())

    def _read_row(self, row: Row, number: int, source: Input) -> None:
        self._turns += 1
        turn = unique_turn_name() if self._is_logged else str(self._turns)
        path, reply = self._field.find(row.cells)
        labels = self._tables.header.labels_of(without(row.cells, path))
        if source.label is not None or self._options.with_turn:
            labels.add(file=source.label, turn=turn if self._options.with_turn else None)
        events: list[Event] = []
        if row.damage:
            labels, end = row.as_source(source.file), failed("gap", row.why_damaged)
        elif row.is_empty:
            end = End("completed", None, Counts())
        elif reply is None or (isinstance(reply, str) and (not reply or reply.isspace())):
            lack = "is missing" if not path else "is null" if reply is None else "is blank"
            end = failed("empty", f"the field {self._field.name} {lack}")
        else:
            events, end = self._read_reply(reply, labels, turn, row.size)
            if len(path) > 1 and (stops := _stops_along(row.cells, path)):
                end = judge(end.counts, 0, stops, False, None)
        records = [event for event in events if type(event) is Record]
        whole_row = row.as_source(source.file) if self._placement.rejects else labels
        outcome = Outcome(whole_row, labels, records, end, None)
        self._placement.place([outcome])
        if outcome.records is not records:
            events = [*(event for event in events if type(event) is not Record), *outcome.records]
        outcome.end.is_last = False
        start = Start(turn, self._options.mode, row=number, line=row.line)
        self._events += (start, *events, outcome.end)

    def _read_reply(
        self, reply: Any, labels: Labels, turn: str, size: int | None
    ) -> tuple[list[Event], End]:
        """The events between the row's start and its end, and the end."""
        options = self._options
        if not isinstance(reply, str):
            is_body = isinstance(reply, dict) and options.envelope_name(reply)
            if not is_body and (further := _step_to_reply(reply)):
                name = self._field.name
                error = f"the field {name} holds more than a reply; try --field {name}.{further}"
                return [], failed("error", error)
            reply = reply if is_body else dumps(reply).decode()
        may_be_quick = isinstance(reply, str) and not (self._is_in_full or labels.own)
        if may_be_quick and (found := read_one_value(reply, options)):
            rows = map(labels.put_on, found[0])
            return [Record(row, dumps(row, size), row) for row in rows], found[2]
        labels.size = size
        parser = Parser.with_options(options)
        parser.label(labels)
        parser.name_turn = lambda: turn
        if (step := self._chunk_size) and isinstance(reply, str):
            reply = [reply[start : start + step] for start in range(0, len(reply), step)]
        events = read_whole(parser, reply)
        ends = [event for event in events if isinstance(event, End)]
        end = max(ends, key=lambda each: each.exit_code)
        end.counts = sum((each.counts for each in ends[1:]), ends[0].counts)
        return [event for event in events if not isinstance(event, Start | End)], end


def _stops_along(value: Any, path: Path) -> list[Failure]:
    """A path into a provider's body must not hide that a limit or a filter stopped the reply."""
    from ..sources.formats.endings import endings_in

    for step in path:
        value = container_in(value) if isinstance(value, str) else value
        for ending in endings_in(value) if isinstance(value, dict) else ():
            if ending.cause in ("length", "refusal"):
                return [Failure(ending.cause, ending.text)]
        value = value[step]
    return []


def _step_to_reply(value: Any) -> str | None:
    """A chat's messages, or a list of several replies, must not pass for a model's answer."""
    if isinstance(value, list) and value:
        is_chat = _step_to_reply(value[-1]) == "content"
        return "-1.content" if is_chat else "0" if isinstance(value[0], str) else None
    is_message = isinstance(value, dict) and value.keys() & {"role", "stop_reason"}
    return "content" if is_message and "content" in value else None
