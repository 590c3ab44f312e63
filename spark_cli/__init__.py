"""Stream the JSON objects in a model's reply, each the moment it is whole."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import ExtractError, SparkError
from .events import (
    Cause,
    Counts,
    End,
    Event,
    EventOf,
    Partial,
    Problem,
    Prose,
    Reasoning,
    Record,
    Reset,
    Start,
    Usage,
)
from .parser import Parser
from .streaming import astream, extract, stream

__version__ = "0.3.0"

__all__ = [
    "Cause",
    "Counts",
    "End",
    "Event",
    "EventOf",
    "ExtractError",
    "Extractor",
    "Log",
    "Parser",
    "Partial",
    "PartialModel",
    "Problem",
    "Prose",
    "Reasoning",
    "Record",
    "Reset",
    "Result",
    "SparkError",
    "Start",
    "Usage",
    "aask",
    "ask",
    "astream",
    "current",
    "extract",
    "instructions",
    "stream",
]

if TYPE_CHECKING:
    from .asking.functions import aask, ask
    from .core.records.current import current
    from .extractor import Extractor, Result
    from .partial_model import PartialModel
    from .prompt import instructions
    from .sinks.log import Log
else:
    _LOADED_ON_USE = {
        "aask": ".asking.functions",
        "ask": ".asking.functions",
        "current": ".core.records.current",
        "Extractor": ".extractor",
        "Result": ".extractor",
        "PartialModel": ".partial_model",
        "instructions": ".prompt",
        "Log": ".sinks.log",
    }

    def __getattr__(name):
        if name not in _LOADED_ON_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LOADED_ON_USE[name], __name__), name)
