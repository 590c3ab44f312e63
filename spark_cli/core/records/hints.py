"""When a turn gives nothing, names the flags that would have helped."""

from ...jsonio import Object
from ...scanners.faults import Fault
from ..options import Options

_MOST_TRIES = 10


class Hints:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._flags: dict[str, str] = {}
        self._rejected = 0

    def note_malformed(self, fault: Fault, text: str) -> None:
        is_list = text.startswith("[") and text.lstrip("[ \t\n").startswith("{")
        if fault.kind != "cut" and is_list and self._options.items != ".":
            self._add("--items", ".")
        elif fault.kind == "syntax" and text.startswith("{") and not self._options.repair:
            self._add("--repair")

    def note_rejected(self, value: Object) -> None:
        """An object that didn't fit may only have quoted numbers, or wrap the real records."""
        self._rejected += 1
        if self._rejected > _MOST_TRIES:
            return
        schema = self._options.schema
        if schema and not self._options.repair and not schema.check(value, repair=True).fault:
            self._add("--repair")
        if self._options.items is None and not self._flags:
            for name, item in value.items():
                if isinstance(item, list) and item and isinstance(item[0], dict):
                    self._add("--items", name[:80])
                    break
        if not self._options.raw:
            self._add("--raw")

    def best(self, passed_json: bool) -> str | None:
        if passed_json and not self._options.anywhere:
            self._add("--anywhere")
        return " ".join(self._flags.values()) or None

    def _add(self, flag: str, value: str = "") -> None:
        self._flags.setdefault(flag, f"{flag} {value}".strip())
