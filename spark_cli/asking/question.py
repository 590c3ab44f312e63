"""What is asked of each document: the words for the model, and what makes a record good."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cache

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
        self, task: str, verbatim: Iterable[str], options: Options, is_held: bool = False
    ) -> None:
        self.task, self.options = task, options
        self.is_wrapped = is_held and not options.one
        with options.rewording():
            if not options.schema:
                raise SparkError("ask needs --schema, such as --schema 'vendor, total float'")
            self.schema = options.schema
            self.verbatim = sorted({path_in(self.schema.shape, name) for name in verbatim})
        self.wrapped_options = copy(self.options)
        """The options for a reply whose list is inside an object."""
        self.wrapped_options.items = ITEMS
        self.wrapped_options.settings = options.settings._replace(path=(ITEMS,))
        self._form = Form(self.schema.shape)
        self._after_text = f"{task}\n{self._how_to_reply(has_text=True)}\n"
        self._alone = f"{task}\n{self._how_to_reply(has_text=False)}\n"
        self.fingerprint = cache(self._fingerprint)

    def _fingerprint(self, is_of_rows: bool) -> bytes:
        """For digests. What a later release adds must leave it as it was while that isn't used."""
        options = self.options
        asked = [self.task, self.schema.as_given, options.validated]
        asked += ["one"] * options.one + ["row"] * is_of_rows
        asked += [{"verbatim": list(map(list, self.verbatim))}] * bool(self.verbatim)
        return dumps(asked + ["unique"] * options.unique + ["as is"] * (not options.repair))

    def prompt(self, text: str) -> str:
        """The text comes first: a small model that reads it last tends to go on writing it."""
        return f"{text}\n\n{self._after_text}" if text else self._alone

    def correction(self, text: str, reply: str, problems: Iterable[Problem]) -> str:
        """The prompt after a reply that was rejected."""
        faults = [  # Advice about flags is of no use to a model.
            f"- {'; '.join(problem.errors or [problem.reason.partition('; --')[0]])}"
            + (f", in: {quoted}" if (quoted := _quote(problem)) else "")
            for problem in problems
            if problem.kind not in ("repaired", "skipped")
        ]
        listed = "\n".join(faults) or "- the reply was empty"
        objects = "with exactly one object" if self.options.one else "with nothing made up"
        return (
            f"{self.prompt(text)}\nYour last reply was:\n{reply[-_MOST_QUOTED:].strip()}\n\n"
            f"It was rejected:\n{listed}\n\n"
            f"Write the whole reply again, {objects}, and with these faults corrected.\n"
            f"{self._ask_for_form(bool(text))}\n"
        )

    def check_for(self, text: str) -> Callable[[Object], list[str]]:
        """Gives the faults of a record that fits the schema."""
        evidence = Evidence(text)

        def faults(record: Object) -> list[str]:
            if self.schema.is_foreign(record):
                return [self.schema.NO_FIELDS]
            if self._copies_form(record) and "string" not in f"{self.task}{text}".lower():
                return ["this is only the form from the prompt"]
            return evidence.faults(record, self.verbatim) if self.verbatim else []

        return faults

    def _copies_form(self, record: Object) -> bool:
        fields = self.schema.shapes
        are_blanks = [
            value in ("string", f"<{name}>")
            for name, value in record.items()
            if isinstance(value, str) and name in fields and not fields[name].values
        ]
        return bool(are_blanks) and all(are_blanks)

    def _how_to_reply(self, has_text: bool) -> str:
        form = self._form
        lines = [f"Choose the {at} from: {', '.join(of)}." for at, of in form.choices.items()]
        lines += [self._ask_for_form(has_text), *form.notes]
        if not form.is_complete:
            document = dumps(self.schema.document).decode()
            lines.append(f"Each object must fit this JSON Schema: {document}")
        return "\n".join(lines)

    def _ask_for_form(self, has_text: bool) -> str:
        """Small changes here move a small model's score, so check them with `real_model.py`."""
        form, if_none = self._form.text, "If the text has none" if has_text else "If there are none"
        if self.options.one:
            return f"Reply with one JSON object in the form {form}."
        if self.is_wrapped:
            return (
                f'{if_none}, reply with {{"{ITEMS}": []}}. Otherwise reply with all of them, '
                f'as JSON in the form {{"{ITEMS}": [{form}]}}.'
            )
        return "Use only facts from the text above. " * has_text + (
            f"Reply with a JSON list in the form [{form}]. {if_none}, reply with an empty list: []"
        )


def _quote(problem: Problem) -> str:
    return dumps(problem.data).decode() if problem.data else problem.text
