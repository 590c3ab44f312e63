"""The one chooser. A sure answer goes out at once, unless it may be a draft. The rest waits.

The scanner announces each value with `begin`, gives its findings to `take`, and calls `end`.
"""

from ..events import ProblemKind
from ..jsonio import MAX_BYTES, canonical, loads, objects_in
from . import ranks
from .answers import Answer, Value, is_content, is_empty, is_form
from .findings import Finding, Flaw, Item, Settings
from .outlet import Outlet, Sink
from .ranks import ASIDE, FAINT, PROSE, SKIPPED, SURE

MUCH_PROSE = 500  # Most drafts in real replies come after more characters, and few streams do.
MOST_WAITING = 16 << 10
MOST_HELD = MAX_BYTES
_MOST_SHAPES = 100  # An unused value is compared with so many sets of keys.
_OVERHEAD = 160  # About what it costs to hold a finding, beyond its text.

_LOOKS_ALIKE = "it looks like a record, but stands apart from the answer; --all takes it too"
_MID_SENTENCE = "it is only in the middle of a sentence, which --strict takes for no answer"


class Chooser:
    _latest: Value | None = None  # The value before this one, if it may be a part of an answer.
    _sure: Answer | None = None  # The latest sure answer, unless a tag has made a draft of it.
    _is_late = _has_had_answer = False
    _count = _answer_tag = _waiting_size = _unsure_size = 0

    def __init__(self, sink: Sink, settings: Settings) -> None:
        self.sink, self.outlet, self._settings = sink, Outlet(sink, settings), settings
        self._held: dict[Answer, None] = {}  # Those that are neither going out nor dropped.

    def begin(self, value: Value) -> None:
        latest, self._count = self._latest, self._count + 1
        goes_on = latest and value.link == "run" and latest.source == value.source
        is_joined = goes_on and value.rule.rank >= FAINT
        self._join(value, latest.answer if latest and is_joined else Answer(self._count))
        if value.source != "text" and not value.answer.is_sure:
            self._admit(value)
        if value.source == "call":  # The next may begin before this one ends.
            self._latest = value

    def take(self, value: Value, finding: Finding) -> None:
        if not value.first and type(finding) is Item:
            value.first = finding
        if (answer := value.answer).is_going_out:
            self.outlet.write(value, finding)
            return
        value.findings.append(finding)
        if answer.is_sure or (value.rule.rank == SURE and _shows_answer(value, finding)):
            self._waiting_size += len(finding.text)
            if not answer.is_sure:
                self._admit(value)
            if self._waiting_size > MOST_WAITING:
                self.stop_waiting()
        elif value.rule.rank <= SKIPPED:
            del value.findings[2:-1]
        else:
            self._unsure_size += len(finding.text) + _OVERHEAD
            if self._unsure_size > MOST_HELD and value.rule.rank == ASIDE:
                value.rule = value.rule._replace(rank=SKIPPED)
            elif self._unsure_size > MOST_HELD:  # No example is so long.
                self._admit(value)

    def end(self, value: Value) -> None:
        if not value.answer.is_sure and value.rule.rank > SKIPPED:
            self._judge_content(value)
        latest, self._latest = self._latest, value if value.rule.rank >= FAINT else None
        if (answer := value.answer).is_sure or answer not in self._held:
            return
        is_row = value.link == "row" and latest and _is_next_row(value, latest)
        if is_row or value.rule.rank <= SKIPPED:
            answer.values.pop()
            if not answer.values:
                del self._held[answer]
        if value.rule.rank == SKIPPED:
            self._report(value, value.rule.reason)
        elif is_row and latest and value.rule.rank > PROSE:
            self._join(value, latest.answer)

    def drop_drafts(self, line: int, tag: str, spared: Answer | None = None) -> None:
        """A tag shows that all above it was a draft."""
        for answer in [each for each in self._held if each is not spared]:
            self._drop(answer, "a later tag shows that it was a draft")
        self._sure, self._latest, self._waiting_size, self._unsure_size = None, None, 0, 0
        warning = f"the records above this {tag} tag were drafts; --last leaves them out"
        self.outlet.mark_drafts(line, warning)

    def stop_waiting(self) -> None:
        """Write the answers that wait only because they came late."""
        if self._is_late:
            self._is_late = False
            for answer in [each for each in self._held if each.is_sure]:
                self._write(answer)

    def finish(self, is_answer_due: bool) -> None:
        """`is_answer_due`: the text ends where the real answer was about to come."""
        unsure = [answer for answer in self._held if not answer.is_sure]
        is_sure = self._sure is not None
        if unsure and not (is_sure or is_answer_due):
            self._use_doubtful(unsure)
        has_unused = any(not answer.is_sure for answer in unsure)
        alike = self._find_look_alikes(self._sure, is_sure) if has_unused and self._sure else set()
        for answer in list(self._held):
            if answer.is_sure or (answer in alike and self._settings.all):
                self._write(answer)
            elif answer in alike:
                self._drop(answer, _LOOKS_ALIKE, "dropped")
            else:
                self._drop(answer)

    def _join(self, value: Value, answer: Answer) -> None:
        value.answer, self._held[answer] = answer, None
        answer.values.append(value)
        if answer.is_going_out:
            self._write(answer)

    def _judge_content(self, value: Value) -> None:
        """What a value holds, and what follows it, may change its rank."""
        content, rank = value.content(), value.rule.rank
        is_wanted = self._settings.wants_values and value.quote().startswith('{"value":"')
        if content and all(map(is_form, content)):
            value.rule = ranks.FORM
        elif rank == FAINT and value.words_follow and not is_wanted:
            value.rule = ranks.NO_JSON
        elif (rank == SURE and not content) or (rank in (SURE, FAINT) and value.answer_tag):
            self._admit(value)
        elif rank == SURE or (rank == FAINT and not content):
            value.rule = ranks.ALL_EMPTY

    def _admit(self, value: Value) -> None:
        """A value's answer has turned out to be sure."""
        settings, answer = self._settings, value.answer
        if value.answer_tag > self._answer_tag:
            self._answer_tag = value.answer_tag
            self.drop_drafts(value.line, "answer", answer)
        if value.source != "text":
            self.stop_waiting()
        elif settings.waits_if_late and not (self._has_had_answer or settings.waits_for_end):
            self._is_late = answer.values[0].prose_before > MUCH_PROSE
        if settings.last and self._sure:
            self._drop(self._sure, "--last keeps only the last answer")
        self._sure, answer.is_sure, self._has_had_answer = answer, True, True
        # Under --all, what is held above may yet count, and must then come first.
        if not (settings.waits_for_end or self._is_late or (settings.all and len(self._held) > 1)):
            self._write(answer)

    def _use_doubtful(self, unsure: list[Answer]) -> None:
        rank_of = {answer: max(value.rule.rank for value in answer.values) for answer in unsure}
        best = max(FAINT, *rank_of.values())
        chosen = [answer for answer in unsure if rank_of[answer] == best]
        if unsure[-1].values[-1].cut():  # What came before it may be only examples.
            chosen = [answer for answer in unsure[-1:] if rank_of[answer] >= FAINT]
        for answer in chosen[-1:] if self._settings.last else chosen:
            if self._settings.strict and any(map(_is_mid_sentence, answer.values)):
                self._drop(answer, _MID_SENTENCE, "dropped")
            else:
                answer.is_sure, self._sure = True, answer

    def _find_look_alikes(self, last: Answer, is_sure: bool) -> set[Answer]:
        """The unused answers that look like records, and so may be lost ones.

        `is_sure`: the last answer was sure, and is not only the best of the doubtful ones.
        """
        values = [value for answer in self._held for value in answer.values]
        records = [loads(line) for _, lines in self.outlet.written for line in lines]
        records += [each for value in values if value.answer.is_sure for each in value.objects()]
        shapes = list(dict.fromkeys(frozenset(each) for each in records if each))[:_MOST_SHAPES]
        keys = {form % key for shape in shapes for key in shape for form in ('"%s"', "%s:")}
        known = {canonical(each, None) for each in objects_in(records)}  # Parts may be quoted too.

        def is_alike(value: Value) -> bool:
            is_above, objects = value.answer.number < last.number, value.objects()
            is_weak = value.is_plain or value.rule is ranks.ALL_EMPTY
            if value.answer.is_sure or (is_above and self._settings.last):
                return False
            if value.is_plain and value.rule.rank == FAINT and any(objects) and not is_sure:
                return True  # Nothing tells which of two doubtful values is the answer.
            # Above the answer, a plain list is a step, and blanks make a form. Below, they correct.
            is_blank = is_weak and '""' in value.quote() and not self._settings.all
            if is_above and (value.is_plain or is_blank):
                return False
            if is_weak and not value.content():  # It says that there are no records.
                return bool(records)
            has_keys = any(shape <= each.keys() for each in objects for shape in shapes)
            if has_keys or any(map(self.sink.fits_schema, objects)):
                is_new = any(canonical(each, None) not in known for each in objects)
                return objects != records[-len(objects) :] if is_weak else is_new
            damage = [each.text[:4096] for each in value.content() if isinstance(each, Flaw)]
            return any(key in text.replace("'", '"') for text in damage for key in keys)

        return {value.answer for value in values if is_alike(value)}

    def _write(self, answer: Answer) -> None:
        answer.is_going_out, values, answer.values = True, answer.values, []
        del self._held[answer]
        for value in values:
            self.outlet.begin(value)
            findings, value.findings = value.findings, []
            for finding in findings:
                self.outlet.write(value, finding)

    def _drop(self, answer: Answer, reason: str = "", kind: ProblemKind = "skipped") -> None:
        del self._held[answer]
        for value in answer.values:
            self._report(value, reason or value.rule.reason, kind)

    def _report(self, value: Value, reason: str, kind: ProblemKind = "skipped") -> None:
        """A value that the reply ends inside fails it, even if it is no answer."""
        if (cut := value.cut()) and value.rule is not ranks.UNREAD:
            self.outlet.write(value, cut)
        else:
            self.sink.take(Flaw(kind, value.line, reason, value.quote()))


def _shows_answer(value: Value, finding: Finding) -> bool:
    """Whether a finding shows that an answer is more than a form, or than one empty object."""
    if not is_content(finding) or is_form(finding):
        return False
    is_first = finding is value.first and value is value.answer.values[0]
    return not (is_first and isinstance(finding, Item) and is_empty(finding.value))


def _is_next_row(value: Value, above: Value) -> bool:
    keys = [each.first and each.first.value.keys() for each in (value, above)]
    return bool(keys[0]) and keys[0] == keys[1] and not (value.words_follow or above.words_follow)


def _is_mid_sentence(value: Value) -> bool:
    is_between_words = value.rule is ranks.AFTER_LABEL and value.words_follow
    return is_between_words or value.rule is ranks.IN_SENTENCE
