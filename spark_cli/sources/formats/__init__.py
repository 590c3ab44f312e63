"""The wire formats.

To add one, write a module with a `Reader`, put its name in `FormatName`, and see that each payload
that it recognises has one of `_TELLING_KEYS`.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Literal, get_args

from ...jsonio import Object

if TYPE_CHECKING:
    from .base import Format

FormatName = Literal[
    "auto",
    "text",
    "openai",
    "responses",
    "content-blocks",
    "anthropic",
    "gemini",
    "ollama",
    "bedrock",
    "cohere",
    "gemini-interactions",
    "claude",
    "codex",
    "gemini-cli",
    "openai-batch",
    "anthropic-batch",
    "gemini-batch",
    "llm-logs",
    "events",
]
NAMES: tuple[str, ...] = get_args(FormatName)
_TELLING_KEYS = frozenset(
    """type object choices candidates promptFeedback usageMetadata stopReason finish_reason done
    prompt_feedback usage_metadata custom_id key request response session_id stats error detail
    statusCode output_text""".split()
)


@cache
def formats() -> dict[str, "type[Format]"]:
    """Every format but plain text, in the order in which they are tried."""
    return {
        name: import_module(f".{name.replace('-', '_')}", __name__).Reader for name in NAMES[2:]
    }


def is_envelope(payload: Object, in_list: bool = True) -> bool:
    """Whether it is a payload of a known format, or reports an error as a provider does.

    `in_list` is false if it is known to be no element of a list.
    """
    if _TELLING_KEYS.isdisjoint(payload):
        return False
    from .errors import is_error_body

    return bool(format_of(payload, in_list)) or is_error_body(payload)


def format_of(payload: Object, in_list: bool = False) -> str | None:
    if _TELLING_KEYS.isdisjoint(payload):
        return None
    for name, known in formats().items():
        if (in_list or not known.is_list) and known.recognises(payload):
            return name
    return None
