"""Place new articles: first in an event, then in a split, which keeps each event whole."""

from tasks.group import group_events
from tasks.settings import Settings
from tasks.splits import split_articles
from warehouse.runs import Run


def arrange_articles(run: Run, settings: Settings) -> None:
    if settings.group:
        group_events(run, settings)
    split_articles(run)
