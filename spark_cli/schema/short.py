"""The short syntax: `name [type] [: description]`, split at newlines if any, or else at commas."""

from ..errors import SparkError
from ..jsonio import Object

_ABBREVIATIONS = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}


def from_short_syntax(spec: str) -> Object:
    properties: Object = {}
    required = []
    for field in filter(str.strip, spec.split("\n" if "\n" in spec else ",")):
        head, _, description = field.partition(":")
        if not (words := "|".join(map(str.strip, head.split("|"))).split(maxsplit=1)):
            raise SparkError(f"the schema's field {field.strip()!r} has no name")
        name, kind = [*words, "str"][:2]
        if name in properties:
            raise SparkError(f"the schema has the field {name} twice")
        kind = kind if "|" in kind else kind.split()[0]  # As in llm, later words are ignored.
        properties[name] = _type_of(name, kind)
        if description.strip():
            properties[name]["description"] = description.strip()
        if not kind.endswith("?"):
            required.append(name)
    if not properties:
        raise SparkError("the schema is empty")
    return {"type": "object", "properties": properties, "required": required}


def _type_of(name: str, kind: str) -> Object:
    if kind.endswith("?"):
        node = _type_of(name, kind.rstrip("?"))
        return (
            {"enum": [*node["enum"], None]}
            if "enum" in node
            else {**node, "type": [node["type"], "null"]}
        )
    if kind.endswith("[]"):
        return {"type": "array", "items": _type_of(name, kind[:-2])}
    if "|" in kind and all(kind.split("|")):
        return {"enum": kind.split("|")}
    if kind == "date":
        return {"type": "string", "format": "date"}
    if (json_type := _ABBREVIATIONS.get(kind, kind)) not in _ABBREVIATIONS.values():
        raise SparkError(
            f"the schema's field {name} has type {kind!r}; the types are str, int, float, bool, "
            "date and choices like low|high, with [] for a list and ? if it may be missing"
        )
    return {"type": json_type}
