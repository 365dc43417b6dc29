"""Flip methods, one a file."""

from p3core.flip.baselines.method import BASELINE_METHODS
from p3core.flip.copy import Copy
from p3core.flip.method import Flipper
from p3core.flip.prompted import Prompted
from p3core.flip.reframe import Reframe
from p3core.flip.tools import Tools
from p3core.inference.methods import look_up

FLIPPERS: dict[str, type[Flipper]] = {method.kind: method for method in (Reframe, Prompted, Copy)} | BASELINE_METHODS


def flipper(name: str, tools: Tools) -> Flipper:
    kind, argument = look_up(FLIPPERS, name)
    return kind(tools, argument)
