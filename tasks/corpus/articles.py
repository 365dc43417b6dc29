"""The articles that training and evaluation read."""

from p3core.corpus.copies import NO_TEXT
from p3core.corpus.fingerprints import is_among
from p3core.stance.examples import Example
from p3core.stance.model import is_slow
from p3core.training.cards import Model
from warehouse.store import IN_LIST, Row, Warehouse

ARTICLES = """(FROM articles
    JOIN (SELECT article_id, text_hash, headline_hash, fingerprints FROM stored_articles) USING (article_id))"""
MAX_HELD_OUT, MAX_READ_SLOWLY = 5000, 400


def unseen(rows: list[Row], *models: Model) -> list[Row]:
    """The rows whose article, or a near-duplicate of it, trained none of the models."""
    for model in models:
        is_seen = is_among([row["fingerprints"] for row in rows], model.fingerprints())
        rows = [row for row, seen in zip(rows, is_seen, strict=True) if not seen]
    return rows


def with_texts(warehouse: Warehouse, rows: list[Row]) -> list[Row]:
    """The rows with their articles' headline and text. Choosing rows first keeps a large corpus out of memory."""
    ids, wanted = [row["article_id"] for row in rows], f"FROM stored_articles WHERE article_id {IN_LIST}"
    # Run ids rise with time, so for recent articles this bound spares reading the older texts.
    since = warehouse.rows(f"SELECT min(run_id) AS since {wanted}", ids)[0]["since"] if ids else ""
    found = warehouse.rows(f"SELECT article_id, headline, text {wanted} AND run_id >= ?", ids, since) if ids else []
    texts = {row["article_id"]: row for row in found}
    return [row | texts[row["article_id"]] for row in rows]


def held_out(warehouse: Warehouse, split: str, *models: Model) -> tuple[list[Row], int]:
    """Articles of a split that have a side and trained none of the models, and how many were left out for that.

    Excerpts are used only where the split has too few full texts.
    """
    rows = warehouse.rows(
        f"""SELECT article_id, outlet, url, side, may_train, fingerprints FROM {ARTICLES}
            WHERE split = ? AND side IS NOT NULL AND may_input AND text_hash <> '{NO_TEXT}'
            QUALIFY NOT is_excerpt OR count(*) FILTER (NOT is_excerpt) OVER () < 100
            ORDER BY article_id LIMIT {MAX_HELD_OUT}""",
        split,
    )
    kept = unseen(rows, *models)
    return with_texts(warehouse, kept), len(rows) - len(kept)


def as_examples(rows: list[Row]) -> list[Example]:
    return [Example(row["headline"], row["text"], row["outlet"], row["side"]) for row in rows]


def within_reach(rows: list[Row], *readers: Model) -> list[Row]:
    """The held-out rows that these stance models can read in good time."""
    return rows[:MAX_READ_SLOWLY] if any(map(is_slow, readers)) else rows
