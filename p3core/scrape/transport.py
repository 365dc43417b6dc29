"""One HTTP request, to a checked address, within limits of size and time."""

import os
import socket
import ssl
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH
from urllib3.exceptions import HTTPError
from urllib3.util import Url

from p3core.scrape.addresses import DEFAULT_PORTS, resolve
from p3core.scrape.policy import FetchPolicy, Proxy
from p3core.scrape.response import FetchError
from p3core.scrape.stop import Stop

_CONNECT_TIMEOUT_S = 10  # for each address, so that a dead one leaves time for the next
_CHUNK_BYTES = 65536


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    content: bytes  # empty unless the status is 2xx. Reading stops just past the size limit


class Transport:
    """Sends through a bare adapter, not a session, so no .netrc, cookie or proxy variable takes part.

    A proxy looks the host up again after our check, which weakens it. So one is used only if the policy names it.
    """

    def __init__(self, policy: FetchPolicy) -> None:
        self._policy = policy
        self._headers = {"User-Agent": policy.user_agent, "Accept": "*/*", "Accept-Encoding": "gzip, deflate"}

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Made once: loading the certificates costs more than a request."""
        return ssl.create_default_context(cafile=os.environ.get("REQUESTS_CA_BUNDLE") or DEFAULT_CA_BUNDLE_PATH)

    def get(self, target: Url, max_bytes: int, seconds: float, stop: Stop, headers: Mapping[str, str]) -> Reply:
        late = Stop()
        timer = threading.Timer(seconds, late.set)
        timer.daemon = True
        with ExitStack() as cleanup:
            cleanup.callback(timer.cancel)
            timer.start()
            connect = partial(self._connect, stops=(stop, late), cleanup=cleanup)
            try:
                reply = self._send(target, headers, max_bytes, connect, cleanup)
            except (OSError, HTTPError, ValueError) as error:
                if not late.is_set():
                    raise FetchError("network_error", _root_cause(error)) from None
            if late.is_set():  # checked even after a reply, because a body that was cut off can look complete
                raise FetchError("timeout", f"no full answer within {self._policy.timeout_s:g} s")
            return reply

    def _send(
        self,
        target: Url,
        headers: Mapping[str, str],
        max_bytes: int,
        connect: Callable[[str, int], socket.socket],
        cleanup: ExitStack,
    ) -> Reply:
        proxies = {}
        if isinstance(self._policy.proxy, Proxy):
            host, port = target.host or "", target.port or DEFAULT_PORTS[target.scheme or ""]
            resolve(host, port, self._policy.allows(host, port))
            proxies["all"] = self._policy.proxy.with_password
        adapter = _Adapter(connect, self._tls if target.scheme == "https" else None)
        cleanup.callback(adapter.close)
        request = requests.Request("GET", target.url, {**self._headers, **headers}).prepare()
        with adapter.send(request, stream=True, proxies=proxies) as answer:
            content = bytearray()
            if 200 <= answer.status_code < 300:
                for chunk in answer.iter_content(_CHUNK_BYTES):
                    content += chunk
                    if len(content) > max_bytes:
                        break
            return Reply(answer.status_code, answer.headers, bytes(content))

    def _connect(self, host: str, port: int, stops: tuple[Stop, ...], cleanup: ExitStack) -> socket.socket:
        """Connects to the very address that was checked, so a second DNS answer cannot change it."""
        failure = OSError("stopped")
        is_proxy = bool(self._policy.proxy)
        for family, address in resolve(host, port, is_proxy or self._policy.allows(host, port)):
            try:
                sock = cleanup.enter_context(socket.socket(family))
                for stop in stops:
                    cleanup.enter_context(stop.watching(sock))
                if any(stop.is_set() for stop in stops):
                    break
                sock.settimeout(min(_CONNECT_TIMEOUT_S, self._policy.timeout_s))
                sock.connect(address)
                if not any(stop.is_set() for stop in stops):
                    sock.settimeout(None)
                    return sock
            except OSError as error:
                failure = error
        raise failure


class _Adapter(HTTPAdapter):
    """Gets its sockets from `connect`, and verifies certificates by `tls`."""

    def __init__(self, connect: Callable[[str, int], socket.socket], tls: ssl.SSLContext | None) -> None:
        super().__init__(pool_connections=1, pool_maxsize=1)
        self._connect = connect
        self._tls = tls

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        connection_class = pool.ConnectionCls

        def new_connection(host: str, port: int, **options: Any) -> Any:
            if self._tls:
                options |= {"ssl_context": self._tls, "ca_certs": None}
            connection = connection_class(host=host, port=port, **options)
            connection._new_conn = lambda: self._connect(host, port)
            return connection

        pool.ConnectionCls = new_connection
        return pool


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return f"{type(error).__name__}: {error}"[:200]
