"""`--split`: cuts a long text into parts that each make sense alone."""

import re
from collections.abc import Callable

_FILLED = re.compile(r"\S")
_HEADINGS = re.compile(r"(?:#{1,6} .*(?:\n\s*|\Z))+")
_TABLE = re.compile(r"(?m)^(?P<header>(?=.*\|).*\n(?=.*\|)[-|: \t]+\n)(?:(?=.*\|).*\n?)+")


def parts_of(text: str, size: int, is_settled: Callable[[str], bool]) -> list[str]:
    """A plain cut that `is_settled` stays as it is, so that it is not paid for twice."""
    if len(text) <= size or text.isspace():
        return [text]
    from semantic_text_splitter import TextSplitter

    # It cuts first where there are most line breaks, so each heading borrows some. Its
    # MarkdownSplitter would cut a line at `**` or `<a@b>` sooner than at the line's end.
    text = re.sub(r"(?m)^(?=#{1,6} )", "\r\r\r", text.replace("\r", "\n"))
    tables, parts, end = _TABLE.finditer(text), list[str](), 0
    table = next(tables, None)

    def end_from(start: int, room: int) -> int:
        """The library gets no more than it needs, since its time grows with the square of that."""
        return start + len(TextSplitter(room).chunks(text[start : start + 2 * room + 64])[0])

    while first := _FILLED.search(text, end):
        gap, start = text[end : first.start()], first.start()
        lead, end = "", end_from(start, size)
        while table and table.end() <= start:
            table = next(tables, None)
        if not is_settled(text[start:end].replace("\r", "")):
            indent = gap.rpartition("\n")[2] if "\n" in gap or not parts else ""
            above = text[table.start() : min(start, table.end("header"))] if table else ""
            if 0 < len(wanted := above.rstrip(" \t") + indent) < size * 3 / 4:
                lead, end = wanted, end_from(start, size - len(wanted))
            while _HEADINGS.fullmatch(text, start, end):
                if not (body := _FILLED.search(text, end)):  # The last ones join the part above.
                    lead = parts.pop() + gap if parts else lead
                if not body or (room := size - len(lead) - (body.start() - start)) < 1:
                    break
                end = end_from(body.start(), room)
        parts.append((lead + text[start:end]).replace("\r", ""))
    return parts
