"""What a summary must not do to its article. Each gate says what is wrong with a candidate, or nothing."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from p3core import facts
from p3core.corpus.prose import has_open_quotation, is_finished, split_sentences
from p3core.entailment import Entailment
from p3core.selection import Gate, first_fault, select

MIN_SUPPORT = 0.4  # the probability that a sentence's sources entail it
MAX_SOURCES = 3
SENTENCE_WORDS = range(8, 70)  # a shorter one leans on its neighbours, and a longer one is a list or a passage
# "..., Marsh said." and "Marsh said that ...": the speaker stands outside what was said.
_CREDITS = (
    re.compile(
        r"^(.*)[,\"”] [^,\"“”]{0,60}\b(?:sa(?:id|ys)|told|claim(?:ed|s)|argue[ds]|according to)\b[^\"“”]{0,60}$"
    ),
    re.compile(
        r"(?<![\"”'’] )\b(?:sa(?:id|ys?)|(?:claim|insist|warn|contend)(?:ed|s)|(?:argue|allege)[ds]?)\b"
        r"(?! (?:to|as|today as|an? \S+ (?:win|victory)|victory|responsibility)\b)(.*)"
    ),
)


class Support(NamedTuple):
    """What the article has for one sentence of its summary."""

    sentence: str
    sources: list[str]  # in the article's order
    support: float  # the probability that they entail it
    fault: str | None  # by the first gate that it fails


def stands_alone(sentence: str) -> bool:
    """Whether it can be lifted out of its article. A quotation without its speaker would read as the author's view."""
    return sentence.count(" ") + 1 in SENTENCE_WORDS and is_finished(sentence) and not _is_bare_quotation(sentence)


class Faithfulness:
    """Checks summaries of one article, given as its sentences. A sentence that candidates share is checked once."""

    def __init__(self, parts: Sequence[str], entailment: Callable[[], Entailment]) -> None:
        self._parts, self._entailment = parts, entailment
        words = [facts.words(part) for part in parts]
        self._keys, self._wording = list(map(_keys, parts)), " ".join(map(" ".join, words))
        self._vocabulary, self._numbers = set(self._wording.split()), facts.numbers(" ".join(parts))
        self._sources: dict[str, list[int]] = {}
        self._support: dict[str, tuple[float, tuple[int, ...]]] = {}

    def gates(self) -> list[Gate]:
        return [self.invents_nothing, self.closes_quotations, self.keeps_speakers, self.is_supported]

    def traced(self, summary: str) -> list[Support]:
        found = []
        for sentence in split_sentences(summary):
            support, sources = self.support(sentence)
            premise = [self._parts[index] for index in sources]
            found.append(Support(sentence, premise, support, first_fault(sentence, self.gates())))
        return found

    def mended(self, draft: Sequence[str]) -> list[str]:
        """With the article's own sentence for each that fails a gate. Empty where all fail."""
        passes = {sentence: not first_fault(sentence, self.gates()) for sentence in draft}
        closest = {sentence: self._parts[index] for sentence in draft for index in self.sources(sentence)[:1]}
        restored = {source for s, source in closest.items() if not passes[s] and stands_alone(source)}
        # Two sentences may have had one source, which now says both.
        kept = (closest[s] if closest.get(s) in restored else s if passes[s] else "" for s in draft)
        return list(filter(None, dict.fromkeys(kept))) if any(passes.values()) else []

    def verdict(self, drafts: Sequence[str]) -> str:
        """Why drafts of which nothing could be mended were given up."""
        return select(drafts, [0] * len(drafts), self.gates()).reason or "no sentence of a draft passed on its own"

    def invents_nothing(self, summary: str) -> str | None:
        added = (facts.capitalised(summary) - self._vocabulary) | (facts.numbers(summary) - self._numbers)
        added |= {quoted for quoted in facts.quotations(summary) if quoted not in self._wording}
        return f"has {facts.listed(added)}, which the article lacks" if added else None

    def closes_quotations(self, summary: str) -> str | None:
        return "leaves it unclear where a quotation starts or ends" if has_open_quotation(summary) else None

    def keeps_speakers(self, summary: str) -> str | None:
        for sentence in split_sentences(summary):
            if _is_bare_quotation(sentence):
                return f"has a quotation without its speaker: {sentence!r}"
            for source in self.sources(sentence)[:1]:
                if not facts.names_a_speaker(sentence) and _is_claim(sentence, self._parts[source]):
                    return f"gives as fact what the article has someone say: {sentence!r}"
        return None

    def is_supported(self, summary: str) -> str | None:
        weak = (sentence for sentence in split_sentences(summary) if self.support(sentence)[0] < MIN_SUPPORT)
        return next((f"has a sentence that the article does not support: {sentence!r}" for sentence in weak), None)

    def sources(self, sentence: str) -> list[int]:
        """The article's sentences that between them have most of this one's words, the closest first."""
        if sentence not in self._sources:
            missing, found = _keys(sentence), list[int]()
            while len(found) < MAX_SOURCES and self._keys:
                best = max(range(len(self._keys)), key=lambda index: len(self._keys[index] & missing))
                if not self._keys[best] & missing:
                    break
                found.append(best)
                missing -= self._keys[best]
            self._sources[sentence] = found
        return self._sources[sentence]

    def support(self, sentence: str) -> tuple[float, tuple[int, ...]]:
        """The probability that it follows from its sources, and which. The fewest that are enough are taken."""
        if sentence not in self._support:
            sources, best = self.sources(sentence), (0.0, tuple[int, ...]())
            choices = [sources[:count] for count in range(1, len(sources) + 1)]
            choices += [[index - 1, index] for index in sources[:1] if index]  # the one before says who "she" is
            for chosen in dict.fromkeys(tuple(sorted(each)) for each in choices):
                premise = " ".join(self._parts[index] for index in chosen)
                is_copy = re.findall(r"\w+", sentence) == re.findall(r"\w+", premise)
                entailed = 1.0 if is_copy else self._entailment().probabilities([(premise, sentence)])[0, 0]
                best = max(best, (float(entailed), chosen))
                if best[0] >= MIN_SUPPORT:
                    break
            self._support[sentence] = best
        return self._support[sentence]


def _keys(text: str) -> set[str]:
    """The longer words, and every pair of words."""
    return facts.longer_words(text) | set(map(" ".join, pairwise(facts.words(text))))


def _is_bare_quotation(sentence: str) -> bool:
    return sentence.startswith(("“", '"')) and sentence.endswith(("”", '"')) and not facts.names_a_speaker(sentence)


def _is_claim(sentence: str, source: str) -> bool:
    """Whether most of the sentence is from the part of its source that is credited to someone."""
    keys, credits = _keys(sentence), filter(None, (credit.search(source) for credit in _CREDITS))
    return any(2 * len(keys & _keys(said[1])) > len(keys) for said in credits)
