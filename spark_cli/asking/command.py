"""`--via`: the words of the model command, its placeholders, and what in it may be a key."""

import os
import re
import shlex
from hashlib import blake2b
from itertools import pairwise
from pathlib import Path

from ..errors import SparkError
from ..jsonio import Object, dumps
from .ollama import Ollama

_PLACEHOLDER = re.compile(r"(?<!\$)\{(schema|file)\}")  # `${file}` is a script's own variable.
_PLAIN_WORD = re.compile(r"[\w.:/=@-]*\{(schema|file)\}")
_OLLAMA = "ollama", "run"
_MAY_BE_KEY = (
    r"^(?:--[\w-]+=|-\w|(?!-))(?s:(.{5,}))",  # An argument's whole value.
    # And inside a header, a URL or a script: what is labelled or assigned, and what is no word.
    r"(?i)(?:(?:key|token|bearer|basic|secret|password)[\s:\"']+|[=:][\"']?)([\w.+/~-]{5,})",
    r"((?=[\w-]*\d)\w[\w-]{7,}|\w[\w-]{23,})",
)


class Command:
    def __init__(self, via: str | None) -> None:
        try:
            given = ["llm"] if via is None else shlex.split(via)
        except ValueError as error:
            raise SparkError(f"--via can't be split into words: {error}") from None
        if not given:
            raise SparkError("--via needs a command")
        self.name = re.split(r"[\s=]", given[0])[0]
        self.hash = blake2b(os.fsencode(shlex.join(given)), digest_size=8).hexdigest()
        """All that a log keeps. What spark adds doesn't count, so an upgrade asks nothing again."""
        values = {each for word in given[1:] for at in _MAY_BE_KEY for each in re.findall(at, word)}
        self._values = sorted(values, key=len, reverse=True)
        pairs = [(os.path.basename(one), other) for one, other in pairwise(given)]
        self.ollama = Ollama(given, pairs.index(_OLLAMA) + 1) if _OLLAMA in pairs else None
        added = ["--json", "--no-log"] * (via is None)
        self.program, *self._arguments = self.ollama.words if self.ollama else given + added
        named = [(name, word) for word in self._arguments for name in _PLACEHOLDER.findall(word)]
        if unsafe := next((name for name, word in named if not _PLAIN_WORD.fullmatch(word)), None):
            raise SparkError(
                f"a shell could run {{{unsafe}}} in --via as code, so it must be a word by itself "
                f"""or follow a prefix like --flag=, as in sh -c 'my-model "$1"' sh {{{unsafe}}}"""
            )
        self.takes_schema, self.takes_file = "schema" in dict(named), "file" in dict(named)
        self._schema = ""

    def set_schema(self, schema: Object) -> None:
        self._schema = dumps(schema).decode()

    def words(self, path: str | None) -> list[str]:
        # An absolute path never reads as an option or a URL.
        values = {"schema": self._schema, "file": str(Path(path).absolute()) if path else ""}
        arguments = (_PLACEHOLDER.sub(lambda m: values[m[1]], word) for word in self._arguments)
        return [self.program, *arguments]

    def refusal(self, text: str, path: str | None = None) -> str | None:
        """Why this command must not be given a document, if it must not."""
        return self.ollama.refusal(text, path) if self.ollama else None

    def hide(self, text: str) -> str:
        """A command's error may repeat its arguments."""
        for value in self._values:
            text = text.replace(value, "***")
        return text
