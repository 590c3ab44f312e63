"""Pydantic models as schemas."""

import importlib
import importlib.util
import sys
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from ..errors import SparkError
from ..jsonio import Object, dumps
from .check import MOST_FAULTS, Checking, Fit, Schema, fault_at
from .shape import Shape

try:
    import pydantic
except ImportError:
    raise SparkError("a model as a schema needs Pydantic: pip install pydantic") from None


class PartialModel(SimpleNamespace):
    """An unfinished model: its fields as attributes, `None` where they are yet to come."""

    def __getitem__(self, name: str) -> Any:
        return self.__dict__[name]


class ModelSchema(Schema):
    def __init__(self, model: Any, checking: Checking) -> None:
        if not (isinstance(model, type) and issubclass(model, pydantic.BaseModel)):
            raise SparkError(f"the schema {model!r} is not a Pydantic model")
        try:
            document = model.model_json_schema()
            by_attribute = model.model_json_schema(by_alias=False)
        except (pydantic.PydanticUserError, NameError) as error:
            reason = str(error).splitlines()[0]
            raise SparkError(f"the model {model.__name__} can't be a schema: {reason}") from None
        super().__init__(document, Checking())
        self._model = model
        self._attributes = Shape(by_attribute, by_attribute)

    def view(self, data: Object, open_at: Sequence[str | int]) -> Any:
        return _view(data, self.shape, self._attributes)

    def _check(self, value: Object) -> Fit:
        # Left to itself Pydantic reads "41" as 41, which only a repair may do. Its strict mode
        # refuses some JSON that has the right types, so that mode is only for doubtful objects.
        strict = None if self._validator.is_valid(value) else True
        try:
            return Fit(value, instance=self._model.model_validate_json(dumps(value), strict=strict))
        except pydantic.ValidationError as error:
            return Fit(value, [fault_at(e["loc"], e["msg"]) for e in error.errors()[:MOST_FAULTS]])
        except Exception as error:  # The user's own validators may raise anything.
            return Fit(value, [f"the model's validator raised {error!r}"])


def _view(value: Any, shape: Shape, attributes: Shape) -> Any:
    """`shape` has the names in the JSON, and `attributes` those in Python, in the same order."""
    if isinstance(value, list):
        return [_view(item, shape.element, attributes.element) for item in value]
    if not isinstance(value, dict):
        return value
    if not shape.fields:
        return {key: _view(item, shape.element, attributes.element) for key, item in value.items()}
    pairs = zip(shape.fields.items(), attributes.fields.items(), strict=False)
    fields = {name: _view(value.get(key), inner, named) for (key, inner), (name, named) in pairs}
    extra = {key: item for key, item in value.items() if key not in shape.fields}
    return PartialModel(**{**extra, **fields})


def import_model(where: str, name: str) -> Any:
    """The object `name` in a Python file, or in a module that may be in the current folder."""
    folder = str(Path(where).resolve().parent if where.endswith(".py") else Path.cwd())
    sys.path.append(folder)
    try:
        module = _run_file(Path(where)) if where.endswith(".py") else importlib.import_module(where)
        return reduce(getattr, name.split("."), module)
    except (Exception, SystemExit) as error:  # This runs the user's code.
        raise SparkError(f"can't load the schema {where}:{name}: {error}") from None
    finally:
        sys.path.remove(folder)


def _run_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"_spark_schema_{path.stem}", path)
    assert spec and spec.loader
    # Pydantic looks the module up by name to resolve forward references.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
