"""What the checker knows of a candidate: measures of its edit, and the language model's own states as it read it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from p3core import facts
from p3core.decoder.tree import Floats
from p3core.flip.page import Page, Reading
from p3core.flip.wording import Edit, wording
from p3core.records import OTHER_SIDE


class Clues(NamedTuple):
    measures: Floats
    states: (
        Floats  # [4, width]: at the new words, round the end of each change, at the last word, and of all the change
    )


def clues_of(page: Page, candidates: Sequence[str]) -> list[Clues]:
    headline, *readings = page.read([page.headline, *candidates])
    return [clues(headline, reading, page.to_side) for reading in readings]


def clues(headline: Reading, candidate: Reading, to_side: str) -> Clues:
    is_new, is_after, n_changes = _changes(headline.text, candidate)
    own, likelihoods = headline.likelihoods, candidate.likelihoods
    new, after = likelihoods[:-1][is_new], likelihoods[is_after]
    of_model = [
        likelihoods.sum() - own.sum(),
        likelihoods.mean(),
        likelihoods.min() - own.min(),
        likelihoods[-1],
        new.sum(),
        new.min(initial=0),
        after.sum(),
        after.min(initial=0),
        likelihoods[:-1][~is_new].sum() - own[:-1].sum(),
        is_new.sum(),
        is_new.mean(),
        is_new[0],
        is_new[-1],
        n_changes,
    ]
    measures = [*of_model, *_of_words(headline.text, candidate.text, to_side)]
    states, before = _unit(candidate.states), _unit(headline.states)
    pooled = [
        _mean(states[is_new]),
        _mean(states[is_after[:-1] | np.roll(is_after, -1)[:-1]]),
        states[-1],
        _mean(states) - _mean(before),
    ]
    return Clues(np.array(measures, np.float32), np.array(pooled))


def _of_words(headline: str, flip: str, to_side: str) -> list[float]:
    known, edit = wording(), Edit.of(headline, flip)
    added, dropped = ([known.p_fact(stem) for stem in stems] for stems in (edit.added, edit.dropped))
    leans = [known.lean(stem, to_side) for stem in edit.added]
    return [
        *(measure for each in (added, dropped) for measure in (len(each), sum(each), max(each, default=0))),
        bool(added and dropped),
        min(known.shift(edit, to_side), 6),
        max(leans, default=0),
        min(leans, default=0),
        min((known.lean(stem, to_side) for stem in edit.kept), default=0),
        min((np.log1p(known.added[to_side][stem]) for stem in edit.added), default=3),
        facts.negations(headline) != facts.negations(flip),
        facts.names_a_speaker(headline) - facts.names_a_speaker(flip),
        np.log(len(flip) / len(headline)),
        np.log(len(headline)),
        to_side == "right",
        to_side not in OTHER_SIDE,
    ]


def _changes(headline: str, candidate: Reading) -> tuple[np.ndarray, np.ndarray, int]:
    """Which tokens are of new words, and which follow a change, the end among them. Also the number of changes."""
    old, new = (list(re.finditer(r"\w+|\S", text.lower())) for text in (headline, candidate.text))
    matcher = SequenceMatcher(None, [word[0] for word in old], [word[0] for word in new], autojunk=False)
    starts = np.array([*(word.start() for word in new), len(candidate.text)])
    words = np.searchsorted(starts, [end for _, end in candidate.spans]) - 1  # each token's
    changes = [(first, stop) for kind, _, _, first, stop in matcher.get_opcodes() if kind != "equal"]
    is_new = np.isin(words, [word for first, stop in changes for word in range(first, stop)])
    return is_new, np.isin([*words, len(new)], [stop for _, stop in changes]), len(changes)


def _unit(states: Floats) -> Floats:
    return states / np.linalg.norm(states, axis=1, keepdims=True)


def _mean(states: Floats) -> Floats:
    return states.sum(axis=0) / max(len(states), 1)
