"""What a summary must not do to its article. Each gate says what is wrong with a candidate, or nothing."""

import re
from collections.abc import Callable, Sequence

from p3core import facts
from p3core.corpus.prose import split_sentences
from p3core.entailment import Entailment
from p3core.selection import Gate

MIN_SUPPORT = 0.5  # the probability that a sentence's sources entail it
MAX_SOURCES = 3
_SAID = re.compile(
    r"\b(?:sa(?:id|ys?|ying)|t(?:old|ells?)|according to|claim\w*|argu\w+|alleg\w+|accus\w+|warn\w*|insist\w*|wr(?:ote|ites?)"
    r"|believ\w+|contend\w*|tweet\w*|report\w*|suggest\w*|assert\w*|call(?:ed|s|ing)|add(?:ed|s)|not(?:ed|es))\b|\w: "
)
# "..., Marsh said." and "Marsh said that ...": the speaker stands outside what was said.
_CREDITED = re.compile(
    r"[,\"”] [^,\"“”]{0,60}\b(?:sa(?:id|ys)|told|claim(?:ed|s)|argue[ds]|according to)\b[^\"“”]{0,60}$"
    r"|\b(?:sa(?:id|ys?)|claim(?:ed|s)|argue[ds]?|allege[ds]?|insist(?:ed|s)?|warn(?:ed|s)?|contend(?:ed|s)?)\b"
)


class Faithfulness:
    """Checks summaries of one article, given as its sentences. A sentence that candidates share is checked once."""

    def __init__(self, parts: Sequence[str], entailment: Callable[[], Entailment]) -> None:
        self._parts, self._entailment = parts, entailment
        self._text = " ".join(parts)
        self._words = [facts.words(part) for part in parts]
        self._keys = list(map(_keys, self._words))
        self._support: dict[str, float] = {}

    def gates(self) -> list[Gate]:
        return [self.invents_nothing, self.keeps_speakers, self.is_supported]

    def invents_nothing(self, summary: str) -> str | None:
        words = [word for part in self._words for word in part]
        added = (facts.capitalised(summary) - set(words)) | (facts.numbers(summary) - facts.numbers(self._text))
        added |= {quoted for quoted in facts.quotations(summary) if quoted not in " ".join(words)}
        return f"has {facts.listed(added)}, which the article lacks" if added else None

    def keeps_speakers(self, summary: str) -> str | None:
        for sentence in split_sentences(summary):
            for source in self.sources(sentence)[:1]:
                if _is_claim(sentence, self._parts[source]) and not _SAID.search(sentence):
                    return f"gives as fact what the article has someone say: {sentence!r}"
        return None

    def is_supported(self, summary: str) -> str | None:
        weak = (sentence for sentence in split_sentences(summary) if self.support(sentence) < MIN_SUPPORT)
        return next((f"has a sentence that the article does not support: {sentence!r}" for sentence in weak), None)

    def sources(self, sentence: str) -> list[int]:
        """The article's sentences that between them have most of this one's words, the closest first."""
        missing, found = _keys(facts.words(sentence)), list[int]()
        while len(found) < MAX_SOURCES and self._keys:
            best = max(range(len(self._keys)), key=lambda index: len(self._keys[index] & missing))
            if not self._keys[best] & missing:
                break
            found.append(best)
            missing -= self._keys[best]
        return found

    def support(self, sentence: str) -> float:
        """The probability that it follows from its closest source, or else from all its sources."""
        if sentence not in self._support:
            sources, best = self.sources(sentence), 0.0
            for chosen in dict.fromkeys((tuple(sources[:1]), tuple(sorted(sources)))) if sources else ():
                premise = " ".join(self._parts[index] for index in chosen)
                is_copy = facts.words(premise) == facts.words(sentence)
                best = max(best, 1.0 if is_copy else self._entailment().probabilities([(premise, sentence)])[0, 0])
                if best >= MIN_SUPPORT:
                    break
            self._support[sentence] = float(best)
        return self._support[sentence]


def _keys(words: list[str]) -> set[str]:
    """The longer words, and every pair of words."""
    return {word for word in words if len(word) > 3} | set(map(" ".join, zip(words, words[1:], strict=False)))


def _is_claim(sentence: str, source: str) -> bool:
    """Whether most of the sentence is from the part of its source that is credited to someone."""
    if not (credit := _CREDITED.search(source)):
        return False
    said = source[: credit.start()] if credit.end() == len(source) else source[credit.end() :]
    keys = _keys(facts.words(sentence))
    return 2 * len(keys & _keys(facts.words(said))) > len(keys)
