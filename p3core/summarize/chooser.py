"""Which of an article's sentences make its summary, by the taught networks."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit, log_expit, softmax

from p3core.summarize import clarity, lexicon, merit, network
from p3core.summarize.cues import Article
from p3core.summarize.encoder import WordEncoder
from p3core.summarize.lexicon import Floats, Lexicon

WEIGHTS = "chooser.safetensors"
FILES = (WEIGHTS, lexicon.FILE, merit.FILE, *map(clarity.file_name, (True, False)))
BEAMS, SHORTLIST = 5, 14
MAX_OVERLAP = 0.5  # the cosine of two chosen sentences' words
MAX_SENTENCES = 5  # unless a long summary is asked for
MAX_LENGTH = 1.3  # times the length asked for
LENGTH_COST = 4.0  # of the squared logarithm of the ratio to that length


class Teller(Protocol):
    """How an article's sentences are put into a summary."""

    def can_move(self, index: int) -> bool:
        """Whether the sentence can stand away from the one before it."""

    def edited(self, index: int, earlier: str, follows: bool) -> str: ...


class Choice(NamedTuple):
    chosen: tuple[int, ...] = ()
    told: tuple[str, ...] = ()
    steps: Floats = np.zeros((0, len(merit.STEPS)), np.float32)
    merit: float = 0.0


class Chooser:
    """Its files are read on first use. Without an `encoder`, it is less sure of what a reader understands."""

    def __init__(self, folder: Path, encoder: WordEncoder | None) -> None:
        self._folder, self.encoder = folder, encoder

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self._folder)

    @cached_property
    def weights(self) -> dict[str, Floats]:
        return _loaded(self._folder / WEIGHTS)

    @cached_property
    def clarity(self) -> dict[str, Floats]:
        return _loaded(self._folder / clarity.file_name(bool(self.encoder)))

    @cached_property
    def merit(self) -> dict[str, list[float]]:
        """Each trait's weight in a news report and in a column."""
        return dict(json.loads((self._folder / merit.FILE).read_bytes()))

    def read(self, text: str, headline: str | None) -> "Reading":
        return Reading(self, Article(text, headline, self.lexicon))


class Reading:
    """What the networks make of one article. It has a sentence at least."""

    def __init__(self, chooser: Chooser, article: Article) -> None:
        self._chooser, self.article = chooser, article
        self._listener = clarity.Listener(article, chooser.encoder)
        inputs = (each[None] for each in (*article.sentences, np.ones(len(article.parts), np.float32)))
        (self._states,), (outputs,) = network.read(np, chooser.weights, *inputs)
        main, best, junk, view, opinion = outputs.T
        self.p_main, self.p_best, self.p_view = expit(main), softmax(best), expit(view)
        self.p_opinion = float(expit(opinion.mean()))
        self._is_prose = log_expit(-junk)

    def follow(self, chosen: Sequence[int], among: Sequence[int]) -> tuple[Floats, Floats]:
        """The log-probabilities that each of these, as the next sentence, is clear to a reader and belongs there."""
        last, step = self._states[chosen[-1]] if chosen else self._states[0] * 0, self.article.step(chosen, among)
        clear, belongs = log_expit(network.follow(np, self._chooser.weights, self._states[list(among)], last, *step)).T
        return clear, belongs

    def is_faultless(self, told: Sequence[tuple[int, str]], among: Sequence[tuple[int, str]]) -> Floats:
        """The log-probabilities that each of these, after those `told`, lacks each of clarity's FAULTS."""
        inputs = clarity.padded(self._listener.words(told, among))
        return log_expit(-clarity.read(np, self._chooser.clarity, self.article.lexicon.vectors, *inputs)[1])

    def choices(self, words: int, teller: Teller) -> list[Choice]:
        """Summaries of about so many words, best first, by a beam search. There may be none."""
        article, shortlist = self.article, self._shortlist(words)
        movable = set(filter(teller.can_move, shortlist))
        beams, found = [Choice()], []
        main = [int(self.p_best.argmax())]  # only this may be moved to the front
        for _ in range(max(MAX_SENTENCES, words // 20)):
            grown = []
            for beam in beams:
                chosen, known = list(beam.chosen), article.known(beam.chosen)
                room = MAX_LENGTH * words - article.lengths[chosen].sum() if chosen else np.inf
                fits = (article.lengths <= room) & (article.overlap[chosen].max(axis=0, initial=0) <= MAX_OVERLAP)
                among = [
                    index
                    for index in shortlist
                    if fits[index] and index not in chosen and (index > max(chosen[-1:], default=-1) or chosen == main)
                    if index - 1 in chosen[-1:]
                    or (index in movable and not article.wordings[index].points_outside(known))
                ]
                grown += self._scored(beam, among, teller) if among else []
            beams = sorted(grown, key=lambda choice: -choice.merit)[:BEAMS]
            found += [each._replace(merit=each.merit - _length_cost(each.told, words)) for each in grown]
        return sorted(found, key=lambda choice: -choice.merit)

    def _shortlist(self, words: int) -> list[int]:
        if not (whole := list(filter(self.article.is_whole, range(len(self.p_main))))):
            return []
        promise = np.exp(self.follow([int(self.p_best.argmax())], whole)[1]) + self.p_main[whole]
        best = [whole[at] for at in np.argsort(-promise, kind="stable")[: max(SHORTLIST, words // 6)]]
        beside = {index + step for index in (-self.p_best).argsort()[:2].tolist() for step in (-1, 1)}
        return sorted({*best, *whole[:3], *beside.intersection(whole)})  # a thesis may need its neighbour

    def grown(self, beam: Choice, among: Sequence[int], teller: Teller) -> tuple[list[Choice], dict[str, Floats]]:
        """The summary with each of these as its next sentence, and the traits of them all."""
        earlier = " ".join(beam.told)
        texts = [teller.edited(index, earlier, index - 1 in beam.chosen[-1:]) for index in among]
        clear, belongs = self.follow(beam.chosen, among)
        faultless = self.is_faultless(*(list(zip(*each, strict=True)) for each in (beam[:2], (among, texts))))
        new = np.column_stack([clear, self._is_prose[list(among)], belongs, faultless])
        steps = np.array([[*beam.steps, step] for step in new], np.float32)
        choices = [
            Choice((*beam.chosen, index), (*beam.told, text), own)
            for index, text, own in zip(among, texts, steps, strict=True)
        ]
        return choices, merit.traits(self, beam.chosen, among, steps)

    def retold(self, chosen: Sequence[int], teller: Teller) -> tuple[Choice, dict[str, Floats]]:
        """The summary of these sentences, and its traits."""
        choice, traits = Choice(), dict[str, Floats]()
        for index in chosen:
            (choice,), traits = self.grown(choice, [index], teller)
        return choice, traits

    def _scored(self, beam: Choice, among: Sequence[int], teller: Teller) -> list[Choice]:
        choices, traits = self.grown(beam, among, teller)
        weights = np.array([self._chooser.merit[name] for name in traits]) @ [1 - self.p_opinion, self.p_opinion]
        merits = weights @ list(traits.values())
        return [choice._replace(merit=float(own)) for choice, own in zip(choices, merits, strict=True)]


def _length_cost(told: Sequence[str], words: int) -> float:
    return LENGTH_COST * float(np.log(sum(each.count(" ") + 1 for each in told) / words)) ** 2


def _loaded(file: Path) -> dict[str, Floats]:
    return {name: array.astype(np.float32) for name, array in load_file(file).items()}
