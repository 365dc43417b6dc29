"""What p3 says of a text: its side and slant, or why it has none."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from p3core.corpus.fingerprints import Fingerprints, is_among
from p3core.progress import progress
from p3core.records import SIDES
from p3core.sequences import in_batches
from p3core.stance.model import StanceModel, is_slow, load_stance
from p3core.stance.rubric import SLANTS
from p3core.stance.slant import SlantModel
from p3core.training.cards import Model

NO_TEXT, NOT_ENGLISH, NOT_POLITICAL = "no text", "not in English", "not about politics"
MIN_P_POLITICAL = 0.5
# Language detection samples the whole text, so no caption or list of names decides it.
_SAMPLES, _SAMPLE_CHARACTERS = 4, 150
_LANGUAGE_MARGIN = 25  # in log-likelihood. Names make a short English text look a little like another language


class Reading(NamedTuple):
    stance: str | None = None
    slant: float | None = None
    p_left: float | None = None
    p_center: float | None = None
    p_right: float | None = None
    p_political: float | None = None
    reason: str | None = None

    @property
    def lean(self) -> float:
        """The slant, or an estimate from the probabilities if the model gives none. 0 for a text with no stance."""
        return self.slant if self.slant is not None else SLANTS[-1] * ((self.p_right or 0) - (self.p_left or 0))


class StanceReader:
    """A stored model, which is loaded when the first text needs it."""

    def __init__(self, model: Model) -> None:
        self._stored, self.model_id = model, model.model_id
        self.at_once = 16 if is_slow(model) else 2000  # a batch that takes a few seconds

    @cached_property
    def model(self) -> StanceModel:
        return load_stance(self._stored)

    @cached_property
    def _trained_on(self) -> Fingerprints:
        return self._stored.fingerprints()

    def is_trained_on(self, fingerprints: Sequence[Sequence[int]]) -> list[bool]:
        return is_among(fingerprints, self._trained_on).tolist()

    def __call__(self, texts: Sequence[str]) -> list[Reading]:
        reasons = list(map(_why_unreadable, texts))
        readable = [text for text, reason in zip(texts, reasons, strict=True) if not reason]
        readings = iter(self._read(readable) if readable else ())
        return [Reading(reason=reason) if reason else next(readings) for reason in reasons]

    def all(self, texts: Sequence[str]) -> list[Reading]:
        """Like calling the reader, but in batches and with a progress bar."""
        found: list[Reading] = []
        with progress(f"Reading with the {self._stored.card.role} model", len(texts)) as advance:
            for some in in_batches(texts, self.at_once):
                found += self(some)
                advance(len(some))
        return found

    def _read(self, texts: list[str]) -> list[Reading]:
        """A model trained only on outlets' ratings gives no slant, and treats every text as political."""
        if not isinstance(self.model, SlantModel):
            return [reading_of(None, shares, None) for shares in self.model.probabilities(texts).tolist()]
        return list(map(reading_of, *(each.tolist() for each in self.model.slants(texts))))


def reading_of(slant: float | None, shares: list[float], p_political: float | None) -> Reading:
    if p_political is not None and p_political < MIN_P_POLITICAL:
        return Reading(p_political=p_political, reason=NOT_POLITICAL)
    left, center, right = shares
    return Reading(SIDES[shares.index(max(shares))], slant, left, center, right, p_political)


def _why_unreadable(text: str) -> str | None:
    import py3langid

    if not any(map(str.isalpha, text)):
        return NO_TEXT
    starts = range(0, len(text), max(-(-len(text) // _SAMPLES), _SAMPLE_CHARACTERS))
    scores = dict(py3langid.rank("".join(text[start : start + _SAMPLE_CHARACTERS] for start in starts)))
    return NOT_ENGLISH if max(scores.values()) - scores["en"] > _LANGUAGE_MARGIN else None
