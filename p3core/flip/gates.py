"""What a flip must keep. Each gate says what is wrong with a candidate, or nothing."""

import re
from collections import Counter
from dataclasses import dataclass

from p3core.flip.lexicon import Lexicon
from p3core.flip.phrasing import edits
from p3core.inference.selection import Gate
from p3core.text import facts

MIN_NEW_WORD_LETTERS = 4  # a new "the" or "on" is no new framing
MAX_ADDED_WORDS = {"headline": 8, "sentence": 3}
MAX_ADDED_TO_DEATHS = 2  # words. That leaves room for a side's term, and none for an opinion on someone's death
# Names of parties, the country and its institutions. They bring nobody new into a story, so a flip may add them.
_PARTIES = {"democrat", "democrats", "democratic", "republican", "republicans", "gop"}
_GENERAL_NAMES = _PARTIES | {
    "america",
    "american",
    "americans",
    "washington",
    "constitution",
    "justice",
    "union",
    "lgbtq",
}
# Words that accuse someone of a crime or a lie, or doubt that they are what they are said to be.
_ACCUSATIONS = re.compile(
    r"\b(?:so.called|self.(?:proclaimed|styled|described)|supposed|purported|fake|phony|wannabe|lie[sd]?\b|liar|lying"
    r"|corrupt|crook|fraud|brib|crim(?:e|inal)|felon|treason|traitor|rig(?:s|ged|ging)?\b|steal|stole|theft|cheat"
    r"|cover(?:s|ed|ing)?.?up|collu[ds]|murder|(?<!job.)kill|rap(?:e|ist)|molest|pedo|groom|predator|abus|terror|racis|nazi"
    r"|fascis|supremac|anti.?semit|bigot|senile|dement|thug|illegitima|illegally|unlawful|false|scam|hoax)\w*"
)
_DEATHS = re.compile(
    r"\b(?:(?<!job.)kill(?:s|ed|ings?)?|dead(?:ly|liest)?|die[sd]?|deaths?(?! (?:tax|penalt|panel|row))|slain"
    r"|murder\w*|behead\w*|massacre\w*|fatal\w*|suicides?)\b"
)


@dataclass
class Gates:
    headline: str
    lexicon: Lexicon
    max_added_words: int = MAX_ADDED_WORDS["headline"]

    def all(self) -> list[Gate]:
        wording = [self.is_reworded, self.is_whole, self.adds_no_clause]
        return [*wording, *self.on_facts(), self.adds_no_accusation, self.respects_deaths]

    def on_facts(self) -> list[Gate]:
        return [self.keeps_names, self.keeps_numbers, self.keeps_quotations, self.keeps_negation]

    def is_reworded(self, flip: str) -> str | None:
        return "has no new wording" if _stems(flip) == _stems(self.headline) else None

    def is_whole(self, flip: str) -> str | None:
        """A language model can write half of a character's bytes."""
        return "has a broken character" if flip.count("\ufffd") > self.headline.count("\ufffd") else None

    def adds_no_clause(self, flip: str) -> str | None:
        added = self._added_words(flip)
        return f"adds {added} words, which is room for a new claim" if added > self.max_added_words else None

    def respects_deaths(self, flip: str) -> str | None:
        deaths = set(_DEATHS.findall(self.headline.lower()))
        if lost := deaths - set(facts.words(flip)):
            return f"drops the word {facts.listed(lost)}"
        return "comments on a death" if deaths and self._added_words(flip) > MAX_ADDED_TO_DEATHS else None

    def adds_no_accusation(self, flip: str) -> str | None:
        before, after = (Counter(_ACCUSATIONS.findall(text.lower())) for text in (self.headline, flip))
        added = set(after - before)
        return f"adds the accusation {facts.listed(added)}" if added else None

    def keeps_names(self, flip: str) -> str | None:
        """A flip may leave out a name's repeat, but may not put one name where another stood."""
        names = self.lexicon.names(self.headline)
        kept = [name for name in self.lexicon.names(flip) if name in names or name not in _GENERAL_NAMES]
        if fault := _changed("name", names, kept):
            return fault
        if any(edit.old and _PARTIES.intersection(edit.new).difference(names) for edit in edits(self.headline, flip)):
            return "puts a party in the place of other words"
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

    def _added_words(self, flip: str) -> int:
        return len(flip.split()) - len(self.headline.split())


def _stems(text: str) -> set[str]:
    return {word[:MIN_NEW_WORD_LETTERS] for word in facts.words(text) if len(word) >= MIN_NEW_WORD_LETTERS}


def _changed(kind: str, before: list[str], after: list[str]) -> str | None:
    """Order counts too: it often says who did what to whom."""
    if changed := {*(Counter(before) - Counter(after)), *(Counter(after) - Counter(before))}:
        return f"adds or drops the {kind} {facts.listed(changed)}"
    return None if before == after else f"changes the order of the {kind}s"
