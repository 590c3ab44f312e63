"""From what a user gives as a schema to a `Schema`. Every fault is found here, before any input."""

import os
import re
from pathlib import Path
from typing import Any

from ..errors import SparkError
from ..jsonio import Object, loads
from ..sources.utf8 import refuse_utf16
from .check import Schema

_MODEL = re.compile(r"(.+\.py|[\w.]+):([^\W\d][\w.]*)")
_FILE_NAME = re.compile(r"[^,:\n]*\.(?:json|py|ya?ml|txt|schema)|[^\s,:]*/[^\s,:]*")
_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}


def file_of(spec: str) -> str:
    """The file that SPEC names, if it names one."""
    model = _MODEL.fullmatch(spec)
    return model[1] if model and not os.path.exists(spec) else spec


def load_schema(spec: Any) -> Schema:
    """Takes SPEC as `--schema` does, or a JSON Schema dict, a path or a Pydantic model class."""
    if isinstance(spec, dict):
        return Schema(spec)
    if isinstance(spec, os.PathLike):
        return _from_file(Path(spec))
    if not isinstance(spec, str):
        from .models import ModelSchema

        return ModelSchema(spec)
    if spec.lstrip().startswith(("{", "[")):
        return _from_json(spec.encode(errors="replace"), "the schema")
    if (os.path.exists(spec) and not os.path.isdir(spec)) or _FILE_NAME.fullmatch(spec):
        return _from_file(Path(spec))
    if model := _MODEL.fullmatch(spec):
        from .models import ModelSchema, import_model

        return ModelSchema(import_model(model[1], model[2]))
    return Schema(_from_short_syntax(spec))


def _from_file(path: Path) -> Schema:
    if path.suffix == ".py":
        raise SparkError(f"name the model too: --schema {path}:Model")
    try:
        data = path.read_bytes()
        refuse_utf16(data)
        text = data.decode("utf-8-sig")
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise SparkError(f"can't read the schema {path}: {reason}") from None
    return _from_json(text.encode(), f"the schema {path}")


def _from_json(text: bytes, name: str) -> Schema:
    try:
        document = loads(text)
    except ValueError as error:
        raise SparkError(f"{name} is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise SparkError(f"{name} must be a JSON object")
    return Schema(document)


def _from_short_syntax(spec: str) -> Object:
    """`llm`'s syntax: `name [type] [: description]`, split at newlines if any, else at commas."""
    properties: Object = {}
    for field in filter(str.strip, spec.split("\n" if "\n" in spec else ",")):
        head, _, description = field.partition(":")
        if not (words := head.split()):
            raise SparkError(f"the schema's field {field.strip()!r} has no name")
        name, kind = [*words, "str"][:2]
        if kind not in _TYPES:
            known = ", ".join(_TYPES)
            raise SparkError(f"the schema's field {name} has type {kind!r}; the types are {known}")
        if name in properties:
            raise SparkError(f"the schema has the field {name} twice")
        properties[name] = {"type": _TYPES[kind]}
        if description.strip():
            properties[name]["description"] = description.strip()
    if not properties:
        raise SparkError("the schema is empty")
    return {"type": "object", "properties": properties, "required": list(properties)}
