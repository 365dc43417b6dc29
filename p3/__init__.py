"""Shows how news is slanted, and keeps machines from changing the slant.

`p3.stance`, `p3.summarize` and `p3.flip` work on lists of strings: see docs/researchers.md. `p3.search` finds a
warehouse's articles: see docs/topics.md.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from p3.api import flip, stance, summarize
    from p3.searching import search

__all__ = ["flip", "search", "stance", "summarize"]

# Nothing is to leave the machine unasked, from the command or from a notebook.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> object:
    """They are imported on first use, so that the command starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'p3' has no attribute {name!r}")
    return getattr(import_module("p3.searching" if name == "search" else "p3.api"), name)


def __dir__() -> list[str]:
    return __all__
