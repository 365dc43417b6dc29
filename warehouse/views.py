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


def _mean_and_variance(n: str, total: str, squares: str) -> str:
    """Of the mean of leans, once two at -1 and two at 1 have joined them: Agresti and Coull's interval, made general.

    Leans are bounded and skewed, so a few that happen to agree would give a t interval that is far too narrow.
    """
    mean = f"({total}) / ({n} + 4)"
    return f"{{'mean': {mean}, 'variance': (({squares} + 4) / ({n} + 4) - ({mean}) ** 2) / ({n} + 4)}}"


_DRIFT = f"""
    WITH monthly AS (
        SELECT outlet, date_trunc('month', date)::DATE AS month, is_excerpt, model_id, count(*) AS n,
               sum((p_right - p_left)::DECIMAL(18, 9)) AS total,  -- exact, so the order of rows changes no digit
               sum(((p_right - p_left) ** 2)::DECIMAL(18, 9)) AS squares, max(s.run_id) AS run_id
        FROM stances s JOIN articles USING (article_id)
        WHERE NOT is_trained_on AND may_input AND outlet IS NOT NULL AND date IS NOT NULL GROUP BY ALL),
    compared AS (
        SELECT *, total / n AS lean, (sum(n) OVER whole - n)::BIGINT AS n_other,
               lean - (sum(total) OVER whole - total) / nullif(n_other, 0) AS shift,
               {_mean_and_variance("n", "total", "squares")} AS own,
               {_mean_and_variance("n_other", "sum(total) OVER whole - total", "sum(squares) OVER whole - squares")}
                   AS other,
               -- The shift's variance were dates shuffled. As a floor, it keeps a lone odd article from being a shift.
               (sum(squares) OVER whole - (sum(total) OVER whole) ** 2 / (n + n_other)) / (n * nullif(n_other, 0))
                   AS shuffled
        FROM monthly WINDOW whole AS (PARTITION BY outlet, is_excerpt)),
    margins AS (
        SELECT *, 1.96 * sqrt(own.variance) AS margin,
               1.96 * sqrt(greatest(own.variance + other.variance, shuffled)) AS shift_margin
        FROM compared)
    SELECT outlet, month, is_excerpt, n, lean, greatest(least(own.mean - margin, lean), -1) AS ci_low,
           least(greatest(own.mean + margin, lean), 1) AS ci_high, n_other, shift,
           if(n_other > 0, least(own.mean - other.mean - shift_margin, shift), NULL) AS shift_low,
           if(n_other > 0, greatest(own.mean - other.mean + shift_margin, shift), NULL) AS shift_high,
           shift_low > 0 OR shift_high < 0 AS is_shifted, model_id, run_id
    FROM margins"""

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
    "analyses": _stored("analyses", "One row per analysis of the corpus: what it last read"),
    "evaluations": View(
        "One row per figure of the latest evaluation of each task and data set",
        """SELECT * EXCLUDE (commit_order) FROM stored_evaluations e
           ANTI JOIN analyses a ON a.analysis = e.task AND a.sample_id <> e.sample_id
           QUALIFY run_id = arg_max(run_id, commit_order) OVER (PARTITION BY task, dataset)""",
    ),
    "outlet_counts": View(
        "One row per rating and outlet: how many articles it has",
        """SELECT rating, side, outlet, count(*) AS n, count(*) FILTER (NOT is_excerpt) AS n_full_texts,
                  max(run_id) AS run_id FROM articles GROUP BY ALL""",
    ),
    "rating_counts": View(
        "One row per rating: its outlets and articles (the flip paper's Table 1)",
        """SELECT rating, side, count(outlet) AS n_outlets, sum(c.n)::BIGINT AS n,
                  sum(n_full_texts)::BIGINT AS n_full_texts,
                  first(outlet ORDER BY c.n DESC, outlet) FILTER (outlet IS NOT NULL) AS top_outlet,
                  max(c.n) FILTER (outlet IS NOT NULL) AS top_outlet_n, max(run_id) AS run_id
           FROM outlet_counts c GROUP BY ALL""",
    ),
    "headline_agreement": View(
        "One row per side: what the stance model reads in its headlines (the flip paper's section 3.3)",
        """SELECT side, max(n) AS n, max(value) FILTER (metric = 'read_as_left') AS read_as_left,
                  max(value) FILTER (metric = 'read_as_center') AS read_as_center,
                  max(value) FILTER (metric = 'read_as_right') AS read_as_right,
                  max(value) FILTER (metric = 'own_to_opposite') AS own_to_opposite,
                  max(ci_low) FILTER (metric = 'own_to_opposite') AS ci_low,
                  max(ci_high) FILTER (metric = 'own_to_opposite') AS ci_high, model_id, run_id
           FROM evaluations WHERE task = 'headline_agreement' AND side <> 'all' GROUP BY ALL""",
    ),
    "word_bias": View(
        "One row per word: how one-sided its use is (the flip paper's Table 3)",
        """SELECT * EXCLUDE (commit_order) FROM stored_word_bias
           WHERE sample_id IN (SELECT sample_id FROM analyses WHERE analysis = 'word_bias')""",
    ),
    "granularity": View(
        "One row per test set, segment length and weighting: left against right by an SVM (the flip paper's Table 4)",
        """SELECT dataset, s.settings ->> 'segment' AS segment,
                  (s.settings ->> 'is_normalised')::BOOLEAN AS is_normalised, s.value AS accuracy, s.ci_low, s.ci_high,
                  m.value AS majority, s.n, s.run_id
           FROM evaluations s JOIN evaluations m USING (task, dataset, settings)
           WHERE task = 'granularity' AND s.method = 'svm' AND m.method = 'majority'""",
    ),
    "outlet_drift": View(
        "One row per outlet and month, excerpts apart: the lean of the articles that are new to the stance model",
        _DRIFT,
    ),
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
    "n": "The articles that the row rests on",
    "n_full_texts": "Those that are not excerpts",
    "n_outlets": "The outlets that have articles with the rating",
    "top_outlet": "The outlet that has the most of them",
    "top_outlet_n": "How many it has",
    "ci_low": "The low end of the 95% interval of the column before",
    "ci_high": "The high end of that interval",
    "read_as_left": "The share of the headlines whose stance is left",
    "read_as_center": "The share whose stance is center",
    "read_as_right": "The share whose stance is right",
    "own_to_opposite": "Headlines read as their own side, for each read as the opposite one. Null where none is",
    "dataset": "seen outlets, or unseen outlets: those whose publisher gave no training article",
    "segment": "What is classified: an article, a paragraph (a run of ten sentences) or a sentence",
    "is_normalised": "Whether each side's ten commonest publishers weigh the same, in training and in test",
    "accuracy": "The share of test segments that the classifier puts on their article's side",
    "majority": "The accuracy of always naming the side that has more test segments",
    "month": "The first day of the month of publication",
    "is_excerpt": "Whether the row is of excerpts, which are compared only with each other",
    "lean": "The mean of p_right - p_left, from -1 (left) to 1 (right)",
    "n_other": "The outlet's articles in its other months",
    "shift": "The month's lean less that of the outlet's other months. Null where it has none",
    "shift_low": "The low end of the shift's 95% interval",
    "shift_high": "The high end of the shift's 95% interval",
    "is_shifted": "Whether that interval leaves out 0, as it does by chance in up to about one month in twenty",
    "model_id": "The stance model",
    "outlet": "The publisher's canonical name",
    "event_id": "The event",
    "run_id": "The run that wrote the row",
}
