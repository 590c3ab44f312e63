"""Partial values with a model's attributes, made by following Pydantic's core schema."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..jsonio import value_at
from ..partial_model import partial_model

Node = Mapping[str, Any]
Steps = Sequence[str | int]


class Viewer:
    def __init__(self, root: Node, is_list: bool) -> None:
        self._definitions = {each["ref"]: each for each in root.get("definitions", ())}
        self._root = _element_nodes(self._inner(root))[0] if is_list else root

    def view(self, data: Any, open_at: Steps) -> Any:
        """`open_at` leads to a string that is still growing, and so tells no union's branch."""
        return self._view(data, self._root, open_at)

    def aliases(self) -> dict[str, list[Steps]]:
        """For each field of a record, by its name in the JSON Schema, where its value may be."""
        return dict(self._aliases(self._root))

    def _aliases(self, node: Node) -> Iterator[tuple[str, list[Steps]]]:
        *wrappers, node = self._layers(node)
        config = {k: v for each in (*wrappers, node) for k, v in each.get("config", {}).items()}
        takes_names = config.get("populate_by_name") or config.get("validate_by_name")
        for branch in _branches(node):
            yield from self._aliases(branch)
        for name, field in _fields(node).items() if "fields" in node else ():
            *paths, own = _paths(field.get("validation_alias"), name)
            title = next((str(path[0]) for path in paths if len(path) == 1), name)
            yield title, [*paths, own] if takes_names else [*paths]

    def _view(self, value: Any, node: Node, open_at: Steps) -> Any:
        if not isinstance(value, dict | list):
            return value
        node = self._inner(node)
        if "choices" in node:
            chosen = self._choose(value, node, open_at)
            return self._view(value, chosen, open_at) if chosen else value
        if isinstance(value, list):
            nodes = _element_nodes(node)
            return [
                self._view(item, nodes[min(at, len(nodes) - 1)], _past([at], open_at))
                for at, item in enumerate(value)
            ]
        if "fields" not in node:
            inner = node.get("values_schema", {})
            return {
                key: self._view(item, inner, _past([key], open_at)) for key, item in value.items()
            }
        attributes, used = {}, set[str | int]()
        for name, field in _fields(node).items():
            paths = _paths(field.get("validation_alias"), name)
            path = next((path for path in paths if value_at(value, path) is not None), paths[0])
            attributes[name] = self._view(
                value_at(value, path), field["schema"], _past(path, open_at)
            )
            used.update(path[0] for path in paths)
        members = {**attributes, **{k: v for k, v in value.items() if k not in used}}
        return members if node["type"] == "typed-dict" else partial_model(members)

    def _inner(self, node: Node) -> Node:
        *_, inner = self._layers(node)
        return inner

    def _layers(self, node: Node) -> Iterator[Node]:
        """A node and what is inside each wrapper: a reference, a default, a validator, a class."""
        while True:
            yield node
            if node.get("type") == "definition-ref":
                node = self._definitions.get(node["schema_ref"], {})
            elif inner := node.get("schema") or node.get("lax_schema") or node.get("json_schema"):
                node = inner
            else:
                return

    def _choose(self, value: Any, union: Node, open_at: Steps) -> Node | None:
        """The one branch whose literal fields agree with those that have come."""
        possible = {
            id(inner): inner
            for inner in map(self._inner, _branches(union))
            if self._may_be(value, inner, open_at)
        }
        return next(iter(possible.values())) if len(possible) == 1 else None

    def _may_be(self, value: Any, node: Node, open_at: Steps) -> bool:
        if "choices" in node:
            return self._choose(value, node, open_at) is not None
        if isinstance(value, list):
            return "items_schema" in node
        if "fields" not in node:
            return node.get("type") in ("dict", "any")
        for name, field in _fields(node).items():
            allowed = [
                getattr(each, "value", each)
                for each in self._inner(field["schema"]).get("expected", ())
            ]
            for path in _paths(field.get("validation_alias"), name) if allowed else ():
                if path != list(open_at) and value_at(value, path) not in (None, *allowed):
                    return False
        return True


def _element_nodes(node: Node) -> list[Node]:
    """A tuple has one for each place."""
    given = node.get("items_schema", {})
    return (given or [{}]) if isinstance(given, list) else [given]


def _branches(node: Node) -> list[Node]:
    choices = node.get("choices", [])
    listed = choices.values() if isinstance(choices, dict) else choices
    return [each[0] if isinstance(each, tuple) else each for each in listed]


def _fields(node: Node) -> Mapping[str, Node]:
    fields = node["fields"]
    return fields if isinstance(fields, dict) else {field["name"]: field for field in fields}


def _paths(alias: Any, name: str) -> list[list[str | int]]:
    """An alias is a name, a path, or a choice of paths. The field's own name comes last."""
    if not isinstance(alias, list):
        return [[alias or name], [name]]
    return [*(alias if isinstance(alias[0], list) else [alias]), [name]]


def _past(path: Steps, open_at: Steps) -> Steps:
    return open_at[len(path) :] if list(open_at[: len(path)]) == list(path) else ()
