"""Which articles a run generates for: the same ones every time."""

from collections import defaultdict
from itertools import zip_longest

from p3core.corpus.prose import sentences
from p3core.summarize.method import is_short
from tasks.corpus import ARTICLES, NO_TEXT, unseen, with_texts
from tasks.models import ROLES, current_model
from tasks.step import step
from warehouse.runs import Run
from warehouse.store import Row

MAX_SAMPLE = 1000  # with --all: more test articles than this would only slow the baselines


class Selection:
    """Article ids. Baselines run only on `sample`, which evaluation reads."""

    def __init__(self, newest: list[str], sample: list[str], n_left_out: int) -> None:
        self.newest, self.sample, self.n_left_out = newest, sample, n_left_out

    def for_method(self, is_baseline: bool) -> list[str]:
        return self.sample if is_baseline else list(dict.fromkeys([*self.newest, *self.sample]))


@step
def select_articles(run: Run, limit: int | None) -> Selection:
    """The `limit` articles of the newest events, and a sample of as many test articles that no model has seen."""
    warehouse = run.warehouse
    newest = warehouse.rows(
        """SELECT article_id
           FROM articles a LEFT JOIN event_articles USING (article_id) LEFT JOIN events e USING (event_id)
           WHERE a.may_input GROUP BY article_id
           ORDER BY max(coalesce(e.date, a.date)) DESC NULLS LAST, arg_max(event_id, (e.date, event_id)), article_id
           LIMIT ?""",
        limit,
    )
    # Full texts come first, and of those the ones that ROUGE has a reference for.
    tests = warehouse.rows(
        f"""SELECT article_id, side, fingerprints FROM {ARTICLES}
            WHERE split = 'test' AND may_input AND text_hash <> '{NO_TEXT}'
            ORDER BY is_excerpt, article_id NOT IN (SELECT article_id FROM reference_summaries), md5(article_id)"""
    )
    fresh = unseen(tests, *(current_model(warehouse, role) for role in ROLES))
    size = MAX_SAMPLE if limit is None else limit
    candidates = _sides_in_turn(fresh)
    sample: list[str] = []
    while candidates and len(sample) < size:
        rows, candidates = with_texts(warehouse, candidates[: 2 * size + 100]), candidates[2 * size + 100 :]
        # A text that is its own summary would score a free success.
        sample += [row["article_id"] for row in rows if not is_short(" ".join(sentences(row["text"])))]
    return Selection([row["article_id"] for row in newest], sample[:size], len(tests) - len(fresh))


def _sides_in_turn(rows: list[Row]) -> list[Row]:
    by_side = defaultdict(list)
    for row in rows:
        by_side[row["side"] or "unrated"].append(row)
    return [row for turn in zip_longest(*(by_side[side] for side in sorted(by_side))) for row in turn if row]
