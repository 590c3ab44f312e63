"""The numbers in a text, however they are written."""

import re
from collections.abc import Iterator
from decimal import Decimal

_NARROW = str.maketrans("，．٬٫－−–’\u00a0\u202f\u2009", ",.,.---'   ")
_RUN = re.compile(r"(?:(?<![\w.,])\.)?\d+(?:[.,']\d+)*(?:[eE][-+]?\d{1,3}(?!\w))?")
# Spaces may group digits, or part two numbers. So this looks ahead, and its matches overlap.
_SPACED = re.compile(r"(?<!\d)(?<!\d[.,])(?=(\d{1,3}(?: \d{3}){1,5}(?:[.,]\d+)?)(?!\d))")
# The whole part, the fraction and the exponent. In India, groups before the last have two digits.
_GROUPED = r"(\d*|[^\D0]\d{0,2}(?:[%s' ]\d{2,3})*[%s' ]\d{3})(?:[%s](\d+))?([eE].+)?"
_NOTATIONS = [re.compile(_GROUPED % (group, group, point)) for group, point in (",.", ".,")]
# After these, as in 10%-20% or COVID-19, a hyphen is no sign. After other letters it may be one.
_MINUS = re.compile(r"(?P<word>\w)?(?<![-\d%°A-Za-z])-(?:(?:[A-Z]{0,2}[$£¥€₹]|[A-Z]{3}) ?)?\Z")


def numbers_in(text: str) -> Iterator[Decimal]:
    """Every number that the text can be read to have. `1,299` is both 1299 and 1.299."""
    text = text.translate(_NARROW)
    spans = [run.span() for run in _RUN.finditer(text)]
    for start, end in spans + [run.span(1) for run in _SPACED.finditer(text)]:
        run, before, after = text[start:end], text[max(0, start - 6) : start], text[end : end + 2]
        numbers = readings(run)
        is_in_csv = re.search(r"\S,-?\Z", before) or re.match(r",\S", after)
        if is_in_csv or not numbers:  # Such as 1,2,3 or 31.01.2000.
            first, *others = [
                readings(cell) or [Decimal(digits) for digits in re.findall(r"\d+", cell)]
                for cell in run.split(",")
            ]
            numbers += first
            yield from (number for cell in others for number in cell)
        minus = _MINUS.search(before)
        if not minus or minus["word"]:
            yield from numbers
        # Accounts write (5) or 5- for -5.
        if minus or re.match(r"-(?!\w)", after) or ("(" in before[-2:] and ")" in after):
            yield from (number.copy_negate() for number in numbers)


def readings(run: str) -> list[Decimal]:
    """The values of a run of digits, with a point or a comma as its decimal mark."""
    matches = filter(None, (notation.fullmatch(run) for notation in _NOTATIONS))
    return [
        Decimal(re.sub(r"\D", "", whole) + f".{fraction or ''}{exponent or ''}")
        for whole, fraction, exponent in (match.groups() for match in matches)
    ]
