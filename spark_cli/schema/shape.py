"""The outline of a JSON Schema: which fields it expects where. It validates nothing."""

from functools import cached_property
from typing import Any
from urllib.parse import unquote

from ..jsonio import Object, dig


class Shape:
    """One place in a schema, with its `$ref`s followed. Children are worked out when asked for."""

    def __init__(self, node: Any, root: Object) -> None:
        self._root = root
        self.keywords: Object = {}
        self._properties: Object = {}
        self._merge(node, set())

    @cached_property
    def fields(self) -> dict[str, "Shape"]:
        return {name: Shape(node, self._root) for name, node in self._properties.items()}

    @cached_property
    def element(self) -> "Shape":
        """A list's elements, or the values of an object whose keys are free."""
        return Shape(
            self.keywords.get("items", self.keywords.get("additionalProperties")), self._root
        )

    def fill(self, value: Any) -> None:
        """Add the fields that are yet to come as null, at every depth."""
        if not self.keywords:
            return
        if isinstance(value, dict):
            for name, item in value.items():
                if isinstance(item, dict | list):
                    (self.fields.get(name) or self.element).fill(item)
            for name in self.fields:
                value.setdefault(name, None)
        elif isinstance(value, list):
            for item in value:
                self.element.fill(item)

    def _merge(self, node: Any, seen: set[int]) -> None:
        if not isinstance(node, dict) or id(node) in seen:
            return
        seen.add(id(node))
        self.keywords = {**node, **self.keywords}
        if isinstance(node.get("properties"), dict):
            self._properties = {**node["properties"], **self._properties}
        if isinstance(node.get("$ref"), str):
            self._merge(self._resolve(node["$ref"]), seen)
        for part in node.get("allOf", ()):
            self._merge(part, seen)
        # Of a real choice nothing is known in advance. "This, or null" is no choice.
        choices = [*node.get("anyOf", ()), *node.get("oneOf", ())]
        choices = [c for c in choices if isinstance(c, dict) and c.get("type") != "null"]
        if len(choices) == 1:
            self._merge(choices[0], seen)

    def _resolve(self, reference: str) -> Any:
        if reference != "#" and not reference.startswith("#/"):
            return None
        steps = unquote(reference).split("/")[1:]
        return dig(self._root, *(step.replace("~1", "/").replace("~0", "~") for step in steps))
