"""Follows one URL through its redirects and retries, respecting each host's delay."""

import string
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, urljoin

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry, Url

from p3core.scrape.addresses import parse_target
from p3core.scrape.hosts import Host
from p3core.scrape.policy import FetchPolicy
from p3core.scrape.response import NOT_MODIFIED, FetchError, Outcome
from p3core.scrape.stop import Stop
from p3core.scrape.transport import Reply, Transport

DAY_S = 86400.0
_REDIRECTS = (301, 302, 303, 307, 308)
_WORTH_ANOTHER_TRY = (429, 502, 503, 504)


@dataclass(slots=True)
class Trip:
    """The state of one fetch: its current URL and remaining limits, shared by its redirects and retries."""

    url: str
    max_bytes: int
    seconds: float
    stop: Stop
    conditions: Mapping[str, str] = field(default_factory=dict)  # headers that let the server answer 304
    retries_used: int = 0
    content_signal: str = ""  # that header of the last reply, even one that was an error


class Client:
    def __init__(self, policy: FetchPolicy) -> None:
        self.policy = policy
        self._transport = Transport(policy)
        self._hosts: dict[str, Host] = {}

    def follow(self, trip: Trip, max_redirects: int, check: Callable[[Url], None] | None = None) -> tuple[Url, Reply]:
        """The final URL and its 2xx or 304 reply.

        Raises FetchError otherwise. `check` is called before each request.
        """
        for _ in range(max_redirects + 1):
            target = parse_target(trip.url)
            trip.url = target.url
            if check:
                check(target)
            reply = self._ask(target, trip)
            if reply.status not in _REDIRECTS:
                return target, reply
            location = quote(reply.headers["Location"].strip(), string.punctuation, "latin-1")  # back to its bytes
            try:
                trip.url = urljoin(trip.url, location)
            except ValueError:
                raise FetchError("bad_url", f"it redirects to {location[:100]!r}, which is not a URL") from None
        raise FetchError("too_many_redirects", f"more than {max_redirects} redirects", reply.status)

    def _ask(self, target: Url, trip: Trip) -> Reply:
        """A success or a redirect, after retries if need be."""
        host = self.host(target)
        while True:
            try:
                with host.turn(trip.stop):
                    started = time.monotonic()
                    try:
                        reply = self._transport.get(target, trip.max_bytes, trip.seconds, trip.stop, trip.conditions)
                    finally:
                        trip.seconds -= time.monotonic() - started
                    trip.content_signal = reply.headers.get("Content-Signal", "")
                    if not (reply.status == NOT_MODIFIED and trip.conditions):
                        self._heed(reply, host, backoff_s=self.policy.delay_s * 2 ** (trip.retries_used + 1))
                    return reply
            except FetchError as error:
                is_passing = error.outcome == "network_error" or error.status in _WORTH_ANOTHER_TRY
                if not is_passing or host.is_closed or trip.retries_used == self.policy.retries:
                    raise
                trip.retries_used += 1

    def _heed(self, reply: Reply, host: Host, backoff_s: float) -> None:
        """Raise FetchError for an error status, and pause requests to the host for as long as it asks."""
        status = reply.status
        if 200 <= status < 300 or (status in _REDIRECTS and "Location" in reply.headers):
            return
        if status in _WORTH_ANOTHER_TRY:
            wait_s = _retry_after_s(reply)
            if wait_s > self.policy.max_retry_after_s:
                why = f"asked for a pause of more than {self.policy.max_retry_after_s:g} s"
                host.close(wait_s, why)
                raise FetchError("rate_limited", f"HTTP {status}: the host {why}", status)
            host.pause(max(wait_s, min(backoff_s, self.policy.max_retry_after_s)))
        outcome: Outcome = "refused" if status in (401, 403, 451) else "rate_limited" if status == 429 else "http_error"
        raise FetchError(outcome, f"HTTP {status}", status, should_retry=status == 408 or status >= 500)

    def host(self, target: Url) -> Host:
        """By host and port. The two default ports count as one, as they are the same server."""
        return self._hosts.setdefault(target.netloc or "", Host(self.policy.delay_s))


def _retry_after_s(reply: Reply) -> float:
    try:
        return Retry(retry_after_max=int(DAY_S)).parse_retry_after(reply.headers.get("Retry-After", "0"))
    except (InvalidHeader, ValueError, OverflowError):
        return 0.0
