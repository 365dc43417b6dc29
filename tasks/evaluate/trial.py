"""What an evaluation of summaries or flips is asked to do."""

from dataclasses import dataclass
from typing import Literal

from tasks.collect.ingest import Dumps
from tasks.evaluate.figures import dataset_name


@dataclass(frozen=True)
class Trial:
    dump: Dumps | None = None  # one location. Without it, the warehouse's articles
    split: Literal["train", "validation", "test"] = "test"
    methods: tuple[str, ...] | None = None  # in place of those of the settings
    is_thorough: bool = True  # also the metrics that need a model of their own, and the time taken
    reference: str | None = None  # the one source that ROUGE is against
    summaries: str | None = None  # a file of the user's own
    name: str | None = None  # and the method that they count as
    weights: tuple[float, ...] = ()  # p3sum is evaluated at each of these guidance weights
    steps: tuple[int, ...] = ()  # with each of these step counts
    versus: tuple[str, ...] = ()  # methods to give paired differences from, besides `plain`

    @property
    def location(self) -> str | None:
        return self.dump.locations[0] if self.dump else None

    @property
    def dataset(self) -> str:
        return dataset_name(self.location) if self.location else self.split
