"""`--schema`: what one record must look like. Imported only when a schema is given."""

from .check import Checking, Schema
from .spec import load_schema

__all__ = ["Checking", "Schema", "load_schema"]
