"""Stream the JSON objects in a model's reply, each the moment it is whole."""

from .errors import SparkError
from .events import (
    Counts,
    End,
    Event,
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
from .streaming import astream, stream

__version__ = "0.1.0"

__all__ = [
    "Counts",
    "End",
    "Event",
    "Parser",
    "Partial",
    "Problem",
    "Prose",
    "Reasoning",
    "Record",
    "Reset",
    "SparkError",
    "Start",
    "Usage",
    "astream",
    "stream",
]
