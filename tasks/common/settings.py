"""What users can set. Each field is a key of p3.toml; docs/settings.md describes them."""

import re
from dataclasses import dataclass, field
from typing import Literal

from p3core.corpus.ratings import parse_rating
from p3core.diffusion.settings import Sampling
from p3core.inference.defaults import ENTAILMENT_MODEL, SUMMARY_MODEL, SUMMARY_WORDS
from p3core.inference.language_model import LanguageModelSettings
from p3core.scrape.policy import FetchPolicy

ALLSIDES_URL = "https://www.allsides.com"
ANALYSTS_TABLES = (
    *("outlets", "events", "articles", "event_articles", "stances", "summaries", "flips", "event_sides"),
    *("stories", "story_articles", "blindspots", "event_framing", "framing_sentences", "topic_terms", "topic_shares"),
    *("story_events", "topic_coverage", "outlet_drift", "word_bias", "summary_trust", "leaderboard"),
)


def _refuse_passwords(name: str, *urls: str) -> None:
    if any(re.match(r"\w+://[^/?#]*@", url) for url in urls):
        raise ValueError(f"{name} holds a user or password, which p3 never sends and Prefect would store. Remove it")


@dataclass(frozen=True)
class OutletSettings:
    rating: str | None = None
    aliases: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    feeds: tuple[str, ...] | None = None  # None keeps the packaged ones; an empty list turns them off

    def __post_init__(self) -> None:
        parse_rating(self.rating or "")
        _refuse_passwords("feeds", *self.feeds or ())


@dataclass(frozen=True)
class ScrapeSettings:
    allsides: bool = True
    allsides_url: str = ALLSIDES_URL
    default_feeds: bool = True
    portals: bool = True
    max_list_pages: int = 10
    max_attempts: int = 3
    retry_after_hours: float = 12.0

    def __post_init__(self) -> None:
        _refuse_passwords("allsides_url", self.allsides_url)


@dataclass(frozen=True)
class ClassifierSettings:
    model: str | None = None  # a Hugging Face sequence classifier, in place of p3's own model
    labels: tuple[str, ...] = ()  # a rating for each of its outputs, where their names are not ratings


@dataclass(frozen=True)
class RunnerSettings:
    kind: Literal["threads", "ray"] = "threads"
    address: str = "auto"  # of a Ray cluster that is running
    gpu: bool = False  # whether training and decoding must have one
    heavy_stages: int = 1  # how many stages may run a model at the same time

    def __post_init__(self) -> None:
        if self.heavy_stages < 1:
            raise ValueError("runner.heavy_stages must be 1 or more")
        if self.address in ("", "local"):
            raise ValueError("runner.address must name a Ray cluster that is running: p3 starts none")


@dataclass(frozen=True)
class NightlySettings:
    minutes: float = 120.0  # the time budget
    days: int = 7  # of the newest events, whose articles get summaries and flips

    def __post_init__(self) -> None:
        if self.minutes < 0 or self.days < 1:
            raise ValueError("nightly.minutes must be 0 or more, and nightly.days 1 or more")


@dataclass(frozen=True)
class ExportSettings:
    to: str | None = None  # a folder or an fsspec address, to which each nightly run writes the tables
    tables: tuple[str, ...] = ANALYSTS_TABLES

    def __post_init__(self) -> None:
        if re.search(r"://[^/?#]*:[^/?#]*@|://.*\?", self.to or ""):
            raise ValueError(
                "the address to export to holds a password or a query, which logs and Prefect would keep. "
                "Give credentials in the storage's own variables or files"
            )


@dataclass(frozen=True)
class Settings:
    warehouse: str = "p3-warehouse"
    limit: int = 100
    stance_limit: int = 500  # the newest articles, which the full stance model reads. The small one reads a backlog
    group: bool = True
    summary_methods: tuple[str, ...] = ("guided", "extractive", "plain", "lead")
    flip_methods: tuple[str, ...] = ("reframe", "copy")
    summary_words: int | None = None
    summary_model: str = SUMMARY_MODEL
    summary_writer: str | None = None  # a summary method that writes for `guided`, such as prompted-rubric
    flipper_base: str = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    entailment_model: str = ENTAILMENT_MODEL
    faithfulness_model: str = "FacebookAI/roberta-large-mnli"
    fluency_model: str = "distilbert/distilgpt2"
    event_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    language_model: LanguageModelSettings = field(default_factory=LanguageModelSettings)
    p3sum: Sampling = field(default_factory=Sampling)
    guide: ClassifierSettings = field(default_factory=ClassifierSettings)
    judge: ClassifierSettings = field(default_factory=ClassifierSettings)
    runner: RunnerSettings = field(default_factory=RunnerSettings)
    nightly: NightlySettings = field(default_factory=NightlySettings)
    export: ExportSettings = field(default_factory=ExportSettings)
    outlets: dict[str, OutletSettings] = field(default_factory=dict)
    scrape: ScrapeSettings = field(default_factory=ScrapeSettings)
    fetch: FetchPolicy = field(default_factory=FetchPolicy)

    def __post_init__(self) -> None:
        if self.limit < 0:
            raise ValueError(f"limit is {self.limit}, and must be 0 or more")
        if self.stance_limit < 0:
            raise ValueError(f"stance_limit is {self.stance_limit}, and must be 0 or more")
        if self.summary_words is not None and self.summary_words not in SUMMARY_WORDS:
            raise ValueError(f"a summary has {SUMMARY_WORDS[0]} to {SUMMARY_WORDS[-1]} words, not {self.summary_words}")
        if "guided" in (self.summary_writer or "").split(":"):
            raise ValueError("summary_writer writes for guided, so it must be another method, such as prompted-rubric")
        if self.faithfulness_model == self.entailment_model:
            raise ValueError(f"{self.entailment_model} is the entailment_model, so it cannot also grade summaries")
        if self.guide.model and self.guide.model == self.judge.model:
            raise ValueError(f"{self.guide.model} is both guide and judge, and a model may not grade what it guided")
