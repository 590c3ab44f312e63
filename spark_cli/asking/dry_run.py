"""`--dry-run`: the prompts that a run would send."""

import os
from collections import Counter

from ..events import Record
from ..jsonio import dumps
from ..sinks.plain import say
from ..sinks.stdout import Stdout
from ..sinks.words import one_line, plural
from .documents import BLANK, Documents
from .question import Question


def print_prompts(
    question: Question, documents: Documents, stdout: Stdout, quiet: bool
) -> set[int]:
    """Returns the exit codes of the documents."""
    codes, asked, settled, blank_rows, characters, size_of_files = {0}, 0, 0, 0, 0, 0
    uses: Counter[str] = Counter()
    for document in documents:
        name = document.name
        if document.failure:
            codes.add(document.failure.exit_code)
            say(f"{one_line(name)}: error: {one_line(document.failure.why_failed)}\n")
        elif document.is_blank and document.row:
            blank_rows += 1
        elif document.is_blank:
            say(f"{one_line(name)}: warning: {BLANK}\n" * (not quiet))
        elif document.digest(question) in documents.settled:
            settled += 1
        else:
            uses[name] += 1  # A batch needs each id to be unique.
            name += f" ({uses[name]})" * (uses[name] > 1)
            prompt = question.prompt(document.text)
            request = {"custom_id": name, "prompt": prompt}
            stdout.write([Record(request, dumps(request), request)])
            asked, characters = asked + 1, characters + len(prompt)
            size_of_files += os.path.getsize(document.path) if document.path else 0
    for line in documents.warnings:
        say(line + "\n")
    parts = [f"{plural(asked, documents.layout.noun)} to ask", plural(characters, "character")]
    parts += [f"{plural(size_of_files, 'byte')} in files"] * bool(size_of_files)
    parts += [f"{settled:,} settled in the log"] * bool(settled)
    parts += [f"{plural(blank_rows, 'blank row')} not asked"] * bool(blank_rows)
    say(f"spark: dry run: {', '.join(parts)}\n" * (not quiet))
    return codes
