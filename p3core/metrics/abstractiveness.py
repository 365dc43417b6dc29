"""How much of a summary is copied from its article."""

import re
from collections import defaultdict
from collections.abc import Sequence

from p3core.metrics import Scores


def abstractiveness(articles: Sequence[str], summaries: Sequence[str]) -> Scores:
    """`density` is that of Grusky et al. (2018), as in P³SUM's Table 3: the lower, the more abstractive."""
    pairs = [(tokens(article), tokens(summary)) for article, summary in zip(articles, summaries, strict=True)]
    return {
        "density": [sum(length**2 for length in _fragments(*pair)) / (len(pair[1]) or 1) for pair in pairs],
        "words": [float(len(summary.split())) for summary in summaries],
    }


def tokens(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s]", text.lower())


def _fragments(article: list[str], summary: list[str]) -> list[int]:
    """The lengths of the runs that the summary shares with the article, taken greedily from its start."""
    places = defaultdict(list)
    for place, word in enumerate(article):
        places[word].append(place)
    lengths, at = [], 0
    while at < len(summary):
        starts, length = places[summary[at]], 0
        while starts:
            length += 1
            following = summary[at + length : at + length + 1]
            starts = [s for s in starts if following and article[s + length : s + length + 1] == following]
        lengths.append(length)
        at += length or 1
    return lengths
