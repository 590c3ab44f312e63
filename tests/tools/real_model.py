"""Scores the rows that a real model gives for documents.jsonl, through llm. Not a test.

    python tests/tools/real_model.py MODEL tuning|report [EARLIER_CHECKOUT]

Tune the prompt on the first half only. With another checkout, its prompt is scored too. The
documents were written for this purpose, and their rows are model-labelled.
"""

import json
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

from measure import SPARK


def output(command, text="", folder=None):
    return subprocess.run(command, input=text, capture_output=True, text=True, cwd=folder).stdout


def ways(model, earlier):
    llm = ["llm", "-n", "-m", model, "-o", "max_tokens", "250", "-o", "temperature", "0"]

    def with_prompt_of(folder):
        def read(schema, task, text):
            command = [sys.executable, "-m", "spark_cli", "prompt", "--schema", schema, task]
            reply = output(llm, f"{output(command, folder=folder)}\n{text}\n")
            return output([SPARK, "extract", "--schema", schema], reply)

        return read

    def ask(schema, task, text):
        return output([SPARK, "ask", "--schema", schema, "--via", shlex.join(llm), task], text)

    def llm_and_jq(schema, task, text):
        keys = " and ".join(json.dumps(field.split()[0]) for field in schema.split(","))
        request = (
            f"{task} Reply with a JSON list of objects with the keys {keys}, "
            "or [] if there are none."
        )
        reply = output([*llm, "-x"], f"{request}\n\n{text}\n")
        return output(["jq", "-c", 'if type == "array" then .[] else . end | objects'], reply)

    if earlier:
        yield "earlier prompt", with_prompt_of(earlier)
    yield from {"prompt": with_prompt_of(None), "ask": ask, "llm and jq": llm_and_jq}.items()


def key(row, fields):
    """Case and a leading `the` don't count, but a number written as a string does."""
    values = [row.get(name) for name in fields]
    return tuple(
        v.lower().removeprefix("the ")
        if isinstance(v, str)
        else v
        if isinstance(v, int | float)
        else repr(v)
        for v in values
    )


def main(model, half, earlier=None):
    lines = Path(__file__).with_name("documents.jsonl").read_text("utf-8").splitlines()
    documents = [document for document in map(json.loads, lines) if document["half"] == half]
    for name, read in ways(model, earlier):
        score = Counter(right=0, wrong=0, doubled=0, missing=0)
        for document in documents:
            fields = [field.split()[0] for field in document["schema"].split(",")]
            wanted, seen = {key(row, fields) for row in document["rows"]}, set()
            for line in read(document["schema"], document["task"], document["text"]).splitlines():
                row = key(json.loads(line), fields)
                score["doubled" if row in seen else "right" if row in wanted else "wrong"] += 1
                score["wrong where none is due"] += not wanted and row not in seen
                seen.add(row)
            score["missing"] += len(wanted - seen)
        print(name, dict(score), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
