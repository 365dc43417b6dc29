"""What analysts see: one current row per key, derived from the stored tables, which are named stored_*."""

from typing import NamedTuple


class View(NamedTuple):
    doc: str
    sql: str


def _stored(table: str, doc: str) -> View:
    return View(doc, f"SELECT * EXCLUDE (commit_order) FROM stored_{table}")


def _side(rating: str) -> str:
    return f"nullif(replace({rating}, 'lean ', ''), 'none')"


def _words(headline: str) -> str:
    return rf"list_distinct(regexp_extract_all(lower({headline}), '[\pL\pN]{{3,}}'))"


def _current_outputs(table: str, input_hash: str, key: str, doc: str, condition: str = "true") -> View:
    return View(
        doc,
        f"""SELECT o.* EXCLUDE (commit_order, input_hash) FROM stored_{table} o
            JOIN stored_articles a ON a.article_id = o.article_id AND a.{input_hash} = o.input_hash WHERE {condition}
            QUALIFY row_number() OVER (PARTITION BY {key} ORDER BY o.commit_order DESC) = 1""",
    )


# A view comes after those that it reads.
VIEWS = {
    "outlets": View(
        "One row per outlet, with the rating from its best source",
        f"""SELECT outlet, rating, {_side("rating")} AS side,
                   coalesce(domain, min(domain) OVER (PARTITION BY outlet)) AS domain, rating_source, run_id
            FROM stored_outlets
            QUALIFY row_number() OVER (PARTITION BY outlet ORDER BY rating IS NULL,
                list_position(['settings', 'table', 'package', 'dump'], tier)) = 1""",
    ),
    "events": _stored("events", "One row per happening"),
    "articles": View(
        "One row per article, duplicates merged",
        f"""SELECT article_id, outlet, coalesce(label, o.rating) AS rating,
                   {_side("coalesce(label, o.rating)")} AS side, url, headline, text, is_excerpt, date, split,
                   authors, topic, may_train, may_input, origin, a.run_id
            FROM stored_articles a LEFT JOIN outlets o USING (outlet) LEFT JOIN stored_splits USING (article_id)""",
    ),
    "event_articles": _stored("event_articles", "One row per article in an event"),
    "headline_pairs": View(
        "One row per left and right headline of one event",
        f"""WITH member AS (
                SELECT event_id, article_id, side, headline, split, m.run_id, {_words("headline")} AS words
                FROM event_articles m JOIN articles USING (article_id) WHERE headline IS NOT NULL)
            SELECT event_id, l.article_id AS left_article_id, r.article_id AS right_article_id,
                   l.headline AS left_headline, r.headline AS right_headline,
                   len(list_intersect(l.words, r.words))
                       / greatest(len(list_distinct(list_concat(l.words, r.words))), 1) AS similarity,
                   CASE WHEN l.split = r.split THEN l.split END AS split, greatest(l.run_id, r.run_id) AS run_id
            FROM member l JOIN member r USING (event_id) WHERE l.side = 'left' AND r.side = 'right'""",
    ),
    "reference_summaries": View(
        "One row per article and source of a reference summary. Source 'event' is the editors' summary of its event",
        """SELECT * EXCLUDE (commit_order) FROM stored_reference_summaries
           UNION ALL SELECT article_id, 'event', arg_min(summary, event_id), arg_min(m.run_id, event_id)
           FROM event_articles m JOIN events USING (event_id) WHERE summary <> '' GROUP BY article_id""",
    ),
    "models": View(
        "One row per trained model",
        """SELECT m.* EXCLUDE (commit_order, run_id), c.model_id IS NOT NULL AS is_current, m.run_id
           FROM stored_models m LEFT JOIN stored_current_models c USING (model_id)""",
    ),
    "stances": View(
        "One row per article: what the current stance model reads in its text",
        """SELECT s.* EXCLUDE (commit_order, input_hash) FROM stored_stances s
           JOIN stored_current_models c ON c.model_id = s.model_id AND c.role = 'stance'
           JOIN stored_articles a ON a.article_id = s.article_id AND a.text_hash = s.input_hash""",
    ),
    "summaries": _current_outputs(
        "summaries", "text_hash", "o.article_id, method", "One row per article and method: its current summary"
    ),
    "flips": _current_outputs(
        "flips",
        "headline_hash",
        "o.article_id, method, to_side",
        "One row per article, method and side: its current machine-written flip",
        "(o.article_id, from_side) IN (SELECT (article_id, side) FROM articles)",
    ),
    "scores": _stored("scores", "One row per output, metric and scorer"),
    "evaluations": View(
        "One row per figure of the latest evaluation of each task and data set",
        """SELECT * EXCLUDE (commit_order) FROM stored_evaluations
           QUALIFY run_id = arg_max(run_id, commit_order) OVER (PARTITION BY task, dataset)""",
    ),
    "word_bias": _stored("word_bias", "One row per word: how one-sided its use is"),
    "reviews": _stored("reviews", "One row per reviewer's answer"),
    "fetches": _stored("fetches", "One row per request"),
    "fetch_rates": View(
        "One row per run and outlet: how many of its articles' pages gave a full text",
        """SELECT outlet, side, count(*) AS tried, count(*) FILTER (outcome = 'ok') AS fetched,
                  mode(nullif(outcome, 'ok')) AS usual_fault, run_id
           FROM fetches WHERE kind = 'article' GROUP BY ALL""",
    ),
    "rejects": _stored("rejects", "One row per row of input that was left out"),
    "runs": _stored("runs", "One row per execution of a flow"),
    "all_stances": _stored("stances", "Stances by every model, current or not"),
    "all_summaries": _stored("summaries", "Every summary, current or not"),
    "all_flips": _stored("flips", "Every machine-written flip, current or not"),
    "all_evaluations": _stored("evaluations", "The figures of every evaluation"),
}

# Columns that views derive. The others are described where they are stored.
DERIVED_COLUMNS = {
    "rating": "The source's own label for the article, else its outlet's rating",
    "side": "left, center or right, from the rating. Null where the outlet is mixed or unrated",
    "split": "train, validation or test. Null for a pair whose articles differ in it",
    "left_article_id": "The left article",
    "right_article_id": "The right article",
    "left_headline": "The left article's headline",
    "right_headline": "The right article's headline",
    "similarity": "The share of their words of three letters or more that both headlines have",
    "is_current": "Whether it is the model in use for its role",
    "tried": "The articles whose page was asked for",
    "fetched": "Those that gave a full text",
    "usual_fault": "The commonest outcome of the others",
    "outlet": "The publisher's canonical name",
    "event_id": "The event",
    "run_id": "The run that wrote the row",
}
