"""The articles that models may read or train on, and their texts."""

from collections.abc import Iterator

from p3core.corpus.copies import NO_TEXT
from p3core.corpus.fingerprints import is_among
from p3core.stance.examples import Example
from p3core.stance.model import is_slow
from p3core.training.cards import Model
from warehouse.store import IN_LIST, Row, Warehouse

# A site can forbid giving its texts to a model, or training on them. Queries obey that by selecting from these.
STORED_READABLE = "(FROM stored_articles WHERE may_input)"
STORED_TRAINABLE = f"(FROM {STORED_READABLE} WHERE may_train)"
# Every article, but without the words of those that a model may not read.
STORED_BLANKED = """(SELECT * REPLACE (if(may_input, headline, NULL) AS headline, if(may_input, text, NULL) AS text)
                     FROM stored_articles)"""

# The same, with the columns of the view `articles`, such as `side` and `split`.
_WITH_HASHES = """(FROM articles
    JOIN (SELECT article_id, text_hash, headline_hash, fingerprints FROM {}) USING (article_id))"""
ARTICLES, READABLE, TRAINABLE = map(_WITH_HASHES.format, ("stored_articles", STORED_READABLE, STORED_TRAINABLE))
HAS_TEXT = f"text_hash <> '{NO_TEXT}'"
MAX_HELD_OUT, MAX_READ_SLOWLY = 5000, 400


def unseen(rows: list[Row], *models: Model) -> list[Row]:
    """The rows whose article none of the models was trained on, not even as a near-duplicate."""
    for model in models:
        is_seen = is_among([row["fingerprints"] for row in rows], model.fingerprints())
        rows = [row for row, seen in zip(rows, is_seen, strict=True) if not seen]
    return rows


def read_stored(
    warehouse: Warehouse, article_ids: list[str], columns: str, source: str = "stored_articles"
) -> Iterator[list[Row]]:
    """These columns of these articles, a chunk at a time and in no fixed order."""
    if article_ids:
        wanted = f"FROM {source} WHERE article_id {IN_LIST}"
        # Run ids rise with time, so for recent articles this bound avoids reading the older texts.
        since = warehouse.rows(f"SELECT min(run_id) AS since {wanted}", article_ids)[0]["since"]
        yield from warehouse.chunks(f"SELECT article_id, {columns} {wanted} AND run_id >= ?", article_ids, since)


def with_texts(warehouse: Warehouse, rows: list[Row]) -> list[Row]:
    """The rows with their articles' headline and text. Choosing rows first keeps a large corpus out of memory."""
    chunks = read_stored(warehouse, [row["article_id"] for row in rows], "headline, text")
    texts = {row["article_id"]: row for chunk in chunks for row in chunk}
    return [row | texts[row["article_id"]] for row in rows]


def held_out(warehouse: Warehouse, split: str, *models: Model) -> tuple[list[Row], int]:
    """The split's rated articles that none of the models was trained on, and the number excluded for that reason.

    Excerpts are used only if the split has too few full texts.
    """
    rows = warehouse.rows(
        f"""SELECT article_id, outlet, url, side, fingerprints FROM {READABLE}
            WHERE split = ? AND side IS NOT NULL AND {HAS_TEXT}
            QUALIFY NOT is_excerpt OR count(*) FILTER (NOT is_excerpt) OVER () < 100
            ORDER BY article_id LIMIT {MAX_HELD_OUT}""",
        split,
    )
    kept = unseen(rows, *models)
    return with_texts(warehouse, kept), len(rows) - len(kept)


def as_examples(rows: list[Row]) -> list[Example]:
    return [Example(row["headline"], row["text"], row["outlet"], row["side"]) for row in rows]


def within_reach(rows: list[Row], *readers: Model) -> list[Row]:
    """The rows, cut to MAX_READ_SLOWLY if any of these stance models is slow."""
    return rows[:MAX_READ_SLOWLY] if any(map(is_slow, readers)) else rows
