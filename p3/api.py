"""Shortcuts for `Pipeline().stance(...)` and the like. They use the current folder's settings and warehouse."""

import os
from typing import Any

from p3.answers import Answer
from p3.arguments import Texts
from p3.pipeline import Pipeline, Side


def stance(texts: Texts, *, explain: bool = False, small: bool = False) -> list[Answer]:
    """Read each text's stance. See `Pipeline.stance`."""
    return Pipeline().stance(texts, explain=explain, small=small)


def summarize(
    texts: Texts,
    *,
    method: str = "guided",
    words: int | None = None,
    support: bool = False,
    headlines: Texts | None = None,
) -> list[Answer]:
    """Summarise each text, keeping its stance. See `Pipeline.summarize`."""
    return Pipeline().summarize(texts, method=method, words=words, support=support, headlines=headlines)


def flip(texts: Texts, to: Side, *, method: str = "reframe", article: bool = False) -> list[Answer]:
    """Reword each headline in that side's framing. See `Pipeline.flip`."""
    return Pipeline().flip(texts, to, method=method, article=article)


def search(query: str, *, warehouse: str | os.PathLike[str] | None = None, **options: Any) -> list[Answer]:
    """Find a warehouse's articles by their words. See `Pipeline.search`."""
    return Pipeline(warehouse).search(query, **options)
