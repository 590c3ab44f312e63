"""`spark prompt`."""

from typing import Annotated

from typer import Argument, Option

from ..options import Flags
from ..sinks.files import write_stdout
from .shared import clean


def prompt(
    task: Annotated[
        str | None, Argument(metavar="[TASK]", help="Make a whole user message for this task.")
    ] = None,
    schema: Annotated[
        str | None, Option(metavar="SPEC", help="Teach this shape in place of the vocabulary.")
    ] = None,
    fence: Annotated[str, Option(metavar="NAME", help="The name of the block.")] = "spark",
    template: Annotated[bool, Option("--template", help="Print a template for llm.")] = False,
) -> int:
    """Print instructions for a model, to use as its system prompt.

    Given a TASK, they come as one user message. That suits small models best.

    \b
    Examples:
      llm -s "$(spark prompt)" 'Translate: Sortie' | spark parse
      spark prompt --schema 'name, age int' 'Three dogs' | llm |
        spark parse --schema 'name, age int'
      spark prompt --template > spark.yaml
    """
    from .. import prompt as wording

    text = wording.prompt_for(Flags(schema=schema, fence=clean(fence)), clean(task))
    if template:
        text = wording.template("system" if task is None else "prompt", text)
    write_stdout(f"{text}\n".encode())
    return 0
