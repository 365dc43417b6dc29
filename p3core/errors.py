"""The errors that reach users as a message instead of a traceback."""


class InputError(Exception):
    """What the user gave cannot be used. The message names the object and the rule that it broke."""


class ModelError(Exception):
    """A model is missing or cannot be loaded. The message says which, and how to supply it."""


class UnreachableError(ModelError):
    """The hub or an endpoint gave no answer, which may pass."""


class SourceError(Exception):
    """No news could be collected."""
