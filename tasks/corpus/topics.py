"""Gives each article a topic, and recomputes it when the article, its event's other articles or the model change."""

from concurrent.futures import ThreadPoolExecutor

from p3core.inference.pretrained import cores
from p3core.progress import progress
from p3core.sequences import in_batches
from p3core.topics.names import STARTER
from p3core.training.cards import Model
from tasks.corpus.articles import STORED_BLANKED, read_stored
from warehouse.runs import Run
from warehouse.store import Row

# An article without an event is read alone.
_DUE = """
    WITH members AS (
        SELECT article_id, topic, coalesce(event_id, article_id) AS event,
               concat_ws(' ', text_hash, headline_hash, topic, may_input) AS input
        FROM stored_articles LEFT JOIN (SELECT article_id, min(event_id) AS event_id FROM event_articles GROUP BY 1)
        USING (article_id)),
    hashed AS (
        SELECT event, left(md5(string_agg(input, ' ' ORDER BY article_id)), 16) AS input_hash FROM members GROUP BY 1)
    SELECT article_id, topic, event, input_hash FROM members JOIN hashed USING (event)
    ANTI JOIN (FROM stored_article_topics WHERE model_id = ?) USING (article_id, input_hash)"""


def assign_topics(run: Run) -> None:
    model_id = Model.at(STARTER).model_id
    with run.warehouse.lock("corpus"), run.batch() as batch:
        if due := {row["article_id"]: row for row in run.warehouse.rows(_DUE, model_id)}:
            rows = [
                {"article_id": article_id, "topic": topic, "input_hash": due[article_id]["input_hash"]}
                for article_id, topic in _topics(run, due).items()
            ]
            batch.add("article_topics", [row | {"model_id": model_id} for row in rows])


def _topics(run: Run, due: dict[str, Row]) -> dict[str, str]:
    import numpy as np

    from p3core.topics.features import BODY_CHARS, Item
    from p3core.topics.model import TopicModel, choose_topics  # brings in SciPy

    model = TopicModel.load(STARTER)
    texts = read_stored(run.warehouse, list(due), f"headline, left(text, {BODY_CHARS}) AS text", STORED_BLANKED)
    ids, scores = list[str](), list[np.ndarray]()
    with progress("Finding topics", len(due)) as advance, ThreadPoolExecutor(cores()) as pool:
        for chunks in in_batches(texts, 2 * cores()):
            ids += [row["article_id"] for rows in chunks for row in rows]
            scores += pool.map(model.scores, ([Item(row["headline"], row["text"]) for row in rows] for rows in chunks))
            advance(sum(map(len, chunks)))
    topics = choose_topics(np.vstack(scores), [due[one]["event"] for one in ids], [due[one]["topic"] for one in ids])
    return dict(zip(ids, topics, strict=True))
