"""How often headlines' stances match their outlets' sides (section 3.3 of the paper, which used a human editor)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from p3core.metrics.intervals import Figure, share
from p3core.records import SIDES

_OPPOSITE = {"left": "right", "right": "left"}


def agreement(sides: Sequence[str], stances: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Figures, each with its `method`, `side` and `metric`."""
    if not sides:
        return
    majority = Counter(sides).most_common(1)[0][0]
    yield _row("all", "agreement", share([side == stance for side, stance in zip(sides, stances, strict=True)]))
    yield _row("all", "agreement", share([side == majority for side in sides])) | {"method": "majority"}
    for side in filter(set(sides).__contains__, SIDES):
        read = [stance for own, stance in zip(sides, stances, strict=True) if own == side]
        for stance in SIDES:
            yield _row(side, f"read_as_{stance}", share([each == stance for each in read]))
        if _OPPOSITE.get(side) in read:  # otherwise the ratio would be infinite
            *rates, n = share([each == side for each in read if each != "center"])
            value, low, high = (rate / (1 - rate) for rate in rates)
            yield _row(side, "own_to_opposite", Figure(value, low, high, n))


def _row(side: str, metric: str, figure: Figure) -> dict[str, Any]:
    return {"method": "stance", "side": side, "metric": metric} | figure._asdict()
