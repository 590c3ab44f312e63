"""Asks about one document until an attempt is clean, or the tries run out."""

from collections.abc import Callable
from typing import NamedTuple

from ..core.verdict import unreadable
from ..errors import UnreadableInput
from ..events import End, Event, Problem, Record
from ..parser import Parser
from ..prompt import correction
from ..sinks.rejects import ReplyText
from ..sinks.words import MOST_PROBLEMS
from .documents import Document
from .model import Model, Stopped

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_MOST_QUOTED = 16_000


class Attempt(NamedTuple):
    records: list[Record]
    problems: list[Problem]
    end: End
    reply: str = ""
    command_failed: bool = False


class Asker:
    def __init__(
        self,
        model: Model,
        new_parser: Callable[[], Parser],
        prompt_for: Callable[[str], str],
        tries: int,
        wants_one: bool,
    ) -> None:
        self._model = model
        self._new_parser = new_parser
        self._prompt_for = prompt_for
        self._tries = tries
        self._wants_one = wants_one

    def settle(self, document: Document) -> Attempt:
        """The first clean attempt, or else the latest of those with the most good records."""
        first_prompt = prompt = self._prompt_for(document.text)
        attempts: list[Attempt] = []
        pause = _FIRST_PAUSE
        while True:
            attempts.append(attempt := self._attempt(prompt, document))
            if not attempt.end.exit_code:
                return attempt._replace(reply="")  # It may wait long for its turn to be written.
            if len(attempts) == self._tries:
                best: Attempt = max(reversed(attempts), key=lambda each: len(each.records))
                return best._replace(command_failed=all(each.command_failed for each in attempts))
            if attempt.end.cause in (None, "empty"):
                quoted = attempt.reply[-_MOST_QUOTED:]
                prompt = (
                    f"{first_prompt}\n\n{correction(quoted, attempt.problems, self._wants_one)}"
                )
            elif self._model.stopping.wait(pause):
                raise Stopped
            else:
                pause = min(2 * pause, _LONGEST_PAUSE)

    def _attempt(self, prompt: str, document: Document) -> Attempt:
        parser, reply = self._new_parser(), ReplyText()
        if document.row is None:  # A row's columns go on later, so that a log can keep them apart.
            parser.label(document.labels)
        records: list[Record] = []
        problems: list[Problem] = []
        ends: list[End] = []

        def sort(events: list[Event]) -> None:
            for event in events:
                if isinstance(event, Record):
                    records.append(event)
                elif isinstance(event, End):
                    ends.append(event)
                elif isinstance(event, Problem) and len(problems) < MOST_PROBLEMS:
                    problems.append(event)

        parser.on_signal = reply.take
        failure = None
        try:
            failure = self._model.ask(prompt.encode(), lambda data: sort(parser.feed(data)))
            sort(parser.finish(cause="error" if failure else None, error=failure))
        except UnreadableInput as error:
            ends.append(unreadable(error, parser.counts))
        end = max(reversed(ends), key=lambda each: each.exit_code)
        end.counts.records = len(records)
        return Attempt(records, problems, end, str(reply), failure is not None)
