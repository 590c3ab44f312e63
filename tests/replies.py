"""Hypothesis strategies for replies, whole and damaged."""

import json

from hypothesis import strategies as st

AWKWARD = [
    "```",
    "```spark",
    "}",
    "{",
    "]",
    '"',
    "\\",
    "\n",
    "'",
    "<think>",
    "\u2028",
    "🌿",
    "출구",
]
# The default alphabet, which takes seconds to work out from its codec.
characters = st.characters(exclude_categories=["Cs"])
texts = st.lists(st.sampled_from(AWKWARD) | st.text(characters, max_size=4), max_size=3).map(
    "".join
)
scalars = (
    st.none()
    | st.booleans()
    | st.integers(-(10**30), 10**30)
    | st.floats(allow_nan=False, allow_infinity=False)
    | texts
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(texts, values, max_size=3)


@st.composite
def written(draw, value, indents=(None, None, 2)):
    return json.dumps(
        value, indent=draw(st.sampled_from(indents)), ensure_ascii=draw(st.booleans())
    )


@st.composite
def damaged(draw, text):
    """A text that still starts an object, but is no longer valid JSON."""
    at = draw(st.integers(1, len(text) - 1))
    how = draw(st.sampled_from(["cut", "insert", "delete"]))
    if how == "insert":
        broken = text[:at] + draw(st.sampled_from('"\\x,:]}')) + text[at:]
    else:
        broken = text[:at] + (text[at + 1 :] if how == "delete" else "")
    try:
        _, end = json.JSONDecoder().raw_decode(broken)
    except ValueError:
        return broken
    # A whole object that no more members follow is rightly a record.
    return broken[:end] + ', "x": oops}'


@st.composite
def blocks(draw):
    """A block's lines and the objects that are whole. Each object has its own `serial`."""
    parts, whole, broken = [], [], 0
    for serial in range(draw(st.integers(1, 6))):
        value = {"serial": serial, **draw(objects)}
        text = draw(written(value))
        if draw(st.integers(0, 2)):
            whole.append(value)
        else:
            text, broken = draw(damaged(text)), broken + 1
        parts.append(text)
    return parts, whole, broken


FRAGMENTS = [
    *("Here: ", "x = ", "(", ")", "<answer>", "</answer>", "<|im_end|>", "[/THINK]", "```text\n"),
    *("\x1b[0m", "\x1b[2D\x1b[K\n", "\x1b[", '["a"]', "[1, 2]", "{\n", "{}", "{name}", "："),
    *("```spark\n", "```\n", "```", "```json\n", "~~~spark", "````", "```py\n", "`", "spark"),
    *("\n", "\n", "\r\n", "\r", "\f", " ", "  ", "> ", "- ", "1. ", "words", "출", "\ufeff"),
    *("<think>", "</think>", "[emotion:joy]", "[emo", "data: ", "//", "'", "\\", "tru", "1"),
    *("<reasoning>", "analysisWe", "assistantfinal", "json\n", '"a": 1}', "”", "[0, 1)", "; "),
    *('{"a": 1}', '{"a": 1}\n', '{"items": [', '"a": ', *'{}[],:"', "{'a': 2,}"),
]
soup = st.lists(
    st.sampled_from([f.encode() for f in FRAGMENTS] + [b"\xff", b"\xe2\x80"]), max_size=30
).map(b"".join)

option_sets = st.fixed_dictionaries(
    {
        "raw": st.just(True),
        "extract": st.booleans(),
        "anywhere": st.booleans(),
        "repair": st.booleans(),
        "partial": st.booleans(),
        "items": st.sampled_from([None, None, "items", "."]),
    }
)


@st.composite
def chunked(draw, data):
    cuts = sorted(draw(st.sets(st.integers(0, len(data)), max_size=12)))
    return [data[a:b] for a, b in zip([0, *cuts], [*cuts, len(data)], strict=True)]
