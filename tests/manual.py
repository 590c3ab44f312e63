"""The manual's examples, and its generated page."""

import os
import re

from support import ROOT, spark

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:```text\n(.*?)^```\n)?", re.M | re.S)


def examples(page):
    """Each example's language and code, and its stdout if a `text` block follows it."""
    return [match.groups() for match in _EXAMPLE.finditer(page.read_text("utf-8"))]


def commands_page():
    page = "# Commands\n\nThis page is generated from `--help`.\n"
    for command in ([], ["extract"], ["parse"], ["ask"], ["prompt"], ["replay"], ["current"]):
        text = spark(*command, "--help", env={**os.environ, "COLUMNS": "80"}).stdout.decode()
        page += f"\n## {' '.join(['spark', *command])}\n\n```text\n{text}```\n"
    return page
