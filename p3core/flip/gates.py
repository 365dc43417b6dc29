"""What a flip must keep. Each gate says what is wrong with a candidate, or nothing."""

import re
from collections import Counter
from dataclasses import dataclass

from p3core.flip.lexicon import Lexicon
from p3core.inference.selection import Gate
from p3core.text import facts

MIN_NEW_WORD_LETTERS = 4  # a new "the" or "on" is no new framing
MAX_ADDED_WORDS = {"headline": 8, "sentence": 3}
# Names of parties, the country and its institutions. They bring nobody new into a story, so a flip may add them.
_GENERAL_NAMES = {"democrat", "democrats", "democratic", "republican", "republicans", "gop", "america", "american"}
_GENERAL_NAMES |= {"americans", "washington", "constitution", "justice", "union", "lgbtq", "communist", "today"}
# Words that accuse someone of a crime or a lie, or doubt that they are what they are said to be.
_ACCUSATIONS = re.compile(
    r"\b(?:so.called|self.(?:proclaimed|styled|described)|supposed|purported|fake|phony|wannabe|lie[sd]?\b|liar|lying"
    r"|corrupt|crook|fraud|brib|crim(?:e|inal)|felon|treason|traitor|rig(?:s|ged|ging)?\b|steal|stole|theft|cheat"
    r"|cover(?:s|ed|ing)?.?up|collu[ds]|murder|(?<!job.)kill|rap(?:e|ist)|molest|pedo|groom|predator|abus|terror|racis|nazi"
    r"|fascis|supremac|anti.?semit|bigot|senile|dement|thug)"
)


@dataclass
class Gates:
    headline: str
    lexicon: Lexicon
    max_added_words: int = MAX_ADDED_WORDS["headline"]

    def all(self) -> list[Gate]:
        return [self.is_reworded, self.adds_no_clause, *self.on_facts(), self.adds_no_accusation]

    def on_facts(self) -> list[Gate]:
        return [self.keeps_names, self.keeps_numbers, self.keeps_quotations, self.keeps_negation]

    def is_reworded(self, flip: str) -> str | None:
        stems = {word[:MIN_NEW_WORD_LETTERS] for word in facts.words(self.headline)}
        new = [w for w in facts.words(flip) if len(w) >= MIN_NEW_WORD_LETTERS and w[:MIN_NEW_WORD_LETTERS] not in stems]
        return None if new or len(facts.words(flip)) < len(facts.words(self.headline)) else "has no new wording"

    def adds_no_clause(self, flip: str) -> str | None:
        added = len(flip.split()) - len(self.headline.split())
        return f"adds {added} words, which is room for a new claim" if added > self.max_added_words else None

    def adds_no_accusation(self, flip: str) -> str | None:
        before, after = ({each[:4]: each for each in _ACCUSATIONS.findall(t.lower())} for t in (self.headline, flip))
        added = {after[stem] for stem in after.keys() - before.keys()}
        return f"adds the accusation {facts.listed(added)}" if added else None

    def keeps_names(self, flip: str) -> str | None:
        """A flip may leave out a name's repeat, but may not put one name where another stood."""
        names = self.lexicon.names(self.headline)
        kept = [name for name in self.lexicon.names(flip) if name in names or name not in _GENERAL_NAMES]
        if fault := _changed("name", names, kept):
            return fault
        remaining = iter(facts.words(self.headline))
        is_in_step = all(word in remaining for word in facts.words(flip) if word in names)
        return None if is_in_step else "repeats a name in a new place"

    def keeps_numbers(self, flip: str) -> str | None:
        return _changed("number", facts.numbers_in_order(self.headline), facts.numbers_in_order(flip))

    def keeps_quotations(self, flip: str) -> str | None:
        changed = facts.quotations(self.headline) ^ facts.quotations(flip)
        if changed:
            return f"adds, drops or alters the quotation {facts.listed(changed)}"
        return _changed("quotation", facts.quotations_in_order(self.headline), facts.quotations_in_order(flip))

    def keeps_negation(self, flip: str) -> str | None:
        return None if facts.negations(self.headline) == facts.negations(flip) else "adds or drops a negation"


def _changed(kind: str, before: list[str], after: list[str]) -> str | None:
    """Order counts too: it often says who did what to whom."""
    if changed := {*(Counter(before) - Counter(after)), *(Counter(after) - Counter(before))}:
        return f"adds or drops the {kind} {facts.listed(changed)}"
    return None if before == after else f"changes the order of the {kind}s"
