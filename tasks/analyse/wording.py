"""Each side's phrases and people, and the sentences of events: for a brief's subject, and stored for every topic."""

from typing import NamedTuple

from duckdb import DuckDBPyConnection

from p3core.stance.model import load_stance
from p3core.stance.slant import SlantModel
from p3core.wording.sentences import differing_sentences
from p3core.wording.terms import TEXT_CHARS, Text, one_sided_terms
from tasks.common.models import current_model
from warehouse.store import Row, Warehouse, is_among_few, literal

ARTICLES_A_SIDE = 800  # of the subject, and as many of other subjects
FRAMED_EVENTS, MIN_GAP = 10, 0.5


class Sample(NamedTuple):
    texts: list[Text]
    others: list[Text]


def select(connection: DuckDBPyConnection, condition: str, period: str = "true") -> Sample:
    """Make the table `subject`, of the ids of the period's stored articles that meet the condition, and draw a sample.

    Unpacking the texts is most of a brief's time, so one pass does both. Ids are hashes, so the first are fair.
    """
    sides = (
        f"WHEN article_id IN (SELECT article_id FROM articles WHERE side = '{side}' AND may_input) THEN '{side}'"
        for side in ("left", "right")
    )
    connection.execute(
        f"""CREATE OR REPLACE TABLE scanned AS
            SELECT is_about, side, list(article_id) FILTER (is_about) AS ids,
                   min(article_id, {ARTICLES_A_SIDE}) AS drawn, min_by(text, article_id, {ARTICLES_A_SIDE}) AS texts
            FROM (SELECT article_id, if({condition}, true, false) AS is_about, CASE {" ".join(sides)} END AS side,
                         coalesce(text, headline, '') AS text FROM stored_articles WHERE {period}) GROUP BY ALL;
            CREATE OR REPLACE TABLE subject AS SELECT unnest(ids) AS article_id FROM scanned"""
    )
    drawn = f"""SELECT is_about, article_id, side, outlet, date, left(d.text, {TEXT_CHARS})
                FROM (SELECT is_about, unnest(drawn) AS article_id, unnest(texts) AS text FROM scanned
                      WHERE side IS NOT NULL) d JOIN articles USING (article_id) ORDER BY article_id"""
    sample = Sample([], [])
    for is_about, *text in connection.execute(drawn).fetchall():
        (sample.texts if is_about else sample.others).append(Text(*text))
    return sample


def on_topic(topic: str) -> str:
    """The condition. Until a run has read an article, its source's topic stands in, in any letter case."""
    return f"article_id IN (SELECT article_id FROM articles WHERE lower(topic) = lower({literal(topic)}))"


def terms(sample: Sample) -> list[Row]:
    return [term._asdict() for term in one_sided_terms(*sample)]


def sentences(warehouse: Warehouse, connection: DuckDBPyConnection, events: list[Row]) -> list[Row]:
    """For each row of `event_framing`, a sentence of each side. The small model reads them, since it takes no time."""
    model = load_stance(current_model(warehouse, "small")) if events else None
    if not isinstance(model, SlantModel):
        return []
    wanted = is_among_few(event[f"{side}_article_id"] for event in events for side in ("left", "right"))
    sql = f"SELECT article_id, left(text, {TEXT_CHARS}) FROM stored_articles WHERE {wanted}"
    texts, found = dict(connection.execute(sql).fetchall()), []
    for event in events:
        ids = (event["left_article_id"], event["right_article_id"])
        pair = differing_sentences(model, texts[ids[0]], texts[ids[1]])
        for side, article_id, sentence in zip(("left", "right"), ids, pair, strict=False):
            found.append({"event_id": event["event_id"], "side": side, "article_id": article_id, **sentence._asdict()})
    return found
