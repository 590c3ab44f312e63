"""A schema in the two ways that a model gets it: as a form in the prompt, and for `{schema}`."""

import re
from copy import deepcopy

from ..jsonio import Object, dumps, objects_in
from ..schema.shape import Shape

ITEMS = "items"
"""The member that holds the records when a reply has to be one object."""

_MOST_PLACES = 300
_SHOWN = frozenset(
    "type properties required items enum const description format anyOf oneOf allOf $ref "
    "additionalProperties".split()
)
_SAY_NOTHING = frozenset(
    "title default discriminator $defs definitions $schema $id $comment".split()
)


class Form:
    """One record, as in `{"vendor": string, "total": number}`."""

    def __init__(self, shape: Shape) -> None:
        self.notes: dict[str, None] = {}
        """A line for each field that has a description, or may be left out."""
        self.choices: dict[str, list[str]] = {}
        """The words that a field may have. Inside the form, a small model just takes the first."""
        self.is_complete = True
        """Whether the form and its notes say all that the schema does."""
        self._room = _MOST_PLACES
        self.text = self._of(shape, "", frozenset(), is_required=True)

    def _of(self, shape: Shape, path: str, above: frozenset[int], is_required: bool) -> str:
        keywords = shape.keywords
        self._room -= 1
        if self._room < 0 or not above.isdisjoint(shape.sources):
            self.is_complete = False
            return "..."
        self.is_complete &= keywords.keys() <= _SHOWN | _SAY_NOTHING
        self.is_complete &= shape.required <= shape.fields.keys()
        remarks = [
            " ".join(str(keywords.get("description", "")).split()),
            f"(format: {keywords['format']})" if "format" in keywords else "",
            "" if is_required or shape.is_nullable else "(may be left out)",
        ]
        if remark := " ".join(filter(None, remarks)):
            self.notes[f"- {path or 'each object'}: {remark}"] = None
        above |= shape.sources
        words = [value for value in shape.values or () if value is not None]
        if shape.values and _are_words(words) and self.choices.setdefault(path, words) == words:
            forms = ["string"] + ["null"] * (None in shape.values)
        elif shape.values:
            forms = [dumps(value).decode() for value in shape.values]
        elif shape.choices:
            forms = [self._of(choice, path, above, True) for choice in shape.choices]
        else:
            types = shape.types or ["object" if shape.fields or not path else "any"]
            forms = [self._of_type(name, shape, path, above) for name in types]
        return " | ".join(dict.fromkeys(forms + ["null"] * shape.is_nullable))

    def _of_type(self, name: str, shape: Shape, path: str, above: frozenset[int]) -> str:
        if name == "array":
            self.is_complete &= not isinstance(shape.keywords.get("items"), list)
            return f"[{self._of(shape.element, path, above, True)}]"
        if name != "object":
            return name
        members = [
            f"{dumps(key).decode()}: "
            + self._of(field, f"{path}.{key}" if path else key, above, key in shape.required)
            for key, field in shape.fields.items()
        ]
        if shape.element.keywords:
            members.append(f"<any key>: {self._of(shape.element, path, above, True)}")
        return f"{{{', '.join(members)}}}" if members else "object"


def _are_words(values: list[object]) -> bool:
    """Whether there are several, and they need no quotes in a sentence."""
    return len(values) > 1 and all(
        isinstance(value, str) and re.fullmatch(r"\w+(?:[ -]\w+)*", value) for value in values
    )


def schema_of_reply(record: Object, wants_one: bool) -> Object:
    """Providers take only an object at the top, so a list goes in one, as under `llm`."""
    if wants_one:
        return {"type": "object", **record}
    record = deepcopy(record)
    shared: Object = {
        name: record.pop(name)
        for name in ("$schema", "$id", "$defs", "definitions")
        if name in record
    }
    reply: Object = {
        "type": "object",
        "properties": {ITEMS: {"type": "array", "items": record}},
        "required": [ITEMS],
        **shared,
    }
    for node in objects_in(reply):
        root, *steps = node["$ref"].split("/") if isinstance(node.get("$ref"), str) else [""]
        if root == "#" and not shared.keys() & steps[:1]:
            node["$ref"] = "/".join(["#", "properties", ITEMS, "items", *steps])
    return reply
