"""Flip methods, one a file."""

from p3core.flip.copy import Copy
from p3core.flip.method import Flipper
from p3core.flip.reframe import Reframe

FLIPPERS: dict[str, type[Flipper]] = {method.name: method for method in (Reframe, Copy)}
