"""The words that teach a model the format."""

from typing import TYPE_CHECKING, Any

from .jsonio import dumps

if TYPE_CHECKING:
    from .schema import Schema
    from .schema.shape import Shape

# A small model that is asked for prose first often stops after it, so the block comes first.
_RULES = """\
Reply with a fenced code block that opens with ```{fence} and closes with ```. In the block, write \
one JSON object per line: no list around them, no commas between them. Put any remarks after the \
block."""

_VOCABULARY = """\
Each object has "type", "source" (the original text) and "translation". "type" is "line" for a \
line of the text, numbered by "n". It is "expression" for a useful phrase, "card" for something \
to show to someone, "relay" for something said to pass on, or "answer" for a reply. You may add \
"pronunciation", "note", "use", and the tags "language" and "translation_language". For a word's \
origin use the type "root", with "root", "expression" and "note". To correct an object, write it \
again."""

_EXAMPLE_REQUEST = "Translate this Portuguese sign into English: 1. Fechado 2. Volto já"
_EXAMPLE_LINES = """\
{"type": "line", "n": 1, "source": "Fechado", "translation": "Closed"}
{"type": "line", "n": 2, "source": "Volto já", "translation": "Back soon"}"""

_DEEPEST_EXAMPLE = 6
_BLANKS = {"integer": "<integer>", "number": "<number>", "null": "null"}


def system_prompt(fence: str, schema: "Schema | None") -> str:
    rules = _RULES.format(fence=fence)
    if schema is None:
        return (
            f"{rules}\n\n{_VOCABULARY}\n\nExample request: {_EXAMPLE_REQUEST}\n"
            f"Example reply:\n```{fence}\n{_EXAMPLE_LINES}\n```"
        )
    lines = "\n".join(_outline(schema.shape, "text", 0, truth) for truth in ("true", "false"))
    return (
        f"{rules}\n\nEach object must fit this JSON Schema:\n{dumps(schema.document).decode()}\n\n"
        f"The form of a reply:\n```{fence}\n{lines}\n```"
    )


def user_message(task: str, fence: str, schema: "Schema | None") -> str:
    return f"{system_prompt(fence, schema)}\n\nNow reply in the same format.\n{task}"


def template(field: str, text: str) -> str:
    """An `llm` template, in YAML. `llm` reads `$` as the start of a variable."""
    return f"{field}: {dumps(text.replace('$', '$$')).decode()}"


def _outline(shape: "Shape", name: str, depth: int, truth: str) -> str:
    """A value with blanks to fill in. Models copy a boolean's blank, so it shows as `truth`."""
    kinds: Any = shape.keywords.get("type", "object" if shape.fields else "string")
    kind = kinds if isinstance(kinds, str) else kinds[0]
    if kind == "object":
        fields = shape.fields if depth < _DEEPEST_EXAMPLE else {}
        members = (
            f"{dumps(k).decode()}: {_outline(v, k, depth + 1, truth)}" for k, v in fields.items()
        )
        return "{" + ", ".join(members) + "}"
    if kind == "array":
        return (
            f"[{_outline(shape.element, name, depth + 1, truth)}]"
            if depth < _DEEPEST_EXAMPLE
            else "[]"
        )
    if kind == "boolean":
        return truth
    return _BLANKS.get(kind) or dumps(f"<{name}>").decode()
