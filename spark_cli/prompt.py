"""The words that teach a model the format."""

import json
import re
from typing import TYPE_CHECKING

from .jsonio import dumps
from .options import Options

if TYPE_CHECKING:
    from .schema import Schema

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

_NONE = "If there is nothing to report, leave the block empty."
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def system_prompt(fence: str, schema: "Schema | None") -> str:
    rules = _RULES.format(fence=fence)
    if schema is None:
        return (
            f"{rules} {_NONE}\n\n{_VOCABULARY}\n\nExample request: {_EXAMPLE_REQUEST}\n"
            f"Example reply:\n```{fence}\n{_EXAMPLE_LINES}\n```"
        )
    from .schema.example import examples

    document = dumps(schema.document).decode()
    text = f"{rules} {_NONE}\n\nEach object must fit this JSON Schema:\n{document}"
    if lines := "\n".join(json.dumps(each, ensure_ascii=False) for each in examples(schema)):
        text += f"\n\nThe form of a reply:\n```{fence}\n{lines}\n```"
    return text


def template(field: str, text: str) -> str:
    """An `llm` template, in YAML. `llm` reads `$` as the start of a variable."""
    quoted = dumps(text.replace("$", "$$")).decode()
    return f"{field}: " + _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


def instructions(schema: object = None, task: str | None = None, fence: str = "spark") -> str:
    """What `spark prompt` prints: a system prompt, or with a `task` a whole user message."""
    return prompt_for(Options(schema=schema, fence=fence), task)


def prompt_for(options: Options, task: str | None) -> str:
    text = system_prompt(options.fence[0], options.schema)
    return text if task is None else f"{text}\n\nNow reply in the same format.\n{task}"
