"""`extract --field`: a table with one reply in each row."""

import csv
import io
import json
import random
import re
import select
from pathlib import Path

import pytest
import wild
from support import SAMPLES, feed, in_process, needs_corpus, rows, spark, split, start
from terminal import Terminal
from test_envelopes import chunk, lines, sse

from spark_cli.reading.text import Text
from spark_cli.sinks.header import Header
from spark_cli.tables.reader import Tables

ROWS = [
    {"id": "007", "note": 'a; "b",\tc', "reply": 'So:\n```json\n{"a": 1, "b": [2]}\n```'},
    {"id": "12345678901234567890", "note": "Müller\n출구", "reply": '[{"a": 2}, {"a": 3}]'},
]
RECORDS = [
    {"id": ROWS[at]["id"], "note": ROWS[at]["note"], **fields}
    for at, fields in [(0, {"a": 1, "b": [2]}), (1, {"a": 2}), (1, {"a": 3})]
]
A = '{"a": 1}'


def as_csv(table, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows([table[0], *map(dict.values, table)])
    return text.getvalue()


FORMS = {
    "lines": lines(*ROWS),
    "lines as Windows saves them": "\ufeff" + lines(ROWS[0], {}, ROWS[1]).replace("\n", "\r\n\r\n"),
    "list": json.dumps(ROWS),
    "indented list": json.dumps(ROWS, indent=2, ensure_ascii=False),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "commas": as_csv(ROWS),
    "semicolons": "\ufeffsep=;\r\n" + as_csv(ROWS, delimiter=";") + ";;\r\n\r\n",
    "the delimiter that Excel is told": "sep=|\n" + as_csv(ROWS, delimiter="|"),
    "joined lines, each with a BOM": "".join("\ufeff" + lines(row) for row in ROWS),
    "tabs": as_csv(ROWS, delimiter="\t", lineterminator="\n").rstrip(),
    "old Mac": as_csv(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "a title": 'Replies, 5" wide,,\n\n' + as_csv(ROWS).replace("reply", " REPLY ", 1),
    "a title that is the field's name": "Reply,,\n,,\n" + as_csv(ROWS),
    "a title as wide as the table": "Exported,by script,2024-01-31\n\n" + as_csv(ROWS),
    "a comment with a comma": "# Replies\n# exported, by script\n" + as_csv(ROWS),
    "joined files that name the delimiter": "".join("sep=,\n" + as_csv([row]) for row in ROWS),
    "a title of two rows": "Name,Ada\nTeam,Sales\n\n" + as_csv(ROWS),
    "joined files": as_csv(ROWS[:1]) + "\ufeff" + as_csv(ROWS[1:]),
    "an empty margin": "".join(as_csv([{"": "", **row} for row in ROWS])),
}


@pytest.fixture
def extract(capfdbinary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, *flags, field="reply"):
        Path("t").write_bytes(table if isinstance(table, bytes) else table.encode())
        return in_process(capfdbinary, "extract", "--field", field, "t", *flags)

    return run


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_records(extract, form):
    done = extract(FORMS[form])
    assert (done.stdout, done.code) == (extract(FORMS["lines"]).stdout, 0)
    assert [list(record.items()) for record in done.records] == [[*r.items()] for r in RECORDS]
    assert done.stderr == "t: completed: 2 rows, 3 records, 0 malformed\n"


@pytest.mark.parametrize("form", FORMS)
def test_chunks_do_not_matter(form):
    def read(size):
        tables = Tables(["reply"], None, Header(), 1)
        return list(tables.rows(split(FORMS[form].encode(), size), "t", True))

    assert read(1) == read(7) == read(None)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_any_cells_read_as_the_csv_module_wrote_them(delimiter):
    rng = random.Random(0)
    marks = ["a", "é", " ", ",", ";", "\t", '"', "\n", "\r\n", "\x1c", "\u2028", "\\", "0", "{"]
    table = [
        {name: "x".join(rng.choices(marks, k=rng.randrange(4))) for name in ("a", "reply")}
        | {"n": str(n)}
        for n in range(500)
    ]
    data = split(as_csv(table, delimiter=delimiter).encode(), 50)
    assert [
        row.cells for row in Tables(["reply"], None, Header(), 1).rows(data, "t", True)
    ] == table


@needs_corpus
@pytest.mark.parametrize("form", [lambda table: lines(*table), as_csv], ids=["lines", "csv"])
def test_each_real_reply_gives_what_it_would_alone(extract, form):
    replies = [each["text"] for each in wild.replies("tasks")]
    done = extract(
        form([{"#": str(n), "reply": each} for n, each in enumerate(replies)]), "--rejects", "r"
    )
    alone = [feed([each], extract=True) for each in replies]
    assert done.records == [
        {"#": str(n), **r}
        for n, each in enumerate(alone)
        for r in each.records
        if not each.end.exit_code
    ]
    assert [int(row["#"]) for row in rows("r")] == [
        n for n, e in enumerate(alone) if e.end.exit_code
    ]
    assert len(done.stderr.splitlines()) < 50


@pytest.mark.parametrize("output", ["records", "csv"])
def test_numbers_in_columns_keep_their_digits(extract, output):
    numbers = ["12345678901234567890", "1.10", "0.12345678901234567890123", "1E5", "1e999"]
    row = "".join(f'"n{at}":{n},' for at, n in enumerate(numbers))
    done = extract(f'{{{row}"gone":NaN,"reply":{json.dumps(A)}}}', "--output", output)
    expected = {"records": f'{{{row}"gone":null,"a":1}}\n', "csv": f"{','.join(numbers)},,1\r\n"}
    assert done.stdout.decode().endswith(expected[output]) and done.code == 0


@pytest.mark.parametrize("comma", [", ", ",\n"])
def test_what_python_writes_for_nan_and_infinity_costs_no_row(extract, comma):
    table = [{"n": n, "reply": A} for n in (float("nan"), 1, [float("-inf")], float("nan"))]
    done = extract(f"[{comma.join(map(json.dumps, table))}]")
    assert ([record["n"] for record in done.records], done.code) == ([None, 1, [-1e999], None], 0)


def test_damage_in_a_list_on_one_line_says_what_it_cost(extract):
    done = extract(f'[{good(1)}, {{"n": 007, "reply": "{{}}"}}, {good(3)}]')
    assert done.code == 4 and "the rows after it on its line are lost too" in done.stderr


def test_a_short_row_gets_empty_cells_and_one_warning(extract):
    done = extract(f"reply,gold\n{A}\n{A}\n", "-q")
    assert (done.records, done.code) == ([{"gold": "", "a": 1}] * 2, 0)
    assert (
        done.stderr.startswith("t:2: warning: this row has too few")
        and done.stderr.count("\n") == 1
    )


def test_each_row_may_bring_a_new_column(extract):
    done = extract(
        lines(*({f"k{n}": n, "reply": '{"a": 1, "k1100": 0}'} for n in range(1200))), "-q"
    )
    assert done.records[1100] == {"k1100": 1100, "a": 1, "_k1100": 0}
    assert done.stderr.count("\n") == 2 and "the model's k1100 as _k1100" in done.stderr


@pytest.mark.parametrize("form", [as_csv, lambda table: lines(*table)], ids=["csv", "lines"])
def test_no_formula_runs_whether_a_column_or_a_model_gave_it(extract, form):
    table = [{"=phone": "+49 30", "n": "-1.50", "reply": '{"a": "=1+1", "b": "-1.50", "c": "x;y"}'}]
    assert extract(form(table), "--output", "csv").stdout == (
        b"'=phone,n,a,b,c\r\n'+49 30,-1.50,'=1+1,-1.50,\"x;y\"\r\n"
    )
    assert extract(form(table)).records[0]["=phone"] == "+49 30"


def test_a_csv_header_has_every_column_and_then_the_schemas_fields(extract):
    table = lines({"id": 1, "reply": A}, {"id": 2, "late": 3, "reply": A})
    flags = ("--output", "csv", "--schema", '{"properties": {"a": {}, "b": {}}}')
    assert extract(table, *flags).stdout == b"id,late,a,b\r\n1,,1,\r\n2,3,1,\r\n"
    assert extract("a,reply\n", *flags, "-H").stdout == b"a,_a,b,_file\r\n"


def test_columns_with_no_name_or_the_same_name_are_kept(extract):
    done = extract(f",x,x,reply\n0,1,2,{A}\n")
    assert done.records == [{"column_1": "0", "x": "1", "x_3": "2", "a": 1}]


def test_one_column_needs_no_quotes_and_spaces_may_follow_the_commas(extract):
    assert extract('reply\n{"a": 1, "b": 2}\n').records == [{"a": 1, "b": 2}]
    assert extract('id, reply\n7, "{""a"": 1, ""b"": 2}"\n').records == [
        {"id": "7", "a": 1, "b": 2}
    ]


def test_a_cell_may_be_longer_than_the_csv_modules_own_limit(extract):
    done = extract(as_csv([{"n": 1, "reply": json.dumps({"a": "x" * 300_000})}]))
    assert len(done.records[0]["a"]) == 300_000


def test_a_path_leaves_out_only_the_reply(extract):
    chat = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": A}]
    done = extract(lines({"messages": chat}), field="messages.-1.content")
    assert done.records == [{"messages": [chat[0], {"role": "assistant"}], "a": 1}]
    in_cell = as_csv([{"n": "1", "messages": json.dumps(chat)}])
    assert extract(in_cell, field="messages.-1.content").records[0]["a"] == 1
    assert extract(lines({"x.y": A, "x": {"y": "no"}}), field="x.y").records[0]["a"] == 1
    whole_chat = extract(lines({"messages": chat}), field="messages")
    assert (whole_chat.records, whole_chat.code) == ([], 4)
    assert "try --field messages.-1.content" in whole_chat.stderr


def test_the_field_may_be_a_providers_body(extract):
    body = {"_id": 1, "choices": [{"message": {"content": A}, "finish_reason": "stop"}]}
    cut = sse(chunk("length", content=A))
    bodies = [body, json.dumps({"choices": body["choices"]}), cut, {"a": 1}]
    done = extract(lines(*({"reply": each} for each in bodies)))
    assert (done.records, done.code) == ([{"a": 1}] * 4, 3)
    assert "1 of 4 rows failed: row 3" in done.stderr


def test_a_body_with_a_role_is_read_whole_and_no_path_hides_its_limit(extract):
    content = [{"type": "text", "text": A}]
    body = {"id": "m", "type": "message", "role": "assistant", "content": content}
    table = [
        {"n": why, "reply": {**body, "stop_reason": why}} for why in ("end_turn", "max_tokens")
    ]
    as_text = as_csv([{**row, "reply": json.dumps(row["reply"])} for row in table])
    for form in (lines(*table), as_text):
        for field in ("reply", "reply.content.0.text"):
            done = extract(form, "--one", field=field)
            assert (done.records[0]["a"], done.code) == (1, 3)
            assert done.records[1]["_error"] == "the reply reached its token limit"


def good(n):
    return json.dumps({"n": str(n), "reply": A})


@pytest.mark.parametrize(
    ("table", "bad"),
    [
        (f"{good(1)}\n%s\n{good(3)}", '{"n": "2", "reply": "{'),
        (f"{good(1)}\n%s\n{good(3)}", '{"n": "2", "reply":'),
        (f"{good(1)}\n%s\n{good(3)}", "Traceback (most recent call last):"),
        (f"{good(1)}\n%s\n{good(3)}", "[1]"),
        (f"%s\n{good(1)}\n{good(3)}", '"0", "reply": "x"}'),
        (f"[\n {good(1)},\n %s,\n {good(3)}\n]", '{"n": 2 "reply": "x"}'),
        (f"[{good(1)}, {good(3)}, %s", '{"n": 4, "rep'),
        (f'n,reply\n1,{A}\n%s\n3,"{{""a"": 1}}"\n', '2,"So:\nit is cut'),
        (f"n,reply\n1,{A}\n%s\n3,{A}\n", '2,{"a": 1, "b": 2}'),
    ],
)
def test_a_damaged_row_fails_only_itself(extract, table, bad):
    done = extract(table % bad, "--rejects", "r")
    assert (done.records, done.code) == ([{"n": "1", "a": 1}, {"n": "3", "a": 1}], 4)
    (reject,) = rows("r")
    assert (reject["_row"], reject["_file"]) == (bad, "t")
    assert f"on line {reject['_line']} is damaged" in reject["_error"]


def test_a_row_with_too_many_cells_and_no_quote_takes_no_other_along(extract):
    done = extract("n,reply,note\n1,a,b,c\n2,{a: 1}\n", "--one")
    assert done.records[1] == {"n": "2", "note": "", "a": 1}


def test_a_column_with_no_name_keeps_its_place_in_a_sheet(extract):
    done = extract(f",id,reply,,\n0,7,{A},,\n", "--output", "csv")
    assert done.stdout == b"column_1,id,a\r\n0,7,1\r\n"


def test_a_body_that_was_stored_in_part_is_no_answer(extract):
    done = extract(lines({"reply": {"content": [{"text": A}], "stop_reason": "max_tokens"}}))
    assert not done.records and "try --field reply.content" in done.stderr


def test_rows_with_too_many_cells_fail_one_by_one(extract):
    done = extract(f'n,reply\n1,"a\n2,b",c\n3,d,e\n4,{A}\n', "--rejects", "r")
    assert done.records == [{"n": "4", "a": 1}]
    assert [row["_row"] for row in rows("r")] == ['1,"a\n2,b",c', "3,d,e"]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ('{n},"{{\\"a\\": {n}}}"', 'escaped as \\"'),
        ('{n},"So, well:\n{{\\"a\\": {n},\n\\"b\\": 1}}"', 'escaped as \\"'),
        ('{n},"say {n}', "quote"),
        ('{n},"say "{n}" now"', "quote"),
    ],
)
def test_each_of_many_damaged_rows_is_a_reject(extract, row, words):
    table = [row.format(n=n) for n in range(3000)]
    extract("n,reply\n" + "\n".join(table), "--rejects", "r")
    assert [each["_row"] for each in rows("r")] == table and words in rows("r")[0]["_error"]


@pytest.mark.parametrize(
    "table",
    [
        ['1\t"Up\tx', "2\ty\tz", '3\t5 ft 2"\tx'],
        ['1\t"Up\tx', '2\ty = ""\tz', '3\t5 ft 2"\tx'],
        ['1\t"Up\tx', '2\t2"'],
        ['1\t"Up\t2"'],
    ],
)
def test_a_quote_in_a_tsv_that_may_be_text_merges_no_rows(extract, table):
    done = extract("\n".join(["n\tnote\treply", *table, f"4\t\t{A}"]), "--rejects", "r")
    assert (done.records, done.code) == ([{"n": "4", "note": "", "a": 1}], 4)
    assert [each["_row"] for each in rows("r")] == table
    assert "ambiguous whether the quote on line 2 is text" in done.stderr


@pytest.mark.parametrize("cell", ['{"k": ""}', 'def f(): """Doc"""'])
def test_two_quotes_in_unquoted_text_do_not_show_that_a_tsv_uses_quotes(extract, cell):
    done = extract(f'note\treply\n{cell}\t{A}\nx\t"Up\ny\t5 ft 2"\n')
    assert (done.records, done.code) == ([{"note": cell, "a": 1}], 4)
    assert "2 of 3 rows failed" in done.stderr and "ambiguous" in done.stderr


def test_a_quoted_cell_of_a_tsv_may_be_json_that_is_indented_with_tabs(extract):
    done = extract(as_csv([{"n": "1", "reply": '{\n\t"a": 1\n}', "m": "2"}], delimiter="\t"))
    assert (done.records, done.code) == ([{"n": "1", "m": "2", "a": 1}], 0)


def test_a_header_with_one_name_is_no_title_above_a_row_as_wide(extract):
    done = extract(f",reply\n0,reply\n1,{A}\n", "--one")
    assert [record["column_1"] for record in done.records] == ["0", "1"]


def test_the_buffer_stays_small_however_many_rows_are_torn(monkeypatch):
    sizes, rewind = [], Text.rewind
    monkeypatch.setattr(Text, "rewind", lambda *a: (rewind(*a), sizes.append(len(a[0].window))))
    data = split(('{"reply": "' + "cut " * 50 + "\n").encode() * 2000, 1 << 16)
    assert len(list(Tables(["reply"], None, Header(), 1).rows(data, "t", True))) == 2000
    assert max(sizes) < 1 << 17


def test_a_line_past_the_limit_fails_only_itself(extract):
    long = json.dumps({"reply": A, "more": [{"a": 1}] * 1_700_000})
    for table in (f"{long}\n{good(1)}", f"{good(1)}\n{long}"):
        done = extract(table)
        assert done.records == [{"n": "1", "a": 1}] and "larger than 16 MiB" in done.stderr


def test_rejects_have_the_whole_row_and_the_summary_counts_causes(extract):
    failed = [{"n": 2}, {"n": 3, "reply": None}, {"n": 4, "reply": "No."}, {"reply": '{"a": "x"}'}]
    done = extract(lines({"reply": A}, *failed), "--rejects", "r", "--schema", "a int", "-q")
    assert (done.records, done.code) == ([{"a": 1}], 4)
    assert [{k: v for k, v in row.items() if k != "_error"} for row in rows("r")] == failed
    assert rows("r")[1]["_error"] == "the field reply is null"
    assert done.stderr.endswith("by cause: 2 empty, 1 with no answer, 1 invalid\n")
    assert extract(lines({"reply": A}), "--rejects", "r").code == 0 and rows("r") == []


def test_rejects_name_a_reply_that_is_no_row(tmp_path):
    (tmp_path / "a").write_text("No.")
    batch = SAMPLES / "batch-results.jsonl"
    spark("extract", "--rejects", "r", "a", batch, "gone", SAMPLES / "dogs.txt", cwd=tmp_path)
    first, second, third = rows(tmp_path / "r")
    assert (first["_file"], first["_reply"], "_turn" in first) == ("a", "No.", False)
    assert (second["_turn"], second["_error"]) == ("r3", "The request expired.")
    assert third["_file"] == "gone" and "No such file" in third["_error"]


def test_a_models_field_never_replaces_a_column(extract):
    table = lines({"a": 0, "reply": A}, {"reply": A}, {"_a": 0, "reply": '{"a": 1, "reply": 2}'})
    done = extract(table, "--strict", "--schema", "a int")
    assert done.records == [{"a": 0, "_a": 1}, {"_a": 1}, {"_a": 0, "__a": 1, "reply": 2}]
    assert (done.stderr.count("the model's a as _a"), done.code) == (1, 0)
    late = extract(lines({"reply": A}, {"a": 0, "reply": A}), "-q")
    assert "a later row has the column a" in late.stderr


def test_other_flags_see_only_the_models_fields(extract):
    twice = lines(*[{"k": n, "reply": f"{A}\n{A}"} for n in (1, 2)])
    for flag in ("--unique", "--one"):
        assert extract(twice, flag).records == [{"k": 1, "a": 1}, {"k": 2, "a": 1}]
    assert extract(twice, "--key", "a").records[1] == {"k": 2, "_id": 1, "a": 1}
    closed = '{"properties": {"a": {}}, "additionalProperties": false}'
    assert extract(twice, "--schema", closed).code == 0
    table = lines({"k": 1, "reply": '{"x": [{"a": 0}]}\nNo, wait:\n{"x": [{"a": 1}]}'})
    assert extract(table, "--items", "x", "--last").records == [{"k": 1, "a": 1}]


@pytest.mark.parametrize("flags", [[], ["--chunk-size", "3"]])
def test_labels_follow_the_fields_with_or_without_the_fast_path(extract, flags):
    table = lines({"_file": "x", "reply": A}, {"_file": "y", "reply": '{"_turn": 0}'})
    assert extract(table, "-H", "--with-turn", *flags).records == [
        {"_file": "x", "a": 1, "__file": "t", "_turn": "1"},
        {"_file": "y", "__turn": 0, "__file": "t", "_turn": "2"},
    ]


def test_events_and_the_log_have_a_turn_for_each_row(extract, capfdbinary):
    events = extract(FORMS["commas"], "--output", "events", "--log", "log").records
    assert [e["event"] for e in events] == "start prose record end start record record end".split()
    assert [e["row"] for e in events if "row" in e] == [1, 2]
    assert in_process(capfdbinary, "current", "log").records == RECORDS
    assert b"12345678901234567890" in extract(FORMS["commas"], "--output", "table").stdout


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-be"])
def test_another_encoding_is_refused_until_it_is_named(extract, encoding):
    table = f"name,reply\nMüller,{A}\n".encode(encoding)
    refused = extract(table)
    assert (refused.code, refused.stdout) == (2, b"") and "--encoding" in refused.stderr
    assert extract(table, "--encoding", encoding).records == [{"name": "Müller", "a": 1}]
    reply = '```spark\n{"a": "é"}\n```'.encode(encoding)
    assert spark("parse", "--raw", "--encoding", encoding, input=reply).records == [{"a": "é"}]


@pytest.mark.parametrize(
    ("table", "flags", "words"),
    [
        (lines({"id": 1}, {"text": A}), [], "no row has the field reply; the columns are id, text"),
        ("Title\nid;text\n1;x\n", [], "no row has the field reply; the columns are id, text"),
        ("id,body,kind\n1,x,image\n2,y,reply\n3,z,image\n", [], "the columns are id, body, kind"),
        ('id,type,body\n1,x,"a\nb"\n2,reply,hello\n3,x,y\n', [], "columns are id, type, body"),
        ('who,body\nAda,"a\n\nreply\nb"\nBo,c\n', [], "the columns are who, body"),
        ("who,kind\r\r\nBo,image\r\r\nAda,reply\r\r\n", [], "the columns are who, kind"),
        ("id,kind,note\n1\n\n2,reply,x\n", [], "the columns are id, kind, note"),
        ("who,kind\nBo,5 pears\nAda,reply\n", [], "the columns are who, kind"),
        (",kind\n0,reply\n1,image\n", [], "the columns are kind"),
        ("id;body\n1;hello\n2;call, reply, or mail\n", [], "the columns are id, body"),
        ("who,how\nBo,call;reply;mail\n", [], "the columns are who, how"),
        ('id,body\n1,hello\n2,"call; reply; mail"\n', [], "the columns are id, body"),
        ("id,kind,,\n1,image,,\n2,reply,hello,x\n", [], "the columns are id, kind"),
        ("id,kind,body\n1,image,a\n\nA2,reply,hello\n", [], "the columns are id, kind, body"),
        ("id,kind,body\n2,reply,hello, world\n", [], "the columns are id, kind, body"),
        ("id,kind,2024\nK-1,image,x\nK-2,reply,y\n", [], "the columns are id, kind, 2024"),
        ("id,kind,2024\nK-1,reply,x\n", [], "the columns are id, kind, 2024"),
        ("id,kind,\nK-1,reply,note\n", [], "the columns are id, kind"),
        ("0,1,2\nK-1,reply,x\nK-2,image,y\n", [], "the columns are 0, 1, 2"),
        ("id,kind,\nK-1,image,\nK-2,reply,note\n", [], "the columns are id, kind"),
        ("id,kind,\nK-1,image,x\nK-2,reply,y\n", [], "the columns are id, kind"),
        ("id,kind,body\nK-1,image,x\nK-2,reply,so, hi\n", [], "the columns are id, kind, body"),
        ("kind\nreply\nimage\n", [], "the columns are kind"),
        pytest.param("a, b; " * 400_000, [], "first line is over 1 MiB", id="one long line"),
        ("who,kind\nAda,reply\nBo,image\n", [], "the columns are who, kind"),
        (lines({"id": {"0": 1}, "reply": {"0": A}}), [], 'orient="records"'),
        (lines({"data": ROWS}), [], """jq -c '."data"[]'"""),
        ("", ["--rejects", "-"], "needs a file"),
        (b"PK\x03\x04\xff", [], "workbook or a zip file; convert it, as with: in2csv -I t"),
        (b"PAR1\x15\xff", [], "Parquet file; convert it, as with: duckdb"),
        (lines({"_id": 1, "reply": A}), ["--key", "a"], "the table has such a column"),
        ("", ["--field", "b"], "one --field"),
        ("", ["--partial"], "already whole"),
        ("", ["--turn", "x"], "each row is a turn"),
        ("", ["--save", "x"], "no place for the columns"),
        ("", ["--prose", "x"], "would run together"),
        ("", ["--rejects", "t"], "also an input"),
        ("", ["--encoding", "hex"], "--encoding takes a name"),
    ],
)
def test_a_wrong_call_is_exit_2_and_says_why(extract, table, flags, words):
    done = extract(table, *flags)
    assert (done.code, done.stdout, done.stderr.count("\n")) == (2, b"", 1)
    assert words in done.stderr


def test_a_table_with_no_rows_is_fine_but_a_blank_input_is_not(extract):
    assert [extract(table).code for table in ("[]", "id,reply\n", " \n")] == [0, 0, 4]


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        (f"{good(1)}\n", []),
        (f"[{good(1)},", []),
        (f"n,reply\n1,{A}\n", ["--output", "csv", "--schema", "a int"]),
    ],
)
def test_a_row_comes_out_before_the_next_is_read(table, flags):
    with start("extract", "--field", "reply", *flags) as child:
        child.stdin.write(table.encode())
        assert select.select([child.stdout], [], [], 60)[0] and b"1" in child.stdout.read(100)


def test_a_batch_shows_no_prose_and_few_problems():
    message = {"content": "Some words.\n{'a': 1}"}
    response = {
        "status_code": 200,
        "body": {"choices": [{"message": message, "finish_reason": "stop"}]},
    }
    done = spark(
        "extract", input=lines(*({"custom_id": str(n), "response": response} for n in range(99)))
    )
    assert "words" not in done.stderr and len(done.stderr.splitlines()) == 12
    assert done.stderr.endswith("99 turns, 99 records, 0 malformed, 99 repaired\n")


def test_a_terminal_gets_one_progress_bar(tmp_path):
    (tmp_path / "t").write_text(lines(*[{"reply": "Some words.\n{'a': 1}"}] * 100_000))
    with Terminal(f"exec spark extract --field reply {tmp_path}/t >/dev/null") as terminal:
        terminal.wait_for(" left, ")
        assert len(re.findall(r"[━·]{10} \d+% [\d,]+ rows, \d:\d\d:\d\d left", terminal.text)) == 1
        assert "words" not in terminal.text
