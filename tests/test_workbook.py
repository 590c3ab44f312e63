"""`--output xlsx`, read back with another library."""

import io
import json

import openpyxl
from support import in_process, spark
from terminal import Terminal

from spark_cli.sinks import workbook

TEXTS = [
    "=1+1",
    "007",
    "-1.50",
    "{=A1}",
    "http://localhost/",
    "<r><t>x</t></r>",
    " a\nb ",
    "출구🌿",
]


def sheets(done):
    return openpyxl.load_workbook(io.BytesIO(done.stdout)).worksheets


def test_text_stays_text_and_numbers_are_numbers():
    kept = [*TEXTS, 3, -2.5, 0.1 + 0.2, 1e20, 999_999_999_999_999, True, None]
    as_text = [10**15, 10**30, [1, "a"], {"b": None}]
    reply = json.dumps([{"=v": value, "n": 1} for value in kept + as_text])
    done = spark("extract", "-q", "--output", "xlsx", input=reply)
    (sheet,) = sheets(done)
    written = [json.dumps(value, separators=(",", ":")) for value in as_text]
    assert [cell.value for cell in sheet["A"]] == ["=v", *kept, *written]
    assert {cell.data_type for cell in sheet["A"][: len(TEXTS) + 1]} == {"s"}
    assert (sheet.freeze_panes, done.code, done.stderr) == ("A2", 0, "")


def test_columns_keep_their_values():
    table = '{"id": "007", "n": 1.10, "long": 0.12345678901234567890123, "reply": "{\\"a\\": 1}"}'
    done = spark("extract", "--field", "reply", "--output", "xlsx", input=table)
    assert [*sheets(done)[0].values][1] == ("007", 1.1, "0.12345678901234567890123", 1)


def test_no_records_give_a_sheet_with_the_schemas_header():
    done = spark("extract", "--schema", "a, b", "--output", "xlsx", input="[]")
    assert [*sheets(done)[0].values] == [("a", "b")]


def test_a_cell_that_is_cut_is_reported():
    reply = json.dumps({"a": "x" * 32_767, "b": "🌿" * 20_000})
    done = spark("extract", "-q", "--output", "xlsx", input=reply)
    assert [len(cell.value) for cell in sheets(done)[0][2]] == [32_767, 16_383]
    assert "1 cell cut short, starting with B2" in done.stderr
    assert done.code == 1 == spark("current", "--output", "xlsx", input=reply).code


def test_rows_go_on_in_another_sheet_and_lost_columns_are_reported(
    capfdbinary, monkeypatch, tmp_path
):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    monkeypatch.setattr(workbook, "MOST_COLUMNS", 1)
    (tmp_path / "a").write_text(json.dumps([{"a": n, "b": n} for n in range(3)]))
    done = in_process(capfdbinary, "extract", "-q", "--output", "xlsx", tmp_path / "a")
    assert [[*sheet.values] for sheet in sheets(done)] == [[("a",), (0,), (1,)], [("a",), (2,)]]
    assert "go on in Sheet2" in done.stderr and "lacks 1 column from b on" in done.stderr


def test_the_current_view_can_be_a_workbook():
    assert [*sheets(spark("current", "--output", "xlsx", input='{"a": 1}'))[0].values] == [
        ("a",),
        (1,),
    ]


def test_a_terminal_is_refused():
    with Terminal("spark extract --output xlsx samples/dogs.txt") as terminal:
        assert terminal.finish() == 2 and "> FILE.xlsx" in terminal.text
