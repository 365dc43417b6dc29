"""The errors that reach users as a message instead of a traceback."""

from typing import Any


class InputError(Exception):
    """What the user gave cannot be used. The message names the object and the rule that it broke."""


class ModelError(Exception):
    """A model is missing or cannot be loaded. The message says which, and how to supply it."""


class UnreachableError(ModelError):
    """The hub or an endpoint gave no answer, which may pass."""


class SourceError(Exception):
    """No news could be collected."""


class DegradedError(Exception):
    """The run finished, but a source that used to give articles gave none. Failing lets Prefect's automations alert."""

    def __init__(self, lost_sources: list[str], outcome: Any = None) -> None:
        super().__init__(lost_sources, outcome)
        self.lost_sources, self.outcome = lost_sources, outcome

    def __str__(self) -> str:
        return f"The run finished, but lost sources that used to give articles: {'; '.join(self.lost_sources)}"
