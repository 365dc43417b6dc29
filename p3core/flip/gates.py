"""What a flip must keep. Each gate says what is wrong with a candidate, or nothing."""

from dataclasses import dataclass

from p3core import facts
from p3core.flip.lexicon import Lexicon

MIN_NEW_WORD_LETTERS = 4  # a new "the" or "on" is no new framing


@dataclass
class Gates:
    headline: str
    lexicon: Lexicon

    def is_reworded(self, flip: str) -> str | None:
        stems = {word[:MIN_NEW_WORD_LETTERS] for word in facts.words(self.headline)}
        new = [w for w in facts.words(flip) if len(w) >= MIN_NEW_WORD_LETTERS and w[:MIN_NEW_WORD_LETTERS] not in stems]
        return None if new else "has no new wording"

    def keeps_names(self, flip: str) -> str | None:
        before, after = self.lexicon.names(self.headline), self.lexicon.names(flip)
        if changed := set(before) ^ set(after):
            return f"adds or drops the name {facts.listed(changed)}"
        return None if before == after else "changes the order of the names"  # and so, often, who did what to whom

    def keeps_numbers(self, flip: str) -> str | None:
        changed = facts.numbers(self.headline) ^ facts.numbers(flip)
        return f"adds or drops the number {facts.listed(changed)}" if changed else None

    def keeps_quotations(self, flip: str) -> str | None:
        changed = facts.quotations(self.headline) ^ facts.quotations(flip)
        return f"adds, drops or alters the quotation {facts.listed(changed)}" if changed else None

    def keeps_negation(self, flip: str) -> str | None:
        return None if facts.negations(self.headline) == facts.negations(flip) else "adds or drops a negation"
