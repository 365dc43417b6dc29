"""An article's URL in the form that is stored, and the key that its copies share."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

MAX_URL_CHARS = 8192

# Tracking parameters. Any other parameter is kept, since it may be all that distinguishes two articles.
_TRACKING_PREFIXES = ("utm_", "itm_", "wt.", "wt_", "gaa_", "guce_", "soc_", "ns_", "at_", "spot_im_", "_hs")
_TRACKING = re.compile(
    r"fbclid|gclid|dclid|msclkid|msockid|twclid|igshid|mc_cid|mc_eid|mkt_tok|_ga|_gl|cmpid|intcmp|ncid|ocid|ex_cid"
    r"|taid|smid|smtyp|guccounter|__twitter_impression|traffic_source|\.tsrc|yptr|ref_src"
)
_TRACKING_ON_SITE = {
    "abcnews.go.com": "cid",
    "bbc.co.uk": "xtor",
    "bloomberg.com": "srnd sref leadsource embedded-checkout",
    "cnn.com": "hpt iid iref sr no-st linkid",
    "csmonitor.com": "nav src",
    "dailymail.co.uk": "ito ico",
    "forbes.com": "sh",
    "foxnews.com": "test",
    "huffingtonpost.com": "ir",
    "marketwatch.com": "mod",
    "nbcnews.com": "cid lite",
    "npr.org": "ft f sc ps",
    "nytimes.com": "hp hpw ref rref _r _php _type module action pgtype region version clicksource gwh gwt mtrref emc "
    "nl nlid contentcollection contentplacement adxnnl adxnnlx abt abg assettype smprod referringsource partner",
    "politico.com": "hp lo ml cid",
    "reuters.com": "il feedtype feedname",
    "theepochtimes.com": "ea_src ea_med",
    "theguardian.com": "cmp",
    "thehill.com": "rl",
    "usatoday.com": "csp",
    "washingtonpost.com": "hpid itid tid noredirect arc404",
    "wsj.com": "mod cb keywords",
}
_SITE_NAMES = {f".{site}": frozenset(names.split()) for site, names in _TRACKING_ON_SITE.items()}
# These names can also carry an article's id, so they count as tracking only where their value names a channel.
_CHANNEL = re.compile(
    r"(?:ref|referr?er|source|src|via|from|origin|share|feed|cmp|campaign|partner)=(?:https?[:%].*|(?:.*[\W_])?"
    r"(?:rss|atom|feed|twitter|tw|x|facebook|fb|reddit|linkedin|whatsapp|telegram|flipboard|google(?:news)?|yahoo|social"
    r"|share|e?mail|newsletter|home(?:page)?|hp|app|push|recirc|related|trending)(?:[\W_].*|feed)?)?|rss(?:=(?:1|true))?",
    re.IGNORECASE,
)
# A fragment that identifies a page in a single-page app, or one post among many.
_ROUTE = re.compile(r"[/!]\W*\w.*|(?:id|story|article|post|entry|item|block)[-=_/]?[a-z]*\d[\w-]*", re.IGNORECASE)

_URL = re.compile(
    r"(?:(https?)://(?:[^/?#\\]*@)?|(?=(?:[\w-]+\.)+[a-z]{2,}(?:[/?#]|:\d|$)))"  # a scheme, or a bare domain
    r"([\w-][\w.-]*|\[[\da-f:.]+\])(?::(\d{0,5}))?(/[^?#]*)?(?:\?([^#]*))?(?:#(.*))?",
    re.IGNORECASE,
)
_WAYBACK = re.compile(r"(?:(?:https?://)?web\.archive\.org)?/web/\d{4,14}(?:[a-z]{2}_)?/(?:(https?):/+)?", re.I)
_AMP_CACHE = re.compile(r"(?:[\w-]+\.cdn\.ampproject\.org/[cv]|google\.com/amp)/(?:s/)?")
_EDITION = re.compile(r"\A(?:(?:www\d?|m|mobile|amp)\.(?=.+\.))+")
_AMP_PATH = re.compile(r"/amp(?:html)?(?=/|$)|\.amp(?=\.html$|/?$)")
_AMP_PARAMETERS = {"amp", "amp=", "amp=1", "amp=true", "outputType=amp"}
_DEFAULT_PORTS = ("80", "443")


class _Parts(NamedTuple):
    scheme: str
    host: str
    port: str | None
    path: str
    parameters: list[str]
    route: str  # with its #, or empty


def canonical_url(url: str | None) -> str | None:
    """The URL to store and fetch, without credentials, anchor or tracking. None if it is not http(s)."""
    if not (parts := _split(url)):
        return None
    port = f":{parts.port}" if parts.port else ""
    query = "&".join(p for p in parts.parameters if not _CHANNEL.fullmatch(p))
    return f"{parts.scheme}://{parts.host}{port}{parts.path}{'?' if query else ''}{query}{parts.route}"


def url_key(url: str | None, *, with_channel: bool = False) -> str | None:
    """What the desktop, mobile and AMP addresses of an article share. None for a home page, which names no article."""
    if not (parts := _original(url)):
        return None
    path = parts.path.removeprefix("/cnn") if parts.host == "amp.cnn.com" else parts.path
    if "amp" in path:
        path = _AMP_PATH.sub("", path)
    path = unquote(path, errors="backslashreplace").removesuffix("/index.html").rstrip("/")
    kept = (p for p in parts.parameters if p not in _AMP_PARAMETERS and (with_channel or not _CHANNEL.fullmatch(p)))
    query = "&".join(sorted(kept))
    if not (path or query or parts.route):
        return None
    port = f":{parts.port}" if parts.port and parts.port not in _DEFAULT_PORTS else ""
    return f"{_EDITION.sub('', parts.host)}{port}{path}{'?' if query else ''}{query}{parts.route.rstrip('/')}"


def domain_of(url: str | None) -> str | None:
    """The publisher's host, without www., m. or amp. Other subdomains stay."""
    parts = _original(url)
    return _EDITION.sub("", parts.host) if parts else None


def _original(url: str | None) -> _Parts | None:
    """The parts of the publisher's own URL, where `url` is that of an AMP cache."""
    parts = _split(url)
    if parts and parts.host.endswith(("ampproject.org", "google.com")):
        address = parts.host.removeprefix("www.") + parts.path
        if cache := _AMP_CACHE.match(address):
            return _split(f"{address[cache.end() :]}?{'&'.join(parts.parameters)}")
    return parts


@lru_cache(maxsize=16)  # a record's URL is taken apart several times in a row
def _split(url: str | None) -> _Parts | None:
    if not url or len(url) > MAX_URL_CHARS:
        return None
    url = url.strip()
    if archived := _WAYBACK.match(url):
        url = f"{archived[1] or 'http'}://{url[archived.end() :]}"
    if not (match := _URL.fullmatch(url)):
        return None
    scheme, host, port, path, query, fragment = match.groups()
    host = host.lower().rstrip(".")
    parameters = _untracked(host, query) if query else []
    return _Parts((scheme or "https").lower(), host, port, path or "/", parameters, _route(host, fragment or ""))


def _route(host: str, fragment: str) -> str:
    path, _, query = fragment.partition("?")
    if query:
        fragment = "?".join(filter(None, (path, "&".join(_untracked(host, query)))))
    return f"#{fragment}" if _ROUTE.fullmatch(fragment) else ""


def _untracked(host: str, query: str) -> list[str]:
    host = f".{host}"
    on_site = next((names for site, names in _SITE_NAMES.items() if host.endswith(site)), ())
    kept = []
    for parameter in query.replace("&amp;", "&").split("&"):
        name = parameter.partition("=")[0].lstrip("?").lower()
        if parameter and not (name in on_site or name.startswith(_TRACKING_PREFIXES) or _TRACKING.fullmatch(name)):
            kept.append(parameter)
    return kept
