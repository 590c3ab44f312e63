"""The Python library: types as schemas, retries, the log, and what a type checker sees."""

import dataclasses
import datetime
import inspect
import re
import subprocess
import sys
from typing import Annotated, Literal

import pytest
from pydantic import AliasChoices, AliasPath, BaseModel, Field, field_validator, model_validator
from support import ROOT, Result, block, parse, spark, split
from typing_extensions import TypedDict

import spark_cli
from spark_cli import ExtractError, Log, Parser, Record, Reset, SparkError, current, extract, stream
from spark_cli.typed import ParserOptions


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int


class Catfish(BaseModel):
    kind: Literal["catfish"]
    fins: int


@dataclasses.dataclass
class Point:
    x: int


class Row(TypedDict):
    x: int


class Visit(BaseModel):
    day: datetime.date
    guests: list[str]
    paid: bool = False

    @model_validator(mode="before")
    @classmethod
    def split_guests(cls, data):
        return {**data, "guests": data["guests"].split(",")}

    @field_validator("guests")
    @classmethod
    def only_invited(cls, guests, info):
        assert not info.context or set(guests) <= info.context, "not invited"
        return guests


VISIT = '{"day": "2030-01-02", "guests": "a,b"}'


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        (Point, '{"x": 1}', Point(1)),
        (list[Point], '[{"x": "1"}]', Point(1)),
        (Row, '{"rows": [{"x": 1}]}', {"x": 1}),
        (Cat | Catfish, '{"kind": "Catfish", "fins": "2"}', Catfish(kind="catfish", fins=2)),
    ],
)
def test_any_type_that_pydantic_takes_is_a_schema(schema, text, value):
    assert extract(text, schema=schema) == [value]


def test_a_list_type_opens_lists_in_a_block_too():
    assert parse(block('[{"x": 1}]', '{"x": 2}'), schema=list[Point]).records == [
        {"x": 1},
        {"x": 2},
    ]


def test_extract_raises_with_all_that_there_was():
    with pytest.raises(ExtractError, match="line 1: /x") as raised:
        extract('[{"x": 1}, {"x": "y"}, {"x": 3}]', schema=Point)
    error = raised.value
    assert (error.records, error.problems[0].data, error.end.exit_code) == (
        [Point(1), Point(3)],
        {"x": "y"},
        1,
    )
    assert isinstance(error, SparkError)


def test_pydantics_verdict_decides_and_gets_the_context():
    assert extract(VISIT, schema=Visit, context={"a", "b"}) == [Visit.model_validate_json(VISIT)]
    with pytest.raises(ExtractError, match="not invited"):
        extract(VISIT, schema=Visit, context={"a"})


def test_the_validated_form_can_be_the_record():
    expected = [{"day": "2030-01-02", "guests": ["a", "b"], "paid": False}]
    assert parse(VISIT, extract=True, schema=Visit, validated=True).records == expected
    assert spark(
        "extract",
        "--validated",
        "--schema",
        f"{ROOT}/samples/provinces.py:City",
        input='{"on_coast": "yes", "name": "A", "x": 1}',
    ).records == [{"name": "A", "on_coast": True}]
    assert "Pydantic" in spark("extract", "--validated", "--schema", "a").stderr


def partials(text, schema):
    return Result(list(stream(split(text, 1), schema=schema, extract=True, partial=True))).partials


def test_a_partial_value_honours_every_alias_and_is_like_a_mapping():
    class Order(BaseModel):
        a: int = Field(validation_alias=AliasChoices("A", "alpha"))
        b: int = Field(validation_alias=AliasPath("deep", 1))
        items: int = Field(alias="count", serialization_alias="n")

    value = partials('{"alpha": 1, "deep": [0, 2], "count": 3, ', Order)[-1].value
    assert dict(value) == {"a": 1, "b": 2, "items": 3} and value.items == 3
    assert list(value) == ["a", "b", "items"] and "a" in value and "alpha" not in value


@pytest.mark.parametrize(
    "union", [Cat | Catfish, Annotated[Cat | Catfish, Field(discriminator="kind")]]
)
def test_a_union_takes_its_shape_once_the_discriminator_is_whole(union):
    *before, last = partials('{"kind": "catfish"', union)
    assert all(type(each.value) is dict and each.data.keys() <= {"kind"} for each in before)
    assert (last.value.fins, last.data) == (None, {"kind": "catfish", "fins": None})


def test_an_iterator_that_raises_gives_what_was_held_and_an_end():
    def chunks():
        yield from (None, 'It is {"x": 1}')
        raise TimeoutError

    events = []
    with pytest.raises(TimeoutError):
        events += stream(chunks(), extract=True)
    assert (Result(events).records, events[-1].cause) == ([{"x": 1}], "broken")


def test_finish_can_say_how_plain_text_ended():
    parser = Parser(raw=True)
    parser.feed(block("{}"))
    end = parser.finish(cause="length")[-1]
    assert (end.status, end.cause, end.error) == (
        "partial",
        "length",
        "the reply reached its token limit",
    )


@pytest.mark.parametrize("chunks", [[7], ["Hi there", {"choices": []}]])
def test_a_chunk_of_the_wrong_kind_is_named(chunks):
    with pytest.raises(SparkError, match="chunk"):
        list(stream(chunks))


@pytest.mark.parametrize("options", [{"key": "x"}, {"unique": True}])
def test_a_retry_doubles_no_record(options):
    cut, whole = '[{"x": 1}, {"x', '[{"x": 1}, {"x": 2}]'
    assert extract([cut, Reset(), whole], schema=Point, **options) == [Point(1), Point(2)]
    earlier = list(stream(cut, extract=True, **options))
    assert extract(whole, schema=Point, take_up=earlier, **options) == [Point(2)]


def test_next_input_finishes_the_one_before():
    parser = Parser(raw=True)
    parser.feed('```spark\n{"x": 1}')
    parser.next_input()
    result = Result(parser.feed(block('{"x": 2}')) + parser.finish())
    assert (result.records, len(result.ends)) == ([{"x": 1}, {"x": 2}], 2)


def test_ids_the_current_view_and_the_log(tmp_path):
    text = block('{"x": 1}', '{"x": 2, "id": 7}', '{"x": 1, "y": 0}')
    events = list(stream(text, raw=True, key="x"))
    assert [(record.id, record.revises) for record in current(events)] == [(3, 1), (2, None)]
    assert {record.id for record in parse(text, raw=True).of(Record)} == {None}
    with Log(tmp_path / "log", "t") as log:
        log.append(events)
        assert log.current() == current(events)
        with pytest.raises(SparkError, match="already writing"):
            Log(tmp_path / "log", "t")
    assert spark("current", "--turn", "t", tmp_path / "log").records == [
        r.data for r in current(events)
    ]


def test_frames_and_instructions_are_those_of_the_command():
    frames = b"".join(event.sse() for event in stream(block("{}"), raw=True))
    assert frames == spark("parse", "--raw", "--output", "sse", input=block("{}")).stdout
    assert (
        spark_cli.instructions(schema="a", task="Go") + "\n"
        == spark("prompt", "--schema", "a", "Go").stdout.decode()
    )


def test_every_option_has_its_type():
    assert {*ParserOptions.__annotations__, "schema"} == set(inspect.signature(Parser).parameters)


PROGRAM = """
from dataclasses import dataclass
from pydantic import RootModel
import spark_cli

@dataclass
class Dog:
    name: str

@dataclass
class Cat:
    lives: int

reveal_type(spark_cli.extract("", schema=Dog))  # list[Dog]
reveal_type(spark_cli.extract("", schema=list[Dog]))  # list[Dog]
reveal_type(spark_cli.extract("", schema=RootModel[list[Dog]]))  # list[Dog]
reveal_type(spark_cli.extract("", schema=list[str]))  # list[str]
reveal_type(spark_cli.extract("", schema=Dog | Cat))  # list[Dog | Cat]
reveal_type(spark_cli.extract("", schema="name"))  # list[dict[str, Any]]
reveal_type(spark_cli.ask(str.upper, "", schema=Dog, verbatim="name"))  # list[Dog]
reveal_type(spark_cli.ask(str.upper, "", "", schema="name"))  # list[dict[str, Any]]
reveal_type(spark_cli.current(spark_cli.Parser(schema=Dog).feed(b""))[0].value)  # Dog
for event in spark_cli.stream(["", None], schema=Dog, extract=True):
    if event.event == "record":
        reveal_type(event.value.name)  # str
        reveal_type(event.revises)  # int | None
        event.value.age  # error
    elif event.event == "end" and event.cause == "lenght":  # error
        pass

async def main(bare: spark_cli.Record, parser: spark_cli.Parser) -> None:
    reveal_type(await spark_cli.aask(str.upper, "", schema=list[Dog]))  # list[Dog]
    await spark_cli.astream([]).aclose()
    async for event in spark_cli.astream([], schema=Dog):
        if isinstance(event, spark_cli.Record):
            reveal_type(event.value)  # Dog

spark_cli.stream("", partal=True)  # error
spark_cli.stream("", from_="opnai")  # error
spark_cli.Parser(strict="yes")  # error
spark_cli.Parser().finish(cause="tired")  # error
"""


def test_mypy_reveals_the_types_and_catches_the_mistakes(tmp_path):
    (tmp_path / "user.py").write_text(PROGRAM)
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--follow-imports=silent",
        tmp_path / "user.py",
    ]
    report = subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stdout
    found = {int(line): "error" for line in re.findall(r"user.py:(\d+): error", report)}
    for line, name in re.findall(r'user.py:(\d+): note: Revealed type is "(.*)"', report):
        found.setdefault(int(line), re.sub(r"\b(user|builtins)\.", "", name))
    lines = enumerate(PROGRAM.splitlines(), 1)
    assert found == {number: line.partition("# ")[2] for number, line in lines if "# " in line}, (
        report
    )
