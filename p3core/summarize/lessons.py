"""What the chooser learns from: an article with labels of its sentences, or with a reference summary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from p3core.corpus.prose import split_sentences
from p3core.summarize.cues import Article, Floats, Sentences
from p3core.summarize.labels import Picks, sentence_key
from p3core.summarize.wording import Wording

UNKNOWN = -1.0  # as a target
MIN_DRAWN = 0.3  # of a reference sentence's words are in its source
Steps = list[tuple[list[int], np.ndarray | float, np.ndarray | float]]  # those chosen, and the targets after them


class Lesson(NamedTuple):
    """The inputs and targets for each sentence. Three steps follow: at the start, and after one and two sentences."""

    cues: Floats
    words: np.ndarray
    meanings: Floats
    targets: Floats  # [sentences, SENTENCE_OUTPUTS]
    is_last: Floats  # [sentences, steps]: 1 for the one that was chosen last
    step_cues: Floats  # [sentences, steps, cues]
    nouns: np.ndarray
    step_targets: Floats  # [sentences, steps, STEP_OUTPUTS]


def from_picks(article: Article, read: Sentences, picks: Picks) -> Lesson | None:
    """None where the article no longer has the sentences that were picked."""
    keys = list(map(sentence_key, article.parts))
    main, summary = ([keys.index(key) for key in own if key in keys] for own in (picks.main, picks.summary))
    if not main or not summary:
        return None
    shown, is_main, picked, also, alone, after, junk, view = (np.isin(keys, own) for own in picks[1:])
    best = is_main.astype(float)
    best[main[0]] += 1
    targets = [is_main, best / best.sum(), junk, view, np.full(len(keys), picks.is_opinion)]
    belongs = np.maximum(picked, (also | is_main) / 2)
    is_opening = np.maximum(np.arange(len(keys)) == summary[0], (is_main & alone) / 2)
    steps: Steps = [([], alone, is_opening), (main[:1], alone | after, belongs), (summary[:2], UNKNOWN, belongs)]
    return _lesson(article, read, shown, targets, steps)


def from_reference(article: Article, read: Sentences, reference: str) -> Lesson | None:
    """It teaches which sentences the reference draws on. None where it draws on none, as a summary of an event may."""
    sources = []
    for sentence in (part for line in reference.splitlines() for part in split_sentences(line)):
        said = Wording(sentence).stems
        shared = [len(said & wording.stems) / (len(said) or 1) for wording in article.wordings]
        sources += [int(np.argmax(shared))] if max(shared) >= MIN_DRAWN else []
    if not (sources := list(dict.fromkeys(sources))):
        return None
    places = np.arange(len(article.parts))
    best, drawn = places == sources[0], np.isin(places, sources)
    steps: Steps = [
        ([], UNKNOWN, UNKNOWN),
        (sources[:1], UNKNOWN, drawn),
        (sources[:2], UNKNOWN, drawn if sources[2:] else UNKNOWN),
    ]
    return _lesson(article, read, places >= 0, [UNKNOWN, best, UNKNOWN, UNKNOWN, UNKNOWN], steps)


def _lesson(
    article: Article,
    read: Sentences,
    shown: np.ndarray,
    targets: Sequence[np.ndarray | float],
    steps: Steps,
) -> Lesson:
    places = np.arange(len(shown))

    def known(columns: Sequence[np.ndarray | float], is_known: np.ndarray) -> Floats:
        return np.stack([np.where(is_known, column, UNKNOWN) for column in columns], 1).astype(np.float32)

    inputs = [article.step(chosen, places.tolist()) for chosen, *_ in steps]
    step_cues, nouns = (np.stack(each, 1) for each in zip(*inputs, strict=True))
    return Lesson(
        *read,
        known(targets, shown),
        np.stack([np.isin(places, chosen[-1:]) for chosen, *_ in steps], 1).astype(np.float32),
        step_cues,
        nouns,
        np.stack([known(own, shown & ~np.isin(places, chosen)) for chosen, *own in steps], 1),
    )
