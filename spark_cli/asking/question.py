"""What is asked of each document: the words for the model, and what makes a record good."""

from collections.abc import Callable, Iterable
from typing import Any

from ..errors import SparkError
from ..events import Problem
from ..jsonio import Object, dumps
from ..options import Options
from .form import ITEMS, Form
from .verbatim import Evidence, path_in

_MOST_QUOTED = 16_000


class Question:
    """`is_held`: the model gets a schema of the whole reply, so its list is inside an object."""

    def __init__(
        self, task: str, verbatim: Iterable[str], is_held: bool = False, **options: Any
    ) -> None:
        self.task = task
        self.is_wrapped = is_held and not options.get("one")
        self.options = Options(extract=True, items=ITEMS if self.is_wrapped else None, **options)
        if not self.options.schema:
            raise SparkError("ask needs --schema, such as --schema 'vendor, total float'")
        self.schema = self.options.schema
        self.verbatim = sorted({path_in(self.schema.shape, name) for name in verbatim})
        self._none = f'{{"{ITEMS}": []}}' if self.is_wrapped else "[]"
        self._request = f"{task}\n{self._how_to_reply()}\n"

    def prompt(self, text: str) -> str:
        """The text comes first: a small model that reads it last tends to go on writing it."""
        return f"{text}\n\n{self._request}" if text else self._request

    def correction(self, text: str, reply: str, problems: Iterable[Problem]) -> str:
        """The prompt after a reply that was rejected."""
        faults = [
            f"- {'; '.join(problem.errors or [problem.reason])}"
            + (f", in: {quoted}" if (quoted := _quote(problem)) else "")
            for problem in problems
            if problem.kind != "repaired"
        ]
        listed = "\n".join(faults) or "- the reply was empty"
        again = (
            "Write the whole reply again, with exactly one object, and with these faults corrected."
            if self.options.one
            else "Write the whole reply again, with these faults corrected. Leave out any object "
            f"that was made up. If there are none, reply {self._none}."
        )
        return (
            f"{self.prompt(text)}\nYour last reply was:\n{reply[-_MOST_QUOTED:].strip()}\n\n"
            f"It was rejected:\n{listed}\n\n{again}\n"
        )

    def check_for(self, text: str) -> Callable[[Object], list[str]]:
        """Gives the faults of a record that fits the schema."""
        evidence = Evidence(text)

        def faults(record: Object) -> list[str]:
            if self._copies_form(record) and "string" not in f"{self.task}{text}".lower():
                return ["this is only the form from the prompt"]
            return evidence.faults(record, self.verbatim) if self.verbatim else []

        return faults

    def _copies_form(self, record: Object) -> bool:
        fields = self.schema.shape.fields
        are_blanks = [
            value in ("string", f"<{name}>")
            for name, value in record.items()
            if isinstance(value, str) and name in fields and not fields[name].values
        ]
        return bool(are_blanks) and all(are_blanks)

    def _how_to_reply(self) -> str:
        form = Form(self.schema.shape)
        if self.options.one:
            lines = [f"Reply with one JSON object in the form {form.text}."]
        elif self.is_wrapped:
            lines = [f'Reply with JSON in the form {{"{ITEMS}": [{form.text}]}}.']
        else:
            lines = [f"Reply with a JSON list in the form [{form.text}]."]
        if not self.options.one:
            lines[0] += f" If there are none, reply {self._none}."
        choices = [f"Choose the {at} from: {', '.join(of)}." for at, of in form.choices.items()]
        lines = [*choices, *lines, *form.notes]
        if not form.is_complete:
            document = dumps(self.schema.document).decode()
            lines.append(f"Each object must fit this JSON Schema: {document}")
        return "\n".join(lines)


def _quote(problem: Problem) -> str:
    return dumps(problem.data).decode() if problem.data else problem.text
