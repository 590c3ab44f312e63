"""The wire formats. To add one, write a module with a `Reader` and put its name in `FormatName`."""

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


@cache
def formats() -> dict[str, "type[Format]"]:
    """Every format but plain text, in the order in which they are tried."""
    return {
        name: import_module(f".{name.replace('-', '_')}", __name__).Reader for name in NAMES[2:]
    }


def format_of(payload: Object) -> str | None:
    return next((name for name, known in formats().items() if known.recognises(payload)), None)
