"""What a site's robots.txt (RFC 9309) and its Content-Signal say to p3."""

import re

from protego import Protego

from p3core.scrape.policy import ROBOT_NAMES

MAX_ROBOTS_BYTES = 512 * 1024  # the RFC asks for at least 500 KiB; the rest is ignored
_AGENT = " ".join(ROBOT_NAMES)  # Protego looks for each group's name in it
_SIGNAL = re.compile(r"\b(ai-train|ai-input) ?= ?(yes|no)\b", re.IGNORECASE)


class Robots:
    def __init__(self, content: bytes = b"") -> None:
        if len(content) > MAX_ROBOTS_BYTES:
            content = content[:MAX_ROBOTS_BYTES].rpartition(b"\n")[0]  # a truncated rule would mean something else
        text = content.decode("utf-8-sig", "replace")
        self._rules = Protego.parse(text)
        self._signals = _signals(text)
        self.crawl_delay_s = self._rules.crawl_delay(_AGENT) or 0.0

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, _AGENT)

    def refused_uses(self, path: str, header: str = "") -> set[str]:
        """Those of "ai-train" and "ai-input" that this file or the page's Content-Signal header says no to."""
        answers = {use: is_no for *_, is_no, use, pattern in self._signals if _matches(pattern, path)}
        return {use for use, is_no in (*answers.items(), *_answers(header)) if is_no}


def _matches(pattern: str, path: str) -> bool:
    """A signal's path is matched as a rule's is, with `*`, `$` and percent-encoding."""
    return not Protego.parse(f"User-agent: *\nDisallow: {pattern}").can_fetch(path, _AGENT)


def _answers(signal: str) -> list[tuple[str, bool]]:
    return [(use.lower(), answer.lower() == "no") for use, answer in _SIGNAL.findall(signal)]


def _signals(text: str) -> list[tuple[bool, int, bool, str, str]]:
    """The signals as (names p3, length, is no, use, path), in rising order of precedence.

    A signal in p3's own group wins, then the one with the longer path, and then a "no".
    """
    signals = []
    agents, is_in_rules = {"*"}, True  # a signal before any group is for everyone
    for line in text.splitlines():
        field, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        field = field.lower()
        if field == "user-agent":
            if is_in_rules:
                agents, is_in_rules = set(), False
            agents.add(value.lower().partition("/")[0])
        elif field and field != "sitemap":
            is_in_rules = True
        if field == "content-signal" and agents & {"*", *ROBOT_NAMES}:
            path = (value.split()[0].rstrip("*") if value.startswith(("/", "*")) else "") or "/"
            is_own = not agents.isdisjoint(ROBOT_NAMES)
            signals += [(is_own, len(path), is_no, use, path) for use, is_no in _answers(value)]
    return sorted(signals)
