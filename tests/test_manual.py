"""Runs every example in the README and docs/, with the real llm against a stand-in model."""

import os
import re
import shutil
import subprocess
import sys
from functools import partial

import pytest
from manual import PAGES, commands_page, examples
from model_server import model_server
from support import PATH, ROOT, SAMPLES, run, spark
from warm import warm

# The two commands that set up an environment are run by test_install.py and .ci/run.
EXAMPLES = [
    pytest.param(*example, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, example in enumerate(examples(page))
    if "-m venv" not in example[1]
]
# What a forked command would not be given: other descriptors, limits, signals, Python's variables.
NEEDS_A_NEW_PROCESS = re.compile(r"[<>]\(|/dev/fd/|\b(ulimit|umask|timeout|kill) |\bPYTHON")


@pytest.fixture
def shell(tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    with model_server(tmp_path / "llm") as (server, variables):
        path = os.pathsep.join([str(warm("spark").parent), str(warm("llm").parent), PATH])
        env = {**os.environ, **variables, "PATH": path}
        shell = partial(run, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, timeout=120)
        shell.requests = server.requests
        yield shell


@pytest.mark.parametrize(("language", "code", "expected"), EXAMPLES)
def test_example(shell, language, code, expected):
    for tool in re.findall(r"\b(jq|curl|pdftotext) ", code):
        if not shutil.which(tool):
            pytest.skip(f"needs {tool}")
    runner = ["bash", "-e", "-o", "pipefail"] if language == "sh" else [sys.executable]
    if NEEDS_A_NEW_PROCESS.search(code):
        runner = ["env", f"PATH={PATH}", *runner]
    output = shell(*runner, "-c", code)
    assert output == expected if expected else "동쪽 출구" in output  # The picture's command.


def test_the_sample_program_streams_a_nested_model(shell):
    lines = shell(sys.executable, "samples/provinces.py").splitlines()
    assert lines[:2] == ["… Yunnan None", "… Yunnan K"]
    assert lines[-1] == "Province(province='Hainan', capital=City(name='Haikou', on_coast=True))"


def test_a_template_brings_a_schemas_dollar_signs_to_the_model(shell):
    schema = str(SAMPLES / "province.schema.json")
    shell("bash", "-c", 'spark prompt --template --schema "$0" >t.yaml; llm -t ./t.yaml Go', schema)
    prompt = spark("prompt", "--schema", schema).stdout.decode().strip()
    assert "$defs" in prompt and shell.requests[0]["messages"][0]["content"] == prompt


def test_the_commands_page_is_current():
    assert (ROOT / "docs" / "commands.md").read_text("utf-8") == commands_page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / path if path else page).read_text("utf-8")
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in text.lower()
