"""An event or provider stream, as signals. Each reply in it is a turn.

`done` is held to the end of the turn, since an error, or more text, can still follow it.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ..decoding import Pairs
from ..errors import SparkError
from ..jsonio import Object
from ..signals import DONE, EMPTY, MESSAGES, STOPPED, Signal, signal
from .formats import format_of, formats, is_envelope, message
from .formats.base import Format
from .formats.errors import MAY_BE_TEXT, error_in, is_error_body, message_of
from .payloads import Payload, PayloadReader
from .sdk import as_payload, unknown_type

_LONGEST_MESSAGE = 2000


class _TurnSignals:
    """Makes a format's signals fit to send on, for one turn."""

    def __init__(self, send: Callable[[Signal], None]) -> None:
        self.is_done = False
        self.has_error = False
        self._has_stop_reason = False
        self._has_remark = False
        self._is_in_line = False
        self._has_break = self._was_interrupted = False
        self._send = send
        self._refusal = ""
        self._pairs: defaultdict[tuple[str, int], Pairs] = defaultdict(Pairs)

    def take(self, found: Signal) -> None:
        kind = found.type
        self._was_interrupted |= kind == "call" or (kind == "reasoning" and bool(found.text))
        if kind in ("text", "reasoning", "arguments"):
            if found.text:
                if kind == "text":
                    found.text = self._separator_before(found.text) + found.text
                    self.is_done, self._is_in_line = False, not found.text.endswith("\n")
                found.text = self._pairs[kind, found.call].join(found.text)
                self._send(found)
        elif kind == "break":
            self._has_break = True
        elif kind == "remark":
            self._has_remark = True
            self.take(Signal("reasoning", found.text))
        elif kind == "refusal":
            self._refusal += found.text if len(self._refusal) < _LONGEST_MESSAGE else ""
        elif kind == "done":
            self.is_done = True
            self._has_stop_reason |= found.is_reported
        else:
            if kind == "stream_reset":
                self._pairs.clear()
                self._refusal = ""
                self.is_done = self._has_stop_reason = self._is_in_line = False
            self.has_error |= kind == "error"
            text = found.text[:_LONGEST_MESSAGE]
            self._send(replace(found, text=Pairs().join(text, final=True)) if text else found)

    def _separator_before(self, text: str) -> str:
        """After a call or a thought the same sentence may go on, but not with JSON or a fence."""
        is_new = self._has_break or (self._was_interrupted and text.startswith(("{", "[{", "``")))
        self._has_break = self._was_interrupted = False
        return "\n" if is_new and self._is_in_line else ""

    def finish(self) -> None:
        if rest := self._pairs["text", 0].join("", final=True):
            self._send(Signal("text", rest))
        if self._refusal:
            self.take(Signal("error", "the model refused: " + self._refusal, "refusal"))
        if self.is_done:
            # After STOPPED the end of the reasoning may be taken for the answer. A remark must not.
            self._send(STOPPED if self._has_stop_reason and not self._has_remark else DONE)


class StreamSource:
    """With no `name`, the first payload of each turn that a format recognises decides.

    `may_be_text` says that bare JSON is wanted too, so a lone object may be the model's own.
    """

    def __init__(
        self,
        name: str | None,
        may_be_text: bool,
        send: Callable[[Signal], None],
        warn: Callable[[int, str], None],
    ) -> None:
        self._given_name = self._name = name
        self._format = formats()[name]() if name else None
        self._may_be_text = may_be_text
        self._send = send
        self._warn = warn
        self._payloads = PayloadReader(self._take)
        self._turn = _TurnSignals(send)
        self._turns = 1
        self._taken = 0
        """How many payloads this turn has had."""
        self._is_lone_error = self._has_list = False
        self._is_blank = True
        self._is_understood = False
        self._description = ""
        """What the input looks like, in case none of it is understood."""
        self._stranger: SparkError | None = None
        """What to raise in that case, if it has an object of an unknown type."""

    def feed(self, data: str) -> None:
        self._is_blank = self._is_blank and data.isspace()
        self._payloads.feed(data)

    def take_chunk(self, chunk: object) -> None:
        """A dict or an SDK's object, which needs no framing."""
        payload = as_payload(chunk)
        if self._is_blank and not self._format and message.Reader.recognises(payload):
            self._name, self._format = "message", message.Reader()
        if isinstance(self._format, message.Reader) and not self._format.recognises(payload):
            raise unknown_type(chunk)
        # An SDK's stream may have objects of its own between those of the provider.
        if not (self._is_understood or self._description or is_envelope(payload, False)):
            self._description = f"a dict with the keys {', '.join(map(str, payload))[:200]}"
            self._stranger = None if isinstance(chunk, dict) else unknown_type(chunk)
        self._is_blank = self._may_be_text = False
        self._read(payload, self._taken + 1)

    @property
    def may_reset(self) -> bool:
        return bool(self._format and self._format.has_resets)

    def finish(self, failure: Signal | None) -> None:
        self._payloads.feed("", final=True)
        turn, is_torn = self._turn, self._payloads.is_torn
        if failure:
            if is_torn and self._is_over:
                self._next_turn()
                self._send(Signal("turn"))
            self._turn.take(failure)
        elif self._is_blank:
            self._send(EMPTY)
        elif not self._is_understood and self._stranger:
            raise self._stranger
        elif not self._is_understood and self._description:
            expected = (
                f"in the {self._name} format" if self._name else "a known stream (see --from)"
            )
            turn.take(signal("error", f"the input is not {expected}: {self._description}"))
        elif is_torn and self._is_over:
            self._next_turn()
            self._send(Signal("turn"))
        elif is_torn and self._format and self._format.needs_whole_input:
            turn.is_done = False
        elif (self._is_only_object or self._is_events_list) and not (
            turn.is_done or turn.has_error
        ):
            turn.take(signal("error", MESSAGES["broken"] + MAY_BE_TEXT, "broken"))
        self._end_turn()

    @property
    def _is_over(self) -> bool:
        return self._is_lone_error or bool(self._taken and self._format and self._format.is_over)

    @property
    def _is_events_list(self) -> bool:
        """A model's own list of texts looks like this too."""
        return self._may_be_text and self._name == "events" and self._has_list

    @property
    def _is_only_object(self) -> bool:
        return self._may_be_text and self._turns == self._taken == 1 and self._payloads.is_alone

    def _take(self, payload: Payload) -> None:
        self._has_list |= payload.kind == "list end"
        if payload.kind == "json" and isinstance(payload.value, dict):
            self._read(payload.value, payload.line)
        elif payload.kind == "error":
            error = error_in(payload.value) if isinstance(payload.value, dict) else None
            self._pass_on(signal("error", error or message_of(payload.value)), payload.line)
        elif payload.kind == "sentinel" and self._format and self._format.ends_at_sentinel:
            self._turn.is_done = self._format.has_sentinel = True
        elif payload.kind == "list end" and self._taken and self._format and self._format.is_list:
            self._turn.is_done = self._format.is_over = True
        elif payload.kind == "lost":
            if was_over := self._is_over:  # A damaged line of a batch fails only itself.
                self._next_turn()
                self._send(Signal("turn"))
            self._taken, self._is_lone_error = self._taken + 1, was_over
            self._pass_on(signal("lost", payload.value), payload.line)
        elif payload.kind == "other":
            title = re.search(r"<title>([^<]+)", payload.value, re.IGNORECASE)
            self._description = title[1] if title else self._description or payload.value

    def _read(self, payload: Object, line: int) -> None:
        reader, turn = self._format, self._turn
        is_midway = self._taken > 1 and self._is_understood and not (turn.is_done or turn.has_error)
        if is_midway and reader and (text := reader.only_text(payload)):
            self._taken += 1
            turn.take(signal("text", text))
            return
        if self._taken and self._starts_turn(payload):
            self._next_turn()
        if not (self._is_understood and self._taken and self._format):
            self._choose_format(payload)
        reader, signals = self._format, list[Signal]()
        if reader:
            reader.is_sse, reader.is_alone = self._payloads.is_sse, self._payloads.is_alone
            signals = list(reader.read(payload))
        if not self._taken:
            self._announce_turn(reader, payload)
        self._taken += 1
        is_unknown = not (reader and reader.recognises(payload)) if self._taken == 1 else False
        self._is_lone_error = is_unknown and self._payloads.is_alone and is_error_body(payload)
        if (self._is_lone_error or not reader or reader.has_common_errors) and (
            error := error_in(payload)
        ):
            is_doubtful = self._is_lone_error and self._is_only_object
            if signal("error", error).text not in [found.text for found in signals]:
                signals.append(signal("error", error + MAY_BE_TEXT * is_doubtful))
        for found in signals:
            if found.text or found.type not in ("text", "reasoning", "refusal", "arguments"):
                self._pass_on(found, line)

    def _starts_turn(self, payload: Object) -> bool:
        reader = self._format
        if self._is_lone_error or (reader and reader.starts_turn(payload, self._turn.is_done)):
            return True
        has_ended = self._turn.is_done or self._turn.has_error
        if self._given_name or not has_ended or not reader or reader.recognises(payload):
            return False
        return format_of(payload, self._payloads.in_list) not in (None, "events")

    def _choose_format(self, payload: Object) -> None:
        is_same = self._format and self._format.recognises(payload)
        name = self._name if is_same else format_of(payload, self._payloads.in_list)
        if name and not (self._given_name or is_same):
            self._name, self._format = name, formats()[name]()
        self._is_understood |= name is not None and name == self._name
        self._description = self._description or (
            f"it looks like {name}" if name else "unknown JSON"
        )

    def _announce_turn(self, reader: Format | None, payload: Object) -> None:
        name = reader.turn_name(payload) if reader else None
        if name is not None or self._turns > 1:
            found = signal("turn", "" if name is None else str(name))
            found.is_batch = bool(reader and reader.is_batch(payload))
            self._turn.take(found)

    def _pass_on(self, found: Signal, line: int) -> None:
        self._is_understood |= found.type != "usage"
        if found.type == "lost":
            self._warn(line, f"an event can't be read: {found.text}")
            found = signal("error", MESSAGES["gap"], "gap")
        self._turn.take(found)

    def _end_turn(self) -> None:
        for found in self._format.finish() if self._format else ():
            self._turn.take(found)
        self._turn.finish()

    def _next_turn(self) -> None:
        self._end_turn()
        self._format = self._format and type(self._format)()
        self._turn, self._turns, self._taken = _TurnSignals(self._send), self._turns + 1, 0
        self._is_lone_error = False
