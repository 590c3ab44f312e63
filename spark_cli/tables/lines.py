"""Gives lines to the csv module, and keeps those of its latest row, to be read again."""

from collections import deque
from collections.abc import Iterable

from ..decoding import lines_of


class Lines:
    def __init__(self, chunks: Iterable[str]) -> None:
        self.number = 1
        """That of the first line in `taken`."""
        self.taken: list[str] = []
        self.alone_until = 0
        """A row that starts above this line gets only its first line."""
        self._ahead: deque[str] = deque()
        self._source = lines_of(chunks)

    def __iter__(self) -> "Lines":
        return self

    def __next__(self) -> str:
        if self.taken and self.number < self.alone_until:
            raise StopIteration
        self.taken.append(line := self._ahead.popleft() if self._ahead else next(self._source))
        return line

    def keep(self, count: int) -> str:
        """Be done with this many of the taken lines, and return them. The rest come again."""
        taken, self.taken = self.taken, []
        self._ahead.extendleft(reversed(taken[count:]))
        self.number += len(taken[:count])
        return "".join(taken[:count])

    def skip(self, count: int) -> None:
        for _ in range(count):
            next(self, None)
        self.keep(count)
