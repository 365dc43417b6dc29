"""What a summary must not do to its article. Each gate says what is wrong with a candidate, or nothing."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from p3core.corpus.prose import has_open_quotation, split_sentences
from p3core.inference.entailment import Entailment
from p3core.inference.selection import Gate, first_fault, select
from p3core.summarize.wording import Wording, stems
from p3core.text import facts

MIN_SUPPORT = 0.4  # the probability that a sentence's sources entail it
MAX_SOURCES = 3
# The entailment model cannot follow a sentence that joins several facts, and fails over half of a large model's true
# ones. So such a writer's sentence fails only if its sources may also contradict it, or lack most of its words.
MAX_CONTRADICTION, MIN_SHARED = 0.1, 0.5
MAX_GAP = 4  # sentences between a speaker's name and their words
NEAR = 4  # words on either side of a number, among which is what it counts
_FILLERS = ("percent", "million", "billion", "about", "than", "more", "that", "with", "from", "said")
_BY_THE_AUTHOR = re.compile(
    r"^The author (?:(?:writes|adds): “(.*)”$|(?:also )?(?:argues|says|writes|adds|contends|warns) (?:that )?)"
    r"|,? (?:and )?the author (?:argues|says|writes|adds|contends|warns)(?: that)?,?"
)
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


class Faithfulness:
    """Checks summaries of one article, given as its sentences. A sentence that candidates share is checked once."""

    def __init__(self, parts: Sequence[str], entailment: Callable[[], Entailment], is_lenient: bool = False) -> None:
        self._parts, self._entailment, self._is_lenient = parts, entailment, is_lenient
        words = [facts.words(part) for part in parts]
        self._keys, self._wording = list(map(_keys, parts)), " ".join(map(" ".join, words))
        self._vocabulary, self._numbers = set(self._wording.split()), facts.numbers(" ".join(parts))
        self._counted = {pair for part in parts for pair in _numbers_and_neighbours(part)}
        self._sources: dict[str, list[int]] = {}
        self._contradiction: dict[str, float] = {}
        self._support: dict[str, tuple[float, tuple[int, ...]]] = {}

    def gates(self) -> list[Gate]:
        return [
            self.invents_nothing,
            self.closes_quotations,
            self.keeps_numbers,
            self.keeps_speakers,
            self.is_supported,
        ]

    def traced(self, summary: str) -> list[Support]:
        found = []
        for sentence in split_sentences(summary):
            support, sources = self.support(sentence)
            premise = [self._parts[index] for index in sources]
            found.append(Support(sentence, premise, support, first_fault(sentence, self.gates())))
        return found

    def passes(self, sentence: str) -> bool:
        return not first_fault(sentence, self.gates())

    def verdict(self, drafts: Sequence[str]) -> str:
        """Why drafts of which nothing could be mended were given up."""
        return select(drafts, [0] * len(drafts), self.gates()).reason or "no sentence of a draft passed on its own"

    def invents_nothing(self, summary: str) -> str | None:
        summary = " ".join(map(_claim, split_sentences(summary)))
        added = {word for word in facts.capitalised(summary) if not self._vocabulary & _inflections(word)}
        added |= facts.numbers(summary) - self._numbers
        added |= {quoted for quoted in facts.quotations(summary) if quoted not in self._wording}
        return f"has {facts.listed(added)}, which the article lacks" if added else None

    def closes_quotations(self, summary: str) -> str | None:
        return "leaves it unclear where a quotation starts or ends" if has_open_quotation(summary) else None

    def keeps_numbers(self, summary: str) -> str | None:
        """A figure must stand near some word that it stands near in the article."""
        for pairs in map(_numbers_and_neighbours, split_sentences(summary)):
            if moved := {number for number, _ in pairs} - {number for number, _ in pairs & self._counted}:
                return f"has {facts.listed(moved)} for something else than the article has"
        return None

    def keeps_speakers(self, summary: str) -> str | None:
        for sentence in split_sentences(summary):
            if Wording(sentence).is_bare_quotation:
                return f"has a quotation without its speaker: {sentence!r}"
            if self._copied(sentence) is not None:
                continue
            for source in self.sources(claim := _claim(sentence))[:1]:
                if not facts.names_a_speaker(claim) and _is_claim(claim, self._parts[source]):
                    return f"gives as fact, or as the author's, what the article has someone say: {sentence!r}"
            for speaker, said in Wording(claim).speeches:
                if not any(self._may_speak(speaker, source) for source in self.sources(said)[:1] or [0]):
                    return f"gives {speaker} the words of someone else: {sentence!r}"
        return None

    def _may_speak(self, speaker: str, source: int) -> bool:
        """Whether the article names them there, or before it with no other speaker in between."""
        for part in reversed(self._parts[max(0, source - MAX_GAP) : source + 1]):
            if speaker in (wording := Wording(part)).unquoted:
                return True
            if wording.speeches:
                return False
        return True

    def _copied(self, sentence: str) -> int | None:
        """The sentence of the article that this one repeats, but for a connective or "The author argues that"."""
        return next((i for i in self.sources(_claim(sentence))[:1] if _bare(self._parts[i]) == _bare(sentence)), None)

    def is_supported(self, summary: str) -> str | None:
        weak = (sentence for sentence in split_sentences(summary) if self._is_weak(sentence))
        return next((f"has a sentence that the article does not support: {sentence!r}" for sentence in weak), None)

    def _is_weak(self, sentence: str) -> bool:
        if self.support(sentence)[0] >= MIN_SUPPORT:
            return False
        said = stems(list(facts.longer_words(claim := _claim(sentence))))
        shared = said & stems([word for index in self.sources(claim) for word in facts.words(self._parts[index])])
        is_doubted = self._contradiction.get(claim, 1) > MAX_CONTRADICTION or len(shared) < MIN_SHARED * len(said)
        return is_doubted or not self._is_lenient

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
        if (copied := self._copied(sentence)) is not None:
            return 1.0, (copied,)
        if (sentence := _claim(sentence)) not in self._support:
            sources, best = self.sources(sentence), (0.0, tuple[int, ...]())
            choices = [sources[:count] for count in range(1, len(sources) + 1)]
            choices += [[index - 1, index] for index in sources[:1] if index]  # the one before says who "she" is
            for chosen in dict.fromkeys(tuple(sorted(each)) for each in choices):
                premise = " ".join(self._parts[index] for index in chosen)
                is_copy = re.findall(r"\w+", sentence) == re.findall(r"\w+", premise)
                entailed, denied = (1.0, 0.0) if is_copy else self._entailment().probabilities([(premise, sentence)])[0]
                self._contradiction[sentence] = max(float(denied), self._contradiction.get(sentence, 0))
                best = max(best, (float(entailed), chosen))
                if best[0] >= MIN_SUPPORT:
                    break
            self._support[sentence] = best
        return self._support[sentence]


def _keys(text: str) -> set[str]:
    """The longer words, and every pair of words."""
    return facts.longer_words(text) | set(map(" ".join, pairwise(facts.words(text))))


def _inflections(name: str) -> set[str]:
    """A summary may have "Democrats" for the article's "Democratic"."""
    root = re.sub(r"(?<=an|at)(?:s|ic)$", "", name)
    return {name, root, f"{root}s", f"{root}ic"} if root.endswith(("ican", "crat")) else {name}


def _claim(sentence: str) -> str:
    """Without its attribution to the author, which the article cannot be expected to have."""
    claim = _BY_THE_AUTHOR.sub(lambda found: found[1] or "", sentence)
    return claim[:1].upper() + claim[1:]


def _bare(sentence: str) -> list[str]:
    return re.findall(r"\w+", Wording(_claim(sentence)).unconnected.lower())


def _numbers_and_neighbours(sentence: str) -> set[tuple[str, str]]:
    tokens = [token for token in re.findall(r"\d+(?:[.,]\d+)*|[a-z]{4,}", sentence.lower()) if token not in _FILLERS]
    return {
        (token.replace(",", ""), other[:5])
        for at, token in enumerate(tokens)
        if token[0].isdigit()
        for other in tokens[max(0, at - NEAR) : at + NEAR + 1]
        if other.isalpha()
    }


def _is_claim(sentence: str, source: str) -> bool:
    """Whether most of the sentence is from the part of its source that is credited to someone."""
    keys, credits = _keys(sentence), filter(None, (credit.search(source) for credit in _CREDITS))
    return any(2 * len(keys & _keys(said[1])) > len(keys) for said in credits)
