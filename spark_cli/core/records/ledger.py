"""Gives records their ids, skips duplicates and links revisions, within one turn.

Only hashes are kept, so the memory for a key doesn't depend on the size of its record. They are
Python's own (SipHash), which differ from run to run and are never stored.
"""

from collections.abc import Callable, Sequence

from ...events import Counts
from ...jsonio import Object, canonical

KeyOf = Callable[[Object], str | None]

_LONGEST_KEY = 16


class Ledger:
    """`prefix` goes before the names of the two fields that it sets: `id` and `revises`."""

    def __init__(self, key_of: KeyOf, prefix: str) -> None:
        self._id_field = prefix + "id"
        self._revises_field = prefix + "revises"
        self._key_of = key_of
        self._last_id = 0
        self._latest: dict[str | int, tuple[int, int]] = {}

    def new_turn(self) -> None:
        self._latest.clear()

    def admit(self, record: Object, size: int, counts: Counts, labels: Object) -> bool:
        """Number a record whose id is 0. Returns False, and leaves it alone, for a duplicate.

        `labels` are those that it is going to get. A key may name one.
        """
        key, content = self._identify(record, size, labels)
        if latest := self._latest.get(key):
            if latest[0] == content:
                counts.duplicates += 1
                return False
            counts.revisions += 1
            record[self._revises_field] = latest[1]
        self._last_id = record[self._id_field] = self._last_id + 1
        self._latest[key] = content, self._last_id
        return True

    def recall(self, record: Object, labels: Object) -> Object:
        """Take up a record that an earlier run numbered. Returns it as it was before that."""
        bare = {name: record[name] for name in record if name != self._revises_field}
        number, bare[self._id_field] = bare[self._id_field], 0
        key, content = self._identify(bare, None, labels)
        self._latest[key] = content, number
        self._last_id = max(self._last_id, number)
        return bare

    def _identify(self, record: Object, size: int | None, labels: Object) -> tuple[str | int, int]:
        content = canonical(record, size)
        key = self._key_of({**labels, **record} if labels else record)
        if key is None:
            return _wide_hash(content), hash(content)
        # A key's hash must differ from that of every other key in the turn, so it has 128 bits.
        return key if len(key) <= _LONGEST_KEY else hash(key) << 64 ^ hash(key + "\0"), hash(
            content
        )


class Contents:
    """What a turn's records have held, to tell an exact repeat."""

    def __init__(self) -> None:
        self._hashes: set[int] = set()

    @property
    def size(self) -> int:
        return len(self._hashes)

    def add(self, record: Object, size: int | None) -> bool:
        """Returns whether the content is new."""
        before = len(self._hashes)
        self._hashes.add(_wide_hash(canonical(record, size)))
        return len(self._hashes) > before


def _wide_hash(content: bytes) -> int:
    return hash(content) << 64 ^ hash(content + b"\0")


def by_fields(names: Sequence[tuple[str, str]]) -> KeyOf:
    """Key on these fields, each with the label to use if the object has no such field of its own.

    An object that lacks one is matched by its whole content.
    """

    def key_of(record: Object) -> str | None:
        values = [record.get(own if own in record else label) for own, label in names]
        return None if None in values else canonical(values, None).decode()

    return key_of
