"""What an article is about, as two sets of weighted words: its headline's, and those that it keeps coming back to."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from p3core.summarize.lexicon import Floats, Lexicon
from p3core.summarize.wording import Wording, stem

KEY_WORDS = 12
MIN_RARITY = 0.06  # commoner words say nothing of a subject
UNRELATED = 0.4  # the cosine of two words' vectors, up to which one does not stand in for the other


class Subject:
    def __init__(self, weights: Mapping[str, float], wordings: Sequence[Wording], lexicon: Lexicon) -> None:
        columns = {word: at for at, word in enumerate(dict.fromkeys(t for each in wordings for t in each.tokens))}
        cosines = lexicon.vectors[lexicon.rows(list(columns))] @ lexicon.vectors[lexicon.rows(list(weights))].T
        is_same = np.array(list(map(stem, columns)), str)[:, None] == np.array(list(map(stem, weights)), str)
        alike = np.maximum(is_same, (cosines - UNRELATED) / (1 - UNRELATED))
        # [sentences, words]: 1 where the sentence has the word, and less where it has one like it
        self._reach = np.array([alike[[columns[t] for t in each.tokens]].max(axis=0, initial=0) for each in wordings])
        self._weights = np.array(list(weights.values())) * self._reach.max(axis=0)
        self._weights /= self._weights.sum() + 1e-6

    def covered(self, chosen: Sequence[int], among: Sequence[int]) -> Floats:
        """The share of the subject that the chosen sentences have, together with each of those `among`."""
        reach = np.maximum(self._reach[list(chosen)].max(axis=0, initial=0), self._reach[list(among)])
        return (reach @ self._weights).astype(np.float32)

    def gained(self, chosen: Sequence[int], among: Sequence[int]) -> Floats:
        return self.covered(chosen, among) - (self.covered(chosen, chosen[:1]) if chosen else 0)

    def introduced(self) -> Floats:
        """The share that each sentence is the first to have."""
        return np.diff(np.maximum.accumulate(self._reach) @ self._weights, prepend=0)


def telling_words(words: Sequence[str], lexicon: Lexicon) -> dict[str, float]:
    """Each with its rarity."""
    rarities = lexicon.rarities[lexicon.rows(words)].tolist()
    return {word: rarity for word, rarity in zip(words, rarities, strict=True) if rarity > MIN_RARITY and word[1:]}


def key_words(wordings: Sequence[Wording], lexicon: Lexicon) -> dict[str, float]:
    uses = Counter(word for wording in wordings for word in dict.fromkeys(wording.tokens))
    weights = {word: (uses[word] - 0.9) * min(rarity, 0.5) for word, rarity in telling_words([*uses], lexicon).items()}
    return dict(Counter(weights).most_common(KEY_WORDS))
