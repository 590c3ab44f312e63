"""Scores `spark extract` beside other readers on real replies."""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import damage
import wild


def last_valid_value(text):
    """The simplest reader that does well: the last object or list that is valid JSON."""
    decoder, value, pos = json.JSONDecoder(), None, 0
    for opener in re.finditer(r"[{\[]", text):
        if opener.start() >= pos:
            with suppress(ValueError):
                value, pos = decoder.raw_decode(text, opener.start())
    return value


def peers():
    import json_repair
    import repairjson
    from langchain_core.utils.json import parse_json_markdown
    from llm.utils import extract_fenced_code_block

    return {
        "json_repair": json_repair.loads,
        "repairjson": repairjson.loads,
        "the last valid value": last_valid_value,
        "parse_json_markdown": parse_json_markdown,
        "llm -x": lambda text: json.loads(extract_fenced_code_block(text) or text),
    }


def as_reader(load):
    """A list gives its elements, as in `extract`. An error or a scalar is a failure."""

    def read(text):
        try:
            value = load(text)
        except (ValueError, RecursionError):
            value = None
        values = value if isinstance(value, list) else [value] if isinstance(value, dict) else []
        records = [each if isinstance(each, dict) else {"value": each} for each in values]
        return records, 0 if isinstance(value, dict | list) else 1

    return read


def brackets(folder):
    for setting in damage.SETTINGS:
        for layout, indent in (("one line", None), ("indented", 2)):
            found = damage.tally(10_000, setting, indent, seed=100)
            yield setting, layout, *(f"{found[n]} {n}" for n in ("exact", "reported", "silent"))


def score(folder):
    if not wild.replies():
        yield ("skipped: SPARK_CORPUS is not set",)
        return
    readers = {"spark extract": wild.extract, **{n: as_reader(f) for n, f in peers().items()}}
    for source in wild.SETS:
        for name, read in readers.items():
            found = wild.score(wild.replies(source), read)
            yield source, name, *(f"{count} {verdict}" for verdict, count in sorted(found.items()))
