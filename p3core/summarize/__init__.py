"""Summary methods, one a file."""

from p3core.inference.methods import look_up
from p3core.summarize.extractive import Extractive
from p3core.summarize.guided import Guided
from p3core.summarize.lead import Lead
from p3core.summarize.method import Summarizer, Tools
from p3core.summarize.p3sum import P3Sum, P3SumRaw, P3SumUnguided
from p3core.summarize.plain import Plain, PlainPreserve
from p3core.summarize.prompted import Prompted, PromptedPreserve, PromptedRubric

SUMMARIZERS: dict[str, type[Summarizer]] = {
    method.kind: method
    for method in (
        Guided,
        Extractive,
        P3Sum,
        P3SumRaw,
        P3SumUnguided,
        Plain,
        PlainPreserve,
        Prompted,
        PromptedPreserve,
        PromptedRubric,
        Lead,
    )
}


def summarizer(name: str, tools: Tools) -> Summarizer:
    kind, argument = look_up(SUMMARIZERS, name)
    return kind(tools, argument)
