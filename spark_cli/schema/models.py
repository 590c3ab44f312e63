"""Types that Pydantic can validate, as schemas: models, unions, dataclasses and TypedDicts."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any, get_origin

from ..errors import SparkError
from ..jsonio import LONG_TEXT, NO_MEMORY, Object, dumps, loads, objects_in
from .check import MOST_FAULTS, Checking, Fit, Schema, fault_at
from .shape import Shape
from .views import Viewer

try:
    import pydantic
except ImportError:
    raise SparkError("a model as a schema needs Pydantic: pip install pydantic") from None

_CONVERSIONS = ("int_type", "float_type", "bool_type")
_OF_A_WHOLE_LIST = {"minItems", "maxItems", "uniqueItems", "prefixItems"}


class ModelSchema(Schema):
    """Pydantic decides what fits. The JSON Schema serves prompts, partial values and repair.

    If the type is any kind of list, each record is validated as a list of that one element.
    """

    def __init__(self, model: Any, checking: Checking) -> None:
        is_adapter = isinstance(model, pydantic.TypeAdapter)
        if not (
            is_adapter
            or isinstance(model, type)
            or get_origin(model)
            or hasattr(model, "__value__")
        ) or inspect.isroutine(model):
            raise SparkError(
                f"the schema {model!r} is not a Pydantic model, or a type that Pydantic takes"
            )
        try:
            self._adapter = model if is_adapter else pydantic.TypeAdapter[Any](model)
            given = self._adapter.json_schema()
            written = (
                self._adapter.json_schema(mode="serialization") if checking.validated else given
            )
        except (pydantic.PydanticUserError, NameError) as error:
            name, reason = getattr(model, "__name__", model), str(error).splitlines()[0]
            raise SparkError(f"the model {name} can't be a schema: {reason}") from None
        is_list, is_of_values = "array" in Shape(given, given).types, False
        if is_list:
            is_of_values = _is_of_values(given)
            given, written = (_of_element(each, is_of_values) for each in (given, written))
        super().__init__(given, Checking())
        self.is_list, self.is_of_values, self.source = is_list, is_of_values, model
        self.fields = Shape(written, written).all_fields()
        self._checking = checking
        self._validate = self._adapter.validator.validate_json
        self._viewer = Viewer(self._adapter.core_schema, is_list)
        if not is_of_values:
            aliases = self._viewer.aliases().items()
            self.aliases = {name: paths for name, paths in aliases if paths != [[name]]}

    def view(self, data: Object, open_at: Sequence[str | int]) -> Any:
        return data if self.is_of_values else self._viewer.view(data, open_at)

    def check_as_written(self, value: Object, size: int | None = None) -> Fit:
        if self.is_of_values and value.keys() != {"value"}:
            return Fit(value, ["an object is not what the schema's list holds"])
        text = dumps(value["value"] if self.is_of_values else value, size)
        if len(text) > LONG_TEXT and not _has_room_for(text):
            return Fit(value, [NO_MEMORY])
        text = b"[%s]" % text if self.is_list else text
        try:
            instance = whole = self._validate(text, context=self._checking.context)
            if self.is_list:
                if len(kept := list(getattr(whole, "root", whole))) != 1:
                    return Fit(value, [f"the list's validator made {len(kept)} elements of it"])
                (instance,) = kept
            if self._checking.validated:
                if isinstance(data := self._validated_form(whole), dict):
                    return Fit(data, instance=instance)
                return Fit(value, ["the validated form is not an object"])
            return Fit(value, [] if self._is_valid(value) else self._conversions(text), instance)
        except pydantic.ValidationError as error:
            return Fit(value, self._faults(error.errors()))
        except Exception as error:  # The user's own validators may raise anything.
            return Fit(value, [f"the model's validator raised {error!r}"])

    def _validated_form(self, whole: Any) -> Any:
        data = loads(self._adapter.dump_json(whole, by_alias=True))
        data = data[0] if self.is_list else data
        return {"value": data} if self.is_of_values else data

    def _conversions(self, text: bytes) -> list[str]:
        """Where Pydantic read `"41"` as 41. The record would keep the string, unless repaired."""
        try:
            self._adapter.validate_json(text, strict=True, context=self._checking.context)
        except pydantic.ValidationError as error:
            return self._faults(
                [e for e in error.errors() if e["type"] in _CONVERSIONS and "[key]" not in e["loc"]]
            )
        return []

    def _faults(self, errors: Sequence[Any]) -> list[str]:
        skipped = 1 if self.is_list else 0  # The element's place in its list of one.
        return [fault_at(e["loc"][skipped:], e["msg"]) for e in errors[:MOST_FAULTS]]


def _is_of_values(document: Object) -> bool:
    """Whether no element of this list can be an object."""
    element = Shape(document, document).element
    return all(
        (shape.types or shape.values) and "object" not in shape.types
        for shape in element.choices or [element]
    )


def _of_element(document: Object, is_of_values: bool) -> Object:
    """From the JSON Schema of a list, that of a record, just as its own type would give it."""
    keywords = Shape(document, document).keywords
    if rules := sorted(keywords.keys() & _OF_A_WHOLE_LIST):
        raise SparkError(
            f"records are checked one at a time, so the schema's list can't have {rules[0]}; "
            "use a plain list, or the type of one element"
        )
    element: Object = keywords.get("items", {})
    definitions = dict(document.get("$defs", {}))
    if is_of_values:
        element = {"type": "object", "properties": {"value": element}, "required": ["value"]}
    elif element.keys() == {"$ref"} and (
        sum(each.get("$ref") == element["$ref"] for each in objects_in(document)) == 1
    ):
        element = definitions.pop(element["$ref"].removeprefix("#/$defs/"))
    return {"$defs": definitions, **element} if definitions else element


def _has_room_for(text: bytes) -> bool:
    """Pydantic aborts the process if memory runs out, so ask for what it may need first."""
    try:
        return bool(bytes(8 * len(text) + 128 * text.count(b",")))
    except MemoryError:
        return False


def import_model(where: str, name: str) -> Any:
    """The object `name` in a Python file, or in a module that may be in the current folder."""
    folder = str(Path(where).resolve().parent if where.endswith(".py") else Path.cwd())
    sys.path.append(folder)
    try:
        module = _run_file(Path(where)) if where.endswith(".py") else importlib.import_module(where)
        return reduce(getattr, name.split("."), module)
    except (Exception, SystemExit) as error:  # This runs the user's code.
        advice = (
            "" if where.endswith(".py") else " (for a description, put a space after the colon)"
        )
        raise SparkError(f"can't load the schema {where}:{name}: {error}{advice}") from None
    finally:
        sys.path.remove(folder)


def _run_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"_spark_schema_{path.stem}", path)
    assert spec and spec.loader
    # Pydantic looks the module up by name to resolve forward references.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
