"""Records that wait for the end of the run, in a temporary file if they are many."""

from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

from ..events import Record
from ..jsonio import Object, dumps, loads_spelled
from .files import naming
from .header import Header

_MOST_IN_MEMORY = 4 << 20


class Spool:
    def __init__(self, header: Header) -> None:
        self._header = header
        self.keys: dict[str, None] = {}
        """Those of all the records, in first-seen order."""
        self._lines = SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115

    def add(self, records: Iterable[Record]) -> None:
        with naming("write to", "a temporary file"):
            for record in records:
                line = dumps(cells := self._header.by_column(record), len(record.json))
                if not self.keys.keys() >= cells.keys():  # Writing has made the names valid text.
                    self.keys.update(dict.fromkeys(loads_spelled(line)))
                try:
                    self._lines.write(line + b"\n")
                except OSError:
                    self._lines.close()  # Or else it fails again at exit, with a traceback.
                    raise

    def take_all(self) -> Iterator[Object]:
        with naming("write to", "a temporary file"), self._lines as lines:
            lines.seek(0)
            yield from map(loads_spelled, lines)
