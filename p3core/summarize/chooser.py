"""Which of an article's sentences make its summary, by the taught network."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit, log_expit, softmax

from p3core.events.encoder import Encoder
from p3core.summarize import network
from p3core.summarize.cues import Article, Floats

WEIGHTS = "chooser.safetensors"
BEAMS, SHORTLIST = 5, 16
MAX_OVERLAP = 0.5  # the cosine of two chosen sentences' words
MAX_SENTENCES = 4  # unless a long summary is asked for
MAX_LENGTH = 1.3  # times the length asked for
# A summary's merit is a weighted sum of its traits. The first six are the network's log-probabilities.
# The weights were fitted to blind reviews of 723 candidates for validation articles, and rounded. Those
# reviews favour length, so its weight was set by hand.
MERIT = {
    "has_main": 1.4,
    "opens_with_main": 0.2,
    "opens_clearly": 0.8,
    "opens_well": 0.5,
    "goes_on_clearly": 0.6,
    "goes_on_well": 0.6,
    "sentences": 0.7,
    "neighbours": 0.3,
    "length_error": -3.0,
}


class Choice(NamedTuple):
    chosen: tuple[int, ...]
    merit: float
    traits: np.ndarray


class Chooser:
    """Without an `encoder`, it reads only words and places."""

    def __init__(self, folder: Path, encoder: str | None) -> None:
        self._folder, self._encoder = folder, Encoder(encoder) if encoder else None

    @cached_property
    def weights(self) -> dict[str, Floats]:
        return {name: array.astype(np.float32) for name, array in load_file(self._folder / WEIGHTS).items()}

    def read(self, article: Article) -> "Reading":
        blank = np.zeros((len(article.parts), len(self.weights["meanings"])), np.float32)
        return Reading(self.weights, article, self._encoder.embed(article.parts) if self._encoder else blank)


class Reading:
    """What the network makes of one article. It has a sentence at least."""

    def __init__(self, weights: network.Weights, article: Article, meanings: Floats) -> None:
        self._weights, self.article = weights, article
        inputs = (each[None] for each in (*article.sentences(meanings), np.ones(len(meanings), np.float32)))
        (self._states,), (outputs,) = network.read(np, weights, *inputs)
        main, best, junk, view, opinion = outputs.T
        self.p_main, self.p_best, self.p_view = expit(main), softmax(best), expit(view)
        self.p_opinion = float(expit(opinion.mean()))
        self._is_prose = log_expit(-junk)

    def follow(self, chosen: Sequence[int], among: Sequence[int]) -> tuple[Floats, Floats]:
        """The log-probabilities that each of these, as the next sentence, is clear to a reader and belongs there."""
        last = self._states[chosen[-1]] if chosen else self._states[0] * 0
        outputs = network.follow(np, self._weights, self._states[list(among)], last, *self.article.step(chosen, among))
        clear, belongs = log_expit(outputs).T
        return clear + self._is_prose[list(among)], belongs

    def choices(self, words: int, can_move: Callable[[int], bool]) -> list[Choice]:
        """Summaries of about so many words, best first, by a beam search. There may be none.

        `can_move` says whether a sentence can stand away from the one before it.
        """
        article, shortlist = self.article, self._shortlist(words)
        movable = set(filter(can_move, shortlist))
        beams, found = [Choice((), 0.0, np.zeros(len(MERIT)))], []
        for _ in range(max(MAX_SENTENCES, words // 20)):
            grown = []
            for beam in beams:
                chosen, known = list(beam.chosen), article.known(beam.chosen)
                room = MAX_LENGTH * words - article.lengths[chosen].sum() if chosen else np.inf
                fits = (article.lengths <= room) & (article.overlap[chosen].max(axis=0, initial=0) <= MAX_OVERLAP)
                among = [
                    index
                    for index in shortlist
                    if fits[index] and index not in chosen and (len(chosen) < 2 or index > chosen[-1])
                    if index - 1 in chosen[-1:]
                    or (index in movable and not article.wordings[index].points_outside(known))
                ]
                grown += self._grown(beam, among, words) if among else []
            beams = sorted(grown, key=lambda choice: -self._promise(choice))[:BEAMS]
            found += sorted(grown, key=lambda choice: -choice.merit)[: 2 * BEAMS]
        return sorted(found, key=lambda choice: -choice.merit)

    def _promise(self, choice: Choice) -> float:
        """Its merit but for its length, since it may yet grow."""
        return choice.merit - MERIT["length_error"] * choice.traits[-1]

    def _shortlist(self, words: int) -> list[int]:
        if not (whole := list(filter(self.article.is_whole, range(len(self.p_main))))):
            return []
        promise = np.exp(self.follow([int(self.p_best.argmax())], whole)[1]) + self.p_main[whole]
        best = [whole[at] for at in np.argsort(-promise, kind="stable")[: max(SHORTLIST, words // 6)]]
        beside = {index + step for index in (-self.p_best).argsort()[:2].tolist() for step in (-1, 1)}
        return sorted({*best, *beside.intersection(whole)})  # a thesis may need its neighbour

    def _grown(self, beam: Choice, among: list[int], words: int) -> list[Choice]:
        chosen, rows, before = list(beam.chosen), np.array(among), dict(zip(MERIT, beam.traits, strict=True))
        (clear, belongs), lengths = self.follow(chosen, among), self.article.lengths
        traits = {
            "has_main": np.log(self.p_best[chosen].sum() + self.p_best[rows] + 1e-9),
            "opens_with_main": before["opens_with_main"] if chosen else np.log(self.p_main[rows] + 1e-9),
            "opens_clearly": before["opens_clearly"] if chosen else clear,
            "opens_well": before["opens_well"] if chosen else belongs,
            "goes_on_clearly": before["goes_on_clearly"] + clear * bool(chosen),
            "goes_on_well": before["goes_on_well"] + belongs * bool(chosen),
            "sentences": len(chosen) + 1,
            "neighbours": before["neighbours"] + np.isin(rows - 1, chosen[-1:]),
            "length_error": np.log((lengths[chosen].sum() + lengths[rows]) / words) ** 2,
        }
        table = np.transpose(np.broadcast_arrays(*(traits[name] for name in MERIT)))
        merits = table @ list(MERIT.values())
        return [Choice((*chosen, index), merit, row) for index, merit, row in zip(among, merits, table, strict=True)]
