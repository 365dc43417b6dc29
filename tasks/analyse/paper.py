"""The flip paper's analyses, each on a bounded sample that a fixed hash chooses, and made again when that changes."""

import json
import logging
from collections import Counter
from collections.abc import Iterable

from p3core.analysis.agreement import agreement
from p3core.analysis.cleaning import without_mastheads
from p3core.analysis.discriminativeness import word_ratios
from p3core.corpus.outlets import Outlets
from p3core.corpus.publishers import is_test_publisher, publisher
from p3core.progress import progress
from p3core.stance.reading import StanceReader
from p3core.text.hashing import digest
from tasks.common.models import current_model, register_starters
from tasks.corpus.articles import HAS_TEXT, NO_TEXT, READABLE, STORED_TRAINABLE, unseen, with_texts, within_reach
from tasks.evaluate.figures import store_figures
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

VERSION = 2  # raise it when a method changes, and stored analyses are made again
MAX_HEADLINES = 3000
MAX_CANDIDATES, MAX_COUNTED, MAX_TRAIN, MAX_TEST = 25_000, 4000, 2000, 1000  # articles a side
MIN_FULL_TEXTS = 100  # a side. With fewer on either, excerpts are read too

# Not by id: models train on the first ids, so those would be no fair sample.
_ORDER = "md5(article_id)"
_HEADLINES = f"""
    SELECT article_id, side, headline_hash, fingerprints FROM {READABLE}
    WHERE side IS NOT NULL AND headline_hash <> '{NO_TEXT}'
    ORDER BY {_ORDER} LIMIT {2 * MAX_CANDIDATES}"""
_LEFT_AND_RIGHT = f"""
    SELECT article_id, side, outlet, url, split, article_id IN (SELECT article_id FROM {STORED_TRAINABLE}) AS may_train,
           text_hash FROM (
        SELECT article_id, side, outlet, url, split, text_hash FROM {READABLE}
        WHERE side IN ('left', 'right') AND {HAS_TEXT}
        QUALIFY NOT is_excerpt OR {MIN_FULL_TEXTS} > least(count(*) FILTER (NOT is_excerpt AND side = 'left') OVER (),
                                                         count(*) FILTER (NOT is_excerpt AND side = 'right') OVER ()))
    QUALIFY row_number() OVER (PARTITION BY side ORDER BY {_ORDER}) <= {MAX_CANDIDATES} ORDER BY {_ORDER}"""


def analyse_wording(run: Run) -> None:
    """The quick ones: `word_bias` and `headline_agreement`."""
    _word_bias(run)
    _headline_agreement(run)


def analyse_granularity(run: Run) -> None:
    """`granularity`, which trains twelve classifiers."""
    from p3core.analysis.granularity import accuracies, document  # scikit-learn is slow to import

    warehouse = run.warehouse
    candidates = [row | {"publisher": publisher(row["outlet"], row["url"])} for row in warehouse.rows(_LEFT_AND_RIGHT)]
    trials = _trials(candidates)
    rows = list({row["article_id"]: row for trial in trials.values() for part in trial for row in part}.values())
    names = _names(rows)
    if not (analysis := _pending(warehouse, "granularity", rows, names)):
        return
    with run.batch() as batch, progress("Classifying left against right", len(trials) + 1) as advance:
        documents = {
            row["article_id"]: document(text, row["side"], row["publisher"])
            for row, text in zip(rows, _prose(warehouse, rows, names), strict=True)
        }
        advance(1)
        about = {"sample_id": analysis["sample_id"], "side": "all", "metric": "accuracy", "scorer": "rating"}
        for dataset, trial in trials.items():
            train, test = ([documents[row["article_id"]] for row in part] for part in trial)
            figures = list(accuracies(train, test, by_source=dataset == "unseen outlets"))
            for figure in figures:
                figure["settings"] = json.dumps({name: figure.pop(name) for name in ("segment", "is_normalised")})
            if not figures:
                log.info("Left against right is not measured on %s: a side has too few articles", dataset)
            store_figures(batch, "granularity", dataset, [figure | about for figure in figures])
            advance(1)
        batch.add("analyses", [analysis])


def _word_bias(run: Run) -> None:
    rows = sorted(_first(run.warehouse.rows(_LEFT_AND_RIGHT), MAX_COUNTED), key=lambda row: row["side"])
    names = _names(rows)
    if not (analysis := _pending(run.warehouse, "word_bias", rows, names)):
        return
    texts, n_left = _prose(run.warehouse, rows, names), sum(row["side"] == "left" for row in rows)
    ratios = word_ratios(texts[:n_left], texts[n_left:], [row["outlet"] for row in rows])
    with run.batch() as batch:
        batch.add("word_bias", [ratio._asdict() | {"sample_id": analysis["sample_id"]} for ratio in ratios])
        batch.add("analyses", [analysis])


def _headline_agreement(run: Run) -> None:
    register_starters(run)
    warehouse = run.warehouse
    model, candidates = current_model(warehouse, "stance"), warehouse.rows(_HEADLINES)
    new = unseen(candidates, model)
    rows = within_reach(new[:MAX_HEADLINES], model)
    n_left_out = candidates.index(rows[-1]) + 1 - len(rows) if len(new) > len(rows) else len(candidates) - len(new)
    if not (analysis := _pending(warehouse, "headline_agreement", rows, model.model_id, n_left_out)):
        return
    headlines = [row["headline"] for row in with_texts(warehouse, rows)]
    read = [each.stance or "center" for each in StanceReader(model).all(headlines)]  # a headline with no side is even
    about = {"sample_id": analysis["sample_id"], "scorer": "rating", "n_left_out": n_left_out}
    figures = [
        figure | about | {"model_id": model.model_id if figure["method"] == "stance" else None}
        for figure in agreement([row["side"] for row in rows], read)
    ]
    with run.batch() as batch:
        store_figures(batch, "headline_agreement", "corpus", figures)
        batch.add("analyses", [analysis])


def _trials(rows: list[Row]) -> dict[str, tuple[list[Row], list[Row]]]:
    """Training and test articles. The stored splits keep an event, and near-duplicates, on one side of the line."""
    trainable = [row for row in rows if row["split"] == "train" and row["may_train"]]
    held_out = [row for row in rows if row["split"] in ("validation", "test")]  # nothing is tuned, so both are tests
    train = _first(trainable, MAX_TRAIN)
    seen = {row["publisher"] for row in train}
    kept_back = set(filter(is_test_publisher, {row["publisher"] for row in rows}))
    return {
        "seen outlets": (train, _first((row for row in held_out if row["publisher"] in seen), MAX_TEST)),
        "unseen outlets": (
            _first((row for row in trainable if row["publisher"] and row["publisher"] not in kept_back), MAX_TRAIN),
            _first((row for row in held_out if row["publisher"] in kept_back), MAX_TEST),
        ),
    }


def _first(rows: Iterable[Row], per_side: int) -> list[Row]:
    met: Counter[str] = Counter()
    kept = []
    for row in rows:
        met[row["side"]] += 1
        if met[row["side"]] <= per_side:
            kept.append(row)
    return kept


def _names(rows: list[Row]) -> list[str]:
    """The packaged outlets and those of the articles. Ratings tables also list politicians, whose names should stay."""
    packaged = {name for outlet in Outlets() for name in (outlet.name, *outlet.aliases)}
    return sorted(packaged | {row["outlet"] for row in rows if row["outlet"]})


def _prose(warehouse: Warehouse, rows: list[Row], names: list[str]) -> list[str]:
    return without_mastheads([row["text"] for row in with_texts(warehouse, rows)], names)


def _pending(warehouse: Warehouse, name: str, rows: list[Row], *inputs: object) -> Row | None:
    """The row of `analyses` to commit with the results, or None if those of just these inputs are stored."""
    sample_id = digest(VERSION, rows, *inputs)
    if warehouse.rows("FROM analyses WHERE analysis = ? AND sample_id = ?", name, sample_id):
        return None
    return {"analysis": name, "sample_id": sample_id, "n_articles": len(rows)}
