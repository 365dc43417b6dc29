"""What the chooser learns from: labels of an article's sentences or of its summaries, or a reference summary."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from p3core.corpus.prose import split_sentences
from p3core.summarize.chooser import Reading
from p3core.summarize.clarity import Listener, Words
from p3core.summarize.cues import Article
from p3core.summarize.editor import Editor
from p3core.summarize.encoder import WordEncoder
from p3core.summarize.labels import Marks, Picks, Verdict, sentence_key
from p3core.summarize.lexicon import Floats
from p3core.summarize.merit import Reviewed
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


def from_picks(article: Article, picks: Picks) -> Lesson | None:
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
    return _lesson(article, shown, targets, steps)


def from_reference(article: Article, reference: str) -> Lesson | None:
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
    return _lesson(article, places >= 0, [UNKNOWN, best, UNKNOWN, UNKNOWN, UNKNOWN], steps)


class Hearing(NamedTuple):
    """One sentence of a summary, for the model of clarity."""

    words: Words
    dangling: list[int]
    faults: tuple[bool, ...]  # clarity's FAULTS


def from_marks(article: Article, summaries: Sequence[Marks], encoder: WordEncoder | None) -> Iterator[Hearing]:
    """A sentence is left out if the editor no longer writes it as it was shown."""
    editor, listener = Editor(article.wordings), Listener(article, encoder)
    for marks in summaries:
        chosen = _located(article, marks.sentences)
        told = list(zip(chosen, editor.summary(chosen), strict=True))
        for at, (sentence, shown, dangling, *faults) in enumerate(zip(told, *marks[1:], strict=False)):
            if sentence_key(sentence[1]) == shown:
                (words,) = listener.words(told[:at], [sentence])
                yield Hearing(words, [each for each in dangling if each < len(words.rows)], (bool(dangling), *faults))


def from_verdicts(reading: Reading, verdicts: Sequence[Verdict]) -> Iterator[Reviewed]:
    editor = Editor(reading.article.wordings)
    for keys, is_good in verdicts:
        if chosen := _located(reading.article, keys):
            traits = {name: float(own[0]) for name, own in reading.retold(chosen, editor)[1].items()}
            yield Reviewed(traits, reading.p_opinion, is_good)


def _located(article: Article, wanted: Sequence[int]) -> list[int]:
    """Of the sentences with these keys. Empty unless the article still has them all."""
    keys = list(map(sentence_key, article.parts))
    return [keys.index(key) for key in wanted] if set(wanted) <= set(keys) else []


def _lesson(
    article: Article,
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
        *article.sentences,
        known(targets, shown),
        np.stack([np.isin(places, chosen[-1:]) for chosen, *_ in steps], 1).astype(np.float32),
        step_cues,
        nouns,
        np.stack([known(own, shown & ~np.isin(places, chosen)) for chosen, *own in steps], 1),
    )
