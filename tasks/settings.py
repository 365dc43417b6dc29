"""What users can set. Each field is a key of p3.toml; docs/running.md describes them."""

from dataclasses import dataclass, field

from p3core.ratings import parse_rating
from p3core.scrape.policy import FetchPolicy

ALLSIDES_URL = "https://www.allsides.com"


@dataclass(frozen=True)
class OutletSettings:
    rating: str | None = None
    aliases: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    feeds: tuple[str, ...] | None = None  # None keeps the packaged ones; an empty list turns them off

    def __post_init__(self) -> None:
        parse_rating(self.rating or "")


@dataclass(frozen=True)
class ScrapeSettings:
    allsides: bool = True
    allsides_url: str = ALLSIDES_URL
    default_feeds: bool = True
    portals: bool = True
    max_list_pages: int = 10
    max_attempts: int = 3
    retry_after_hours: float = 12.0


@dataclass(frozen=True)
class ClassifierSettings:
    model: str | None = None  # a Hugging Face sequence classifier, in place of p3's own model
    labels: tuple[str, ...] = ()  # a rating for each of its outputs, where their names are not ratings


@dataclass(frozen=True)
class Settings:
    warehouse: str = "p3-warehouse"
    limit: int = 100
    group: bool = True
    summary_model: str = "facebook/bart-large-cnn"
    flipper_base: str = "facebook/bart-base"
    entailment_model: str = "cross-encoder/nli-MiniLM2-L6-H768"
    event_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    guide: ClassifierSettings = field(default_factory=ClassifierSettings)
    judge: ClassifierSettings = field(default_factory=ClassifierSettings)
    outlets: dict[str, OutletSettings] = field(default_factory=dict)
    scrape: ScrapeSettings = field(default_factory=ScrapeSettings)
    fetch: FetchPolicy = field(default_factory=FetchPolicy)

    def __post_init__(self) -> None:
        if self.limit < 0:
            raise ValueError(f"limit is {self.limit}, and must be 0 or more")
        if self.guide.model and self.guide.model == self.judge.model:
            raise ValueError(f"{self.guide.model} is both guide and judge, and a model may not grade what it guided")
