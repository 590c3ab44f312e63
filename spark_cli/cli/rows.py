"""The read loop of `extract --field`: each row's reply is one turn, with the row as its labels."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..core.verdict import failed
from ..events import Counts, End, Event, Record, Start, unique_turn_name
from ..extractor import read_whole
from ..jsonio import dumps
from ..labels import Labels
from ..one_value import read_one_value
from ..options import Options
from ..parser import Parser
from ..sinks.rejects import Rejects
from ..sinks.turns import Turns
from ..tables.columns import Clashes
from ..tables.reader import EmptyTable, Tables
from ..tables.row import Row, without
from .run import Input, Run


class RowReader:
    def __init__(
        self,
        run: Run,
        options: Options,
        tables: Tables,
        rejects: Rejects | None,
        *,
        chunk_size: int | None,
        wants_events: bool,
        is_logged: bool,
        quiet: bool,
    ) -> None:
        self._run = run
        self._options = options
        self._tables = tables
        self._field = tables.fields[0]
        self._rejects = rejects
        self._chunk_size = chunk_size
        self._is_in_full = wants_events or bool(chunk_size)
        """No reply takes the fast path, which has no prose or line numbers."""
        self._is_logged = is_logged
        self._clashes = Clashes(run.view.note, quiet)
        self._events: list[Event] = []
        self._turns = self._position = 0

    def read(self, source: Input) -> None:
        self._run.turns, self._position = Turns(is_table=True), 0
        try:
            rows = self._tables.rows(self._flushing(source.chunks), source.name, True)
            for number, row in enumerate(rows, 1):
                if not row.is_empty:
                    self._read_row(row, number, source)
        except EmptyTable as error:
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
        labels = self._tables.columns.labels(without(row.cells, path))
        if source.label is not None:
            labels.add(file=source.label)
        self._events.append(Start(turn, self._options.mode, row=number, line=row.line))
        records: list[Record] = []
        if row.damage:
            end = failed("gap", row.why_damaged)
        elif reply is None or (isinstance(reply, str) and (not reply or reply.isspace())):
            lack = "is missing" if not path else "is null" if reply is None else "is blank"
            end = failed("empty", f"the field {self._field.name} {lack}")
        else:
            records, end = self._read_reply(reply, labels, turn, row.size)
        end.is_last = False
        self._events.append(end)
        self._clashes.note(labels, records)
        if end.exit_code and self._rejects:
            self._rejects.write(row.as_source(source.file), end.why_failed)

    def _read_reply(
        self, reply: Any, labels: Labels, turn: str, size: int | None
    ) -> tuple[list[Record], End]:
        options = self._options
        if not isinstance(reply, str):
            if further := _step_to_reply(reply):
                name = self._field.name
                error = f"the field {name} holds more than a reply; try --field {name}.{further}"
                return [], failed("error", error)
            is_body = isinstance(reply, dict) and options.envelope_name(reply)
            reply = reply if is_body else dumps(reply).decode()
        may_be_quick = isinstance(reply, str) and not (self._is_in_full or labels.own)
        if may_be_quick and (found := read_one_value(reply, options)):
            rows = map(labels.put_on, found[0])
            self._events += (records := [Record(row, dumps(row, size), row) for row in rows])
            return records, found[2]
        labels.size = size
        parser = Parser.with_options(options)
        parser.label(labels)
        parser.name_turn = lambda: turn
        if (step := self._chunk_size) and isinstance(reply, str):
            reply = [reply[start : start + step] for start in range(0, len(reply), step)]
        events = read_whole(parser, reply)
        self._events += [event for event in events if not isinstance(event, Start | End)]
        ends = [event for event in events if isinstance(event, End)]
        end = max(ends, key=lambda each: each.exit_code)
        end.counts = sum((each.counts for each in ends[1:]), ends[0].counts)
        return [event for event in events if isinstance(event, Record)], end


def _step_to_reply(value: Any) -> str | None:
    """A chat's messages, or a list of several replies, must not pass for a model's answer."""
    if isinstance(value, list) and value:
        is_chat = _step_to_reply(value[-1]) == "content"
        return "-1.content" if is_chat else "0" if isinstance(value[0], str) else None
    return "content" if isinstance(value, dict) and value.keys() >= {"role", "content"} else None
