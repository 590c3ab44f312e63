"""What `ollama run` does without a word: it wraps lines, attaches files and truncates prompts."""

import os
import re
import subprocess
from pathlib import Path

# It takes all from a line's first slash to such an ending for a path.
_TO_ENDING = re.compile(r"(?ai)([^\t\n\f\r]*?\.(?:jpe?g|png|webp|wav)\b)|[^\t\n\f\r]+")


class Ollama:
    def __init__(self, words: list[str], place_of_run: int) -> None:
        program, arguments = words[:place_of_run], words[place_of_run + 1 :]
        self.words = [*program, "run", "--nowordwrap", "--verbose", *arguments]
        self._ps, self._context = [*program, "ps"], 0

    def refusal(self, text: str, path: str | None) -> str | None:
        if path and _attached(whole := str(Path(path).absolute())) != [whole]:
            return "ollama run would send only its path: it attaches jpg, png, webp and wav"
        if files := _attached(text):
            return f"ollama run would attach the local file {files[0]}, which the text names"
        return None

    def fault(self, stderr: str, has_file: bool) -> str | None:
        """Why a reply is worthless, going by what `--verbose` has printed."""
        if not (tokens := re.search(r"prompt eval count: +(\d+)", stderr)):
            return None
        if has_file and not re.search("Added (image|audio)", stderr):
            return "ollama run did not attach the file, since the model can't see or hear"
        # Older versions cut a prompt to the context, and newer ones to half of it and 2 or 3 more.
        self._context = context = self._context or self._read_context()
        if context and int(tokens[1]) in (context, context // 2 + 2, context // 2 + 3):
            return f"the prompt is too long for a context of {context:,} tokens, so Ollama cut it"
        return None

    def _read_context(self) -> int:
        listed = subprocess.run(self._ps, input=b"", capture_output=True).stdout.decode()
        rows = re.findall(r"(?m)^(\S+?)(?::latest)? .*[CG]PU +(\d+)  ", listed)
        names = {word.lower().removesuffix(":latest") for word in self.words}
        return next((int(context) for name, context in rows if name.lower() in names), 0)


def _attached(text: str) -> list[str]:
    paths = (re.search(r"(?:\./|/|\\).+", start) for start in _TO_ENDING.findall(text))
    unescaped = (re.sub(r"\\([][ (){}$&;'\\*?~])", r"\1", path[0]) for path in paths if path)
    return [path for path in unescaped if os.path.isfile(path)]
