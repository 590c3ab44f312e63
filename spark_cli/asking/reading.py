"""One attempt: reads a reply as it arrives, and judges it."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ..core.verdict import Failure, judge, unreadable
from ..errors import UnreadableInput
from ..events import End, Event, Problem, Record
from ..jsonio import Object
from ..labels import Labels
from ..parser import Parser
from ..sinks.rejects import ReplyText
from ..sinks.words import MOST_PROBLEMS, one_line
from .limits import Limit, limit_in
from .question import Question

_OPEN_BLOCK = Failure("cut", "the reply ends in an open block, so it may have been cut off")


class CallFailure(NamedTuple):
    error: str
    message: str | None = None
    """What the command itself said, which may tell of a limit. None if its time ran out."""
    voids_reply: bool = False
    """The model didn't get the whole document, so even its good records don't count."""


class Attempt(NamedTuple):
    records: list[Record]
    problems: list[Problem]
    end: End
    reply: str = ""
    call_failed: bool = False
    message: str = ""
    limit: Limit | None = None

    @property
    def has_worked(self) -> bool:
        """The model has replied, however badly: neither the call nor the provider failed."""
        return not (self.call_failed or self.message)

    @property
    def warnings(self) -> list[str]:
        """Those that the error doesn't repeat."""
        error = self.end.main_problem if self.end.exit_code else None
        return [p.reason for p in self.problems if p.kind == "warning" and p is not error]

    def with_texts(self, change: Callable[[str], str]) -> "Attempt":
        """Change all that quotes the command, but for the records."""
        self.end.error = self.end.error and change(self.end.error)
        for each in filter(None, [*self.problems, self.end.main_problem]):
            each.reason, each.text = change(each.reason), change(each.text)
            each.errors = each.errors and list(map(change, each.errors))
            each.data = each.data if change(str(each.data)) == str(each.data) else None
        return self._replace(reply=change(self.reply))


class Reading:
    """`is_wrapped`: the records are due in a list inside an object."""

    def __init__(
        self,
        question: Question,
        labels: Labels,
        check: Callable[[Object], list[str]],
        is_wrapped: bool,
    ) -> None:
        self._question, self._labels, self._check = question, labels, check
        self._is_wrapped = is_wrapped
        self._parser = parser = Parser.with_options(
            question.wrapped_options if is_wrapped else question.options
        )
        parser.label(labels)
        parser.check_with(check)
        self._reply = ReplyText()
        self._records: list[Record] = []
        self._problems: list[Problem] = []
        self._ends: list[End] = []
        self._is_unreadable = False
        parser.on_signal = self._reply.take

    def feed(self, chunk: object) -> None:
        self._read(self._parser.feed, chunk)

    def finish(self, failure: CallFailure | None) -> Attempt:
        if failure and failure.message == "" and (printed := self._printed_error()):
            failure = CallFailure(f"{failure.error}: {one_line(printed)}", printed)
        self._read(self._parser.finish, None, failure and failure.error)
        end, reply = max(reversed(self._ends), key=lambda each: each.exit_code), str(self._reply)
        end.counts.records = len(self._records)
        if self._is_wrapped and end.exit_code == 1 and not (self._records or end.counts.invalid):
            # A provider may not hold the model to the schema, and a bare list will do as well.
            again = Reading(self._question, self._labels, self._check, is_wrapped=False)
            again.feed(reply)
            if (bare := again.finish(None)).records or not bare.end.exit_code:
                return bare._replace(end=replace(bare.end, usage=end.usage))
        # `llm` and `ollama run` exit 0 at the token limit. Only a closer shows that none is lost.
        if end.is_block_open and not (end.cause or self._question.options.one):
            end = replace(judge(end.counts, 0, [_OPEN_BLOCK], False, None), usage=end.usage)
        message = (end.error or "") if end.cause == "error" else ""  # From a provider's body.
        if failure:
            message = f"{message.removesuffix(failure.error)} {failure.message or ''}".strip()
        limit = limit_in(message) if message else None
        return Attempt(self._records, self._problems, end, reply, bool(failure), message, limit)

    def _printed_error(self) -> str:
        """Some commands print their error on stdout, in place of a reply."""
        text = str(self._reply).strip()
        return text if len(text) < 500 and not text.startswith(("[", "{", "`", "<")) else ""

    def _read(self, step: Callable[..., list[Event]], *arguments: object) -> None:
        try:
            events = [] if self._is_unreadable else step(*arguments)
        except UnreadableInput as error:
            self._is_unreadable, events = True, [unreadable(error, self._parser.counts)]
        for event in events:
            if isinstance(event, Record):
                self._records.append(event)
            elif isinstance(event, End):
                self._ends.append(event)
            elif isinstance(event, Problem) and len(self._problems) < MOST_PROBLEMS:
                self._problems.append(event)
