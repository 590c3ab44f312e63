"""What `Partial.value` is under a Pydantic model. It needs no Pydantic itself."""

from collections.abc import Iterator, KeysView
from typing import TYPE_CHECKING, Any


class PartialModel:
    """An unfinished model: its fields as attributes, `None` where they are yet to come."""

    def __init__(self, /, **fields: Any) -> None:
        vars(self).update(fields)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __contains__(self, name: object) -> bool:
        return name in vars(self)

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PartialModel) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"PartialModel({', '.join(f'{k}={v!r}' for k, v in vars(self).items())})"

    def keys(self) -> KeysView[str]:
        return vars(self).keys()

    def model_dump(self, *, mode: str = "python", exclude_none: bool = False) -> dict[str, Any]:
        """Plain dicts and lists, by the fields' own names. They are JSON in either `mode`."""
        return {
            name: _dumped(value, exclude_none)
            for name, value in vars(self).items()
            if not (exclude_none and value is None)
        }


class _WithKeysField(dict[str, Any], PartialModel):
    """`dict(x)` calls `x.keys()`, which such a field hides, unless `x` is a dict already."""

    __repr__ = PartialModel.__repr__

    def __reduce__(self) -> tuple[Any, ...]:
        return partial_model, (vars(self),)


def partial_model(fields: dict[str, Any]) -> PartialModel:
    if "keys" not in fields:
        return PartialModel(**fields)
    vars(model := _WithKeysField(fields)).update(fields)
    return model


def _dumped(value: Any, exclude_none: bool) -> Any:
    if isinstance(value, PartialModel):
        return PartialModel.model_dump(value, exclude_none=exclude_none)
    if isinstance(value, dict):
        return {name: _dumped(item, exclude_none) for name, item in value.items()}
    return [_dumped(item, exclude_none) for item in value] if isinstance(value, list) else value
