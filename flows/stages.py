"""What each stage of the graph does: it passes its part of the request to the functions of `tasks`."""

import logging

from flows.request import Work
from tasks.analyse.paper import analyse_granularity, analyse_wording
from tasks.analyse.topics import analyse_topics
from tasks.collect import scrape as scraping
from tasks.collect.ingest import ingest_dumps
from tasks.collect.scrape.scope import Sources
from tasks.corpus.arrange import group_articles
from tasks.corpus.splits import split_articles
from tasks.corpus.topics import assign_topics
from tasks.evaluate import flips, stance, summaries
from tasks.evaluate.trace import trace_summaries
from tasks.generate.kinds import FLIPS, SUMMARIES
from tasks.generate.outputs import write_outputs
from tasks.publish.export import export_tables
from tasks.score.stances import score_stances
from warehouse import compaction, snapshot

log = logging.getLogger(__name__)


def ingest(work: Work) -> None:
    assert work.request.dumps
    work.counts.append(ingest_dumps(work.run, work.settings, work.request.dumps))


def scrape(work: Work) -> None:
    run, settings, scope, sources = work.run, work.settings, work.request.scope, work.request.sources
    if sources is Sources.FEEDS:
        work.counts.append(scraping.read_feeds(run, settings))
    elif sources is Sources.STORED_PAGES:
        work.counts.append(scraping.parse_again(run, settings, scope))
    else:
        work.counts.append(scraping.scrape_sources(run, settings, scope, sources is Sources.ALL_AND_EXCERPTS))


def group(work: Work) -> None:
    group_articles(work.run, work.settings)


def split(work: Work) -> None:
    split_articles(work.run, waits_for_events=work.settings.group)


def topics(work: Work) -> None:
    assign_topics(work.run)


# The training modules are imported only when they run, because they import torch.
def train_stance(work: Work) -> None:
    from tasks.train.slant_labels import label_articles
    from tasks.train.stance import train_stance

    asked = work.request.training
    if asked.learn_from:
        label_articles(work.run, work.settings)
    train_stance(work.run, work.settings, [asked.role] if asked.role else [], asked.base, asked.minutes, asked.labels)


def train_summarizer(work: Work) -> None:
    from tasks.train.summarizer import train_summarizer

    train_summarizer(work.run, work.settings, work.request.training.minutes, work.request.training.learn_from)


def train_p3sum(work: Work) -> None:
    from tasks.train.p3sum import train_p3sum

    asked = work.request.training
    train_p3sum(work.run, work.settings, asked.preset or "small", asked.minutes, asked.base, asked.learn_from)


def train_flipper(work: Work) -> None:
    from tasks.train.flipper import train_flipper

    train_flipper(work.run, work.settings, work.request.training.minutes, work.request.training.base)


def train_flip_baselines(work: Work) -> None:
    from tasks.train.baseline import train_flip_baseline

    asked = work.request.training
    for role in asked.flip_baselines:
        train_flip_baseline(work.run, role, asked.preset or "small", asked.minutes)


def score(work: Work) -> None:
    score_stances(work.run, work.settings)


def analyse(work: Work) -> None:
    analyse_wording(work.run)
    analyse_topics(work.run)
    if work.request.is_thorough:
        analyse_granularity(work.run)


def summarize(work: Work) -> None:
    write_outputs(work.run, work.settings, SUMMARIES, _articles(work), work.request.regenerate)


def flip(work: Work) -> None:
    write_outputs(work.run, work.settings, FLIPS, _articles(work), work.request.regenerate, work.request.max_flips)


def _articles(work: Work) -> list[str]:
    chosen = work.request.articles
    ids = chosen.article_ids(work.warehouse)
    if (chosen.since or chosen.until) and len(ids) == chosen.limit:
        log.info("Taking the newest %s articles of that period. Add --all to take every one", f"{len(ids):,}")
    return ids


def evaluate_stance(work: Work) -> None:
    run, settings, request = work.run, work.settings, work.request
    if request.stance_dumps:
        stance.evaluate_stance_on(run, settings, request.stance_dumps)
        return
    stance.evaluate_stance(run, settings, request.is_thorough)
    if request.tests_stance_widely:
        stance.evaluate_unseen_outlets(run, settings)
        stance.evaluate_written_texts(run, settings)


def evaluate_summaries(work: Work) -> None:
    for trial in work.request.summary_trials:
        summaries.evaluate_summaries(work.run, work.settings, trial)
    trace_summaries(work.run, work.settings)


def evaluate_flips(work: Work) -> None:
    for trial in work.request.flip_trials:
        flips.evaluate_flips(work.run, work.request.flip_settings(work.settings), trial)


def compact(work: Work) -> None:
    compaction.compact(work.run, None if work.request.is_thorough else compaction.RECENT_BYTES)


def report(work: Work) -> None:
    from tasks.publish.report import write_report  # Matplotlib is slow to import

    write_report(work.warehouse)


def publish(work: Work) -> None:
    snapshot.publish(work.warehouse)


def export(work: Work) -> None:
    assert work.settings.export.to
    export_tables(work.warehouse, work.settings.export.to, work.settings.export.tables)
