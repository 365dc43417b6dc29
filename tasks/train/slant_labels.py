"""A user's own slant labels: those of a file, and those that the language model gives the warehouse's articles."""

import logging

from p3core.corpus.fingerprints import text_fingerprint
from p3core.dumps.named import read_named
from p3core.errors import InputError
from p3core.inference.language_model import load_language_model
from p3core.progress import progress
from p3core.sequences import in_batches
from p3core.stance.lessons import prose_words
from p3core.stance.rubric import label_texts, parse_label
from p3core.text.hashing import number
from tasks.common.settings import Settings
from tasks.corpus.articles import HAS_TEXT, TRAINABLE, with_texts
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

HELD_OUT_ONE_IN = 5
LABELLED_WORDS = 250  # of an article: about the window that a model trains on
_COLUMNS = {"text": "text content body sentence headline", "label": "slant label"}
_AT_ONCE = 20
_USABLE = f"{TRAINABLE} WHERE {HAS_TEXT}"
_STORED = "(SELECT article_id, labeller, label, input_hash AS text_hash FROM stored_slant_labels)"


def file_labels(location: str) -> list[Row]:
    """The texts of a table with the columns `text` and `slant`. A hash of the text holds some out for comparing."""
    found = []
    for row in read_named(location, _COLUMNS, _COLUMNS):
        text, spelling = row.values.get("text"), row.values.get("label", "")
        if row.fault or not text or not (label := parse_label(spelling)):
            fault = row.fault or (f"slant {spelling!r} is not a whole number from -3 to 3, or x" if text else "no text")
            raise InputError(f"{row.origin} row {row.position}: {fault}")
        split = "validation" if number("label", text) % HELD_OUT_ONE_IN == 0 else "train"
        keys = text_fingerprint(text).tolist()
        found.append({"text": text, "label": label, "split": split, "side": None, "fingerprints": keys})
    return found


def stored_labels(warehouse: Warehouse) -> list[Row]:
    """The labelled part of each article that the language model has labelled, as `file_labels` gives them."""
    rows = warehouse.rows(
        f"""SELECT article_id, label, split, side, url, outlet, fingerprints
            FROM (FROM {_USABLE}) JOIN {_STORED} USING (article_id, text_hash) ORDER BY article_id, labeller"""
    )
    return [row | {"text": _opening(row["text"])} for row in with_texts(warehouse, rows)]


def label_articles(run: Run, settings: Settings) -> None:
    """Have the language model label articles, until `limit` training ones and a quarter as many validation ones are."""
    warehouse, labeller = run.warehouse, settings.language_model.model
    sql = f"""SELECT article_id, text_hash FROM (FROM {_USABLE} AND split = ? ORDER BY md5(article_id) LIMIT ?)
              ANTI JOIN (FROM {_STORED} WHERE labeller = ?) USING (article_id, text_hash) ORDER BY article_id"""
    wanted = {"train": settings.limit, "validation": settings.limit // (HELD_OUT_ONE_IN - 1)}
    if not (rows := [row for split, most in wanted.items() for row in warehouse.rows(sql, split, most, labeller)]):
        return
    model, n_labelled = load_language_model(settings.language_model), 0
    with progress(f"Labelling with {labeller}", len(rows)) as advance:
        for some in in_batches(with_texts(warehouse, rows), _AT_ONCE):
            labels = label_texts(model, [_opening(row["text"]) for row in some])
            new = [
                {"article_id": row["article_id"], "labeller": labeller, "label": label, "input_hash": row["text_hash"]}
                for row, label in zip(some, labels, strict=True)
                if label
            ]
            with run.batch() as batch:
                batch.add("slant_labels", new)
            n_labelled += len(new)
            advance(len(some))
    if n_labelled < len(rows):
        log.warning("%s gave no label for %d of %d articles", labeller, len(rows) - n_labelled, len(rows))


def _opening(text: str) -> str:
    return " ".join(prose_words(text)[:LABELLED_WORDS])
