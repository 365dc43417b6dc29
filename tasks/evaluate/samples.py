"""The articles that an evaluation reads: the same ones every time, balanced over the sides, and new to the models."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from p3core.corpus.fingerprints import fingerprint
from p3core.corpus.furniture import own_sentences
from p3core.corpus.words import hash_words
from p3core.records import OTHER_SIDE, Article
from p3core.sequences import in_batches, in_turn
from p3core.summarize.method import is_short
from p3core.text.hashing import digest, text_digest
from tasks.collect.ingest import Dumps
from tasks.collect.outlets import side_finder
from tasks.common.models import models_in_use
from tasks.common.settings import Settings
from tasks.corpus.articles import HAS_TEXT, NO_TEXT, READABLE, STORED_READABLE, unseen, with_texts
from tasks.evaluate.trial import Trial
from warehouse.store import IN_LIST, Row, Warehouse

log = logging.getLogger(__name__)

MAX_DUMP_ROWS = 20_000  # the sample is drawn from the first so many
_COLUMNS = "article_id, article_id AS id, side, text_hash, headline_hash, fingerprints"
# Full texts come first, and of those the ones with a reference. One that p3 wrote must not move the sample.
_ARTICLES = f"""
    SELECT {_COLUMNS} FROM {READABLE} WHERE split = ? AND {HAS_TEXT}
    ORDER BY is_excerpt,
             article_id NOT IN (SELECT article_id FROM reference_summaries WHERE source NOT LIKE 'prompted%'),
             md5(article_id)"""
# One headline of one pair of each event, from each side in turn. Then the headlines that are in no pair.
_HEADLINES = f"""
    WITH pairs AS (
        FROM headline_pairs WHERE split = $1 AND left_article_id IN (SELECT article_id FROM {STORED_READABLE})
                                             AND right_article_id IN (SELECT article_id FROM {STORED_READABLE})
        QUALIFY row_number() OVER (PARTITION BY event_id ORDER BY md5(left_article_id || right_article_id)) = 1),
    drawn AS (
        SELECT row_number() OVER (ORDER BY md5(event_id)) AS place,
               if(place % 2 = 1, left_article_id, right_article_id) AS article_id,
               if(place % 2 = 1, right_headline, left_headline) AS other FROM pairs)
    SELECT {_COLUMNS}, headline, other FROM {READABLE} LEFT JOIN drawn USING (article_id)
    WHERE split = $1 AND side IN ('left', 'right') AND headline_hash <> '{NO_TEXT}'
    QUALIFY row_number() OVER (PARTITION BY article_id ORDER BY place) = 1 ORDER BY place, md5(article_id)"""


@dataclass
class Sample:
    """Each row has the names in _COLUMNS, and `headline`. One to summarise has `text`, and `references` by source."""

    rows: list[Row]
    n_left_out: int  # because a model was trained on them
    n_short: int = 0  # left out because they are as short as a summary. Counted only where the sample is not full

    def explain_shortfall(self, dataset: str, asked: int) -> None:
        if 0 < len(self.rows) < asked:
            reasons = {"trained a model in use": self.n_left_out, "are too short to summarise": self.n_short}
            why = "".join(f", and {count:,} of them {reason}" for reason, count in reasons.items() if count)
            n_found = len(self.rows) + self.n_left_out + self.n_short
            log.info("The sample has %d articles, not %d: %s has %s%s", len(self.rows), asked, dataset, n_found, why)

    @property
    def about(self) -> Row:
        return {"sample_id": digest([row["article_id"] for row in self.rows]), "n_left_out": self.n_left_out}


def summary_sample(
    warehouse: Warehouse, settings: Settings, trial: Trial, is_wanted: Callable[[Row], object] = bool
) -> Sample:
    """`is_wanted` is called for every article of the split or dump, even after the sample is full."""
    found = _dump_rows(warehouse, settings, trial.dump) if trial.dump else warehouse.rows(_ARTICLES, trial.split)
    found = [row for row in found if row["text_hash"] != NO_TEXT and is_wanted(row)]
    fresh = unseen(found, *models_in_use(warehouse, settings).values())
    # A text that is its own summary would score a free success.
    long = (
        row for row in _whole(warehouse, fresh, settings.limit) if not is_short(" ".join(own_sentences(row["text"])))
    )
    rows = list(islice(long, settings.limit))
    sql = f"SELECT article_id, source, summary FROM reference_summaries WHERE article_id {IN_LIST} ORDER BY source"
    stored: dict[str, Row] = defaultdict(dict)
    for reference in warehouse.rows(sql, [row["article_id"] for row in rows]):
        stored[reference["article_id"]][reference["source"]] = reference["summary"]
    rows = [row | {"references": row.get("references", {}) | stored[row["article_id"]]} for row in rows]
    return Sample(rows, len(found) - len(fresh), len(fresh) - len(rows) if len(rows) < settings.limit else 0)


def flip_sample(warehouse: Warehouse, settings: Settings, trial: Trial) -> Sample:
    """A row's `other` is the other side's real headline of its event, where it has one."""
    found = _dump_rows(warehouse, settings, trial.dump) if trial.dump else warehouse.rows(_HEADLINES, trial.split)
    found = [row for row in found if row["side"] in OTHER_SIDE and row["headline_hash"] != NO_TEXT]
    fresh = unseen(found, *models_in_use(warehouse, settings).values())
    return Sample(_sides_in_turn(fresh)[: settings.limit], len(found) - len(fresh))


def _sides_in_turn(rows: list[Row]) -> list[Row]:
    by_side = defaultdict(list)
    for row in rows:
        by_side[row["side"] or "unrated"].append(row)
    return in_turn(by_side)


def _whole(warehouse: Warehouse, rows: list[Row], wanted: int) -> Iterator[Row]:
    """With their texts, which are read a few at a time."""
    for chunk in in_batches(_sides_in_turn(rows), 2 * wanted + 100):
        yield from chunk if "text" in chunk[0] else with_texts(warehouse, chunk)


def _dump_rows(warehouse: Warehouse, settings: Settings, dump: Dumps) -> list[Row]:
    """The dump's articles get ids of their own, so their outputs stay out of the views that analysts read."""
    side_of, rows = side_finder(warehouse, settings), {}
    articles = list(islice((record for record in dump.read() if isinstance(record, Article)), MAX_DUMP_ROWS))
    in_event = {(each.event.key, side_of(each)): each.headline for each in articles if each.event}
    for number, article in enumerate(articles, 1):
        side, article_id = side_of(article), f"dump-{digest(article.headline, article.text)}"
        other = in_event.get((article.event.key, OTHER_SIDE.get(side or ""))) if article.event else None
        rows[article_id] = {
            "article_id": article_id,
            "id": number if article.id is None else article.id,
            "side": side,
            "headline": article.headline,
            "text": article.text,
            "text_hash": text_digest(article.text),
            "headline_hash": text_digest(article.headline),
            "fingerprints": fingerprint(hash_words(article.headline or ""), hash_words(article.text or "")),
            "references": article.references,
            "other": other or article.references.get("reference"),
        }
    return [rows[article_id] for article_id in sorted(rows)]
