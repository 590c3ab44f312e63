"""The package as a user gets it, away from the checkout. These need a package index."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from manual import examples
from model_server import model_server
from support import BIN, CORPUS, PATH, ROOT, SAMPLES, run


@pytest.fixture
def clone(tmp_path):
    ignore = shutil.ignore_patterns(".*", "__pycache__", "tests", "dist")
    return shutil.copytree(ROOT, tmp_path / "clone", ignore=ignore)


def test_the_readmes_install_command_gives_what_it_shows(clone):
    _, command, expected = next(
        each for each in examples(ROOT / "README.md") if "-m venv" in each[1]
    )
    env = {**os.environ, "PATH": PATH}
    assert run("bash", "-c", command, cwd=clone, env=env) == expected


def git_url(clone):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Copy"]):
        run("git", *command, cwd=clone)
    return f"git+{clone.as_uri()}"


def wheel(clone):
    """Built from the git URL, as pip does to install one. The test above builds from the folder."""
    source = git_url(clone) if shutil.which("git") else clone
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", clone / "dist", source)
    (built,) = (clone / "dist").glob("spark_fence-*.whl")
    assert "spark_cli/py.typed" in zipfile.ZipFile(built).namelist()
    return built


def test_an_installed_spark_reads_real_replies_and_llm(clone, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    pip = (sys.executable, "-m", "pip", "--python", tmp_path / "env")
    run(*pip, "install", "--no-compile", wheel(clone))
    shutil.rmtree(clone)
    spark = tmp_path / "env/bin/spark"

    replies = (CORPUS / "replies").glob("*.txt") if CORPUS else SAMPLES.glob("smollm2-*.txt")
    done = subprocess.run([spark, "parse", "--raw", *replies], capture_output=True, cwd=tmp_path)
    assert (len(done.stdout.splitlines()), done.returncode) == (68 if CORPUS else 15, 3)

    with model_server(tmp_path / "llm") as (_, variables):
        pipeline = '"$0" -s "$("$1" prompt)" Sortie </dev/null | "$1" parse --strict'
        env = {**os.environ, **variables}
        output = run("bash", "-c", pipeline, BIN / "llm", spark, cwd=tmp_path, env=env)
    assert '"translation":"Exit"' in output
