"""Compares this checkout with another, such as the last release. Not a test.

    python tests/tools/differential.py OTHER_CHECKOUT [EXAMPLES_OF_EACH_KIND]

Both parse the cases, the outside data under SPARK_CORPUS and generated damage. Differences are
grouped by the kind of input, by what differs first and by how, and the shortest of each group are
printed. Where the right records are known, a group is marked LOST if only the other one gave them.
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
EXTRACT = {"extract": True}


def stored_inputs():
    """Each input with its kind, and its right records if they are known."""
    from support import CORPUS, rows

    for root in filter(None, (TESTS, CORPUS)):
        for folder in ("cases", "sets", "wild"):
            for row in (row for path in (root / folder).glob("*.jsonl") for row in rows(path)):
                text = row.get("input") or row.get("text") or row.get("markdown") or ""
                yield folder, text, row.get("records") if folder == "wild" else None
                if folder == "sets":
                    yield folder, f"```spark\n{text}\n```\n", None
        for pattern in ("bodies/*", "captures/*/*", "envelopes/*/*", "replies/*"):
            yield from (("files", path.read_bytes(), None) for path in root.glob(pattern))


def answers(rng):
    """Answers shaped like real ones, whole and with one bracket damaged."""
    import damage

    for _ in range(10_000):
        records, text = damage.answer(rng, rng.choice([None, 2]))
        form = rng.choice([*damage.SETTINGS["fenced"], *damage.SETTINGS["unfenced"]])
        options = rng.choice([EXTRACT, EXTRACT, *OPTIONS[3::6]])
        yield "whole", form % text, records, options
        yield "one bracket", form % damage.damaged(rng, text), records, options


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

    choices = [*OPTIONS, *[EXTRACT] * 4]
    for _ in range(60_000):
        options = rng.choice(choices)
        text = "\n".join(damaged(options.get("items")) for _ in range(rng.randint(1, 3)))
        form = rng.choice(["```spark\n%s\n```\n", "```spark\n%s", "Hi\n%s\nBye"])
        yield "damage", form % text, None, options
    for _ in range(40_000):
        text = "".join(rng.choices(FRAGMENTS, k=rng.randrange(25)))
        yield "soup", text, None, rng.choice(choices)


def outcome(text, options):
    from spark_cli import stream

    events = defaultdict(list)
    try:
        found = stream(text, **options)
    except TypeError:  # That release has no such option.
        return None
    for event in found:
        events[event.event].append(event)
    return {
        "records": [record.json for record in events["record"]],
        "endings": [(end.status, end.cause, end.exit_code) for end in events["end"]],
        "prose": "".join(prose.text for prose in events["prose"]),
        "problems": [(problem.kind, problem.line) for problem in events["problem"]],
        "hints": [end.hint for end in events["end"]],
    }


def how_it_differs(part, before, after, right):
    old, new = before[part], after[part]
    if part == "records":
        old, new = (list(map(json.loads, each)) for each in (old, new))
        if old == new:
            return "only in spacing"
        if right in (old, new):
            return "LOST" if old == right else "now right"
        change = "fewer" if len(new) < len(old) else "more" if len(new) > len(old) else "other"
        return f"{change}, exit {before['endings'][-1][2]} to {after['endings'][-1][2]}"
    if part == "endings":
        return f"exit {old[-1][2]} to {new[-1][2]}"
    return "shorter" if len(new) < len(old) else "longer" if len(new) > len(old) else "other"


def main(other, examples="2"):
    sys.path[:0] = [str(TESTS), str(TESTS.parent)]
    stored_options = [{}, *OPTIONS[::3], EXTRACT, {**EXTRACT, "last": True}]
    inputs = [(*each, options) for each in stored_inputs() for options in stored_options]
    inputs += [*answers(random.Random(0)), *generated_inputs(random.Random(0))]
    work = pickle.dumps([(text, options) for _, text, _, options in inputs])
    old, new = (
        pickle.loads(subprocess.check_output([sys.executable, __file__, "--run", root], input=work))
        for root in (other, TESTS.parent)
    )
    groups = defaultdict(list)
    for (kind, text, right, options), before, after in zip(inputs, old, new, strict=True):
        if part := next((name for name in before or () if before[name] != after[name]), None):
            flags = " ".join(name for name in options if options[name])
            how = how_it_differs(part, before, after, right)
            groups[kind, part, how].append((text, flags, before[part], after[part]))
    print(f"{sum(map(len, groups.values()))} of {len(old) - old.count(None)} differ")
    for group, found in sorted(groups.items()):
        print(*group, len(found), sep=": ")
        for example in sorted(found, key=lambda each: len(each[0]))[: int(examples)]:
            print("   ", *(f"{part!r:.200}" for part in example))


if __name__ == "__main__" and sys.argv[1] == "--run":
    sys.path.insert(0, sys.argv[2])
    pickle.dump([outcome(*each) for each in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
elif __name__ == "__main__":
    main(*sys.argv[1:])
