"""Each side's phrases and people, and the sentences of events: for a brief's subject, and stored for every topic."""

from collections.abc import Iterable

from duckdb import DuckDBPyConnection

from p3core.stance.model import load_stance
from p3core.stance.slant import SlantModel
from p3core.wording.sentences import differing_sentences
from p3core.wording.terms import TEXT_CHARS, Text, one_sided_terms
from tasks.models import current_model
from warehouse.store import IN_LIST, Row, Warehouse, fetch_rows

ARTICLES_A_SIDE = 1000  # of the subject, and as many of other subjects
FRAMED_EVENTS, MIN_GAP = 10, 0.5


def sample(connection: DuckDBPyConnection, is_about: str, period: str = "true") -> list[Row]:
    """Ids are hashes, so the first ones are a fair sample."""
    sql = f"""SELECT article_id, side, outlet, date, coalesce({is_about}, false) AS is_about, run_id FROM articles
              WHERE side IN ('left', 'right') AND may_input AND {period}
              QUALIFY row_number() OVER (PARTITION BY is_about, side ORDER BY article_id) <= {ARTICLES_A_SIDE}
              ORDER BY article_id"""
    return fetch_rows(connection, sql)


def openings(connection: DuckDBPyConnection, sampled: Iterable[Row], events: Iterable[Row]) -> dict[str, str]:
    """The start of the texts that `terms` and `sentences` need, in one pass over the corpus."""
    ids = [row["article_id"] for row in sampled]
    ids += [event[f"{side}_article_id"] for event in events for side in ("left", "right")]
    sql = f"""SELECT article_id, left(coalesce(text, headline), {TEXT_CHARS})
              FROM stored_articles WHERE article_id {IN_LIST}"""
    return {article_id: text or "" for article_id, text in connection.execute(sql, [ids]).fetchall()}


def terms(sampled: list[Row], texts: dict[str, str]) -> list[Row]:
    parts: dict[bool, list[Text]] = {True: [], False: []}
    for row in sampled:
        article_id = row["article_id"]
        parts[row["is_about"]].append(Text(article_id, row["side"], row["outlet"], row["date"], texts[article_id]))
    return [term._asdict() for term in one_sided_terms(parts[True], parts[False])]


def sentences(warehouse: Warehouse, events: list[Row], texts: dict[str, str]) -> list[Row]:
    """For each row of `event_framing`, a sentence of each side. The small model reads them, since it takes no time."""
    model = load_stance(current_model(warehouse, "small")) if events else None
    if not isinstance(model, SlantModel):
        return []
    found = []
    for event in events:
        ids = (event["left_article_id"], event["right_article_id"])
        pair = differing_sentences(model, texts[ids[0]], texts[ids[1]])
        for side, article_id, sentence in zip(("left", "right"), ids, pair, strict=False):
            found.append({"event_id": event["event_id"], "side": side, "article_id": article_id, **sentence._asdict()})
    return found
