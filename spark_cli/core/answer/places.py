"""The rules that judge a piece of JSON by where it stands, before any more of it is read.

The first rule that applies gives the verdict. A sure value is the answer or a part of it. A
doubtful one may be only an example, and `decide.py` has the last word. The rest is never read.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

Within = Literal[
    "prose",
    "block",  # A fence that `--fence` names.
    "json fence",
    "text fence",  # This one and the next have another name, but start like JSON.
    "other fence",
    "code",
    "call",
    "reasoning",
    "end of reasoning",
]
Start = Literal[
    "member",  # An object, or a list of them, with a quoted key and its colon.
    "loose",  # The same with only a quote, a damaged key, or a bare key and then a JSON value.
    "aside",  # Either of them after what may be code. It is no answer, but may deserve a warning.
    "empty",  # `{}`, with nothing after it on its line.
    "strings",  # A list that starts with a string.
    "list",  # A list that starts with anything else but an object.
    "cut",  # The reply ends just after the `{`.
    "leftover",  # Members or closers with no opening bracket.
    "prose",
]
Verdict = Literal["sure", "doubtful", "never", "join", "wait", "write", "warn", "report"]


class Standing(NamedTuple):
    """Where a candidate stands, and how it starts."""

    line: int
    within: Within
    start: Start = "member"
    passage: int = 0
    """How many lines with words are above it. In one passage, no words part two values."""
    leads_line: bool = False
    """No words come before it on its line. Bullets, numbers and tags are no words."""
    ends_line: bool = False
    """Its opening bracket does."""
    line_above: bytes = b""
    """The last byte of the prose above it, unless a value is nearer."""
    is_nested: bool = False
    follows_code: bool = False
    tag: int = 0
    """The number of the `<answer>` tag that holds it. Adjacent tags share one."""
    tag_leads_line: bool = False
    is_asked_for: bool = False
    """The schema is a list of plain values, and this doesn't stand like a citation."""

    @property
    def is_bare_list(self) -> bool:
        return self.start in ("strings", "list")


class Rule(NamedTuple):
    """`reason` is shown to the user. `example` is a reply on which the rule decides."""

    name: str
    verdict: Verdict
    reason: str
    example: str
    applies: Callable[..., object]


RULES = (
    Rule(
        "announced",
        "sure",
        "a fence or a tool call says that it is JSON",
        '```json\n{"a": 1}\n```',
        lambda at: at.within in ("block", "json fence", "call", "end of reasoning"),
    ),
    Rule(
        "reasoning",
        "never",
        "it is in the model's reasoning",
        '<think>\n{"a": 1}\n</think>\nNo.',
        lambda at: at.within == "reasoning",
    ),
    Rule(
        "fenced code",
        "never",
        "it is in a code fence, with more than JSON",
        '```python\nprint({"a": 1})\n```',
        lambda at: at.within == "code",
    ),
    Rule(
        "nested",
        "never",
        "it is a part of something larger, which is not JSON",
        'send(\n  {"a": 1}\n)',
        lambda at: at.is_nested,
    ),
    Rule(
        "unfenced code",
        "never",
        "what comes before it on its line looks like code",
        'tags = {"a": 1}',
        lambda at: at.follows_code,
    ),
    Rule(
        "not JSON",
        "never",
        "it doesn't start like JSON",
        "{name: your name} goes here.",
        lambda at: at.start == "prose",
    ),
    Rule(
        "list in text",
        "never",
        "a list with no objects needs a JSON fence, an answer tag or the reply to itself",
        'Take ["a", "b"]',
        lambda at: (
            at.is_bare_list
            and not (at.tag or at.is_asked_for)
            and (
                (at.within == "prose" and not at.leads_line) or (at.start == "list" and at.passage)
            )
        ),
    ),
    Rule(
        "starts its line",
        "sure",
        "it starts its line",
        'Like {"b": 2}.\n\n1. {"a": 1}',
        lambda at: (
            at.leads_line
            and at.start in ("member", "loose", "cut", "empty")
            and not (at.start == "empty" and at.line_above and not at.tag)
        ),
    ),
    Rule(
        "empty braces",
        "never",
        "nothing introduces these empty braces as an answer",
        "Foo() : x(1)\n{}",
        lambda at: (
            at.start == "empty" and not (at.tag or (at.leads_line and at.line_above in b":>"))
        ),
    ),
    Rule(
        "ends its line",
        "sure",
        "its opening bracket ends a line of prose",
        'Like {"b": 2}.\n\nMine: {\n  "a": 1\n}',
        lambda at: at.ends_line and at.start in ("member", "cut"),
    ),
    Rule(
        "may be an example",
        "doubtful",
        "it may be only an example",
        'It is {"a": 1}, I think.',
        lambda at: True,
    ),
)


def judge(standing: Standing) -> Rule:
    for rule in RULES:
        if rule.applies(standing):
            break
    return rule
