"""Checks that a link is an http(s) URL at a public address."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from requests import PreparedRequest
from urllib3.util import Url, parse_url

from p3core.corpus.urls import MAX_URL_CHARS
from p3core.scrape.response import FetchError

DEFAULT_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # older Pythons call most of it global


def parse_target(url: str) -> Url:
    """The URL as it goes on the wire, without credentials, fragment or default port."""
    if len(url) > MAX_URL_CHARS:
        raise FetchError("bad_url", f"the URL is longer than {MAX_URL_CHARS} characters")
    request = PreparedRequest()
    try:
        request.prepare_url(url, None)
        target = parse_url(request.url or "")
    except ValueError:
        raise FetchError("bad_url", "not a valid http(s) URL") from None
    if target.scheme not in DEFAULT_PORTS or not target.host:
        raise FetchError("bad_url", "not an http(s) URL")
    port = None if target.port == DEFAULT_PORTS[target.scheme] else target.port
    return target._replace(auth=None, fragment=None, port=port)


def is_public(address: str) -> bool:
    """Whether an IP address is a single public host. An IPv6 address that wraps an IPv4 one is judged by the latter."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.is_site_local:
            return False
        ip = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or ip in _PROTOCOL_ASSIGNMENTS)


def resolve(host: str, port: int, is_allowed: bool) -> list[tuple[socket.AddressFamily, tuple]]:
    """The addresses to connect to. Unless the host is allowed, all of them must be public."""
    found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    for *_, address in found:
        if not (is_allowed or is_public(str(address[0]))):
            raise FetchError(
                "private_address", f"{host}:{port} is at {address[0]}, which is not public, and is not an allowed host"
            )
    return [(family, address) for family, *_, address in found]
