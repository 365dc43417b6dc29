import pytest

from p3core.scrape.fetcher import Fetcher
from p3core.scrape.policy import FetchPolicy


@pytest.fixture
def make_fetcher():
    """Makes fetchers that may reach 127.0.0.1 and keep no delay, unless the test says otherwise."""
    return lambda **settings: Fetcher(FetchPolicy(**{"delay_s": 0, "allowed_hosts": ("127.0.0.1",), **settings}))
