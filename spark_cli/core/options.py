"""The choices that shape a turn, checked once."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import SparkError
from ..events import Mode

if TYPE_CHECKING:
    from ..schema import Schema


@dataclass(eq=False, repr=False)
class Options:
    fences: tuple[str, ...]
    anywhere: bool
    raw: bool
    schema: "Schema | None"
    keys: tuple[str, ...]
    items: str | None
    repair: bool
    partial: bool
    about: str | None
    target_language: str | None
    strict: bool
    extract: bool
    last: bool
    unique: bool
    with_turn: bool
    tools: tuple[str, ...]
    detects_format: bool

    def __post_init__(self) -> None:
        for name in self.fences:
            check_fence_name(name)
        if self.keys and not self.raw:
            raise SparkError("--key needs --raw or --schema: the vocabulary has keys of its own")
        if self.raw and (self.about is not None or self.target_language is not None):
            raise SparkError("--about and --target-language don't go with --raw or --schema")
        if self.last and self.partial:
            raise SparkError("--partial doesn't go with --last, which waits for the reply's end")
        if self.items is not None and self.items != ".":
            steps = self.items.removeprefix(".").split(".")
            if not all(steps) or self.items.endswith("]"):
                raise SparkError(f"--items takes a path like items, a.b or ., not {self.items!r}")

    @property
    def item_path(self) -> list[str] | None:
        return None if self.items is None else [step for step in self.items.split(".") if step]

    @property
    def opens_lists(self) -> bool:
        return self.extract or bool(self.schema and self.schema.is_list)

    @property
    def mode(self) -> Mode:
        return "keyed" if self.keys else "raw" if self.raw else "vocabulary"


def check_fence_name(name: str) -> None:
    if name.split() != [name] or not set(name).isdisjoint("`{["):
        raise SparkError(f"--fence takes one word, such as spark, not {name!r}")
