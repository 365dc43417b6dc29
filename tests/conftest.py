import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import flows  # noqa: F401  # before any test imports Prefect, since it turns its telemetry off
from warehouse.store import Warehouse

pytest_plugins = ["tests.chat", "tests.samples", "tests.sites", "tests.offline"]

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")

# Each worker gets cores of its own. Model libraries would else all use every core, and spin while they wait for it.
if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(
        0, cores[int(worker.removeprefix("gw")) :: int(os.environ["PYTEST_XDIST_WORKER_COUNT"])] or cores
    )


@pytest.fixture(scope="session")
def public_data():
    """The folder of public corpora beside the checkout. Its text belongs to its publishers, so it is not in git."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"needs the public corpora in {folder}")
    return folder


@pytest.fixture
def warehouse(tmp_path):
    """Where the `p3` fixture's commands look by default. It does not exist yet."""
    return Warehouse(tmp_path / "p3-warehouse")


@pytest.fixture
def p3(tmp_path):
    """Runs the command as a user would, in the test's own folder."""

    def run(*arguments, env=None, text=True, **options):
        command = [sys.executable, "-m", "p3", *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | (env or {}), capture_output=True, text=text, **options
        )

    return run


@pytest.fixture
def own_cache(tmp_path_factory, monkeypatch):
    """Keeps the converted forms of a test's throwaway models out of the user's cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
