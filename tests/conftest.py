from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.sites", "tests.offline"]

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public corpora beside the checkout. Its text belongs to its publishers, so it is not in git."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"needs the public corpora in {folder}")
    return folder
