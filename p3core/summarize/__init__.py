"""Summary methods, one a file."""

from p3core.summarize.extractive import Extractive
from p3core.summarize.guided import Guided
from p3core.summarize.lead import Lead
from p3core.summarize.method import Summarizer
from p3core.summarize.plain import Plain

SUMMARIZERS: dict[str, type[Summarizer]] = {method.name: method for method in (Guided, Extractive, Plain, Lead)}
