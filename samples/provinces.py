"""Streams provinces.txt against a nested model. Also a schema: provinces.py:Province."""

from pathlib import Path

from pydantic import BaseModel

import spark_cli


class City(BaseModel):
    name: str
    on_coast: bool


class Province(BaseModel):
    province: str
    capital: City


if __name__ == "__main__":
    reply = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    chunks = (reply[at : at + 24] for at in range(0, len(reply), 24))
    for event in spark_cli.stream(chunks, schema=Province, items="provinces", partial=True):
        if isinstance(event, spark_cli.Partial):
            print("…", event.value.province, event.value.capital and event.value.capital.name)
        elif isinstance(event, spark_cli.Record):
            print(repr(event.value))
