"""The outline of a JSON Schema: which fields it expects where. It validates nothing."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from ..jsonio import Object, objects_in

Steps = Sequence[str | int]


class Shape:
    """One place in a schema, with its `$ref`s followed. Children are worked out when asked for."""

    def __init__(self, node: Any, root: Object, *more_nodes: Any) -> None:
        self.keywords: Object = {}
        self.required: set[str] = set()
        self.is_nullable = False
        self.sources: set[int] = set()
        """The identities of the nodes that were merged into this, which show a recursion."""
        self._root = root
        self._properties: Object = {}
        self._choices: list[Object] = []
        for each in (node, *more_nodes):
            self._merge(each)

    @cached_property
    def fields(self) -> dict[str, "Shape"]:
        return {name: self.child(node) for name, node in self._properties.items()}

    @cached_property
    def element(self) -> "Shape":
        """A list's elements, or the values of an object whose keys are free."""
        return self.child(self.keywords.get("items", self.keywords.get("additionalProperties")))

    @cached_property
    def choices(self) -> list["Shape"]:
        """The branches of a union, each with the fields that all of them share."""
        shared = {"properties": self._properties, "required": list(self.required)}
        return [Shape(node, self._root, shared) for node in self._choices]

    @property
    def values(self) -> list[Any] | None:
        """The only values that are allowed, if the schema lists them."""
        return [self.keywords["const"]] if "const" in self.keywords else self.keywords.get("enum")

    @property
    def types(self) -> list[str]:
        types = self.keywords.get("type", [])
        return [types] if isinstance(types, str) else types

    def child(self, node: Any) -> "Shape":
        return Shape(node, self._root)

    def all_fields(self) -> list[str]:
        return list(dict.fromkeys(name for shape in (self, *self.choices) for name in shape.fields))

    def fill(self, value: Any, open_at: Steps) -> None:
        """Add the fields yet to come as null. `open_at` leads to a growing string."""
        if not self.keywords:
            return
        shape = self._choice_for(value, open_at) if self._choices else self
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, dict | list):
                inner = shape.fields.get(str(step)) or shape.element
                inner.fill(item, open_at[1:] if open_at and open_at[0] == step else ())
        if isinstance(value, dict):
            for name in shape.fields:
                value.setdefault(name, None)

    def _choice_for(self, value: Any, open_at: Steps) -> "Shape":
        """The branch that a finished field, such as a discriminator, has singled out."""
        if not isinstance(value, dict):
            return self
        told = {name: item for name, item in value.items() if [name] != list(open_at)}
        possible = [
            choice
            for choice in self.choices
            if all(
                told[name] in (field.values or [told[name]])
                for name, field in choice.fields.items()
                if name in told
            )
        ]
        return possible[0] if len(possible) == 1 else self

    def _merge(self, node: Any) -> None:
        if not isinstance(node, dict) or id(node) in self.sources:
            return
        self.sources.add(id(node))
        self.keywords = {**node, **self.keywords}
        if isinstance(node.get("properties"), dict):
            self._properties = {**node["properties"], **self._properties}
        if isinstance(node.get("required"), list):
            self.required.update(node["required"])
        if isinstance(reference := node.get("$ref", node.get("$dynamicRef")), str):
            self._merge(self._resolve(reference))
        for part in node.get("allOf", ()):
            self._merge(part)
        # "This, or null" is no real choice.
        branches = [
            each
            for each in (*node.get("anyOf", ()), *node.get("oneOf", ()))
            if isinstance(each, dict)
        ]
        choices = [each for each in branches if each.get("type") != "null"]
        self.is_nullable |= len(choices) < len(branches) or "null" in node.get("type", ())
        if len(choices) == 1:
            self._merge(choices[0])
        else:
            self._choices += choices

    def _resolve(self, reference: str) -> Any:
        if reference != "#" and not reference.startswith("#/"):
            name = reference.removeprefix("#")
            return next(
                (
                    n
                    for n in objects_in(self._root)
                    if name in (n.get("$anchor"), n.get("$dynamicAnchor"))
                    or reference == n.get("$id")
                ),
                None,
            )
        node: Any = self._root
        for step in unquote(reference).split("/")[1:]:
            members = (
                {str(at): item for at, item in enumerate(node)} if isinstance(node, list) else node
            )
            node = (
                members.get(step.replace("~1", "/").replace("~0", "~"))
                if isinstance(members, dict)
                else None
            )
        return node
