"""From what a user gives as a schema to a `Schema`. Every fault is found here, before any input."""

import os
import re
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..decoding import decoded
from ..errors import SparkError
from ..jsonio import Object, loads
from .check import Checking, Schema
from .dialects import unwrapped
from .short import from_short_syntax

_MODEL = re.compile(r"(.+\.py|[\w.]+):([^\W\d][\w.]*)")
_FILE_NAME = re.compile(r"[^,:\n]*\.(?:json|py|ya?ml|txt|schema)|[^\s,:]*/[^\s,:]*")


def file_of(spec: str) -> str:
    """The file that SPEC names, if it names one."""
    model = _MODEL.fullmatch(spec)
    return model[1] if model and not os.path.exists(spec) else spec


def load_schema(spec: Any, checking: Checking) -> Schema:
    """Takes SPEC as `--schema` does, or a JSON Schema dict, a path or a type for Pydantic."""
    if isinstance(spec, Schema):
        return spec
    if spec is None or isinstance(spec, dict):
        document = spec or {}
    elif isinstance(spec, os.PathLike):
        document = _from_file(Path(spec))
    elif not isinstance(spec, str):
        from .models import ModelSchema

        return ModelSchema(spec, checking)
    elif spec.lstrip().startswith(("{", "[")):
        document = _from_json(spec.encode(errors="replace"), "the schema")
    elif (os.path.exists(spec) and not os.path.isdir(spec)) or _FILE_NAME.fullmatch(spec):
        document = _from_file(Path(spec))
    elif (model := _MODEL.fullmatch(spec)) and _is_model(model[1], model[2]):
        from .models import ModelSchema, import_model

        return ModelSchema(import_model(model[1], model[2]), checking)
    else:
        document = from_short_syntax(os.fsencode(spec).decode(errors="replace"))
        checking = checking._replace(formats=True)  # Its `date` is a type like any other.
    if checking.validated:
        raise SparkError("--validated needs a Pydantic model as the schema")
    return Schema(unwrapped(document), checking)


def _is_model(where: str, name: str) -> bool:
    """`title:headline` is a field and its description, unless such a module has such a name."""
    if "." in where + name or not name.islower() or os.path.exists(f"{where}.py"):
        return True
    return find_spec(where) is not None and hasattr(import_module(where), name)


def _from_file(path: Path) -> Object:
    if path.suffix == ".py":
        raise SparkError(f"name the model too: --schema {path}:Model")
    try:
        text = "".join(decoded([path.read_bytes()]))
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise SparkError(f"can't read the schema {path}: {reason}") from None
    return _from_json(text.encode(), f"the schema {path}")


def _from_json(text: bytes, name: str) -> Object:
    try:
        document = loads(text)
    except ValueError as error:
        raise SparkError(f"{name} is not valid JSON: {error}") from None
    if isinstance(document, list) and len(document) == 1:  # Such as a list of tools.
        (document,) = document
    if not isinstance(document, dict):
        raise SparkError(f"{name} must be a JSON object")
    return document
