"""Gives each new article an event, a story, a split and a topic. Splits come after events, to keep each event whole."""

from tasks.common.settings import Settings
from tasks.corpus.group import group_events
from tasks.corpus.splits import split_articles
from tasks.corpus.stories import join_stories
from tasks.corpus.topics import assign_topics
from warehouse.runs import Run


def group_articles(run: Run, settings: Settings) -> None:
    if settings.group:
        group_events(run, settings)
        join_stories(run)


def arrange_articles(run: Run, settings: Settings) -> None:
    """The stages group, split and topics, for a dry run, which starts no flow."""
    group_articles(run, settings)
    split_articles(run)
    assign_topics(run)
