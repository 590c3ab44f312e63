"""`--verbatim`: what counts as being in a text."""

import json
import random

import pytest

import spark_cli
from spark_cli.asking.verbatim import Evidence

FOUND = [
    ("Corner Bakery", "CORNER\n  BAKERY, Ltd"),
    ("O'Neil & Sons", "O’Neil & Sons"),
    ("Coca-Cola Zero", "Coca Cola® Zero"),
    ("Acme", "Acme™ tools"),
    ("Bakery", "CornerBakery"),
    ("notebook", "note-\nbook"),
    ("Straße", "STRASSE"),
    ("Istanbul", "İSTANBUL"),
    ("café", "cafe\u0301"),
    ("ABC123", "ＡＢＣ１２３"),
    ("カメラ", "新しいｶﾒﾗを買った"),
    ("山田", "昨日山田さんに会った"),
    ("iPhone", "新しいiPhoneを"),
    ("서울", "서울에서 만나요"),
    ("กรุงเทพ", "ไปกรุงเทพวันนี้"),
    ("555-0100", "call (555) 0100"),
    ("99.90", "99,90 €"),
    ("?", "What?"),
    ("12.5", "Total 12.50"),
    ("$1299", "$1,299.00"),
    ("1299.50 €", "1 299,50 €"),
    ("45", "Tom,45,180"),
    ("5550100", "555-0100"),
    ("31/01/2000", "31.01.2000"),
    ("O'Brien", "Oʼbrien"),
    ("O'Brien", "O´Brien"),
    (20, "10%-20%"),
    (12.5, "١٢٫٥٠"),
    (-5, "-USD 5"),
    (1299, "1,299.00"),
    (1299.0, "1.299,00"),
    (1299.5, "1 299,50"),
    (1299.5, "1\u202f299,50 €"),
    (1299.5, "CHF 1'299.50"),
    (1234567, "12,34,567"),
    (99.9, "99,90"),
    (1200, "１，２００円"),
    (42, "٤٢"),
    (0.5, "a dose of .5 mg"),
    (500, "Rs.500"),
    (12, "It was 12."),
    (2, "1,2,3"),
    (180, "Tom,45,180"),
    (45, "45,180,Tom"),
    (12.5, "1,12.50"),
    (3, "2024-03-05"),
    (2000, "31.01.2000"),
    (20, "10-20"),
    (19, "COVID-19"),
    (100, "2 100"),
    (3.5, "Tea - 3.50"),
    (3.5, "Tea-----3.50"),
    (-5, "at −5 degrees"),
    (-5, "気温は-5度"),
    (-12.5, "refund -$12.50"),
    (-12.5, "($12.50)"),
    (-12.5, "12.50-"),
    (0.0015, "1.5e-3"),
    (10**30 + 1, str(10**30 + 1)),
]
NOT_FOUND = [
    ("Ann", "The annual report"),
    ("Tom", "to make"),
    ("Al", "Total"),
    ("cafe", "café"),
    ("Bakery Corner", "Corner Bakery"),
    ("Corner Bakry", "Corner Bakery"),
    ("C++", "C and Go"),
    ("$5", "€5"),
    ("123", "41234"),
    ("12.50", "1,250"),
    ("-5", "5"),
    ("$1,250", "$12.50"),
    ("1.25 mg", "12.5 mg"),
    ("1250", "12.50"),
    ("50", "12.50"),
    ("007", "7"),
    ("2024-1-11", "2024-11-1"),
    (-20, "10°-20°"),
    (-19, "COVID-19"),
    ("", "anything"),
    (" ", "a b"),
    ("?", "What."),
    (299, "1,299.00"),
    (1, "1,299.00"),
    (99, "99,90"),
    (9990, "99,90"),
    (12, "12.50"),
    (5, "a dose of .5 mg"),
    (125, "0.125"),
    (0, "100"),
    (5, "at -5 degrees"),
    (-5, "at 5 degrees"),
    (-20, "10-20"),
    (-10, "10-20"),
    (3, "three"),
    (0.12, "12%"),
    (10**30, str(10**30 + 1)),
]


@pytest.mark.parametrize(("value", "text"), FOUND)
def test_found(value, text):
    assert Evidence(text).has(value)


@pytest.mark.parametrize(("value", "text"), NOT_FOUND)
def test_not_found(value, text):
    assert not Evidence(text).has(value)


def test_any_amount_is_found_in_any_notation_and_its_neighbour_is_not():
    rng = random.Random(0)
    for _ in range(500):
        cents = rng.randrange(10 ** rng.randrange(1, 12))
        group, point = rng.choice([",.", ".,", " ,", "'.", ("", "."), ("", ",")])
        written = f"{cents / 100:,.2f}".translate({ord(","): group, ord("."): point})
        evidence = Evidence(f"Total: {written} EUR")
        assert evidence.has(cents / 100) and not evidence.has((cents + 1) / 100), written


def test_no_text_is_an_error():
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices("0019.,.,' -e(٤²a\u0301", k=rng.randrange(12)))
        assert not Evidence(text).has(7) and not Evidence(text).has("z")


ORDER = {
    "properties": {
        "tags": {"type": "array", "items": {"type": "string"}},
        "paid": {"type": "boolean"},
        "a.b": {"type": "string"},
        "lines": {"type": "array", "items": {"properties": {"sku": {}, "count": {}}}},
        "more": {"type": "object"},
    }
}


def faults(record, *verbatim):
    try:
        spark_cli.ask(
            lambda _: json.dumps(record), "Go", "red 2", schema=ORDER, verbatim=verbatim, tries=1
        )
    except spark_cli.ExtractError as error:
        assert (error.records, error.problems[0].kind) == ([], "invalid")
        return error.problems[0].errors
    return []


def test_each_element_is_checked_and_null_passes():
    record = {"tags": ["red", "blue"], "lines": [{"sku": None}, {}, {"sku": "x", "count": 3}]}
    assert faults(record, "tags", "lines.sku") == [
        '/lines/2/sku: "x" is not in the text',
        '/tags/1: "blue" is not in the text',
    ]
    assert len(faults(record, "lines")) == 2 and len(faults(record, ".")) == 3
    assert faults(record, "more.anything") == [] and faults({"a.b": "x"}, "a.b")


@pytest.mark.parametrize("path", ["tag", "lines.name", "tags.x", "lines.", "", "paid"])
def test_a_path_that_could_check_nothing_is_refused(path):
    with pytest.raises(spark_cli.SparkError, match="`verbatim`"):
        faults({}, path)
