"""From a schema as the providers' requests have it to plain JSON Schema."""

from typing import Any

from ..errors import SparkError
from ..jsonio import Object, dig

_WRAPPERS = [
    path.split(".")
    for path in """response_format text.format output_config.format output_format format
    json_schema schema generationConfig generation_config responseJsonSchema response_json_schema
    responseSchema response_schema toolConfig tools functionDeclarations function_declarations
    function toolSpec parameters parametersJsonSchema parameters_json_schema input_schema
    inputSchema.json inputSchema""".split()
]
"""Where a request, a response format or a tool keeps its schema, or the next wrapper around it."""
_OF_NO_WRAPPER = frozenset("properties required $ref anyOf oneOf allOf".split())
_LIMIT_AN_OBJECT = _OF_NO_WRAPPER.union(
    """type enum const not if $dynamicRef $recursiveRef additionalProperties patternProperties
    unevaluatedProperties propertyNames minProperties maxProperties dependencies dependentRequired
    dependentSchemas""".split()
)
_NOTES = frozenset("$schema $id $comment title description".split())

_HOLD_SCHEMAS = frozenset(
    """items prefixItems additionalItems unevaluatedItems contains additionalProperties
    unevaluatedProperties anyOf oneOf allOf components""".split()
)
_HOLD_NAMED_SCHEMAS = frozenset("properties patternProperties $defs definitions schemas".split())
_SIZES = "minItems maxItems minLength maxLength minProperties maxProperties".split()
_TYPES = "string number integer boolean array object null".split()
_GEMINI_TYPES = [*map(str.upper, _TYPES), "TYPE_UNSPECIFIED"]


def unwrapped(document: Object) -> Object:
    """The schema inside any wrappers. A document that would check nothing by mistake is refused."""
    for path in _WRAPPERS if _OF_NO_WRAPPER.isdisjoint(document) else ():
        inner = dig(document, *path)
        if isinstance(inner, list) and inner and all(isinstance(each, dict) for each in inner):
            if len(inner) > 1:
                raise SparkError(f"the schema has {len(inner)} {path[0]}; give only one of them")
            inner = inner[0]
        if isinstance(inner, dict):
            return unwrapped(inner)
    if _checks_nothing(document):
        raise SparkError(
            f"the schema would accept any object, since it has only {', '.join(document)[:200]}; "
            "list the fields as in 'name, age int', or as in "
            '{"type": "object", "properties": {"name": {"type": "string"}}}'
        )
    return document


def _checks_nothing(document: Object) -> bool:
    if not document or ("$schema" in document and document.keys() <= _NOTES):
        return False  # These mean to.
    limits = _LIMIT_AN_OBJECT.intersection(document)
    others = (node for name, node in document.items() if name not in _HOLD_SCHEMAS)
    has_stray_fields = any(dig(node, "type") in _TYPES for node in others)
    is_json_mode = document.get("type") == "json_object"
    return not limits or (limits == {"type"} and (has_stray_fields or is_json_mode))


def as_json_schema(node: Any, is_gemini: bool = False) -> Any:
    """A copy that has JSON Schema's own words for OpenAPI's `nullable` and for Gemini's."""
    if isinstance(node, list):
        return [as_json_schema(each, is_gemini) for each in node]
    if not isinstance(node, dict):
        return node
    is_gemini = is_gemini or node.get("type") in _GEMINI_TYPES
    node = _from_gemini(node) if is_gemini else node.copy()
    for name, inner in node.items():
        if name in _HOLD_SCHEMAS:
            node[name] = as_json_schema(inner, is_gemini)
        elif name in _HOLD_NAMED_SCHEMAS and isinstance(inner, dict):
            node[name] = {key: as_json_schema(each, is_gemini) for key, each in inner.items()}
    return _or_null(node) if node.pop("nullable", None) is True else node


def _from_gemini(given: Object) -> Object:
    """Its Python SDK writes `min_items`, and null for what isn't set. Numbers may be strings."""
    node = {_keyword(name): value for name, value in given.items() if value is not None}
    if node.get("type") == "TYPE_UNSPECIFIED":
        del node["type"]
    elif node.get("type") in _GEMINI_TYPES:
        node["type"] = node["type"].lower()
    if isinstance(node.get("$ref"), str):
        node["$ref"] = node["$ref"].replace("#/defs/", "#/$defs/")
    node.update({name: _integer(node[name]) for name in _SIZES if name in node})
    if node.get("type") in ("integer", "number") and isinstance(node.get("enum"), list):
        node["enum"] = list(map(_integer, node["enum"]))
    return node


def _keyword(name: str) -> str:
    first, *rest = name.split("_")
    return "$" + name if name in ("ref", "defs") else first + "".join(map(str.title, rest))


def _integer(value: Any) -> Any:
    return int(value) if isinstance(value, str) and value.removeprefix("-").isdecimal() else value


def _or_null(node: Object) -> Object:
    if isinstance(node.get("type"), str) and node.keys().isdisjoint(
        ("$ref", "anyOf", "oneOf", "allOf", "const")
    ):
        node["type"] = list(dict.fromkeys([node["type"], "null"]))
        if isinstance(node.get("enum"), list) and None not in node["enum"]:
            node["enum"] = [*node["enum"], None]
        return node
    shared: Object = {k: node.pop(k) for k in ("$schema", "$defs", "definitions") if k in node}
    return {**shared, "anyOf": [node, {"type": "null"}]}
