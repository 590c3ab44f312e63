"""The first records of a reply, kept as text, and read only when something is asked of them."""

from functools import cached_property

from ...jsonio import Object, canonical, loads, objects_in

_MOST_BYTES = 1 << 20


class Written:
    def __init__(self) -> None:
        self.texts: list[bytes] = []
        self.room = _MOST_BYTES
        """A record that comes when there is none left is not remembered."""
        self._shapes: set[frozenset[str]] = set()
        self._keys: set[str] = set()
        self._read = 0

    def add(self, text: bytes) -> None:
        self.texts.append(text)
        self.room -= len(text)

    def keys(self) -> set[str]:
        """Every key that a record has."""
        for text in self.texts[self._read :]:
            self._shapes.add(shape := frozenset(loads(text)))
            self._keys |= shape
        self._read = len(self.texts)
        return self._keys

    def has_keys_of(self, value: Object) -> bool:
        """Whether a record has just these keys."""
        return value.keys() <= self.keys() and frozenset(value) in self._shapes

    def has_all_keys_in(self, value: Object) -> bool:
        """Whether it has all the keys of some record, and perhaps more."""
        shared = self.keys().intersection(value)
        return bool(shared) and any(shape and shape <= shared for shape in self._shapes)

    def is_at(self, index: int, value: Object) -> bool:
        if index >= len(self.texts):
            return False
        return canonical(loads(self.texts[index]), None) == canonical(value, None)

    def holds(self, value: Object) -> bool:
        """Whether a record or an object inside one equals it. Ask only after the last record."""
        return hash(canonical(value, None)) in self._contents

    @cached_property
    def _contents(self) -> set[int]:
        inner = (each for text in self.texts for each in objects_in(loads(text)))
        return {hash(canonical(each, None)) for each in inner}
