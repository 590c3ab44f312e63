"""Scores the rows that a real model gives for documents.jsonl, through llm. Not a test.

    python tests/tools/real_model.py MODEL tuning|report [EARLIER_CHECKOUT]

Tune the prompt on the first half only. With another checkout, its `ask` is scored too. The
documents were written for this purpose, and their rows are model-labelled.
"""

import json
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from spark_cli.schema.short import from_short_syntax


def output(command, text, folder=None):
    return subprocess.run(command, input=text, capture_output=True, text=True, cwd=folder)


def fields_of(document):
    return list(from_short_syntax(document["schema"])["properties"])


def ways(model, earlier):
    """Each takes a document, and gives a finished process whose stdout is JSON Lines."""
    llm = ["llm", "-n", "-m", model, "-o", "max_tokens", "250", "-o", "temperature", "0"]

    def ask(document, *flags, via=llm, folder=None):
        command = [sys.executable, "-m", "spark_cli", "ask", "--via", shlex.join(via), *flags]
        command += ["--one"] * (document["kind"] == "label")
        command += ["--schema", document["schema"], document["task"]]
        return output(command, document["text"], folder)

    def held_and_checked(document):
        """A label is not in the text, so it can't be verbatim."""
        flags = ["--verbatim", "."] * (document["kind"] != "label")
        return ask(document, *flags, via=[*llm, "--schema", "{schema}"])

    def llm_and_jq(document):
        is_label = document["kind"] == "label"
        flag, rows = ("--schema", ".") if is_label else ("--schema-multi", ".items[]")
        schema = json.dumps(from_short_syntax(document["schema"]))
        reply = output([*llm, flag, schema, document["task"]], f"{document['text']}\n\n")
        return output(["jq", "-c", rows], reply.stdout)

    yield "ask", ask
    yield "ask, {schema} and --verbatim", held_and_checked
    yield "llm --schema-multi and jq", llm_and_jq
    if earlier:
        yield "earlier ask", lambda document: ask(document, folder=earlier)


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


def score(document, done):
    fields, counts, seen = fields_of(document), Counter(failed=bool(done.returncode)), set()
    wanted = {key(row, fields) for row in document["rows"]}
    for line in done.stdout.splitlines():
        row = key(json.loads(line), fields)
        counts["doubled" if row in seen else "right" if row in wanted else "wrong"] += 1
        seen.add(row)
    counts["missing"] = len(wanted - seen)
    counts["wrong where none is due"] = 0 if wanted else len(seen)
    return counts


def main(model, half, earlier=None):
    lines = Path(__file__).with_name("documents.jsonl").read_text("utf-8").splitlines()
    documents = [document for document in map(json.loads, lines) if document["half"] == half]
    for name, read in ways(model, earlier):
        totals = defaultdict(Counter)
        for document in documents:
            counts = score(document, read(document))
            totals["all"] += counts
            totals[document["kind"]] += counts
        for kind, counts in totals.items():
            print(f"{name}; {kind}: {dict(counts)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
