"""Decides what becomes of a candidate, as a pure function of it and of the reply so far.

The first rule that applies gives the verdict:

    write   Its records go out, and its damage is reported.
    wait    It is held, and asked about again when the situation changes.
    sure    A doubtful value is a part of the answer after all, and is asked about again as such.
    join    The same, and it belongs to the same answer as its neighbour.
    never   It gives nothing.
    warn    It gives nothing, but it looks like a record, so a warning quotes it.
    report  Only its damage is reported.
"""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import TYPE_CHECKING

from ...jsonio import loads
from .candidate import Candidate
from .places import Rule
from .written import Written

if TYPE_CHECKING:
    from ...schema import Schema

MOST_VALUES = 100_000
MUCH_PROSE = 500
"""Most drafts in real replies come after more characters than this, and few streams do."""
MOST_WAITING = 16 << 10

_THOUGHT = "Let me think that over once more. " * 15 + "\n"


class Stage(IntEnum):
    """When the reply is over, all that is held is asked about once in each of the last three."""

    READING = auto()
    CHOOSING = auto()
    WRITING = auto()
    REPORTING = auto()


@dataclass(slots=True, eq=False, repr=False)
class Situation:
    """What is known of the reply. Candidates are numbered in the order in which they begin."""

    written: Written
    schema: "Schema | None"
    keeps_only_last: bool
    waits_for_end: bool
    stage: Stage = Stage.READING
    drafts: range = range(0)
    """The candidates that the latest marker showed to be drafts."""
    first_sure: int | None = None
    answer_start: int = 0
    """The first candidate of the latest answer."""
    neighbour: Candidate | None = None
    """The part of the answer that is nearest to the candidate in question."""
    prose_before_answer: int = 0
    """How much came before the first value that may wait. It is 0 once nothing may."""
    waiting_size: int = 0
    has_words: bool = False


def _keys_beside(value: Candidate, now: Situation) -> set[str]:
    """Those of the unfenced record on its line or the next, unless words follow the value."""
    record = now.neighbour
    if not (record and record.last and record.at.within == value.at.within == "prose"):
        return set()
    above, below = (record, value) if record.number < value.number else (value, record)
    is_beside = below.at.line <= (above.last_line or 0) + 1 and not value.words_follow
    nearest = record.last if record is above else record.first
    return set(loads(nearest)) if is_beside and not value.at.is_bare_list else set()


def _is_sibling(value: Candidate, now: Situation) -> bool:
    if value.at.start == "aside" or not (keys := _keys_beside(value, now)):
        return False
    is_alike = set(loads(value.first)) == keys if value.first else value.is_damaged_form_of(keys)
    return is_alike and not value.is_template


def _is_odd_neighbour(value: Candidate, now: Situation) -> bool:
    keys = _keys_beside(value, now)
    return bool(keys and value.first) and set(loads(value.first)) not in (keys, set())


def _is_leftover_beside(value: Candidate, now: Situation) -> bool:
    is_near = now.neighbour is not None and now.neighbour.at.passage == value.at.passage
    return value.at.start == "leftover" and is_near


def _is_more_than_json(value: Candidate, now: Situation) -> bool:
    if value.at.within == "prose":
        return False
    # In a fence of a programming language, what repair would mend is a literal of that language.
    is_literal = value.is_mended and value.at.within == "other fence" and not value.at.is_bare_list
    return value.is_broken or is_literal or (value.is_cut and not value.at.is_bare_list)


def _is_tagged(value: Candidate, now: Situation) -> bool:
    at = value.at
    is_announced = at.tag_leads_line and at.start == "member"
    is_held = at.tag and at.start != "leftover" and (is_announced or not value.words_follow)
    return bool(is_held) and not value.is_template


def _is_list_in_text(value: Candidate, now: Situation) -> bool:
    if value.at.is_asked_for:
        return value.at.start == "list" and value.words_follow
    is_among_words = value.words_follow or (now.has_words and not value.is_strings)
    return value.at.is_bare_list and is_among_words


def _starts_like_record(value: Candidate, now: Situation) -> bool:
    keys = {*now.written.keys(), *(now.schema.fields if now.schema and now.neighbour else ())}
    return value.is_damaged_form_of(keys) and not value.is_template


def _looks_like_record(value: Candidate, now: Situation) -> bool:
    if not now.neighbour or value.at.is_bare_list:
        return False
    if _starts_like_record(value, now):
        return True
    for each in value.objects():
        # A repair may have put some of its members in the wrong place.
        is_near = value.is_mended and not now.written.keys().isdisjoint(each)
        fits = now.schema and now.schema.fits_document(each)
        if (
            each
            and (is_near or fits or now.written.has_all_keys_in(each))
            and not now.written.holds(each)
        ):
            return True
    return False


_FOR_ANY = (
    Rule(
        "draft",
        "never",
        "a later tag shows that it was a draft",
        _THOUGHT + '{"a": 1}\nNo.\n<answer>{"a": 2}</answer>',
        lambda value, now: value.number in now.drafts,
    ),
    Rule(
        "earlier answer",
        "never",
        "--last keeps only the last answer",
        '{"a": 1}\nOr rather:\n{"a": 2}',
        lambda value, now: now.keeps_only_last and value.number < now.answer_start,
    ),
)
FOR_SURE = (
    *_FOR_ANY,
    Rule(
        "may not be last",
        "wait",
        "--last and --one wait for the end of the reply",
        '{"a": 1}\nOr rather:\n{"a": 2}',
        lambda value, now: now.waits_for_end and now.stage < Stage.WRITING,
    ),
    Rule(
        "late",
        "wait",
        "it comes after so much prose that it may be a draft",
        _THOUGHT + '{"a": 1}\n</think>\n{"a": 2}',
        lambda value, now: (
            now.prose_before_answer > MUCH_PROSE
            and value.at.within not in ("block", "call")
            and now.waiting_size <= MOST_WAITING
            and now.stage < Stage.WRITING
        ),
    ),
    Rule("answer", "write", "it is a part of the answer", '{"a": 1}', lambda value, now: True),
)
FOR_DOUBTFUL = (
    *_FOR_ANY,
    Rule(
        "too long for an example",
        "sure",
        "it has more values than can be held",
        "[1, 2, 3, 4, 5]\nThat is all.",
        lambda value, now: len(value.findings) >= MOST_VALUES,
    ),
    Rule(
        "unfinished",
        "wait",
        "it has not been read to its end",
        "<answer>[1] says no.</answer>",
        lambda value, now: value.last_line is None,
    ),
    Rule(
        "more than JSON",
        "never",
        "its fence holds more than JSON",
        '```js\n{"a": 1}\nrun()\n```',
        _is_more_than_json,
    ),
    Rule(
        "tagged",
        "sure",
        "an answer tag holds it",
        'Not {"b": 2}, but: <answer>{"a": 1}</answer>',
        _is_tagged,
    ),
    Rule(
        "broken list",
        "never",
        "it is a list with no objects, and is not valid JSON",
        "[1, x]",
        lambda value, now: value.at.is_bare_list and value.is_broken,
    ),
    Rule(
        "list among words",
        "never",
        "a list with no objects must be the whole reply, or be strings on lines of its own",
        "[1]\nSee above.",
        _is_list_in_text,
    ),
    Rule(
        "only answer",
        "sure",
        "nothing surer came",
        'It is {"a": 1}, I think.',
        lambda value, now: (
            now.stage is Stage.CHOOSING
            and now.first_sure is None
            and value.at.start in ("member", "cut", "strings", "list")
        ),
    ),
    Rule(
        "sibling",
        "join",
        "it has the keys of the record beside it",
        'Here you go: {"a": 1}\n{"a": 2}',
        _is_sibling,
    ),
    Rule(
        "odd neighbour",
        "warn",
        "it stands beside a record, but its keys differ",
        'Here you go: {"a": 1}\n{"a": 2, "b": 3}',
        _is_odd_neighbour,
    ),
    Rule(
        "leftover",
        "join",
        "it is left over beside a value",
        '{"a": 1}\n]',
        _is_leftover_beside,
    ),
    Rule(
        "empty answer",
        "sure",
        "these empty braces are all that came",
        "The result:\n{}",
        lambda value, now: (
            now.stage is Stage.WRITING and value.at.start == "empty" and not now.neighbour
        ),
    ),
    Rule(
        "undecided",
        "wait",
        "the rest of the reply will tell",
        'It is {"a": 1}, I think.',
        lambda value, now: now.stage < Stage.REPORTING,
    ),
    Rule(
        "cut off",
        "report",
        "the text ends inside what starts like a record",
        '```json\n{"a": 1}\n```\nAnd also {"a": ',
        lambda value, now: value.is_cut and _starts_like_record(value, now),
    ),
    Rule(
        "look-alike",
        "warn",
        "it looks like a record, but stands apart from the answer",
        '```json\n{"a": 1}\n```\nI forgot {"a": 2} there.',
        _looks_like_record,
    ),
    Rule(
        "example",
        "never",
        "it is only an aside or a fragment, or its keys have no quotes",
        "Write {a: 1} there.",
        lambda value, now: True,
    ),
)


def decide(candidate: Candidate, situation: Situation) -> Rule:
    for rule in FOR_SURE if candidate.answer else FOR_DOUBTFUL:
        if rule.applies(candidate, situation):
            break
    return rule
