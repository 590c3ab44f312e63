"""Ranks a value by where it stands. Its surroundings can lower its rank, but never hide it."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..patterns import pattern
from .tags import Tag

# The ranks. PROSE is no value at all. ASIDE is skipped too, but may be no code, so it must not
# look like a record. FAINT is used only if nothing is DOUBTFUL, and that if nothing is SURE.
PROSE, SKIPPED, ASIDE, FAINT, DOUBTFUL, SURE = range(6)


class Rule(NamedTuple):
    rank: int
    reason: str = ""  # What the user is told if the value is not used.


NO_JSON = Rule(PROSE)
UNREAD = Rule(SKIPPED, "these options read only blocks or tool calls")
PARAMETER = Rule(SKIPPED, "it is a part of a call that is written as XML")
FENCED_CODE = Rule(SKIPPED, "it is in a code fence, with more than JSON")
LIST_IN_SENTENCE = Rule(SKIPPED, "a list with no objects must start its line, or follow a colon")
FORM = Rule(SKIPPED, "its values are only placeholders")
UNFENCED_CODE = Rule(ASIDE, "what comes before it looks like code, or like a larger value")
BARE_KEYS = Rule(ASIDE, "it is in a sentence, and its keys have no quotes")
BARE_WORDS = Rule(ASIDE, "it opens with a number or with words that have no quotes")
NO_MEMBERS = Rule(FAINT, "it has no members, and the reply has a likelier answer")
ALL_EMPTY = Rule(DOUBTFUL, "it is empty, and the reply has a surer answer")
ALONE_IN_CODE = Rule(DOUBTFUL, "it is in a code fence, and the reply has a surer answer")
AFTER_LABEL = Rule(DOUBTFUL, "it follows a label, and the reply has a surer answer")
IN_SENTENCE = Rule(DOUBTFUL, "it is in a sentence, and the reply has a surer answer")
ANNOUNCED = Rule(SURE, "a JSON fence, a tag or an agent's last label holds it")
STARTS_LINE = Rule(SURE, "it starts its line, or its opening bracket ends one")

# How a value starts, past any comment. The character after the match tells the rest.
START = pattern(r"""(?x) (?P<list> \[ [\s>]{0,200} (?://.{0,200}\s{0,200}|/)? )?
    (?: (?P<object> \{ [\s>]{0,200} (?:\{\s{0,200})? (?:(?://|/\*|\#[ ]).{0,200}\s{0,200}|[/\#])? )
        (?: (?P<quoted> ["'“‘] [^"'“”’\n]{0,200} ["'”’]? \s{0,8} )
          | (?P<bare> \w[\w-]{0,40}\s{0,8}(?:[:：]\s{0,8}(?P<word>[a-zA-Z]{0,6}))?))?)?""")
# What is no word: a tag, a fence, an item's number or a comment. Then, as a group, a letter, a
# digit, or a sign that corrects or rejects something.
_WORD = pattern(r"""(?x) <\|start\|>assistant | <[^<>\n]{1,80}> | \[/?[A-Z_]{3,30}\]
    | (?:```|~~~)[\w+-]* | \d{1,9}[.)](?!\d) | //.* | ([^\W_]|[→❌✅]|[-=]>|~~)""")
# What makes code of the value after it: an assignment, an opener, `return`, another element, a key,
# a call that is still open, a comment, the quote around a command's argument, or a type of Go's.
_CODE_BEFORE = pattern(r"""(?x) (?: =(?<![=<>!]=) | [\[{] | \A\s*return | \}, ) [ \t]* \Z
    | (?:\A|[{\[,(]) \s* ["'][^"']*["'] [ \t]*:[ \t]* \Z
    | \((?<=[A-Za-z_]\() (?:[^()]|\([^()]*\))* \Z | \A\s*// | (?:-\w+|echo)[ ]["'] \Z | \]\w+ \Z""")
# The same at the end of the line above: an opener, `=`, an element and its comma, a here-document.
_CODE_ABOVE = pattern(r"""(?:(?<!\\)[\[{(]|(?<!=)=|["'}\]],|<<-? ?["']?\w+["']?)[ \t]*\n\Z""")
_FINAL_LABEL = pattern(r"(?i)final answer[*_ ]*:[*_ ]*\Z")  # That of an agent's last step.
_LEADS_ON = pattern(r"[^.。:：\n]*(?:\n.*)?")  # No full stop or colon, and one line break at most.
_ITEM = pattern(r"\s*(?:[-*+•]|\d+[.)])\s")  # The bullet or number of an item in a list.


@dataclass(slots=True)
class Place:
    within: Literal["prose", "block", "json", "text", "code"]
    tag: Tag | None
    answer_tag: int  # The number of the `<answer>` tag that holds it. Adjacent tags share one.
    above: str  # The text since the latest value, as far as one may look back.
    before: str  # As much of that as is on its own line.
    follows_words: bool  # Words have come since the latest value.
    is_list: bool = False
    is_plain: bool = False  # It has no members, so it may be a citation, a range or a function.
    rule: Rule = ANNOUNCED


def has_words(text: str) -> bool:
    found = _WORD.search(text)
    while found and not found[1]:
        found = _WORD.search(text, found.end())
    return found is not None


def rule_for(at: Place, start: re.Match[str], is_in_code: bool, wants_values: bool) -> Rule:
    """`start` is a match of `START`. `is_in_code`: its fence is one of code, and has had words."""
    kind, before = _kind_of(start), at.before
    at.is_list, at.is_plain = bool(start["list"]), kind in ("empty", "strings", "list")
    leads = not before or not (has_words(before) or before.endswith(("`", '"', "'", "(")))
    if at.within == "json" and "//" not in before and (leads or not at.is_list or kind == "key"):
        return ANNOUNCED
    above = at.above.rstrip(" \t")
    follows_label = above.rstrip("\n\t *_`$").endswith((":", "："))
    if kind == "bare word" and not is_in_code:
        return BARE_WORDS if leads or follows_label else NO_JSON
    if kind == "other" or (kind == "quote" and not leads) or (is_in_code and kind != "key"):
        return NO_JSON
    if at.tag == "parameter" or is_in_code:
        return FENCED_CODE if is_in_code else PARAMETER
    if at.tag and kind not in ("strings", "list"):
        return ANNOUNCED
    if _CODE_BEFORE.search(before[-120:]) if before.strip() else _CODE_ABOVE.search(above[-24:]):
        code = FENCED_CODE if at.within == "text" else UNFENCED_CODE
        return NO_JSON if kind in ("empty", "list") else code
    if at.is_plain:
        is_body = kind == "empty" and above.rstrip().endswith(")")
        if (leads or follows_label or (wants_values and kind == "strings")) and not is_body:
            return NO_MEMBERS
        return LIST_IN_SENTENCE if kind == "strings" else NO_JSON
    if at.within == "code":
        return ALONE_IN_CODE
    if leads or (kind == "key" and start[0][1:].lstrip(" {").startswith("\n")):
        return STARTS_LINE
    if follows_label and _FINAL_LABEL.search(before[-40:]):
        return ANNOUNCED
    return AFTER_LABEL if follows_label else IN_SENTENCE if kind == "key" else BARE_KEYS


def _kind_of(start: re.Match[str]) -> str:
    """A quoted `key` with its colon, only a `quote`, a `bare key` with a value or a `bare word`,
    `empty` braces, a list that starts with `strings`, another `list`, or any `other` text.
    """
    char = start.string[start.end() : start.end() + 1].strip(" \t\n\0")  # Those only pad a cut.
    if not start["object"]:
        return "list" if char in "-0123456789[]tfn" else "strings" if char in "\"'“" else "other"
    if start["quoted"]:
        return "key" if char in ":：" else "quote"
    if (word := start["word"]) is not None:
        is_constant = word.lower() in ("true", "false", "null", "none")
        is_value = is_constant or (not word and char in "\"'“<[{-0123456789")
        return "bare key" if is_value and not start["bare"][0].isdigit() else "bare word"
    if char == "}" and start["object"] in ("{", "{ ") and not start["bare"]:
        return "list" if start["list"] else "empty"
    has_lost_quote = char == '"' and not start[0][-1].isspace()
    return "key" if has_lost_quote or not char else "other"


def link(latest: Place, this: Place) -> Literal["run", "row", None]:
    """How a value may go on with the one before: with no words between, or as the next row."""
    are_fenced = latest.within in ("block", "json") and this.within in ("block", "json")
    is_list = latest.is_list or this.is_list
    if latest.answer_tag != this.answer_tag or (is_list and not are_fenced):
        return None
    if not this.follows_words:
        if latest.rule.rank != SURE:
            return "run" if _LEADS_ON.fullmatch(this.above) else None
        return None if this.rule is IN_SENTENCE and "\n" in this.above else "run"
    if "\n" not in this.above or has_words(this.above.rpartition("\n")[0]):
        return None
    first, second = (re.sub(r"\d+", "", each.before) for each in (latest, this))
    are_items = _ITEM.match(latest.before) and _ITEM.match(this.before)
    return "row" if first == second or are_items else None
