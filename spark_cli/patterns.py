"""Regular expressions that are compiled on first use. Compiling them all would slow every start."""

import re
from typing import cast


class _Lazy:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> object:
        setattr(self, name, method := getattr(re.compile(self._source), name))
        return method


def pattern(source: str) -> re.Pattern[str]:
    return cast("re.Pattern[str]", _Lazy(source))
