"""The polite fetcher: it says who it is, obeys robots.txt, keeps each host's delay, and stays within limits."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from urllib3.util import Url

from p3core.scrape.addresses import parse_target
from p3core.scrape.client import DAY_S, Client, Trip
from p3core.scrape.hosts import REST_S, Host, in_parallel
from p3core.scrape.policy import FetchPolicy
from p3core.scrape.response import FetchError, Response, Version
from p3core.scrape.robots import MAX_ROBOTS_BYTES, Robots
from p3core.scrape.stop import Stop

_ROBOTS_REDIRECTS = 5


@dataclass(slots=True)
class _Site:
    robots: Robots | FetchError = field(default_factory=Robots)
    expires_at: float = 0.0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Fetcher:
    """Delays and robots.txt files hold across calls and threads, so use one Fetcher for a whole run."""

    def __init__(self, policy: FetchPolicy | None = None) -> None:
        self.policy = policy or FetchPolicy()
        self._client = Client(self.policy)
        self._sites: dict[str, _Site] = {}

    def fetch(self, url: str) -> Response:
        """Never raises for a bad URL or host: the response's outcome says what happened."""
        return self._fetch(url, Stop())

    def fetch_all(
        self, urls: Iterable[str], known: Mapping[str, Version] | None = None
    ) -> Generator[Response, None, None]:
        """Yield a response for each URL as it arrives. Closing the generator aborts the requests in flight.

        A page that is still at its `known` version may come back as status 304, with no content.
        """
        lanes: dict[Host, deque[str]] = defaultdict(deque)
        for url in urls:
            lanes[self._client.host(_target(url))].append(url)
        yield from in_parallel(lanes, partial(self._fetch, known=known), self.policy.workers)

    def signals(self, url: str, header: str = "") -> dict[str, Any]:
        """`may_train` and `may_input` of a page, by its header and by its site's robots.txt, if that was read."""
        target = _target(url)
        robots = self._sites.get(_robots_url(target), _Site()).robots
        refused = (robots if isinstance(robots, Robots) else Robots()).refused_uses(target.request_uri, header)
        return {"may_train": "ai-train" not in refused, "may_input": "ai-input" not in refused}

    def _fetch(self, url: str, stop: Stop, known: Mapping[str, Version] | None = None) -> Response:
        conditions = (known or {}).get(url, Version()).conditions()
        trip = Trip(url, self.policy.max_bytes, self.policy.timeout_s, stop, conditions)
        try:
            _, reply = self._client.follow(trip, self.policy.max_redirects, lambda hop: self._obey(hop, stop))
            if len(reply.content) > trip.max_bytes:
                raise FetchError("too_large", f"the body is over {trip.max_bytes:,} bytes", reply.status)
            response = Response(
                url,
                trip.url,
                "ok",
                reply.status,
                content=reply.content,
                content_type=reply.headers.get("Content-Type", ""),
                version=Version(reply.headers.get("ETag"), reply.headers.get("Last-Modified")),
            )
        except FetchError as error:
            response = Response(url, trip.url, error.outcome, error.status, str(error), should_retry=error.should_retry)
        return replace(response, **self.signals(trip.url, trip.content_signal))

    def _obey(self, target: Url, stop: Stop) -> None:
        robots = self._robots(target, stop)
        if not robots.allows(target.url):
            raise FetchError("robots", "robots.txt forbids it")
        delay_s, limit_s = robots.crawl_delay_s, max(self.policy.max_crawl_delay_s, self.policy.delay_s)
        if delay_s > limit_s:
            raise FetchError("robots", f"robots.txt asks for {delay_s:g} s between pages; the limit is {limit_s:g} s")
        host = self._client.host(target)
        host.delay_s = max(host.delay_s, delay_s)

    def _robots(self, target: Url, stop: Stop) -> Robots:
        url = _robots_url(target)
        site = self._sites.setdefault(url, _Site())
        with site.lock:
            if time.monotonic() >= site.expires_at:
                robots = self._read_robots(url, stop)
                if stop.is_set():  # an aborted request must not be cached as the site's answer
                    raise FetchError("network_error", "stopped")
                site.robots = robots
                site.expires_at = time.monotonic() + (DAY_S if isinstance(robots, Robots) else REST_S)
            if isinstance(site.robots, Robots):
                return site.robots
            failure = site.robots
        outcome = "robots" if failure.outcome == "http_error" else failure.outcome
        raise FetchError(outcome, f"cannot read robots.txt: {failure}", should_retry=failure.should_retry)

    def _read_robots(self, url: str, stop: Stop) -> Robots | FetchError:
        """Following RFC 9309, a missing robots.txt allows everything, and an unreachable one allows nothing."""
        try:
            trip = Trip(url, MAX_ROBOTS_BYTES, self.policy.timeout_s, stop)
            return Robots(self._client.follow(trip, _ROBOTS_REDIRECTS)[1].content)
        except FetchError as error:
            return error if error.should_retry or error.outcome == "private_address" else Robots()


def _target(url: str) -> Url:
    try:
        return parse_target(url)
    except FetchError:
        return Url()


def _robots_url(target: Url) -> str:
    return f"{target.scheme}://{target.netloc}/robots.txt"
