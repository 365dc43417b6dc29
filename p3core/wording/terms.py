"""The phrases that set the left's articles on a subject apart from the right's, and the people that each side names."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3core.analysis.cleaning import without_mastheads
from p3core.corpus.prose import is_finished, split_sentences
from p3core.stance.examples import outlet_names
from p3core.wording import runs
from p3core.wording.background import Background, Uses, word_uses
from p3core.wording.odds import z_scores
from p3core.wording.tokens import Flags, Tokens

TEXT_CHARS = 6000  # no more of a text is read, so a caller need load no more
PHRASES_A_SIDE, PEOPLE_A_SIDE, MOST_NAMED = 20, 10, 15
MIN_PHRASE_Z, MIN_PERSON_Z = 1.5, 1.96
# Of the side that a term is listed for. Where it has only two outlets, both must use it.
MIN_ARTICLES, MIN_OUTLETS = 4, 3
# A term's lift is how many times commoner it is in the subject's articles than in the background's others.
MIN_LIFT = 8
MIN_LIFT_ALONE = 25  # for a lone word, which has more meanings, and a phrase with no word that has MIN_LIFT
_SURE_Z = 3  # where the sides differ this clearly, MIN_LIFT is enough for any term
MIN_OTHERS = 50  # with fewer articles on other subjects, lift is not asked for
_PRIOR_SHARE = 0.1  # the prior weighs as this share of one side's words
_MAX_PERIODS, _PERIOD_ARTICLES = 10, 60
_CANDIDATES = 15 * PHRASES_A_SIDE
_SAME_SHARE = 0.6  # two phrases are one finding when this share of one's uses lie within the other's
_LISTED_SHARE = 0.4  # a phrase is left out when this share of its uses lie within those listed before it
_SIGNS = {"left": -1, "right": 1}  # of z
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


def one_sided_terms(texts: Sequence[Text], background: Background) -> list[Term]:
    """Each side's phrases, strongest first, and then the people, most named first.

    What is as common in the background's other articles is house style or furniture, and is left out.
    """
    if {text.side for text in texts} != set(_SIGNS):
        return []
    sample = _Sample(texts)
    named = runs.people(sample.tokens)
    phrases = _Counts(sample, runs.phrases(sample.tokens, runs.is_in_a_name(sample.tokens, named)))
    if not phrases.totals.all():
        return []
    is_on_subject = _is_on_subject(phrases, background, background.is_outside({text.article_id for text in texts}))
    found = [term for side in _SIGNS for term in islice(_phrases(phrases, side, is_on_subject), PHRASES_A_SIDE)]
    found.sort(key=lambda term: (term.side, -abs(term.z)))
    return found + _people(_Counts(sample, named, phrases.totals))


class _Sample:
    def __init__(self, texts: Sequence[Text]) -> None:
        self.texts, self.weights = texts, _period_weights(texts)
        self.prose = without_mastheads([each.text[:TEXT_CHARS] for each in texts], [])
        self.tokens = Tokens(self.prose)
        self.is_of = {side: np.array([each.side == side for each in texts]) for side in _SIGNS}
        self.outlets = {side: Counter(each.outlet for each in texts if each.side == side) for side in _SIGNS}
        names = {*outlet_names(), *(each.outlet for each in texts if each.outlet)}
        self.mastheads = {spelling for name in names for spelling in (name, name.removeprefix("The "))}


def _period_weights(texts: Sequence[Text]) -> NDArray[np.float64]:
    """In each period the side with more articles weighs less, so that a year's news does not pass for a side's."""
    days = np.array([each.date.toordinal() if each.date else 0 for each in texts])
    parts = min(_MAX_PERIODS, len(texts) // _PERIOD_ARTICLES)
    periods = np.searchsorted(np.quantile(days, np.arange(1, parts) / max(parts, 1)), days)
    is_right = np.array([each.side == "right" for each in texts], int)
    shares = np.array([np.bincount(periods, is_right == side) / np.sum(is_right == side) for side in (0, 1)])
    return shares.min(axis=0)[periods] / shares[is_right, periods]


class _Counts:
    """How many articles of each side use each term, and its weighted log-odds."""

    def __init__(self, sample: _Sample, found: runs.Runs, totals: NDArray[np.float64] | None = None) -> None:
        self.sample, self.runs = sample, found
        self.uses = Uses(found.key, sample.tokens.text[found.start], len(sample.texts))
        self.n = {side: self.uses.count(is_of) for side, is_of in sample.is_of.items()}
        self.n_both = self.n["left"] + self.n["right"]
        left, right = (self.uses.count(is_of * sample.weights) for is_of in sample.is_of.values())
        self.totals = np.array([left.sum(), right.sum()]) if totals is None else totals
        prior, n_prior = _PRIOR_SHARE * (left + right) / 2, _PRIOR_SHARE * self.totals.mean()
        with np.errstate(divide="ignore", invalid="ignore"):
            self.z = np.nan_to_num(z_scores(left, right, self.totals[0], self.totals[1], prior, n_prior))

    def users(self, term: int, side: str | None) -> list[int]:
        texts = self.uses.texts(term)
        return (texts[self.sample.is_of[side][texts]] if side else texts).tolist()

    def is_shared(self, term: int, side: str) -> bool:
        """Whether several of the side's outlets use it, and none far more than its size would have it."""
        sizes, own = self.sample.outlets[side], Counter(self.sample.texts[n].outlet for n in self.users(term, side))
        if own.total() < MIN_ARTICLES or len(own) < max(2, min(MIN_OUTLETS, len(sizes))):
            return False
        [(top, count)] = own.most_common(1)
        return count / own.total() <= (1 + sizes[top] / sizes.total()) / 2

    def described(self, kind: str, term: int, side: str | None, places: NDArray[np.intp]) -> Term | None:
        """Spelt as at most of these runs. None where it is an outlet's name, or is in no sentence of an author's."""
        sample, users, some = self.sample, self.users(term, side), places[:: len(places) // 50 + 1]
        [(spelling, _)] = Counter(map(sample.tokens.spelt, self.runs.start[some], self.runs.length[some])).most_common(
            1
        )
        is_masthead = kind == "phrase" and spelling in sample.mastheads
        if is_masthead or not (example := _example(spelling, users, sample.prose)):
            return None
        n_left, n_right = int(self.n["left"][term]), int(self.n["right"][term])
        return Term(
            kind=kind,
            side=side,
            term=spelling,
            z=round(float(self.z[term]), 2),
            n_left=n_left,
            n_right=n_right,
            left_share=n_left / sample.outlets["left"].total(),
            right_share=n_right / sample.outlets["right"].total(),
            n_outlets=len({sample.texts[n].outlet for n in users}),
            example=example[0],
            article_id=sample.texts[example[1]].article_id,
        )

    def places(self, terms: Sequence[int]) -> dict[int, NDArray[np.intp]]:
        """For each term, its runs."""
        found = np.flatnonzero(np.isin(self.uses.term, terms))
        own = self.uses.term[found]
        return {term: found[own == term] for term in terms}


def _is_on_subject(phrases: _Counts, background: Background, is_other: Flags) -> Flags:
    """For each phrase, whether it has the lift that it needs.

    Any rare phrase is missing from the background, so its own lift says little. Its words' lifts are better known,
    and tell "abortion bill" from "Texas law".
    """
    if is_other.sum() < MIN_OTHERS:
        return np.ones(len(phrases.z), bool)
    tokens, found, n_texts = phrases.sample.tokens, phrases.runs, len(phrases.sample.texts)
    words = word_uses(tokens, n_texts)
    word_lifts = words.lifts(background.words, is_other)
    so_far = np.append(0, np.cumsum(word_lifts[words.term] >= MIN_LIFT))
    has_telling_word = (found.length > 1) & (so_far[found.start + found.length] > so_far[found.start])
    needed = np.where(abs(phrases.z) >= _SURE_Z, MIN_LIFT, MIN_LIFT_ALONE)
    needed[phrases.uses.term[has_telling_word]] = MIN_LIFT
    return phrases.uses.lifts(background.phrases, is_other) >= needed


def _phrases(counts: _Counts, side: str, is_on_subject: Flags) -> Iterator[Term]:
    z = counts.z * _SIGNS[side]
    candidates = np.flatnonzero(is_on_subject & (z >= MIN_PHRASE_Z) & (counts.n[side] >= MIN_ARTICLES))
    places = counts.places(candidates[np.argsort(-z[candidates], kind="stable")][:_CANDIDATES].tolist())
    lengths, words = {}, {}  # words: the positions that a phrase covers
    for term, own in places.items():
        starts, length = counts.runs.start[own], counts.runs.length[own[0]]
        if counts.is_shared(term, side) and not runs.is_fragment(counts.sample.tokens, starts, length):
            lengths[term], words[term] = length, set((starts[:, None] + np.arange(length)).ravel().tolist())
    listed: set[int] = set()
    for own_words in words.values():
        # "illegal" gives way to "illegal immigrants" where that is how it is mostly used.
        within = [one for one in words if len(own_words & words[one]) >= _SAME_SHARE * len(own_words)]
        term = max(within, key=lambda one: (lengths[one], z[one]))
        if len(words[term] & listed) < _LISTED_SHARE * len(words[term]):
            listed |= words[term]
            if found := counts.described("phrase", term, side, places[term]):
                yield found


def _people(counts: _Counts) -> list[Term]:
    ranked = np.argsort(-counts.n_both, kind="stable")[: np.sum(counts.n_both >= MIN_ARTICLES)].tolist()
    sides: dict[int, str | None] = dict.fromkeys(ranked[:MOST_NAMED])
    for side, sign in _SIGNS.items():
        z = counts.z * sign
        own = [term for term in ranked if z[term] >= MIN_PERSON_Z and counts.is_shared(term, side)]
        strongest = sorted(own, key=z.__getitem__, reverse=True)[:PEOPLE_A_SIDE]
        sides |= {term: side for term in own if term in sides or term in strongest}
    places = counts.places([term for term in ranked if term in sides])
    full_names = {term: own[counts.runs.length[own] > 1] for term, own in places.items()}
    return list(filter(None, (counts.described("person", term, sides[term], own) for term, own in full_names.items())))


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
