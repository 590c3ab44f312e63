"""A piece of a reply that looks like JSON, and what its reader has found in it."""

import re
from typing import Literal, NamedTuple

from ...events import ProblemKind
from ...jsonio import Object, loads
from ...scanners import faults
from ...scanners.faults import Fault
from ...scanners.scan import LOOKAHEAD
from .places import Rule, Standing

_STRING = rb""""[^"\n]*"|'[^'\n]*'"""
_TYPES = rb"str|string|int|integer|float|number|bool|boolean"
_PLACEHOLDER = rb"\.\.|\xe2\x80\xa6|[:\[]\s*(?:<|(?:%s)\b)" % _TYPES
_PLACEHOLDER_STRING = r"\.\.\.|…|<[^<>]+>|" + _TYPES.decode()
_KEY = r"""["'“]([^"'”\n]*)["'”]\s*[:：]|[{,]\s*(\w+)\s*:"""
_CUT_KEY = r"""[\s\[]*\{\s*["'“]?([^"'”:]*?)["'”]?\s*"""


class Finding(NamedTuple):
    """What a reader has told of a candidate. An object is kept as its text, which is smaller."""

    kind: Literal["object", "nothing", "mended"] | ProblemKind
    line: int = 0
    text: bytes = b""
    reason: str = ""
    fault: Fault | None = None
    as_written: bool = False

    @property
    def size(self) -> int:
        return len(self.text) + 1


class Candidate:
    """One fence, tool call or doubtful value, or a stretch of unfenced ones that are sure."""

    # Most candidates change few of these, so the class has the values that they start with.
    tool: str | None = None
    answer = 0
    """Which of the reply's answers it belongs to, once it is taken for a part of one."""
    is_sibling = False
    """It was taken only because it stands beside a record."""
    first = last = b""
    """The text of its first object and of its last."""
    last_line: int | None = None
    """None until it has been read to its end."""
    words_follow = False
    is_list = is_cut = is_broken = is_mended = False

    def __init__(self, number: int, at: Standing, rule: Rule, prose_before: int) -> None:
        self.number, self.at, self.prose_before = number, at, prose_before
        self.rule = rule
        """The latest rule that has judged it."""
        self.findings: list[Finding] = []
        """What has been neither written nor dropped."""
        self.size = 0

    def hold(self, finding: Finding) -> None:
        self.findings.append(finding)
        self.size += finding.size
        self.is_mended |= finding.kind == "mended"
        if (fault := finding.fault) and fault.kind not in ("cut", "no list"):
            self.is_broken |= fault not in (faults.A_LIST, faults.BAD_ELEMENT)

    def objects(self) -> list[Object]:
        """Its objects, even one that only lacks the list that `--items` names."""
        values = (
            loads(each.text)
            for each in self.findings
            if each.kind == "object" or (each.fault and each.fault.kind == "no list")
        )
        return [value for value in values if isinstance(value, dict)]

    @property
    def damage(self) -> Finding | None:
        """The first finding of text that isn't valid."""
        found = (each for each in self.findings if each.fault)
        return next(found, None) if self.is_broken or self.is_cut else None

    @property
    def is_strings(self) -> bool:
        """Whether it is one valid list of strings."""
        return not (self.is_mended or self.is_cut) and all(
            each.text.startswith(b'{"value":"') for each in self.findings[:-1]
        )

    @property
    def is_template(self) -> bool:
        """Whether it shows a form, with `...`, `<name>` or a type where values are due."""
        if damage := self.damage:
            return bool(re.search(_PLACEHOLDER, re.sub(_STRING, b"", damage.text[:LOOKAHEAD])))
        values = loads(self.first).values() if self.first else ()
        return bool(values) and all(re.fullmatch(_PLACEHOLDER_STRING, str(v)) for v in values)

    def is_damaged_form_of(self, keys: set[str]) -> bool:
        """Whether its damaged text has one of these keys, or is cut off in what may be one."""
        if not (damage := self.damage) or not keys:
            return False
        text = damage.text[:LOOKAHEAD].decode(errors="ignore")
        if self.is_cut and (start := re.fullmatch(_CUT_KEY, text)):
            return any(key.startswith(start[1]) for key in keys)
        return any((quoted or bare) in keys for quoted, bare in re.findall(_KEY, text))
