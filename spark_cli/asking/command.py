"""`--via`: the words of the model command, and its placeholders."""

import os
import re
import shlex
from hashlib import blake2b
from itertools import pairwise
from pathlib import Path

from ..errors import SparkError
from ..jsonio import Object, dumps
from ..sinks.files import display_name

_PLACEHOLDER = re.compile(r"(?<!\$)\{(schema|file)\}")  # `${file}` is a script's own variable.
_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh", "fish"})


class Command:
    def __init__(self, via: str) -> None:
        try:
            words = shlex.split(via)
        except ValueError as error:
            raise SparkError(f"--via can't be split into words: {error}") from None
        if not words:
            raise SparkError("--via needs a command")
        self.name = words[0]
        self.hash = blake2b(os.fsencode(shlex.join(words)), digest_size=8).hexdigest()
        """All that a log keeps of it, since it may hold a key."""
        named = {name for word in words[1:] for name in _PLACEHOLDER.findall(word)}
        self.takes_schema, self.takes_file = "schema" in named, "file" in named
        self._words = words
        self._schema = ""

    def set_schema(self, schema: Object) -> None:
        self._schema = dumps(schema).decode()

    def words(self, path: str | None) -> list[str]:
        values = {"schema": self._schema, "file": _absolute(path) if path else ""}
        arguments = (_PLACEHOLDER.sub(lambda m: values[m[1]], word) for word in self._words[1:])
        return [self.name, *arguments]

    def refuse_code_in_script(self, paths: list[str]) -> None:
        """In `sh -c 'cat {file}'`, a shell would run a part of a name such as `$(rm x).pdf`."""
        has_shell = any(os.path.basename(word) in _SHELLS for word in self._words)
        for flag, script in pairwise(self._words if has_shell else ()):
            if not re.fullmatch(r"-[a-z]*c", flag):
                continue
            if "'" not in self._schema:
                script = script.replace("'{schema}'", "")
            for name in _PLACEHOLDER.findall(script):
                values = [self._schema] if name == "schema" else map(_absolute, paths)
                if unsafe := next((each for each in values if re.search(r"[^\w./+-]", each)), None):
                    raise SparkError(
                        f"the shell in --via would read {display_name(unsafe)[:200]} as code; "
                        f"""pass it as an argument, as in sh -c 'my-model "$1"' sh {{{name}}}"""
                    )


def _absolute(path: str) -> str:
    """It never reads as an option or a URL, and `ollama run` overlooks most relative paths."""
    return str(Path(path).absolute())
