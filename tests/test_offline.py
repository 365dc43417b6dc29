import sys

import pytest


@pytest.mark.parametrize(
    "event", [("socket.getaddrinfo", "courier.example", 80, 0, 0, 0), ("socket.connect", None, ("192.0.2.1", 80))]
)
def test_an_outside_host_is_stopped_and_noted(outside_hosts, event):
    with pytest.raises(OSError, match="only loopback"):
        sys.audit(*event)  # the announcement alone: no socket is made
    assert outside_hosts.pop() in ("courier.example", "192.0.2.1")
