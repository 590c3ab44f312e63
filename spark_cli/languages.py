"""Language tags, as models and users write them."""

import re
from functools import lru_cache

_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{1,8}){0,12}")


@lru_cache(maxsize=256)
def language_tag(text: str) -> str | None:
    text = text.strip()
    return text.replace("_", "-") if _TAG.fullmatch(text) else None
