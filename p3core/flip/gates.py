"""The rules that every flip must keep. Each says what is wrong with a candidate, or nothing."""

import re
from collections import Counter
from collections.abc import Iterable

from p3core import facts
from p3core.flip.lexicon import Lexicon
from p3core.flip.wording import Edit
from p3core.selection import Gate, first_fault

MIN_NEW_WORD_LETTERS = 4  # a new "the" or "on" is no new framing
MAX_NEW_WORDS = 4  # besides small ones. More are room for a new claim
_SAME_NAMES = {"gop": "republican", "dem": "democrat", "dems": "democrat"}
_ENDINGS = {"s", "n", "ns", "i", "is", "ian", "ians", "ic"}
_HOME = {"us", "usa", "america", "american", "americans"}  # each side speaks for the country, so these may come and go
# Words that accuse someone of a crime or a lie, or doubt that they are what they are said to be.
_ACCUSATIONS = re.compile(
    r"\b(?:so.called|self.(?:proclaimed|styled|described)|supposed|purported|fake|phony|wannabe|lie[sd]?\b|liar|lying"
    r"|corrupt|crook|fraud|brib|crim(?:e|inal)|felon|treason|traitor|rig(?:s|ged|ging)?\b|steal|stole|theft|cheat"
    r"|cover(?:s|ed|ing)?.?up|collu[ds]|murder|kill|rap(?:e|ist)|molest|pedo|groom|predator|abus|terror|racis|nazi"
    r"|fascis|supremac|anti.?semit|bigot|senile|dement|thug)"
)


class Gates:
    def __init__(self, headline: str, lexicon: Lexicon, max_new_words: int = MAX_NEW_WORDS) -> None:
        self.headline, self.lexicon, self._max_new_words = headline, lexicon, max_new_words
        self._words, self._names = Counter(facts.words(headline)), self._names_in(headline)
        self._numbers = facts.numbers_in_order(headline)

    def all(self) -> list[Gate]:
        return [self.is_reworded, *self.on_beginning(), *self.on_facts()]

    def fault(self, flip: str) -> str | None:
        return first_fault(flip, self.all())

    def on_beginning(self) -> list[Gate]:
        """What a candidate can break before it is finished."""
        return [self.adds_no_name, self.adds_no_number, self.adds_no_accusation, self.doubles_no_word, self.is_short]

    def on_facts(self) -> list[Gate]:
        return [self.adds_no_name, self.keeps_names, self.keeps_numbers, self.keeps_quotations]

    def is_reworded(self, flip: str) -> str | None:
        stems = {word[:MIN_NEW_WORD_LETTERS] for word in self._words}
        new = [w for w in facts.words(flip) if len(w) >= MIN_NEW_WORD_LETTERS and w[:MIN_NEW_WORD_LETTERS] not in stems]
        return None if new or len(facts.words(flip)) < self._words.total() else "has no new wording"

    def is_short(self, flip: str) -> str | None:
        if "\n" in flip:
            return "has several lines"
        added = len(Edit.of(self.headline, flip).added)
        return f"adds {added} words, which is room for a new claim" if added > self._max_new_words else None

    def doubles_no_word(self, flip: str) -> str | None:
        counts = Counter(word for word in facts.words(flip) if len(word) >= MIN_NEW_WORD_LETTERS)
        return _fault("repeats", (word for word, count in counts.items() if count > max(self._words[word], 1)))

    def adds_no_accusation(self, flip: str) -> str | None:
        before, after = ({each[:4]: each for each in _ACCUSATIONS.findall(t.lower())} for t in (self.headline, flip))
        return _fault("adds the accusation", (after[stem] for stem in after.keys() - before.keys()))

    def adds_no_name(self, flip: str) -> str | None:
        return _fault("adds the name", _missing(self._names_in(flip), self._words))

    def keeps_names(self, flip: str) -> str | None:
        return _fault("drops the name", _missing(self._names, facts.words(flip)))

    def adds_no_number(self, flip: str) -> str | None:
        return _fault("adds the number", Counter(facts.numbers_in_order(flip)) - Counter(self._numbers))

    def keeps_numbers(self, flip: str) -> str | None:
        """Order counts too: it says what each number counts."""
        return _changed("number", self._numbers, facts.numbers_in_order(flip))

    def keeps_quotations(self, flip: str) -> str | None:
        return _changed("quotation", facts.quotations_in_order(self.headline), facts.quotations_in_order(flip))

    def _names_in(self, text: str) -> list[str]:
        return [name for name in self.lexicon.names(text) if name not in _HOME and len(name) > 1]


def _missing(names: Iterable[str], words: Iterable[str]) -> list[str]:
    """A name may take an ending, as from Russia to Russian, or lose one."""
    there = {_SAME_NAMES.get(word, word) for word in words}

    def is_there(name: str) -> bool:
        pairs = (sorted((name, word), key=len) for word in there)
        return name in there or any(long.removeprefix(short) in _ENDINGS for short, long in pairs if len(short) > 3)

    return [name for name in names if not is_there(_SAME_NAMES.get(name, name))]


def _fault(what: str, things: Iterable[str]) -> str | None:
    return f"{what} {facts.listed(found)}" if (found := set(things)) else None


def _changed(kind: str, before: list[str], after: list[str]) -> str | None:
    changed = [*(Counter(before) - Counter(after)), *(Counter(after) - Counter(before))]
    return _fault(f"adds or drops the {kind}", changed) or (None if before == after else f"reorders the {kind}s")
