"""Scores `spark extract` beside other readers on real replies, and times them in process."""

import json
import sys
import time
from collections import Counter
from pathlib import Path

from measure import ratios

sys.path.insert(0, str(Path(__file__).parents[1]))

import wild


def peers():
    import json_repair
    from langchain_core.utils.json import parse_json_markdown
    from llm.utils import extract_fenced_code_block

    return {
        "json_repair": json_repair.loads,
        "parse_json_markdown": parse_json_markdown,
        "llm -x": lambda text: json.loads(extract_fenced_code_block(text) or text),
    }


def as_reader(load):
    """A list gives its elements, as in `extract`. An error, a scalar or `[]` gives no record."""

    def read(text):
        try:
            value = load(text)
        except (ValueError, RecursionError):
            value = None
        values = value if isinstance(value, list) else [value] if isinstance(value, dict) else []
        return [each if isinstance(each, dict) else {"value": each} for each in values], bool(
            values
        )

    return read


def score(folder):
    if not (replies := wild.replies()):
        yield ("skipped: SPARK_CORPUS is not set",)
        return
    readers = {"spark extract": wild.extract, **{n: as_reader(f) for n, f in peers().items()}}
    for name, read in readers.items():
        found = Counter(wild.verdict(reply, *read(reply["text"])) for reply in replies)
        yield name, *(f"{count} {verdict}" for verdict, count in sorted(found.items()))

    def seconds(name):
        start = time.process_time()
        for reply in replies:
            readers[name](reply["text"])
        return time.process_time() - start

    ours, peer = zip(
        *((seconds("spark extract"), seconds("json_repair")) for _ in range(5)), strict=True
    )
    yield (
        "CPU against json_repair",
        f"{min(ours):.2f} s against {min(peer):.2f} s",
        ratios(ours, peer),
    )
