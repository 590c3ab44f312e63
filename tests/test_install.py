"""The package as a user gets it, away from the checkout. This needs a package index."""

import os
import shutil
import subprocess

from manual import examples
from model_server import model_server
from support import BIN, CORPUS, PATH, ROOT, SAMPLES, run


def git_url(clone):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (
        ["init"],
        ["add", "--", *(path.name for path in clone.glob("[!.]*"))],
        [*identity, "commit", "--no-gpg-sign", "-m", "Copy"],
    ):
        run("git", *command, cwd=clone)
    return f"git+{clone.as_uri()}"


def test_the_readmes_install_and_one_from_git_give_a_spark_that_works(tmp_path):
    """One environment serves for both, since making it is most of the time."""
    ignore = shutil.ignore_patterns(".*", "__pycache__", "tests", "dist")
    clone = shutil.copytree(ROOT, tmp_path / "clone", ignore=ignore)
    venv = clone / ".venv"
    _, command, expected = next(
        each for each in examples(ROOT / "README.md") if "-m venv" in each[1]
    )
    env = {**os.environ, "PATH": PATH, "PIP_COMPILE": "0"}
    assert run("bash", "-c", command, cwd=clone, env=env) == expected

    if shutil.which("git"):
        run(venv / "bin/pip", "install", "--force-reinstall", "--no-deps", git_url(clone), env=env)
    shutil.rmtree(clone / "spark_cli")
    assert list(venv.glob("lib/*/site-packages/spark_cli/py.typed"))
    spark = venv / "bin/spark"

    replies = (CORPUS / "replies").glob("*.txt") if CORPUS else SAMPLES.glob("smollm2-*.txt")
    done = subprocess.run([spark, "parse", "--raw", *replies], capture_output=True, cwd=tmp_path)
    assert (len(done.stdout.splitlines()), done.returncode) == (68 if CORPUS else 15, 3)

    with model_server(tmp_path / "llm") as (_, variables):
        pipeline = '"$0" -s "$("$1" prompt)" Sortie </dev/null | "$1" parse --strict'
        env = {**os.environ, **variables}
        output = run("bash", "-c", pipeline, BIN / "llm", spark, cwd=tmp_path, env=env)
    assert '"translation":"Exit"' in output
