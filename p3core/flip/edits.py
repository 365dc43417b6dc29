"""Candidates in which the model rewrites one stretch of the headline, and the rest stays word for word.

It reads the headline as if it had copied it, and so knows at every word what it would rather have written. A beam
search follows those other ways for a few tokens, and leads each back into the headline a few words on.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from p3core.flip.gates import Gates
from p3core.flip.page import Page
from p3core.flip.wording import Edit, stems, wording
from p3core.selection import first_fault

_WIDTHS = (20, 18, 15, 12, 9, 6)  # of the beam, at each new token
_CHOICES, _AT_ONE_PLACE = 6, 4
_MAX_REPLACED = 4  # words
_MAX_DROPPED = 1  # of them, besides small ones. With more, one chosen edit in seven changed a fact
# To say which camp someone is in is to state a fact, and the model often gets it wrong.
_CAMPS = frozenset(stems("liberal leftist left wing socialist conservative progressive radical marxist communist"))
_MIN_LIKELIHOOD = -14  # of the new tokens, and of going back to the headline after them
_TOKEN_BONUS = 0.7  # or else the shortest edit would always be the likeliest


class _Branch(NamedTuple):
    key: float  # its likelihood, with the side's habits
    likelihood: float
    place: int  # the number of the headline's tokens before it
    tokens: list[int]
    node: int


def edits(page: Page, gates: Gates, n: int) -> list[str]:
    """Up to `n` that pass the gates, the most promising first. No two start alike at one place."""
    merits: dict[str, tuple[float, int, int]] = {}
    for branch, text, likelihood in _Search(page, gates).run():
        merit = (
            likelihood + _TOKEN_BONUS * len(branch.tokens) + wording().merit(Edit.of(page.headline, text), page.to_side)
        )
        merits[text] = max(merits.get(text, (-np.inf, 0, 0)), (merit, branch.place, branch.tokens[0]))
    chosen: dict[tuple[int, int], str] = {}
    for text, (_, place, first) in sorted(merits.items(), key=lambda each: each[1], reverse=True):
        has_room = len(chosen) < n and sum(place == each for each, _ in chosen) < _AT_ONE_PLACE
        if has_room and (place, first) not in chosen and _is_safe(page.headline, text) and not gates.fault(text):
            chosen[place, first] = text
    return list(chosen.values())


def _is_safe(headline: str, flip: str) -> bool:
    edit = Edit.of(headline, flip)
    return len(edit.dropped) <= _MAX_DROPPED and not edit.added & _CAMPS


class _Search:
    def __init__(self, page: Page, gates: Gates) -> None:
        self._page, self._gates, headline, tokens = page, gates, page.headline, page.writer.decoder.tokens
        self._own = tokens(f" {headline}")
        spelt = [*(page.writer.spelt[token] for token in self._own), " "]
        self._places = [
            place
            for place, text in enumerate(spelt)
            if text.startswith(" ") or (text in ",:;?." and spelt[place + 1].startswith(" "))
        ]
        self._lowered = tokens(f" {gates.lexicon.in_mid_sentence(headline)}")

    def run(self) -> Iterator[tuple[_Branch, str, float]]:
        tree, own = self._page.tree, self._own
        nodes = tree.paths[tree.add([(self._page.prompt, own)])[0]][-len(own) - 1 :]
        beam = [_Branch(0, 0, place, [], nodes[place]) for place in self._places]
        for width in _WIDTHS:
            beam = self._best([longer for branch in beam for longer in self._longer(branch)], width)
            added = tree.add([(branch.node, branch.tokens[-1:]) for branch in beam])
            beam = [branch._replace(node=node) for branch, node in zip(beam, added, strict=True)]
            for branch in beam:
                yield from self._led_back(branch)

    def _longer(self, branch: _Branch) -> Iterator[_Branch]:
        writer, following = self._page.writer, self._page.tree.following(branch.node)
        urged = following + writer.habits[self._page.to_side]
        urged[[*writer.ends, *([] if branch.tokens else self._own[branch.place : branch.place + 1])]] = -np.inf
        for token in np.argpartition(-urged, _CHOICES)[:_CHOICES].tolist():
            if branch.tokens or writer.spelt[token][:1] in " ,:;?.":  # it may not go on with the word before it
                key, likelihood = branch.key + urged[token], branch.likelihood + following[token]
                yield _Branch(key, likelihood, branch.place, [*branch.tokens, token], branch.node)

    def _best(self, branches: list[_Branch], width: int) -> list[_Branch]:
        best, places = list[_Branch](), Counter[int]()
        for branch in sorted(branches, reverse=True):
            if len(best) < width and places[branch.place] < _AT_ONE_PLACE:
                beginning = self._page.whole_words([*self._own[: branch.place], *branch.tokens])
                if not first_fault(beginning, self._gates.on_beginning()):
                    best.append(branch)
                    places[branch.place] += 1
        return best

    def _led_back(self, branch: _Branch) -> Iterator[tuple[_Branch, str, float]]:
        page, following = self._page, self._page.tree.following(branch.node)
        for place in [each for each in self._places if each >= branch.place][: _MAX_REPLACED + 1]:
            for rest in [self._own[place:]] if place else [self._own, self._lowered]:
                likelihood = branch.likelihood + following[rest[:1] or page.writer.ends].max()
                if likelihood > _MIN_LIKELIHOOD:
                    yield branch, page.text([*self._own[: branch.place], *branch.tokens, *rest]), likelihood
