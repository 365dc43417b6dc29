"""Picks an outlet's name out of its site's titles, which also contain slogans and section names."""

import re
from collections import Counter
from collections.abc import Iterable

_MAX_WORDS = 6
_SEPARATOR = re.compile(r" [-–—|•·>»/:]+ |[|:,] ")
_SLOGAN = re.compile(r"(?i:\b(?:you|your|we|our|breaking|latest|trusted|since|that|where|is)\b|[!?]$|\w{5}\.$)")
_JOINING_WORDS = frozenset("the of and for on in de la le du des del der am y et".split())  # noqa: SIM905


def outlet_name(labels: Iterable[str | None], domain: str | None, must_match: bool = False) -> str | None:
    """The first name in these labels that matches the domain, or else the most frequent one."""
    parts = [part.strip() for label in labels for part in _SEPARATOR.split(" ".join((label or "")[:300].split()))]
    names = [part for part in parts if _is_name(part)]
    names.sort(key=lambda name: "." in name and " " not in name)  # a bare domain is the last resort
    spelt = next((name for name in names if _is_spelt_by(name, domain or "")), None)
    return spelt if spelt or must_match or not names else Counter(names).most_common(1)[0][0]


def _is_name(text: str) -> bool:
    words = text.split()
    is_prose = len(words) > 2 and any(word.islower() and word not in _JOINING_WORDS for word in words)
    return 0 < len(words) <= _MAX_WORDS and not is_prose and not _SLOGAN.search(text)


def _is_spelt_by(name: str, domain: str) -> bool:
    """As in "Quay Courier" at quaycourier.com, courier.com, qcourier.com or qc.com."""
    words = [word for word in re.findall(r"\w+", name.casefold()) if word != "the"]
    shortened = {"".join(word[0] for word in words[:n]) + "".join(words[n:]) for n in range(len(words) + 1)}
    *others, last = domain.replace("-", "").split(".")[:-1] or [""]
    label = (others[-1] if others and last in ("co", "com", "org", "net", "go") else last).removeprefix("the")
    whole = "".join(words)
    return label in shortened or (min(len(label), len(whole)) > 2 and (label in whole or label.startswith(whole)))
