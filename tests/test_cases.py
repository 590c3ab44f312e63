"""The tables in cases/: small inputs with the right result, which is model-labelled."""

import pytest
from support import TESTS, in_process, rows

CASES = [row for path in sorted((TESTS / "cases").glob("*.jsonl")) for row in rows(path)]


@pytest.fixture(scope="module")
def reply(tmp_path_factory):
    """One file for all, since making a folder takes as long as running a case."""
    return tmp_path_factory.mktemp("cases") / "reply"


@pytest.mark.parametrize("size", [1, 7, 50, None])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case, size, reply, capfdbinary):
    reply.write_bytes(case["input"].encode())
    args = [
        case.get("command", "parse"),
        str(reply),
        *case["args"],
        *(["--chunk-size", str(size)] if size else []),
    ]

    done = in_process(capfdbinary, *args)
    right = [(each["records"], each["exit"]) for each in (case, {**case, **case.get("or", {})})]
    assert (done.records, done.code) in right or (case.get("may_fail") and done.code in (1, 3, 4))
    events = in_process(capfdbinary, *args, "--output", "events")
    assert events.code == done.code
    assert bool(events.records) == (done.code != 2)  # A schema is refused before any event.
    counts = events.records[-1]["counts"] if events.records else {}
    assert counts.items() >= case["counts"].items()
