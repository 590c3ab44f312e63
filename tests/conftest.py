import compileall
import gc
import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

# The SDKs and the collected tests are many objects, which each full collection would walk.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests spend their time waiting."""
    return (yield) + 1


def pytest_sessionstart(session):
    """Hundreds of tests start the command, so compile it once, even where Python wouldn't."""
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(session.config.rootpath / "spark_cli", quiet=1)


@pytest.fixture
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
