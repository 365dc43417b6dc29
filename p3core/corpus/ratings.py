"""Ratings as sources spell them."""

import re
from functools import lru_cache

from p3core.records import RATINGS, UNRATED

_SPELLINGS = {
    "left": ("liberal", "far left", "extreme left", "strong left"),
    "lean left": ("leans left", "left center", "center left", "left leaning", "skews left"),
    "center": ("neutral", "centrist", "least biased", "least", "middle"),
    "lean right": ("leans right", "right center", "center right", "right leaning", "skews right"),
    "right": ("conservative", "far right", "extreme right", "strong right"),
    UNRATED: ("mixed", "not rated", "unrated", "allsides"),
}
_RATING_OF = {name: rating for rating, names in _SPELLINGS.items() for name in (rating, *names)}
_BLANKS = {"", "n a", "na", "nan", "null"}


@lru_cache(maxsize=1024)
def parse_rating(spelling: str) -> str | None:
    """One of RATINGS or UNRATED; None for a blank. Raises ValueError for anything else."""
    words = " ".join(re.findall(r"[^\W_]+", spelling.casefold())).replace("centre", "center")
    if words in _BLANKS:
        return None
    try:
        return _RATING_OF[words.removeprefix("from the ").removesuffix(" bias")]
    except KeyError:
        raise ValueError(f"rating {spelling[:40]!r} is not {', '.join(RATINGS)} or {UNRATED}") from None
