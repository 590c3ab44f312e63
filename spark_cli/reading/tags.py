"""The tags that models write around reasoning, answers and tool calls."""

import re
from functools import cache
from typing import Literal

from ..patterns import pattern

Tag = Literal["reasoning", "answer", "call", "parameter"]

# gpt-oss may go straight on to its next channel. Only the last of these marks drafts by itself.
_CHANNEL_ENDS = ("<|end|>", "<|start|>assistant", "<|channel|>final<|message|>")
_REASONING_ENDS = {
    **{f"<{name}>": (f"</{name}>",) for name in ("think", "thinking", "thought", "reasoning")},
    **{f"<|channel|>{name}<|message|>": _CHANNEL_ENDS for name in ("analysis", "commentary")},
    "[think]": ("[/think]",),
    "◁think▷": ("◁/think▷",),
    "<|start_thinking|>": ("<|end_thinking|>",),
    "<|channel>thought": ("<channel|>",),
    "<|open|>think<|sep|>": ("<|close|>think<|sep|>",),
}
# These open reasoning only at the start of a reply. The first is from `ollama run`, and the second
# from a server that drops gpt-oss's special tokens and leaves the words between them.
OPENING_WORDS = {
    "Thinking...\n": ("...done thinking.",),
    "analysis": ("assistantfinal", "assistantcommentary to="),
}
# Each tag, with what it is a tag of, and whether it opens that.
_TAGS: dict[str, tuple[Tag, bool]] = {
    **dict.fromkeys(_REASONING_ENDS, ("reasoning", True)),
    **{ends[-1]: ("reasoning", False) for ends in _REASONING_ENDS.values()},
    "<answer>": ("answer", True),
    "</answer>": ("answer", False),
    **dict.fromkeys(("<tool_call>", "<|tool_call>", "[tool_calls]"), ("call", True)),
    **dict.fromkeys(("</tool_call>", "<tool_call|>"), ("call", False)),
    **dict.fromkeys(("<parameter=", "<parameter name=", "<arg_value>"), ("parameter", True)),
    **dict.fromkeys(("</parameter>", "</arg_value>"), ("parameter", False)),
}
_ENDS = {first: "|".join(re.escape(tag[1:]) for tag in _TAGS if tag[0] == first) for first in "<[◁"}
# Each tag in any letter case, or one with a prefix such as `<seed:think>`, or the start of one.
MARKS = rf"""< (?i: {_ENDS["<"]} | /?[\w.-]{{1,30}}:think> ) | \[ (?i:{_ENDS["["]})
  | ◁ (?i:{_ENDS["◁"]}) | < (?:[^\s>]{{0,40}} | \|\S{{0,40}} | parameter[ ]\w{{0,4}}) \Z
  | \[ /?(?i:t\w{{0,9}})? \Z | ◁ \S{{0,7}} \Z"""
# What comes before a tag that is only mentioned, as in "the </think> tag".
_MENTION = pattern(r"(?:'|\b(?:an?|the|stray|word|tag|token|with|of|to|by|and|or|in) )\Z")


def tag_of(mark: str) -> tuple[Tag, bool] | None:
    mark = mark.lower()
    return ("reasoning", mark[1] != "/") if mark.endswith(":think>") else _TAGS.get(mark)


def is_mentioned(line: str) -> bool:
    """Whether a tag that follows this much of its line is in quotes or in a phrase."""
    is_quoted = line.count('"') % 2 or line.replace("```", "").count("`") % 2
    return bool(is_quoted or _MENTION.search(line[-8:]))


@cache
def end_of_reasoning(opener: str) -> re.Pattern[str]:
    """Matches each of its ends, as a group, and the start of one that the window cuts off."""
    ends = OPENING_WORDS.get(opener) or _REASONING_ENDS.get(opener) or (f"</{opener[1:]}",)
    whole = [rf"{re.escape(end[0])}((?i:{re.escape(end[1:])}))" for end in ends]
    starts = [end[:size] for end in ends for size in range(1, len(end))]
    cut_off = [rf"{re.escape(each[0])}(?i:{re.escape(each[1:])})\Z" for each in starts]
    return re.compile("|".join(whole + cut_off))
