"""The default vocabulary: turns a model's object into a record with known fields."""

import re
from typing import Any

from ...jsonio import Object
from ...languages import language_tag

KINDS = frozenset({"line", "expression", "card", "relay", "answer", "root"})

FIELDS = """id kind type n source translation pronunciation note use root expression language
    translation_language show source_key about target_language revises fields""".split()

_TEXT = frozenset({"source", "translation", "pronunciation", "note", "use"})
_ROOT_TEXT = _TEXT | {"root", "expression"}
_LANGUAGES = frozenset({"language", "translation_language"})
_WHOLE_NUMBER = re.compile(r"\s*([+-]?\d{1,4000})(?:\.0*)?\s*")


class Dropped(Exception):
    """The object says too little to be a record."""


def normalize(value: Object) -> Object:
    """The record for an object, with 0 for its id. Raises `Dropped`."""
    written = value.get("type")
    kind = written if type(written) is str else None
    if kind and kind not in KINDS:
        kind = kind.strip().lower()
    record: Object = {"id": 0, "kind": kind}
    if kind not in KINDS:
        kind = record["kind"] = "extra"
        if written is not None:
            record["type"] = written
    text_fields = _ROOT_TEXT if kind == "root" else _TEXT
    others = {}
    for name, item in value.items():
        if name in text_fields:
            if type(item) is str:
                if item := item.strip():
                    record[name] = item
            elif isinstance(item, bool | list | dict):
                others[name] = item
            elif item is not None:
                record[name] = str(item)
        elif name in _LANGUAGES:
            if type(item) is str and len(item) < 128 and (tag := language_tag(item)):
                record[name] = tag
        elif name == "type":
            pass
        elif name == "n":
            if type(item) is int or (item := _whole_number(item)) is not None:
                record[name] = item
        elif name == "show":
            if type(item) is bool:
                record[name] = item
        elif name != "about":
            others[name] = item
        elif item is not None and item != "":
            record[name] = item

    source = record.get("source")
    if source is None or "translation" not in record or kind == "root":
        _require_enough(kind, record)
    if source is not None:
        record["source_key"] = " ".join(source.casefold().split())
    if others:
        record["fields"] = others
    return record


def key_of(record: Object) -> str | None:
    """What makes two records versions of one thing. `None`: only their whole content does."""
    kind = record["kind"]
    if kind == "line" and "n" in record:
        return f"n {record['n']}"
    if kind == "root":
        return f"root {record['root']!r} {record.get('expression')!r}"
    return f"{kind} {record['source_key']}" if "source_key" in record else None


def _whole_number(item: Any) -> int | None:
    if isinstance(item, float) and item.is_integer():
        return int(item)
    match = _WHOLE_NUMBER.fullmatch(item) if type(item) is str else None
    return int(match[1]) if match else None


def _require_enough(kind: str | None, record: Object) -> None:
    if kind == "extra":
        if _TEXT.isdisjoint(record):
            raise Dropped("it has no source, translation, pronunciation, note or use")
        return
    needed = ("root",) if kind == "root" else ("source", "translation")
    if missing := [name for name in needed if name not in record]:
        raise Dropped(f"this {kind} has no {' or '.join(missing)}")
