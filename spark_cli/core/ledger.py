"""Once per turn: gives records their ids, skips duplicates and links revisions.

Only digests are kept, so the memory for a key doesn't depend on the size of its record.
"""

from collections.abc import Callable, Sequence
from hashlib import blake2b

from orjson import OPT_SORT_KEYS

from ..jsonio import Object, dumps

KeyOf = Callable[[Object], str | None]

_LONGEST_KEY = 32


class Ledger:
    """`prefix` goes before the names of the two fields that it sets: `id` and `revises`."""

    def __init__(self, key_of: KeyOf, prefix: str) -> None:
        self.id_field = prefix + "id"
        self.revises_field = prefix + "revises"
        self._key_of = key_of
        self._last_id = 0
        self._latest: dict[str | bytes, tuple[bytes, int]] = {}

    def new_turn(self) -> None:
        self._latest.clear()

    def admit(self, record: Object) -> bool:
        """Number a record whose id is 0. Returns False, and leaves it alone, for a duplicate."""
        key, content = self._identify(record)
        if latest := self._latest.get(key):
            if latest[0] == content:
                return False
            record[self.revises_field] = latest[1]
        self._last_id = record[self.id_field] = self._last_id + 1
        self._latest[key] = content, self._last_id
        return True

    def recall(self, record: Object) -> None:
        """Take up a record that an earlier run of this turn numbered."""
        bare = {name: record[name] for name in record if name not in (self.revises_field, "_file")}
        number, bare[self.id_field] = bare[self.id_field], 0
        key, content = self._identify(bare)
        self._latest[key] = content, number
        self._last_id = max(self._last_id, number)

    def _identify(self, record: Object) -> tuple[str | bytes, bytes]:
        content = blake2b(dumps(record, OPT_SORT_KEYS), digest_size=15).digest()
        key = self._key_of(record)
        if key is None:
            return content, content
        if len(key) > _LONGEST_KEY:
            return blake2b(key.encode(), digest_size=16).digest(), content
        return key, content


def by_fields(names: Sequence[str]) -> KeyOf:
    """Key on these fields. An object that lacks one is matched by its whole content."""

    def key_of(record: Object) -> str | None:
        values = [record.get(name) for name in names]
        return None if None in values else dumps(values, OPT_SORT_KEYS).decode()

    return key_of
