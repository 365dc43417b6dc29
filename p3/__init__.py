"""Shows how news is slanted, and keeps machines from changing the slant.

`p3.Pipeline` does what the commands do. `p3.stance`, `p3.summarize`, `p3.flip` and `p3.search` are shortcuts for its
methods. See docs/python.md.
"""

import os

from p3.api import flip, search, stance, summarize
from p3.pipeline import Pipeline

__all__ = ["Pipeline", "flip", "search", "stance", "summarize"]

# p3 sends nothing that the user did not ask for, from a command or from a notebook.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
