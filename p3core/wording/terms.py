"""The phrases that set the left's articles on a subject apart from the right's, and the people that each side names."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from p3core.analysis.cleaning import without_mastheads
from p3core.corpus.prose import is_finished, split_sentences
from p3core.stance.examples import outlet_names
from p3core.wording import runs
from p3core.wording.odds import z_scores
from p3core.wording.tokens import Tokens

TEXT_CHARS = 6000  # no more of a text is read, so a caller need load no more
PHRASES_A_SIDE, PEOPLE_A_SIDE, MOST_NAMED = 20, 10, 15
MIN_Z = {"phrase": 1.5, "person": 1.96}
MIN_ARTICLES, MIN_OUTLETS = (
    4,
    3,
)  # of the side that a term is listed for. Where it has only two outlets, both must use it
# How much commoner a phrase must be in the subject's articles than in others. A lone word has more meanings, so it
# needs more. Less will do where the sides differ beyond doubt.
MIN_LIFT_OF_A_PHRASE, MIN_LIFT_OF_A_WORD = 10, 25
_SURE_Z, _LIFT_IF_SURE = 3, 8
MIN_OTHERS = 50
_OTHER_CHARS = 4000
_PRIOR_SHARE = 0.1  # the prior weighs as this share of one side's words
_PERIODS, _PERIOD_ARTICLES = 10, 60
_SAME = 0.6  # two phrases are one finding when this share of one's uses lie within the other's
_SEEN = 0.4  # and a phrase is no news when this share of its uses lie within those listed before it
_EXAMPLE_CHARS = range(60, 260)
_QUOTE = re.compile('["“”]')


class Text(NamedTuple):
    article_id: str
    side: str  # left or right
    outlet: str | None
    date: dt.date | None
    text: str


class Term(NamedTuple):
    kind: str  # phrase or person
    side: str | None  # that uses it more. None for a person whom both name alike
    term: str
    z: float
    n_left: int  # articles that use it
    n_right: int
    left_share: float
    right_share: float
    n_outlets: int
    example: str
    article_id: str  # of the example


def one_sided_terms(texts: Sequence[Text], others: Sequence[Text] = ()) -> list[Term]:
    """Each side's phrases, strongest first, and then the people, most named first.

    `others` are articles on other subjects. What is as common in them is house style or furniture, and is left out.
    """
    if {text.side for text in texts} != {"left", "right"}:
        return []
    sample = _Sample(texts, others if len(others) >= MIN_OTHERS else [])
    named = runs.people(sample.tokens)
    surnames = sample.tokens.word[named.start + named.length - 1]
    is_name = runs.covered(named, len(sample.tokens.word))
    is_name |= sample.tokens.is_capitalised & np.isin(
        sample.tokens.word, surnames[np.bincount(named.term)[named.term] > 3]
    )
    phrases = _Counts(sample, runs.phrases(sample.tokens, is_name))
    if not phrases.totals.all():
        return []
    found = [term for side in ("left", "right") for term in islice(_phrases(phrases, side), PHRASES_A_SIDE)]
    found.sort(key=lambda term: (term.side, -abs(term.z)))
    return found + _people(_Counts(sample, named, phrases.totals))


class _Sample:
    def __init__(self, texts: Sequence[Text], others: Sequence[Text]) -> None:
        self.texts, self.has_others = texts, bool(others)
        own = without_mastheads([each.text[:TEXT_CHARS] for each in texts], [])
        self.prose = own + [each.text[:_OTHER_CHARS] for each in others]  # their furniture should count
        self.tokens = Tokens(self.prose)
        sides = np.array([*(each.side for each in texts), *(["other"] * len(others))])
        self.is_of = {side: sides == side for side in ("left", "right", "other")}
        self.outlets = {side: Counter(each.outlet for each in texts if each.side == side) for side in ("left", "right")}
        self.weights = np.concatenate([_period_weights(texts), np.ones(len(others))])
        names = {*outlet_names(), *(each.outlet for each in texts if each.outlet)}
        self.mastheads = {spelling for name in names for spelling in (name, name.removeprefix("The "))}


def _period_weights(texts: Sequence[Text]) -> NDArray[np.float64]:
    """In each period the side with more articles weighs less, so that a year's news does not pass for a side's."""
    days = np.array([each.date.toordinal() if each.date else 0 for each in texts])
    parts = min(_PERIODS, len(texts) // _PERIOD_ARTICLES)
    periods = np.searchsorted(np.quantile(days, np.arange(1, parts) / max(parts, 1)), days)
    is_right = np.array([each.side == "right" for each in texts], int)
    shares = np.array([np.bincount(periods, is_right == side) / np.sum(is_right == side) for side in (0, 1)])
    return shares.min(axis=0)[periods] / shares[is_right, periods]


class _Counts:
    """How many articles use each term. Repeats within an article are one author's choice, and count once."""

    def __init__(self, sample: _Sample, found: runs.Runs, totals: NDArray[np.float64] | None = None) -> None:
        self.sample, self.runs, self.text = sample, found, sample.tokens.text[found.start]
        shape = (len(sample.prose), found.term.max(initial=0) + 1)
        self.uses = csc_array((np.ones(len(found.term), bool), (self.text, found.term)), shape=shape)
        self.n = {side: is_of.astype(np.int32) @ self.uses for side, is_of in sample.is_of.items()}
        left, right = ((sample.is_of[side] * sample.weights) @ self.uses for side in ("left", "right"))
        self.totals = np.array([left.sum(), right.sum()]) if totals is None else totals
        everywhere = np.maximum(sum(self.n.values()), 1)
        n_prior = _PRIOR_SHARE * self.totals.mean()
        scale = _PRIOR_SHARE * sample.weights[: len(sample.texts)].sum() / 2 / len(sample.prose)
        with np.errstate(divide="ignore", invalid="ignore"):
            self.z = z_scores(left, right, self.totals[0], self.totals[1], everywhere * scale, n_prior)

    def users(self, term: int, side: str | None) -> list[int]:
        texts = self.uses.indices[self.uses.indptr[term] : self.uses.indptr[term + 1]]
        return texts[self.sample.is_of[side][texts] if side else ~self.sample.is_of["other"][texts]].tolist()

    def is_shared(self, term: int, side: str) -> bool:
        """Whether several of the side's outlets use it, and none far more than its size would have it."""
        sizes, own = self.sample.outlets[side], Counter(self.sample.texts[n].outlet for n in self.users(term, side))
        if own.total() < MIN_ARTICLES or len(own) < max(2, min(MIN_OUTLETS, len(sizes))):
            return False
        [(top, count)] = own.most_common(1)
        return count / own.total() <= (1 + sizes[top] / sizes.total()) / 2

    def described(self, kind: str, term: int, side: str | None, places: NDArray[np.intp]) -> Term | None:
        """None where it is an outlet's name, or stands in no sentence that an author wrote."""
        sample, users = self.sample, self.users(term, side)
        if kind == "person":
            places = places[self.runs.length[places] > 1]
        some = places[:: len(places) // 50 + 1]
        spelling = Counter(sample.tokens.spelt(self.runs.start[at], self.runs.length[at]) for at in some).most_common(
            1
        )[0][0]
        if (kind == "phrase" and spelling in sample.mastheads) or not (
            example := _example(spelling, users, sample.prose)
        ):
            return None
        n_left, n_right = (int(self.n[each][term]) for each in ("left", "right"))
        shares = (n_left / sample.outlets["left"].total(), n_right / sample.outlets["right"].total())
        n_outlets, (sentence, source) = len({sample.texts[n].outlet for n in users}), example
        z = round(float(self.z[term]), 2)
        return Term(
            kind, side, spelling, z, n_left, n_right, *shares, n_outlets, sentence, sample.texts[source].article_id
        )

    def places(self, terms: NDArray[np.intp]) -> dict[int, NDArray[np.intp]]:
        """For each term, its runs in the subject's articles."""
        is_wanted = np.zeros(self.uses.shape[1], bool)
        is_wanted[terms] = True
        found = np.flatnonzero(is_wanted[self.runs.term] & (self.text < len(self.sample.texts)))
        own = self.runs.term[found]
        return {term: found[own == term] for term in terms.tolist()}


def _phrases(counts: _Counts, side: str) -> Iterator[Term]:
    z, inside = counts.z * (1 if side == "right" else -1), counts.n["left"] + counts.n["right"]
    is_candidate = (z >= MIN_Z["phrase"]) & (counts.n[side] >= MIN_ARTICLES)
    if counts.sample.has_others:
        outside, lifts = counts.n["other"], np.full(len(z), MIN_LIFT_OF_A_PHRASE)
        lifts[counts.runs.term[counts.runs.length == 1]] = MIN_LIFT_OF_A_WORD
        lifts[z >= _SURE_Z] = _LIFT_IF_SURE
        is_candidate &= inside / inside.sum() >= lifts * (outside + 1) / max(outside.sum(), 1)
    ranked = np.flatnonzero(is_candidate)
    places = counts.places(ranked[np.argsort(-z[ranked], kind="stable")][: 15 * PHRASES_A_SIDE])
    places = {term: own for term, own in places.items() if counts.is_shared(term, side)}
    starts = {term: counts.runs.start[own] for term, own in places.items()}
    lengths = {term: counts.runs.length[own[0]] for term, own in places.items()}
    places = {t: own for t, own in places.items() if not runs.is_fragment(counts.sample.tokens, starts[t], lengths[t])}
    words = {term: set((own[:, None] + np.arange(lengths[term])).ravel().tolist()) for term, own in starts.items()}
    taken: set[int] = set()
    for first in places:
        # "illegal" gives way to "illegal immigrants" where that is how it is mostly used.
        within = [one for one in places if len(words[first] & words[one]) >= _SAME * len(words[first])]
        term = max(within, key=lambda one: (lengths[one], z[one]))
        if len(words[term] & taken) < _SEEN * len(words[term]):
            taken |= words[term]
            if found := counts.described("phrase", term, side, places[term]):
                yield found


def _people(counts: _Counts) -> list[Term]:
    inside, z = counts.n["left"] + counts.n["right"], np.nan_to_num(counts.z)
    ranked = np.argsort(-inside, kind="stable")[: np.sum(inside >= MIN_ARTICLES)].tolist()
    sides: dict[int, str | None] = dict.fromkeys(ranked[:MOST_NAMED])
    for side, sign in (("left", -1), ("right", 1)):
        own = [term for term in ranked if sign * z[term] >= MIN_Z["person"] and counts.is_shared(term, side)]
        strongest = sorted(own, key=lambda term: -sign * z[term])[:PEOPLE_A_SIDE]
        sides |= {term: side for term in own if term in sides or term in strongest}
    places = counts.places(np.array([term for term in ranked if term in sides], int))
    places = {term: own for term, own in places.items() if (counts.runs.length[own] > 1).any()}
    return list(filter(None, (counts.described("person", term, sides[term], own) for term, own in places.items())))


def _example(spelling: str, users: list[int], prose: list[str]) -> tuple[str, int] | None:
    """A sentence that has the words, and its text. It is whole, short and no quotation, if there is such a one."""
    pattern, found = re.compile(rf"(?<![\w-]){re.escape(spelling)}(?![\w-])"), None
    for text in sorted(users, key=lambda text: (text * len(spelling)) % 7)[:60]:  # not the same text for every term
        for paragraph in (part for part in prose[text].split("\n\n") if spelling in part):
            for sentence in filter(pattern.search, split_sentences(paragraph)):
                if len(sentence) in _EXAMPLE_CHARS and is_finished(sentence) and not _QUOTE.search(sentence):
                    return sentence, text
                found = found or (sentence[: 3 * _EXAMPLE_CHARS.stop], text)
    return found
