"""Finds candidates in the prose, and says where each stands. The chooser's rules judge them."""

from collections.abc import Callable

from ...options import Policy
from ...scanners.faults import LEFT_OVER
from ...scanners.scan import OPEN_LIST, lazy, run_of
from ..answer.candidate import Candidate
from ..answer.chooser import Chooser
from ..answer.places import Standing, Start, Within, judge
from .context import Context, has_words
from .cursor import Cursor
from .openers import WAIT, Undecided
from .starts import start_at
from .tags import Tag, Tags

_OPENERS = lazy(rb"[\[{]")
_openers = run_of(rb"[\[{]*")
_ENDS_LINE = lazy(rb"(?:\[[ \t]*)?[\[{][ \t]*\n")
_LONGEST_GAP = 300
_MARKDOWN_RULES = b"-*_="


class Finder:
    """Gets all the prose outside fences. Unless `is_on`, it only watches for reasoning tags."""

    def __init__(
        self, chooser: Chooser, prose: Callable[[bytes], None], is_on: bool, policy: Policy
    ) -> None:
        self.context = Context()
        self._chooser = chooser
        self._prose = prose
        self._is_on = is_on
        self._policy = policy
        self._tags = Tags()
        self._margin = b""
        """The indentation of a bracket that is yet to be judged. A value's own is no prose."""
        self._answer_tags = 0
        self._is_in_tag = self._tag_leads_line = False
        self._since_tag: bytes | None = None
        """The start of the prose since an answer tag opened or closed."""

    def read(self, cursor: Cursor, end: int) -> Candidate | Undecided | None:
        """Pass on prose up to `end`, or up to a candidate that is to be read."""
        data, pos = cursor.data, cursor.pos
        while self._is_on and (opener := _OPENERS.search(data, pos, end)):
            start = opener.start()
            self._note(data[cursor.pos : start], cursor.line)
            before, self._margin = self._margin + cursor.take(start), b""
            at = None if self.context.follows_opener else self._standing_of_bracket(cursor)
            if at is WAIT:
                self._margin = before if self.context.is_blank else b""
                self._prose(before[len(self._margin) :])
                return WAIT
            if not (at and self.context.is_blank and judge(at).verdict == "sure"):
                self._prose(before)
            if at and (candidate := self._chooser.begin(at)).rule.verdict != "never":
                candidate.is_list = data[start] == OPEN_LIST
                return candidate
            pos = _openers(data, start, end).end()
        text, line = data[cursor.pos : end], cursor.line
        self._prose(cursor.take_prose(end))
        self._note(text, line)
        return None

    def standing(self, line: int, within: Within, start: Start = "member") -> Standing:
        """That of a candidate for which its place on its line doesn't matter."""
        at = Standing(line, within, start, self.context.lines_with_words)
        # In the middle of a sentence, a tag that words follow is only mentioned.
        if self._is_in_tag and (self._tag_leads_line or not has_words(self._since_tag or b"")):
            return at._replace(tag=self._answer_tags, tag_leads_line=self._tag_leads_line)
        return at

    def report_leftover(self, line: int, text: bytes) -> None:
        self._chooser.begin(self.standing(line, "prose", "leftover"))
        self._chooser.malformed(line, LEFT_OVER, text)
        self._chooser.end(line, is_cut=False)

    def _standing_of_bracket(self, cursor: Cursor) -> Standing | Undecided:
        context, data, pos, line = self.context, cursor.data, cursor.pos, cursor.line
        if context.is_inside_code:
            return Standing(line, "prose", is_nested=True)
        leads_line = context.leads_line
        is_aside = not leads_line and context.follows_code
        if is_aside and not context.opens_aside:
            return Standing(line, "prose", follows_code=True)
        # A reply that opens with `{` alone on a line means to be JSON, whatever follows.
        opens_reply = leads_line and not context.lines_with_words and data.startswith(b"{\n", pos)
        start = "loose" if opens_reply else start_at(cursor, pos, leads_line)
        if start is WAIT:
            return WAIT
        if start in ("strings", "list") and not self._policy.reads_any_list:
            start = "prose"
        elif is_aside and start in ("member", "loose", "cut"):
            start = "aside"
        return self.standing(line, "prose", start)._replace(
            leads_line=leads_line,
            ends_line=bool(_ENDS_LINE.match(data, pos)),
            line_above=context.line_above,
            is_asked_for=self._policy.wants_values
            and (start == "strings" or leads_line or context.follows_colon),
        )

    def _note(self, text: bytes, line: int) -> None:
        noted = 0
        for end, tag in self._tags.find(text) if text else ():
            self._add(text[noted:end], line)
            self._take_tag(tag, line)
            noted = end
        if self._is_on:
            self._add(text[noted:], line)

    def _add(self, text: bytes, line: int) -> None:
        if not (self._is_on and text):
            return
        if self._since_tag is not None:
            self._since_tag += text[: _LONGEST_GAP - len(self._since_tag)]
        if leftover := self.context.add(text):
            self.report_leftover(line + 1 - leftover.lines, leftover.head)

    def _take_tag(self, tag: Tag, line: int) -> None:
        if tag in ("opener", "closer"):
            self._chooser.reasoning_tag(line, is_closer=tag == "closer")
            if tag == "closer":
                self.context = Context(at_line_start=False)
                self._is_in_tag, self._since_tag = False, None
        elif self._is_on:
            if tag == "answer":
                gap = self._since_tag
                self._answer_tags += gap is None or has_words(gap.translate(None, _MARKDOWN_RULES))
                self._tag_leads_line = self.context.leads_line
            self._is_in_tag, self._since_tag = tag == "answer", b""
