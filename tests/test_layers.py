"""Imports point down: a part of the package imports only from the layers below its own."""

import ast
from importlib.util import resolve_name

from support import ROOT

LAYERS = """
    jsonio languages patterns partial_model
    events labels
    errors signals
    decoding
    reading
    schema sources
    options
    core
    typed
    one_value parser prompt
    streaming
    extractor
    sinks
    tables
    asking
    __init__
    cli
    __main__
"""
LAYER_OF = {
    part: number for number, layer in enumerate(LAYERS.splitlines()) for part in layer.split()
}


def imports():
    """Each part with a part that it imports, be it late or only for type checkers."""
    for path in (ROOT / "spark_cli").rglob("*.py"):
        names = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = resolve_name("." * node.level + (node.module or ""), ".".join(names[:-1]))
                yield names[1], [*module.split("."), "__init__"][1]


def test_imports_point_down():
    assert {(a, b) for a, b in imports() if a != b and LAYER_OF[a] <= LAYER_OF[b]} == set()


def test_the_core_knows_no_wire_format():
    assert ("core", "sources") not in set(imports())
