"""Place new articles: in an event, in a split, which keeps each event whole, and under a topic."""

from tasks.group import group_events
from tasks.settings import Settings
from tasks.splits import split_articles
from tasks.topics import assign_topics
from warehouse.runs import Run


def arrange_articles(run: Run, settings: Settings) -> None:
    if settings.group:
        group_events(run, settings)
    split_articles(run)
    assign_topics(run)
