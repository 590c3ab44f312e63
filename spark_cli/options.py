"""The options, each declared once for Python and for the commands, and checked once.

`typed.py` repeats their names for type checkers, and a test keeps the two in step.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from .decoding import check_encoding
from .errors import SparkError, in_python
from .events import Mode
from .jsonio import Object
from .languages import language_tag
from .reading.findings import Settings
from .sources.detect import first_members
from .sources.formats import NAMES, FormatName, format_of

if TYPE_CHECKING:
    from .schema import Schema


class Flag(NamedTuple):
    help: str
    metavar: str | None
    commands: str


def _flag(
    default: Any, help: str, metavar: str | None = None, commands: str = "extract parse"
) -> Any:
    return field(default=default, metadata={"flag": Flag(help, metavar, commands)})


@dataclass(eq=False, repr=False, kw_only=True)
class Options:
    """Takes what a user gives, and holds it in the types that are declared here."""

    raw: bool = _flag(
        False, "Keep every object as it is: no vocabulary, ids or skipping.", commands="parse"
    )
    schema: "Schema | None" = _flag(
        None,
        "The shape of one record: 'name, age int', a JSON Schema (file or inline), or a "
        "Pydantic model (file.py:Model, module:Model).",
        "SPEC",
        commands="extract parse ask",
    )
    anywhere: bool = _flag(
        False, "Find JSON outside the block too, as extract does.", commands="parse"
    )
    items: str | None = _flag(
        None, "The records are this list's elements, or this object: items, a.b or .", "PATH"
    )
    last: bool = _flag(False, "Only the reply's last answer, once the reply ends.")
    all: bool = _flag(False, "Every answer counts, even if several have the same keys.")
    one: bool = _flag(
        False, "Exactly one record is due from each reply, or it fails.", commands="extract ask"
    )
    unique: bool = _flag(
        False, "Skip a record that the turn already has.", commands="extract parse ask"
    )
    strict: bool = _flag(False, "Also exit 1 on a warning, or an answer in mid-sentence.")
    repair: bool = _flag(
        None, "Mend JSON where one reading is plain.", commands="extract parse ask"
    )
    partial: bool = _flag(False, "Also stream the unfinished record, as events.")
    tool: tuple[str, ...] = _flag(
        (), "The records are the arguments of calls to this tool. Repeatable.", "NAME"
    )
    key: tuple[str, ...] = _flag(
        (), "What identifies a record, to find repeats and revisions. Repeatable.", "FIELD"
    )
    validated: bool = _flag(
        False,
        "Write a Pydantic model's own form, after validators and defaults.",
        commands="extract parse ask",
    )
    with_turn: bool = _flag(False, "Put _turn on each record, such as a batch's custom_id.")
    from_: FormatName = _flag("auto", f"{', '.join(NAMES[:-1])} or {NAMES[-1]}.", "FORMAT")
    encoding: str | None = _flag(None, "The input's encoding, if it isn't UTF-8.", "NAME")
    fence: tuple[str, ...] = _flag(
        (), "The block name to look for. Default: spark. Repeatable.", "NAME"
    )
    about: str | None = _flag(None, "Put about on each record that has none.", "ID", "parse")
    target_language: str | None = _flag(None, "Put target_language on each record.", "TAG", "parse")
    turn: str | None = _flag(None, "Name the turn; with --log, continue it.", "NAME")
    extract: bool = False
    filename: str | None = None
    context: Any = None
    keeps_digits: ClassVar[bool] = False
    """Whether a record's `data` may hold a `Number`, which only spark's own outputs know."""

    if TYPE_CHECKING:

        def __init__(self, **given: Any) -> None: ...

    def __post_init__(self) -> None:
        with self.rewording():
            self._convert()
            self._check()

    @contextmanager
    def rewording(self) -> Iterator[None]:
        """Errors are written for the command. In Python they name options, not flags."""
        try:
            yield
        except SparkError as error:
            if not isinstance(self, Flags):
                error.args = (in_python(str(error)),)
            raise

    def _convert(self) -> None:
        self.anywhere = self.anywhere or self.extract
        self.raw = self.raw or self.extract or self.schema is not None
        self.repair = self.extract if self.repair is None else self.repair
        self.fence = _several(self.fence) or ("spark",)
        self.key, self.tool = _several(self.key), _several(self.tool)
        if self.schema is not None or self.validated:
            from .schema import Checking, load_schema

            checking = Checking(self.extract, self.context, self.validated)
            self.schema = load_schema(self.schema, checking)
        if (language := self.target_language) is not None:
            self.target_language = language_tag(language)
            if not self.target_language:
                raise SparkError(
                    f"--target-language takes a tag, such as ko or es-ES, not {language!r}"
                )

    def _check(self) -> None:
        if self.encoding is not None:
            check_encoding(self.encoding)
        if self.all and self.last:
            raise SparkError("--all doesn't go with --last, which keeps only one answer")
        if self.from_ not in NAMES:
            raise SparkError(f"--from takes one of {', '.join(NAMES)}, not {self.from_!r}")
        for name in self.fence:
            if name.split() != [name] or not set(name).isdisjoint("`{["):
                raise SparkError(f"--fence takes one word, such as spark, not {name!r}")
        if self.key and not self.raw:
            raise SparkError("--key needs --raw or --schema: the vocabulary has keys of its own")
        if self.raw and (self.about is not None or self.target_language is not None):
            raise SparkError("--about and --target-language don't go with --raw or --schema")
        if self.one and not self.raw:
            raise SparkError("--one needs --raw or --schema: the vocabulary has many records")
        if self.one and self.key:
            raise SparkError("--key doesn't go with --one: a single record has no revisions")
        if self.partial and (self.last or self.one):
            flag = "--last" if self.last else "--one"
            raise SparkError(f"--partial doesn't go with {flag}, which waits for the reply's end")
        if self.items is not None and self.items != ".":
            steps = self.items.removeprefix(".").split(".")
            if not all(steps) or self.items.endswith("]"):
                raise SparkError(f"--items takes a path like items, a.b or ., not {self.items!r}")

    @cached_property
    def settings(self) -> Settings:
        wants_values = bool(self.schema and self.schema.is_of_values)
        is_as_it_is = self.raw and not (self.anywhere or self.repair or self.schema or self.key)
        return Settings(
            repair=self.repair,
            anywhere=self.anywhere and not self.tool,
            fences=() if self.tool else tuple(name.lower() for name in self.fence),
            last=self.last,
            all=self.all,
            strict=self.strict,
            path=None if self.items is None else tuple(filter(None, self.items.split("."))),
            opens_lists=self.anywhere or bool(self.schema and self.schema.is_list),
            wants_values=wants_values,
            is_line_by_line=not self.extract,
            keeps_lines=is_as_it_is,
            waits_for_end=self.last or self.one,
            waits_if_late=self.extract and not self.partial,
            # Where records have keys, an earlier answer that comes again is a revision.
            skips_repeats=self.mode == "raw" and not self.all,
            allows_rivals=not self.extract or self.all or self.unique or self.one or bool(self.key),
        )

    @cached_property
    def takes_one_value(self) -> bool:
        """Whether a reply that is one valid value gives just that, with nothing added."""
        has_labels = self.filename is not None or self.with_turn or self.key
        is_text = self.extract and self.from_ in ("auto", "text")
        return is_text and not (has_labels or self.items or self.tool)

    @property
    def aliases(self) -> dict[str, list[Sequence[str | int]]]:
        """The schema's. A validated record has only one name for each field."""
        return self.schema.aliases if self.schema and not self.validated else {}

    @property
    def mode(self) -> Mode:
        return "keyed" if self.key else "raw" if self.raw else "vocabulary"

    def is_answer(self, value: Object) -> bool:
        """Whether an object is the model's own, however like a provider's body it looks.

        It must fit the schema, be mostly its fields, and have no other that a provider may write.
        """
        if not (self.schema and self.anywhere) or self.tool:
            return False
        return (
            2 * len(value.keys() & self.schema.shapes.keys()) > len(value)
            and first_members(False).keys().isdisjoint(self.schema.unnamed_keys(value) - {"type"})
            and not self.schema.check(value, self.repair).faults
        )

    def envelope_name(self, value: Object) -> str | None:
        """The format of a provider's body that detection missed. A transcript's line is none."""
        name = format_of(value) if self.from_ == "auto" else None
        return None if name in (None, "events") or self.is_answer(value) else name


class Flags(Options):
    """The options of a command."""

    keeps_digits = True


def _several(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
