"""The labels of someone else's classifier, as sides."""

from collections.abc import Sequence

from p3core.corpus.ratings import parse_rating
from p3core.errors import ModelError
from p3core.records import RATINGS, UNRATED, side_of


def sides_of_labels(name: str, own: Sequence[str], given: Sequence[str] | None = None) -> list[str | None]:
    """The side of each output of model `name`, by the `given` labels or else its `own`. None for "mixed"."""
    labels = own if given is None else given
    advice = (
        f"Give `labels`: a rating for each of its outputs ({', '.join(own)}), in that order. "
        f"A rating is {', '.join(RATINGS)} or {UNRATED}."
    )
    if len(labels) != len(own):
        raise ModelError(f"model {name} has {len(own)} outputs, not {len(labels)}. {advice}")
    try:
        sides = [side_of(parse_rating(label)) for label in labels]
    except ValueError as error:
        raise ModelError(f"the labels of model {name} ({', '.join(labels)}) are not all ratings. {advice}") from error
    if not {"left", "right"} <= set(sides):
        raise ModelError(f"the labels of model {name} ({', '.join(labels)}) must include both left and right. {advice}")
    return sides
