"""What a flipper learns from: the package's model-written triples, and real pairs that keep the facts."""

from itertools import permutations
from typing import NamedTuple

from p3core.corpus.camps import actors
from p3core.flip.gates import Gates
from p3core.flip.lexicon import Lexicon
from p3core.flip.triple import triples, unframed_headlines
from p3core.inference.entailment import Entailment
from p3core.records import SIDES
from p3core.text.hashing import number

UNFRAMED = "none"  # what a flipper writes for a headline that has no political framing
HELD_OUT_ONE_IN = 25
MIN_ENTAILMENT = 0.5  # of a real pair's headlines, by each other
_DIRECTIONS = list(permutations(SIDES, 2))


class Example(NamedTuple):
    prompt: str
    target: str


def prompt(headline: str, to_side: str) -> str:
    """With each actor marked as the side's friend or foe, which the model could not learn from so few examples."""
    for _, end, camp in reversed(actors(headline)) if to_side != "center" else ():
        headline = f"{headline[:end]} {'+' if camp == to_side else '#'}{headline[end:]}"
    return f"{to_side}: {headline}"


def example(source: str, target: str, to_side: str, lexicon: Lexicon) -> Example:
    return Example(prompt(lexicon.in_sentence_case(source), to_side), lexicon.in_sentence_case(target))


def written_examples(lexicon: Lexicon, *, held_out: bool) -> list[Example]:
    """One direction of a whole triple and two of a local one. More triples teach more than more directions do."""
    found = []
    for headlines, is_local in triples():
        chance = number("triple", headlines["center"])
        if (chance % HELD_OUT_ONE_IN == 0) == held_out:
            one, other = ("left", "right") if chance // 7 % 2 else ("right", "left")
            anywhere = _DIRECTIONS[chance // 11 % len(_DIRECTIONS)]
            local = [("center", one), (one, other) if chance // 13 % 2 else anywhere]
            for source, to in dict.fromkeys(local if is_local else [anywhere]):
                found.append(example(headlines[source], headlines[to], to, lexicon))
    for headline in unframed_headlines():
        if (number("triple", headline) % HELD_OUT_ONE_IN == 0) == held_out:
            found += [example(headline, UNFRAMED, to, lexicon) for to in ("left", "right")]
    return found


def examples_from_pair(left: str, right: str, lexicon: Lexicon, entailment: Entailment) -> list[Example]:
    """Each direction that passes the gates. Most real pairs report different facts, and would teach inventing."""
    return [
        example(source, target, side, lexicon)
        for source, target, side in ((left, right, "right"), (right, left, "left"))
        if not any(gate(target) for gate in Gates(source, lexicon, entailment, side).all())
        and entailment.sameness(left, right) >= MIN_ENTAILMENT
    ]
