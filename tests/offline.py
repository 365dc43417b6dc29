"""Stops and fails any test whose process looks up or connects to a host that is not loopback.

Only Hugging Face's client may, since a first run downloads the pretrained models. Child processes are not watched.
"""

import socket
import sys
import traceback
from ipaddress import ip_address

import pytest

_attempts = []


def _is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    if host in (None, "localhost"):
        return True
    try:
        return ip_address(host if ":" in host else socket.inet_aton(host)).is_loopback  # inet_aton reads 127.1 too
    except (OSError, ValueError):
        return False


def _watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
    if not _is_loopback(host) and not any(name.startswith("huggingface_hub.") for name in callers):
        _attempts.append(host)
        raise OSError(f"tests may reach only loopback, not {host}")


sys.addaudithook(_watch)


@pytest.fixture(autouse=True)
def outside_hosts():
    """The hosts that the test was kept from. Raising is not enough: the fetcher turns errors into outcomes."""
    yield _attempts
    hosts = _attempts.copy()
    _attempts.clear()
    assert not hosts, f"the test tried to reach {hosts}"
