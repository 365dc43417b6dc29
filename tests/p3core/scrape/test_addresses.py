import pytest

from p3core.scrape.addresses import is_public
from p3core.scrape.fetcher import Fetcher


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800:21f::1", "::ffff:93.184.215.14", "64:ff9b::5db8:d70e"])
def test_public_addresses(address):
    assert is_public(address)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.1.1", "100.64.0.1", "192.0.0.99"),
        *("224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1"),
        *("::ffff:127.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::", "2001::1"),
    ],
)
def test_other_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "2130706433"])
def test_loopback_is_refused_by_default_however_it_is_spelled(site, host):
    response = Fetcher().fetch(site.serve("/a").replace("127.0.0.1", host))
    assert (response.outcome, response.should_retry, site.paths) == ("private_address", False, [])


@pytest.mark.parametrize("path", ["/a", "/robots.txt"])
def test_an_allowed_host_cannot_redirect_to_another_private_one(site, make_site, make_fetcher, path):
    private = make_site("127.0.0.2")
    site.redirect(path, private.serve("/inside"))
    assert make_fetcher().fetch(site.url("/a")).outcome == "private_address"
    assert private.paths == []


def test_an_entry_with_a_port_allows_that_port_alone(site, make_site, make_fetcher):
    fetcher, neighbour = make_fetcher(allowed_hosts=(site.host,)), make_site()
    assert fetcher.fetch(site.serve("/a")).ok
    assert fetcher.fetch(neighbour.serve("/a")).outcome == "private_address"
