"""Learning what page furniture looks like, from what recurs within an outlet and from labelled sentences."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from p3core.corpus.furniture import BUCKET_BITS, cells, without_hover_cards
from p3core.corpus.prose import all_paragraphs, has_open_quotation, is_marked_furniture, paragraphs

MIN_REPEATS = 3  # articles of one outlet that have the paragraph
MIN_OWN_SHARE = 0.8  # of those that have it. What several outlets print is a quotation, or an agency's text
MAX_SHARED = 0.5  # of an article's paragraphs recur. With more, it is a copy or a round-up of other articles
PROSE_AN_ARTICLE, MAX_WEIGHT = 4, 10
_CREDIT = re.compile(r"(?<=\.) \((?:[A-Z][\w.'’-]* ?){1,4}+/ ?[A-Z][\w /.-]{1,40}\)$")  # ". (Jo Doe/Agency)"
_STEP = 0.05  # weights are stored in whole steps, which compress well


def examples(articles: Iterable[tuple[str, str]]) -> dict[str, int]:
    """From outlets' names and texts: paragraphs, with how often each is furniture, which is 0 for prose."""
    split = [(outlet, without_hover_cards(text)) for outlet, text in articles]
    outlets_of: dict[str, Counter[str]] = defaultdict(Counter)
    for outlet, text in split:
        for part in set(all_paragraphs(text)):
            outlets_of[part][outlet] += 1
    chance, found = random.Random(0), dict[str, int]()
    for outlet, text in split:
        prose = paragraphs(text)
        once = [part for part in prose if part not in outlets_of or outlets_of[part].total() == 1]
        if len(once) < MAX_SHARED * len(prose):
            continue
        body = [part for part in once[1:-2] if not _CREDIT.search(part)]  # captions and biographies hide at the ends
        found |= dict.fromkeys(chance.sample(body, min(PROSE_AN_ARTICLE, len(body))), 0)
        for part in all_paragraphs(text):
            uses = outlets_of[part]
            is_standing = uses[outlet] >= max(MIN_REPEATS, MIN_OWN_SHARE * uses.total())
            if credit := _CREDIT.search(part):  # which teaches how a caption reads without one
                found |= dict.fromkeys((part, part[: credit.start()]), uses.total())
            elif is_marked_furniture(part) or (is_standing and not _has_quotation(part)):
                found[part] = uses.total()
    return found


def _has_quotation(paragraph: str) -> bool:
    return paragraph.startswith(("“", '"')) or has_open_quotation(paragraph)


def fit(times_furniture: Mapping[str, int], file: Path) -> None:
    rows, columns, values = cells(list(times_furniture))
    places, times = (rows.astype(np.int32), columns.astype(np.int32)), np.array(list(times_furniture.values()))
    matrix = csr_array((values, places), shape=(len(times), 1 << BUCKET_BITS))
    model = LogisticRegression(C=3, solver="liblinear", tol=1e-3)
    model.fit(matrix, times > 0, sample_weight=times.clip(1, MAX_WEIGHT))
    steps = (model.coef_[0] / _STEP).round().astype(np.int16)
    np.savez_compressed(file, weight_steps=steps, step=np.float32(_STEP), bias=model.intercept_[0])
