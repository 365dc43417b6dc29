"""How politely, and within what limits, p3 fetches."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlsplit

from p3core.errors import InputError

# The fetcher's names in robots.txt. RFC 9309 allows no digit in a name, but rules for "p3" are obeyed too.
ROBOT_NAMES = ("pthree", "p3")


class Proxy(str):
    """A proxy's address without its user and password, which is all that Prefect or a log sees of it."""

    with_password: str


@dataclass(frozen=True, slots=True)
class FetchPolicy:
    delay_s: float = 1.0  # from the end of one request to a host to the start of the next
    max_crawl_delay_s: float = 60.0  # a site whose robots.txt asks for more is not fetched
    max_retry_after_s: float = 60.0  # a host that asks for a longer pause is left for a later run
    timeout_s: float = 30.0  # on the network for one URL, redirects and retries included, pauses not
    max_bytes: int = 10_000_000  # of a body, after decompression
    max_redirects: int = 8
    retries: int = 2  # within one fetch
    workers: int = 64  # hosts fetched at once
    allowed_hosts: tuple[str, ...] = ()  # "host" or "host:port": may be at a private address
    contact: str | None = None  # a URL or mail address for site owners, sent in the User-Agent
    proxy: str | None = None  # proxy variables in the environment are ignored: see `transport.Transport`

    def __post_init__(self) -> None:
        for name in ("timeout_s", "max_bytes", "workers"):
            if not getattr(self, name) > 0:
                raise InputError(f"fetch setting {name} is {getattr(self, name)}, and must be above 0")
        for name in ("delay_s", "max_crawl_delay_s", "max_retry_after_s", "max_redirects", "retries"):
            if not getattr(self, name) >= 0:
                raise InputError(f"fetch setting {name} is {getattr(self, name)}, and must be 0 or more")
        if not (self.user_agent.isascii() and self.user_agent.isprintable()):
            raise InputError(f"fetch setting contact is {self.contact!r}, and must be one line of ASCII")
        if self.proxy and not isinstance(self.proxy, Proxy):
            object.__setattr__(self, "proxy", _proxy(self.proxy))

    @property
    def user_agent(self) -> str:
        return f"{ROBOT_NAMES[0]} (p3 news research bot{f'; +{self.contact}' if self.contact else ''})"

    def allows(self, host: str, port: int) -> bool:
        """Whether this host may have a private address. An IPv6 address is listed in brackets, as in a URL."""
        host = f"[{host.strip('[]')}]" if ":" in host else host
        return any(entry.lower() in (host, f"{host}:{port}") for entry in self.allowed_hosts)

    def allowing(self, urls: Iterable[str]) -> Self:
        """A copy of this policy with each URL's host and port added to `allowed_hosts`."""
        hosts = list(self.allowed_hosts)
        for url in urls:
            try:
                parts = urlsplit(url)
                default = "" if parts.port else ":443" if parts.scheme == "https" else ":80"
            except ValueError as error:
                raise InputError(f"{url} is not a URL: {error}") from error
            hosts.append(parts.netloc.rpartition("@")[2] + default)
        return replace(self, allowed_hosts=tuple(hosts))


def _proxy(address: str) -> Proxy:
    """No message quotes the address, since it may hold a password."""
    parts = re.fullmatch(r"(https?://)(?:[^/?#\\\s]*@)?((?:[\w.-]+|\[[\da-fA-F:.]+\])(?::\d{1,5})?/?)", address)
    if not parts:
        raise InputError(
            "fetch setting proxy must be like http://host:port or https://user:password@host:port, "
            "with any /, ? or # in the password percent-encoded"
        )
    proxy = Proxy(parts[1] + parts[2])
    proxy.with_password = address
    return proxy
