"""Shows how news is slanted, and keeps machines from changing the slant.

`p3.stance`, `p3.summarize` and `p3.flip` work on lists of strings: see docs/researchers.md.
"""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from p3.api import flip, stance, summarize

__all__ = ["flip", "stance", "summarize"]

# Nothing is to leave the machine unasked, from the command or from a notebook.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> object:
    """They are imported on first use, so that the command starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'p3' has no attribute {name!r}")
    from p3 import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
