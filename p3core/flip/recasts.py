"""Candidates that the model writes afresh. They change the frame most, and slip on a fact most often."""

from p3core.decoder.draws import draws
from p3core.flip.gates import Gates
from p3core.flip.page import UNFRAMED, Page
from p3core.selection import first_fault

TEMPERATURE = 0.6
_HABIT_WEIGHT, _COPY_BONUS = 0.6, 1.0


def recasts(page: Page, gates: Gates, n: int) -> list[str]:
    """Up to `n`, which pass the gates."""
    own = page.writer.decoder.tokens(f" {page.headline}")
    max_tokens, bias = len(own) + 12, _HABIT_WEIGHT * page.writer.habits[page.to_side]
    bias[own] = _COPY_BONUS

    def allows(tokens: list[int], is_whole: bool) -> bool:
        if not is_whole:
            return not first_fault(page.whole_words(tokens), gates.on_beginning())
        return len(tokens) < max_tokens and page.text(tokens) != UNFRAMED and not gates.fault(page.text(tokens))

    return list(
        map(page.text, draws(page.tree, page.prompt, n, max_tokens, page.writer.ends, TEMPERATURE, allows, bias))
    )
