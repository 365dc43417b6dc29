"""What a flipper learns from: the package's model-written triples, and real pairs that keep the facts."""

from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from p3core.entailment import Entailment
from p3core.flip.gates import Gates
from p3core.flip.lexicon import Lexicon
from p3core.hashing import number
from p3core.records import SIDES

FOLDER = Path(__file__).parent / "triples"
UNFRAMED = "none"  # what a flipper writes for a headline that has no political framing
HELD_OUT_ONE_IN = 25
MIN_ENTAILMENT = 0.5  # of a real pair's headlines, by each other


class Example(NamedTuple):
    prompt: str
    target: str


def prompt(headline: str, to_side: str) -> str:
    return f"{to_side}: {headline}"


def triples() -> list[dict[str, str]]:
    """Each one's headlines, by side."""
    lines = (line for file in sorted(FOLDER.glob("*.tsv")) for line in file.read_text("utf-8").splitlines()[1:])
    return [dict(zip(SIDES, line.split("\t")[1:], strict=True)) for line in lines]


def written_examples(*, held_out: bool) -> list[Example]:
    """Every direction of a triple but one of the two to the center, which is the easiest to learn."""
    found = []
    for triple in triples():
        chance = number("triple", triple["center"])
        if (chance % HELD_OUT_ONE_IN == 0) == held_out:
            directions = [each for each in permutations(SIDES, 2) if each != (SIDES[2 * (chance % 2)], "center")]
            found += [Example(prompt(triple[source], to), triple[to]) for source, to in directions]
    for headline in (FOLDER / "unframed.txt").read_text("utf-8").splitlines():
        if (number("triple", headline) % HELD_OUT_ONE_IN == 0) == held_out:
            found += [Example(prompt(headline, to), UNFRAMED) for to in ("left", "right")]
    return found


def examples_from_pair(left: str, right: str, lexicon: Lexicon, entailment: Entailment) -> list[Example]:
    """Each direction that passes the gates. Most real pairs report different facts, and would teach inventing."""
    return [
        Example(prompt(source, side), target)
        for source, target, side in ((left, right, "right"), (right, left, "left"))
        if not any(gate(target) for gate in Gates(source, lexicon, entailment, side).all())
        and entailment.sameness(left, right) >= MIN_ENTAILMENT
    ]
