"""The one scanner. It jumps from mark to mark, and looks back to see where each value stands."""

from ..jsonio import MAX_BYTES
from ..patterns import pattern
from . import ranks, tags
from .answers import Value
from .chooser import Chooser
from .damage import Damage, Setting
from .fences import Fence, fence_at
from .findings import LEFT_OVER, Finding, Settings
from .lines import NO_OBJECT, LineReader
from .ranks import DOUBTFUL, SKIPPED, SURE, Place, has_words
from .text import BEHIND, Text, Viewer, Waits
from .values import LAST_CLOSER, NEXT, REST_OF_LINE, OnlyProse, Values

# Each mark starts with a fixed character, which lets the search skip all others. Each may also end
# with the window. These are a tag, a fence, and the end of a quoted key with the start of a value.
_COMMON_MARKS = rf"""(?x) {tags.MARKS} | `(?:``|`?\Z) | ~(?:~~|~?\Z)
  | "[ \t]{{0,8}} (?: :\s{{0,8}} (?:["\d\[{{-]|true|false|null|\w{{0,4}}\Z) | \Z )"""
# In prose, a bracket is a mark only before what may be JSON, and `[` not after a name, as in a[0].
MARKS = pattern(rf"""{_COMMON_MARKS}
  | \{{ [\s>]{{0,200}} (?: ["'“‘{{}}/\#\0] | \w[\w-]{{0,40}}\s{{0,8}}(?:[:："]|\Z) | \Z )
  | \[ [\s>]{{0,200}} (?:\{{|\Z) | \{{ \s{{200}}
  | \[ (?<![\w\])]\[) [\s>]{{0,200}} (?:["'“\d\[\]/-]|true|false|null|[tfn]\w{{0,3}}\Z)""")
_MARKS_IN_JSON = pattern(rf"{_COMMON_MARKS} | \{{ | \}} | \[ | \]")
# The start of a reply, for as long as its first word may open reasoning.
_FIRST_WORD = pattern(r"(\s{0,80})(T(?:h(?:i(?:n[king.]{0,7}\n?)?)?)?|a(?:n(?:a[lysi]{0,5})?)?)?")
_TO_NEXT_MARK = pattern(r"\]?\s{0,200}\S?")  # A `]`, and the first character after it.
_JUST_OPENED = pattern(r"[:：]\s*```\s*\Z")  # A fence that was to hold what a label announced.
_BETWEEN = pattern(r"[\s,>]*")  # What a JSON fence holds between its values.
_LINE_END = pattern(r"[ \t,]{0,80}\n?")  # The rest of a line if it is blank, and its line break.


class Scanner:
    """`prose` and `reasoning` get the text that is no part of a sure value."""

    value: Value  # The one that is being read, or else the latest.
    is_in_reasoning = False
    fence: Fence | None = None  # The innermost one that is open.
    _tag: tags.Tag | None = None
    _latest: Place | None = None
    _latest_end = tag_end = 0  # The offsets after the latest value or reasoning, and tag.
    _members_end = _reasoning_size = _answer_tags = 0
    _ends_in_comma = False

    def __init__(
        self, text: Text, settings: Settings, chooser: Chooser, prose: Viewer, reasoning: Viewer
    ) -> None:
        self.values = Values(text, settings, self._take)
        self._lines = LineReader(self.values, lambda *it: chooser.outlet.pass_on(self.value, *it))
        self._text, self._settings, self._chooser = text, settings, chooser
        self._prose, self._reasoning = prose, reasoning

    def scan(self) -> Waits[None]:
        text = self._text
        text.show_to(self._prose)
        first = yield from text.peek(_FIRST_WORD)
        if first[2] in tags.OPENING_WORDS:
            after = text.after(first)
            if first[2].endswith("\n") or (after.isalpha() and not after.islower()):
                text.pos = first.end(1)
                yield from self._skip_reasoning(first[2])
        while mark := (yield from text.find(_MARKS_IN_JSON if self._is_in_json else MARKS)):
            if mark[0] in "`~":
                yield from self._at_fence()
            elif mark[0] in "<[◁" and (tag := tags.tag_of(mark)):
                yield from self._at_tag(mark, *tag)
            elif mark[0] in "{[":
                yield from self._at_opener()
            elif mark[0] in '"}]':
                yield from self._at_leftover(mark)
            else:
                text.pos += 1
        text.show_to(self._prose)

    @property
    def is_answer_due(self) -> bool:
        """Whether the text ends in an open tag with nothing in it."""
        return self._tag is not None and not self._text.before(self.tag_end).strip()

    def cut(self) -> str | None:
        """How the end of the text shows that it was cut off between values, if it does."""
        if self.is_answer_due or self._ends_in_comma:
            return "the text ends " + ("after a comma" if self._ends_in_comma else "in an open tag")
        if not (fence := self.fence) or self.values.has_stopped_normally:
            return None
        is_whole = fence.count == 1 and (fence.kind == "json" or self.values.has_list)
        if not fence.is_read:  # Then only a run of objects at its very end shows a cut.
            is_run = fence.count > 1 and self.value.link == "run" and self._settings.anywhere
            is_whole = not is_run or self.words_since(self._latest_end)
            is_whole &= not _JUST_OPENED.search(self._text.before(self._latest_end))
        return None if is_whole else "the text ends in an open block, so it may have been cut off"

    @property
    def _is_in_json(self) -> bool:
        return self.fence is not None and self.fence.is_read and self.fence.kind == "json"

    def words_since(self, offset: int) -> bool:
        return self._text.offset - offset > BEHIND or has_words(self._text.before(offset))

    def _at_tag(self, mark: str, tag: tags.Tag, opens: bool) -> Waits[None]:
        text, line = self._text, (place := self._place()).before
        is_mention = tags.is_mentioned(line)
        if tag == "reasoning" and opens:
            is_mid_sentence = has_words(line) and not line.rstrip().endswith((".", "!", "。"))
            is_mention |= bool(self.fence) or is_mid_sentence or line.startswith("    ")
            if not is_mention:
                yield from self._skip_reasoning(mark.lower())
                return
        text.pos += len(mark)
        if is_mention or (tag == "reasoning" and place.within == "code"):
            return
        if tag == "reasoning":
            self._chooser.drop_drafts(text.line, "closing")
            self.fence, self._latest, self._latest_end = None, None, text.offset
        elif tag == "answer" and opens:
            goes_on = self._latest and self._latest.answer_tag and not place.follows_words
            self._answer_tags += not goes_on
        self._tag, self.tag_end = tag if opens else None, text.offset

    def _skip_reasoning(self, opener: str) -> Waits[None]:
        text, start, ends = self._text, self._text.offset, tags.end_of_reasoning(opener)
        text.show_to(None)
        text.pos += len(opener.rstrip())
        text.show_to(self._reasoning)
        end = ends.match(mark := (yield from text.find(ends)))
        self.is_in_reasoning = not (end and end.lastindex)
        text.show_to(self._reasoning if self.is_in_reasoning else None)
        text.pos += len(mark)
        text.show_to(self._prose)
        self._latest, self._latest_end = None, text.offset
        self._reasoning_size += text.offset - start

    def _at_fence(self) -> Waits[None]:
        text, old = self._text, self.fence
        new, size = yield from fence_at(text, old, self._settings)
        if old and new is old and old.kind == "block":  # It is only a bad line of the block.
            yield from self.values.report_text(NO_OBJECT)
            old.count += yield from self._lines.read_block(has_fence=True)
            return
        if is_hidden := new is not old and any(each and each.is_read for each in (old, new)):
            text.show_to(None)
        text.pos += size
        if old and old.kind == "block":
            self._end()
        elif old and is_hidden and new is old.outer and not (old.count or old.has_words):
            self._begin(self._place())  # An empty JSON fence is an empty answer.
            self._end()
        self.fence = new
        if new and new is not old and new.is_read:
            self._chooser.sink.counts.blocks += 1
        if new and new.kind == "block":
            self._begin(self._place())
            new.count += yield from self._lines.read_block(has_fence=True)
        elif is_hidden:
            yield from self._show_words(hides_line_end=True)

    def _at_opener(self) -> Waits[None]:
        text, fence, latest, settings = self._text, self.fence, self._latest, self._settings
        start = yield from text.peek(ranks.START)
        place = self._place()
        if fence and fence.kind == "code":
            fence.has_words |= self.words_since(max(fence.start, self._latest_end))
        is_in_code = bool(fence and fence.kind == "code" and fence.has_words)
        rule = ranks.rule_for(place, start, is_in_code, settings.wants_values)
        is_next = not place.follows_words and ("," in place.above or "\n" not in place.above)
        is_next |= bool(latest and latest.rule is ranks.UNFENCED_CODE and "\n" not in place.above)
        if latest and is_next and latest.rule.rank < rule.rank and place.within != "json":
            rule = latest.rule  # It goes on with the value before it, as in `f(a, b)`.
        if rule is ranks.NO_JSON:
            text.pos += 1
            return
        place.rule = rule if settings.anywhere or rule.rank <= SKIPPED else ranks.UNREAD
        yield from self._read_value(place)

    def _read_value(self, place: Place) -> Waits[None]:
        text, value, start = self._text, self._begin(place), self._text.offset
        if is_hidden := place.rule.rank == SURE:
            text.show_to(None)
        try:
            count = yield from self._lines.read_run(is_hidden and value.answer.is_going_out)
        except OnlyProse:
            value.rule, text.pos = ranks.NO_JSON, text.pos + (text.offset == start)
            self._chooser.end(value)
            self._latest = None
            text.release()
            return
        if self.fence:
            self.fence.count += count
        rest = (yield from text.peek(REST_OF_LINE))[0]
        value.words_follow = has_words(rest.replace("[", "{").partition("{")[0])
        below = yield from text.peek(NEXT)
        if place.within == "code" and below["first"] not in "{[`~<":
            value.rule = ranks.FENCED_CODE
        self._end()
        if place.rule.rank >= DOUBTFUL and value.rule is not ranks.FENCED_CODE:
            self._ends_in_comma = "," in below["gap"] and below.end("gap") == len(text.window)
            if below["first"] in ("}", "]"):
                text.pos = below.start("first")
                yield from self._report_leftover()
                return
        if is_hidden:
            yield from self._show_words(hides_line_end=not has_words(place.before))

    def _at_leftover(self, mark: str) -> Waits[None]:
        """At the quote that ends a key, or in a JSON fence at a closer, that had no opener."""
        text, place = self._text, self._place()
        is_member, start = ":" in mark and '"' in place.before, text.offset
        is_code = place.within == "code" or place.tag == "parameter" or not self._settings.anywhere
        if mark == "}" or (mark == "]" and not has_words(place.before)):
            yield from self._report_leftover()
            return
        text.pos += 1
        if is_code or not is_member or start < self._members_end:
            return
        gap = place.above[: place.above.rfind('"')]
        is_by_value = self._latest and gap.count("\n") < 2 and not has_words(gap)
        if not (self._is_in_json or is_by_value):
            # Away from a value, members are only prose unless they have a closer of their own.
            text.show_to(None)
            yield from (damage := Damage(text, "prose", self._settings)).skip()
            self._members_end = text.offset
            if text.offset - start <= MAX_BYTES:
                text.rewind(start + 1)
            text.release()
            text.show_to(self._prose)
            if not damage.has_surplus:
                return
        yield from self._report_leftover()

    def _report_leftover(self) -> Waits[None]:
        text, latest = self._text, self._latest
        text.show_to(None)
        rest = (yield from text.peek(_TO_NEXT_MARK))[0]
        if self._settings.repair and latest and not latest.is_list and LAST_CLOSER.match(rest):
            self.values.repaired(text.line, {"a list with no opening bracket"}, "]")
            text.pos += 1
        else:
            self._begin(self._place())
            yield from self.values.report_text(LEFT_OVER)
            self._end()
        yield from self._show_words(hides_line_end=True)

    def _show_words(self, hides_line_end: bool) -> Waits[None]:
        """Prose goes on after a hidden value or fence. In a JSON fence, only words are prose."""
        text = self._text
        if self.fence and self._is_in_json:
            if (yield from text.skip(_BETWEEN)) in "{[`~":
                return
            self.fence.has_words = True
        elif hides_line_end and (end := (yield from text.peek(_LINE_END)))[0].endswith("\n"):
            text.pos = end.end()
        text.show_to(self._prose)

    def _place(self) -> Place:
        within, tag = self.fence.kind if self.fence else "prose", self._tag
        above, number = self._text.before(self._latest_end), self._answer_tags * (tag == "answer")
        before, follows_words = above.rpartition("\n")[2], self.words_since(self._latest_end)
        return Place(within, tag, number, above, before, follows_words)

    def _begin(self, place: Place) -> Value:
        text, is_sure = self._text, place.rule.rank == SURE
        value = self.value = Value(place.rule, text.line, answer_tag=place.answer_tag)
        if place.within == "block" or (is_sure and place.tag == "call"):
            value.source = "block" if place.within == "block" else "call"
        value.link = ranks.link(self._latest, place) if self._latest else None
        value.is_plain, value.prose_before = place.is_plain, text.offset - self._reasoning_size
        outside: Setting = "fence" if self.fence else "prose"
        self.values.setting = "block" if value.source == "block" else outside
        self.values.may_be_prose = place.is_plain and not (is_sure or place.tag)
        self._latest = place
        self._chooser.begin(value)
        return value

    def _end(self) -> None:
        self._latest_end = self._text.offset
        self._chooser.end(self.value)

    def _take(self, finding: Finding) -> None:
        self._chooser.take(self.value, finding)
        self.values.may_be_prose &= not self.value.answer.is_sure
