"""A value that the scanner has found, the answer of which it is a part, and what they hold."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ..jsonio import Object, container_in
from ..patterns import pattern
from .findings import CUT_OFF, Finding, Flaw, Item
from .ranks import Rule

_TYPES = "string|str|integer|int|number|float|boolean|bool"
# A string that only stands for a value: dots, a name in angle brackets, or a type.
_PLACEHOLDER = pattern(rf"\.\.\.|…|<[^<>@]+>|{_TYPES}")
# A string, which is to be left alone, or such a placeholder with no quotes.
_BARE_PLACEHOLDER = pattern(rf'("[^"\n]*")|\.\.\.|…|<[^<>\n]+>|\b(?:{_TYPES})\b')


@dataclass(slots=True, eq=False)
class Answer:
    """One list, a run of unfenced values, or a run of fences, with no words between them."""

    number: int
    values: list["Value"] = field(default_factory=list)  # Those that are still held.
    is_sure: bool = False
    is_going_out: bool = False


@dataclass(slots=True, eq=False)
class Value:
    """A top-level value, or else all of a block or of a call's arguments."""

    rule: Rule
    line: int
    source: Literal["text", "block", "call"] = "text"  # Only those in the text can compete.
    link: Literal["run", "row", None] = None
    answer_tag: int = 0
    prose_before: int = 0
    is_plain: bool = False
    words_follow: bool = False
    tool: str | None = None
    first: Item | None = None
    findings: list[Finding] = field(default_factory=list)  # Those that are still held.
    answer: Answer = field(init=False)

    def content(self) -> list[Finding]:
        """Its objects and its damage."""
        return [each for each in self.findings if is_content(each)]

    def objects(self) -> list[Object]:
        return [each.value for each in self.findings if isinstance(each, Item)]

    def cut(self) -> Flaw | None:
        last = self.findings[-1] if self.findings else None
        return last if isinstance(last, Flaw) and last.reason == CUT_OFF else None

    def quote(self) -> str:
        """The start of its text."""
        text = next((each.text for each in self.content()), "")
        return text[:800].decode(errors="ignore") if isinstance(text, bytes) else text


def is_content(finding: Finding) -> bool:
    return isinstance(finding, Item) or finding.kind == "malformed"


def is_form(finding: Finding) -> bool:
    """Whether its values are all placeholders. Those of a damaged form may have no quotes."""
    if isinstance(finding, Item):
        return is_placeholder(finding.value)
    text = finding.text[:4096].strip(", \n")
    quoted = _BARE_PLACEHOLDER.sub(lambda found: found[1] or '"..."', text)
    return quoted != text and is_placeholder(container_in(quoted))


def is_placeholder(value: Any) -> bool:
    if type(value) is str:
        return bool(_PLACEHOLDER.fullmatch(value))
    if type(value) is dict:  # One with only a `type` is a schema.
        value = () if len(value) == 1 and "type" in value else value.values()
    elif type(value) is not list:
        return False
    return bool(value) and all(map(is_placeholder, value))


def is_empty(value: Any) -> bool:
    if type(value) in (dict, list):
        return all(map(is_empty, value.values() if type(value) is dict else value))
    return value is None or value == ""
