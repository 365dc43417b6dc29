"""What the chooser sees of an article: numbers for each sentence, and for a sentence after those already chosen."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3core.corpus.furniture import furniture_odds, sentences_by_paragraph
from p3core.corpus.prose import has_open_quotation, is_finished
from p3core.summarize.lexicon import Floats, Lexicon, unit
from p3core.summarize.subject import Subject, key_words, telling_words
from p3core.summarize.wording import ASIDE, Wording, stems

BUCKETS = 1 << 15  # of words. The first stands for none
MAX_SENTENCES = 600  # of a longer text, the middle is left out
_MAX_WORDS, _MAX_NOUNS = 64, 6
_MAX_HEADLINE = 300  # characters
_START = re.compile(r"[\"“‘'$]?(?:[A-Z\d]|[a-z]+[A-Z])")
# "NEW: ...", "UPDATE, 1 p.m.: ..." and "Quill: ...". Also "CLOSE The ...", unless the article has that word elsewhere.
_LABEL = re.compile(r"(?:[A-Z]{3,}\b[^:“\"]{0,5}(?:\d+:\d\d)?[^:“\"]{0,12}|[A-Z][a-z]+): [A-Z\"“]|([A-Z]{5,}) [A-Z\"“]")
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"^_",  # opens with a quotation
        r"_\W?$",
        r"\?\W?$",
        r":$",
        r"^\(",
        r"^[a-z]",
        r"\d",
        r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b|\b(?:this week|today|yesterday)\b",
        r"\b(?:19|20)\d\d\b|\b(?:ago|last (?:year|month)|earlier|previously)\b",
        r"(?i)\b(?:we|our|us)\b",
        r"(?i)\byour?\b",
        r"(?i)^.{0,40}\b(?:they|them|their)\b",
        r"(?i)\b(?:th(?:is|ese|ose)|such)\b",
        r"(?i)\b(?:also|another|others?|too|either|same|similar|again|latter|later|then)\b",
        r"(?i)\b(?:should|must|ought|needs? to)\b",
        r"(?i)\b(?:but|yet|while|despite|although)\b",
        r"(?i)\bnot\b|n['’]t\b",
        r"\b(?:s?he|they) (?:said|says?|added|told|wrote)\b",
        r"\b(?:denie[ds]|defend\w*|respon\w+|disput\w+|critics|opponents|supporters)\b",
        r"\b(?:Democrat|Republican|GOP|Trump|Obama|[Ll]iberal|[Cc]onservative|[Pp]rogressive|the [Ll]eft)",
        r"@|https?:|\.com\b|\|",
    )
]


class Sentences(NamedTuple):
    """The network's input for one article."""

    cues: Floats  # [sentences, cues]
    words: NDArray[np.int64]  # [sentences, _MAX_WORDS]
    meanings: Floats  # [sentences, dimensions]


class Step(NamedTuple):
    """Its input for each sentence as the next of a summary."""

    cues: Floats
    nouns: NDArray[np.int64]  # [sentences, _MAX_NOUNS]: those that the summary has not introduced


class Article:
    """It needs a sentence at least for all but its `parts`."""

    def __init__(self, text: str, headline: str | None, lexicon: Lexicon) -> None:
        paragraphs = sentences_by_paragraph(_without_headline(text, headline or "")) or sentences_by_paragraph(text)
        placed = [(part, at == 0) for parts in paragraphs for at, part in enumerate(parts)]
        if len(placed) > MAX_SENTENCES:
            placed = placed[: MAX_SENTENCES * 2 // 3] + placed[-MAX_SENTENCES // 3 :]
        self.parts = [part for part, _ in placed]
        self.opens_paragraph = np.array([is_first for _, is_first in placed])
        self.wordings = list(map(Wording, self.parts))
        self.lengths = np.array([wording.length for wording in self.wordings])
        self.is_quoted = np.array(list(_in_quotations(placed)))  # it starts within a quotation
        terms = self._weighted_terms()
        self.overlap: Floats = terms @ terms.T  # the cosine of each two sentences' words
        self.headline, self.lexicon = Wording((headline or "")[:_MAX_HEADLINE]), lexicon
        self.uses = Counter(key for wording in self.wordings for key in wording.stems)  # sentences that have each stem
        self.first_use: dict[str, int] = {}
        for index, wording in reversed(list(enumerate(self.wordings))):
            self.first_use |= dict.fromkeys(wording.stems | wording.names, index)

    def _weighted_terms(self) -> Floats:
        columns: dict[str, int] = {}
        rows = [[columns.setdefault(stem, len(columns)) for stem in sorted(each.stems)] for each in self.wordings]
        terms = np.zeros((len(rows), len(columns)), np.float32)
        for row, own in enumerate(rows):
            terms[row, own] = 1
        terms *= np.log((len(rows) + 1) / (terms.sum(axis=0) + 0.5))
        return unit(terms)

    @cached_property
    def meanings(self) -> Floats:
        return np.array(list(map(self._meaning, self.wordings)))

    def _meaning(self, wording: Wording) -> Floats:
        rows = self.lexicon.rows(wording.tokens)
        return unit(self.lexicon.rarities[rows] @ self.lexicon.vectors[rows])

    @cached_property
    def likeness(self) -> Floats:
        """The cosine of each two sentences' meanings."""
        return self.meanings @ self.meanings.T

    @cached_property
    def subjects(self) -> list[Subject]:
        """By the headline, and by the text."""
        found = telling_words(self.headline.tokens, self.lexicon), key_words(self.wordings, self.lexicon)
        return [Subject(weights, self.wordings, self.lexicon) for weights in found]

    @cached_property
    def sentences(self) -> Sentences:
        cues = [*self._places(), *self._forms(), *_centralities(self.overlap), *_centralities(self.likeness)]
        words = [_word_keys(wording) for wording in self.wordings]
        return Sentences(
            np.array([*cues, *self._aboutness()], np.float32).T, _buckets(words, _MAX_WORDS), self.meanings
        )

    def _aboutness(self) -> list[NDArray[np.generic]]:
        """How much of the subject each sentence has, and how that compares with the others."""
        count, title = len(self.parts), self.headline
        pairs = set(pairwise(title.tokens))
        found = [
            *(subject.covered([], range(count)) for subject in self.subjects),
            self.meanings @ self._meaning(title),
            np.array([len(pairs.intersection(pairwise(each.tokens))) for each in self.wordings]) / (len(pairs) + 1),
        ]
        return [
            *(2 * each for each in found),
            *map(_standardised, found),
            *(each / (each.max() + 0.05) for each in (each.clip(0) for each in found)),
            *(2 * subject.introduced() for subject in self.subjects),
            *(np.full(count, each) for each in (bool(title.tokens), "?" in title.tokens, "opinion" in title.tokens)),
        ]

    def _places(self) -> list[NDArray[np.generic]]:
        count, starts = len(self.parts), self.opens_paragraph
        places = np.arange(count)
        return [
            *(places == place for place in (0, 1, 2, count - 1)),
            *(np.log1p(each) / 2 for each in (places, count - 1 - places, starts.cumsum() - 1, np.full(count, count))),
            np.log1p((self.lengths.cumsum() - self.lengths) / 50),
            places / count,
            starts,
            np.append(starts[1:], True),
            np.log(self.lengths / 22),
            self.lengths < 10,
            np.tanh(furniture_odds(self.parts) / 3 + 1),
        ]

    def _forms(self) -> NDArray[np.float64]:
        return np.array([[self.is_quoted[index], *self._form(index)] for index in range(len(self.parts))], float).T

    def _form(self, index: int) -> list[float]:
        wording = self.wordings[index]
        new_names, new_stems = (
            sum(self.first_use[key] == index for key in own) for own in (wording.names, wording.stems)
        )
        return [
            *(bool(pattern.search(wording.unquoted)) for pattern in _PATTERNS),
            bool(wording.connective),
            wording.connective.startswith(("But", "Yet", "However")),
            bool(ASIDE.search(wording.bare)),
            wording.opens_with_a_pointer,
            wording.points_outside(set()),
            wording.has_speaker,
            wording.is_first_person,
            wording.has_loose_pronoun,
            has_open_quotation(wording.sentence),
            is_finished(wording.sentence),
            wording.unquoted.count("_") / len(wording.sentence),
            np.log1p(len(wording.names)),
            np.log1p(new_names),
            new_stems / (len(wording.stems) + 1),
        ]

    def known(self, chosen: Sequence[int]) -> set[str]:
        """The stems and names that a reader of these sentences has met."""
        return {key for index in chosen for key in self.wordings[index].stems | self.wordings[index].names}

    def is_whole(self, index: int) -> bool:
        """Whether it is a sentence from start to end, and not a fragment, a caption or a line of a transcript."""
        part, label = self.parts[index], _LABEL.match(self.parts[index])
        is_labelled = label and not (label[1] and any(label[1] in other for other in self.parts if other != part))
        return bool(is_finished(part) and not has_open_quotation(part) and _START.match(part) and not is_labelled)

    def step(self, chosen: Sequence[int], among: Sequence[int]) -> Step:
        """For the sentences `among`."""
        known = self.known(chosen)
        nouns = [self.wordings[index].unintroduced(known) for index in among]
        counts = [
            (
                len(own),
                sum(self.first_use.get(stem, index) < index for stem in stems(own)),
                sum(self.first_use[name] < index for name in self.wordings[index].names - known),
                len(self.wordings[index].names & known),
                len(self.wordings[index].unintroduced(set())) - len(own),
            )
            for index, own in zip(among, nouns, strict=True)
        ]
        cues = np.zeros((len(among), 12), np.float32)
        if chosen:
            rows, last, own = np.array(among), chosen[-1], list(chosen)
            paragraph = self.opens_paragraph.cumsum()
            cues[:] = np.transpose(
                [
                    *(np.full(len(rows), each) for each in (1, len(chosen) > 1, self.lengths[own].sum() / 50)),
                    *(
                        rows == last + 1,
                        rows < last,
                        np.log1p(abs(rows - last)) / 2,
                        paragraph[rows] == paragraph[last],
                    ),
                    *(3 * each[rows, last] for each in (self.overlap, self.likeness)),
                    *(3 * each[rows][:, own].max(axis=1) for each in (self.overlap, self.likeness)),
                    self.likeness[(rows - 1).clip(0), last] - self.likeness[rows, last],
                ]
            )
        gains = np.transpose([3 * subject.gained(chosen, among) for subject in self.subjects])
        return Step(np.hstack([cues, np.log1p(counts), gains], dtype=np.float32), _buckets(nouns, _MAX_NOUNS))


def _without_headline(text: str, headline: str) -> str:
    """Some pages run it into the first sentence."""
    rest = text.removeprefix(headline)
    return rest[1:] if re.match(r" [A-Z][a-z]", rest) and not is_finished(headline) else text


def _in_quotations(placed: list[tuple[str, bool]]) -> Iterator[bool]:
    is_open = False
    for part, opens_paragraph in placed:
        is_open &= not opens_paragraph
        yield is_open
        is_open ^= has_open_quotation(part)


def _centralities(alike: Floats) -> list[Floats]:
    """How like the rest of the article each sentence is, and how that compares with its other sentences."""
    count = len(alike)
    places, others = np.arange(count), alike - np.diag(alike.diagonal())
    gaps = places[None] - places[:, None]
    views = (np.ones_like(others), gaps > 0, (gaps > 0) & (gaps < 6), np.tile(1 / (1 + places), (count, 1)))
    found = [(others * view).sum(axis=1) / (view.sum(axis=1) + 1) for view in views]
    found += [(others * view).max(axis=1) for view in (gaps < 0, gaps > 0, gaps == -1, places[None] >= count - 3)]
    return [*(3 * each for each in found), *map(_standardised, found)]


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / (2 * values.std() + 1e-3)


def _word_keys(wording: Wording) -> list[str]:
    tokens = wording.tokens
    return [f"1 {tokens[:1]}", f"2 {tokens[:2]}", f"c {wording.connective}", *dict.fromkeys(tokens)]


def _buckets(rows: list[list[str]], width: int) -> NDArray[np.int64]:
    found = np.zeros((len(rows), width), np.int64)
    for row, keys in enumerate(rows):
        found[row, : len(keys[:width])] = [
            1 + zlib.crc32(key.encode(errors="ignore")) % (BUCKETS - 1) for key in keys[:width]
        ]
    return found
