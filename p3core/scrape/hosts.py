"""Taking turns: one request at a time to each host, and many hosts at once."""

import heapq
import math
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager

from p3core.scrape.response import FetchError, Response
from p3core.scrape.stop import Stop

REST_S = 600.0  # how long a host that keeps failing is left alone
_MAX_STRIKES = 5


class Host:
    """When a host may next be asked. Times are those of `time.monotonic`."""

    def __init__(self, delay_s: float) -> None:
        self.delay_s = delay_s
        self._lock = threading.Lock()
        self._last_end = self._paused_until = self._closed_until = -math.inf
        self._why_closed = ""
        self._strikes = 0

    @property
    def ready_at(self) -> float:
        return max(self._last_end + self.delay_s, self._paused_until)

    @property
    def is_closed(self) -> bool:
        return time.monotonic() < self._closed_until

    def pause(self, seconds: float) -> None:
        self._paused_until = time.monotonic() + seconds

    def close(self, seconds: float, why: str) -> None:
        """For this long, make requests to the host fail at once instead of waiting."""
        self._closed_until, self._why_closed = time.monotonic() + seconds, why

    @contextmanager
    def turn(self, stop: Stop) -> Iterator[None]:
        with self._lock:
            if self.is_closed:
                raise FetchError("rate_limited", f"not asked, as the host {self._why_closed}")
            while not stop.is_set() and (wait_s := self.ready_at - time.monotonic()) > 0:
                stop.sleep(wait_s)
            if stop.is_set():
                raise FetchError("network_error", "stopped")
            strikes, self._strikes = self._strikes, 0
            try:
                yield
            except FetchError as error:
                if error.outcome in ("timeout", "rate_limited"):
                    self._strikes = strikes + 1
                if self._strikes >= _MAX_STRIKES and not self.is_closed:
                    self.close(REST_S, f"timed out or throttled {_MAX_STRIKES} requests in a row")
                raise
            finally:
                self._last_end = time.monotonic()


def in_parallel(
    lanes: Mapping[Host, deque[str]], fetch: Callable[[str, Stop], Response], workers: int
) -> Generator[Response, None, None]:
    """Fetch each host's queue of URLs. Workers take the host that is ready soonest, so a slow host blocks only one."""
    total = sum(map(len, lanes.values()))
    waiting = sorted((host.ready_at, order, host) for order, host in enumerate(lanes))
    workers = min(workers, len(lanes))
    results: queue.SimpleQueue[Response | BaseException] = queue.SimpleQueue()
    room = threading.Semaphore(2 * workers)  # responses in flight or not yet consumed
    lock, stop = threading.Lock(), Stop()

    def work() -> None:
        try:
            while room.acquire() and not stop.is_set():
                with lock:
                    if not waiting:
                        room.release()
                        return
                    _, order, host = heapq.heappop(waiting)
                results.put(fetch(lanes[host].popleft(), stop))
                if lanes[host]:
                    with lock:
                        heapq.heappush(waiting, (max(host.ready_at, time.monotonic()), order, host))
        except BaseException as error:
            results.put(error)

    try:
        for _ in range(workers):
            threading.Thread(target=work, name="p3-fetch", daemon=True).start()
        for _ in range(total):
            result = results.get()
            if isinstance(result, BaseException):
                raise result
            room.release()
            yield result
    finally:
        stop.set()
        room.release(workers + 1)
