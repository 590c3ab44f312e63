"""Compares this checkout with another, such as the last release. Not a test.

    python tests/tools/differential.py OTHER_CHECKOUT [EXAMPLES_OF_EACH_KIND]

Both parse the cases, the outside data under SPARK_CORPUS and generated damage. Differences are
grouped by what differs first and by the options, and the shortest of each group are printed.
"""

import json
import pickle
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

TESTS = Path(__file__).parents[1]
OPTIONS = [
    {"raw": True, "repair": repair, "anywhere": anywhere, "items": items}
    for repair in (False, True)
    for anywhere in (False, True)
    for items in (None, "items", ".")
]


def stored_inputs():
    from support import CORPUS, rows

    for root in filter(None, (TESTS, CORPUS)):
        for folder in ("cases", "sets", "wild"):
            for row in (row for path in (root / folder).glob("*.jsonl") for row in rows(path)):
                text = row.get("input") or row.get("text") or row.get("markdown") or ""
                yield from (text, f"```spark\n{text}\n```\n") if folder == "sets" else [text]
        for pattern in ("bodies/*", "captures/*/*", "envelopes/*/*", "replies/*"):
            yield from (path.read_bytes() for path in root.glob(pattern))


def generated_inputs(rng):
    from replies import FRAGMENTS

    def value(depth):
        if depth > 2 or rng.random() < 0.5:
            return rng.choice([1, -2.5, True, None, "a b", "}", '{"', "it's", "```", "\\", "출"])
        return [value(depth + 1), value(depth + 1)] if rng.random() < 0.5 else record(depth + 1)

    def record(depth=0):
        return {rng.choice("abcd"): value(depth) for _ in range(rng.randint(1, 3))}

    def damaged(path):
        rows = [record() for _ in range(3)]
        whole = {None: rows[0], ".": rows, "items": {"items": rows, "z": 1}}[path]
        text = json.dumps(whole, indent=rng.choice([None, 0, 2]), ensure_ascii=False)
        at = rng.randrange(len(text))
        added = rng.choice("\"\\x,:]}\n{['")
        return text[:at] + rng.choice(["", text[at:], text[at + 1 :], added + text[at:]])

    for _ in range(60_000):
        options = rng.choice(OPTIONS)
        text = "\n".join(damaged(options["items"]) for _ in range(rng.randint(1, 3)))
        yield rng.choice(["```spark\n%s\n```\n", "```spark\n%s", "Hi\n%s\nBye"]) % text, options
    for _ in range(40_000):
        yield "".join(rng.choices(FRAGMENTS, k=rng.randrange(25))), rng.choice(OPTIONS)


def outcome(text, options):
    from spark_cli import stream

    events = defaultdict(list)
    for event in stream(text, **options):
        events[event.event].append(event)
    return {
        "records": [record.json for record in events["record"]],
        "endings": [(end.status, end.cause, end.exit_code) for end in events["end"]],
        "prose": "".join(prose.text for prose in events["prose"]),
        "problems": [(problem.kind, problem.line) for problem in events["problem"]],
        "hints": [end.hint for end in events["end"]],
    }


def main(other, examples="2"):
    sys.path.insert(0, str(TESTS))
    inputs = [(text, options) for text in stored_inputs() for options in [{}, *OPTIONS[::3]]]
    inputs += generated_inputs(random.Random(0))
    old, new = (
        pickle.loads(
            subprocess.check_output(
                [sys.executable, __file__, "--run", root], input=pickle.dumps(inputs)
            )
        )
        for root in (other, TESTS.parent)
    )
    groups = defaultdict(list)
    for (text, options), before, after in zip(inputs, old, new, strict=True):
        if part := next((name for name in before if before[name] != after[name]), None):
            flags = " ".join(name for name in options if options[name])
            groups[part, flags].append((text, before[part], after[part]))
    print(f"{sum(map(len, groups.values()))} of {len(inputs)} differ")
    for group, found in sorted(groups.items()):
        print(*group, len(found), sep=": ")
        for example in sorted(found, key=lambda each: len(each[0]))[: int(examples)]:
            print(*(f"    {part!r:.200}" for part in example), sep="\n")


if __name__ == "__main__" and sys.argv[1] == "--run":
    sys.path.insert(0, sys.argv[2])
    pickle.dump([outcome(*each) for each in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
elif __name__ == "__main__":
    main(*sys.argv[1:])
