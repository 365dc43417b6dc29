"""What analysts see: one current row per key, derived from the stored tables, which are named stored_*."""

from typing import NamedTuple

from warehouse import coverage

BY_METHOD = ("summarize", "flip")  # the tasks whose methods can be evaluated one at a time
PAIRED_AT_ONCE = 8  # so an event has at most this many pairs for each article of its larger side


class View(NamedTuple):
    doc: str
    sql: str
    is_stored: bool = True  # as a table of the snapshot. One that only joins other views stays a view there


def _stored(table: str, doc: str) -> View:
    return View(doc, f"SELECT * EXCLUDE (commit_order) FROM stored_{table}")


def _analysed(table: str, analysis: str, doc: str) -> View:
    latest = f"SELECT sample_id FROM analyses WHERE analysis = '{analysis}'"
    return View(doc, f"{_stored(table, doc).sql} WHERE sample_id IN ({latest})")


def _side(rating: str) -> str:
    return f"nullif(replace({rating}, 'lean ', ''), 'none')"


def _words(headline: str) -> str:
    return rf"list_distinct(regexp_extract_all(lower({headline}), '[\pL\pN]{{3,}}'))"


_MARKED = ", true AS is_machine_written"
# A flip that a large model wrote and the checker passed. These are the best, so they are shown first, and they teach.
IS_BY_ENDPOINT = "(json_extract_string(settings, 'url') IS NOT NULL AND json_exists(settings, 'checker'))"


def _current_outputs(table: str, input_hash: str, key: str, doc: str, condition: str = "true", more: str = "") -> View:
    return View(
        doc,
        f"""SELECT o.* EXCLUDE (commit_order, input_hash){more} FROM stored_{table} o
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
        WHERE stance IS NOT NULL AND NOT is_trained_on AND may_input AND outlet IS NOT NULL AND date IS NOT NULL
        GROUP BY ALL),
    compared AS (
        SELECT *, total / n AS lean, (sum(n) OVER whole - n)::BIGINT AS n_other,
               lean - (sum(total) OVER whole - total) / nullif(n_other, 0) AS shift,
               {_mean_and_variance("n", "total", "squares")} AS own,
               {_mean_and_variance("n_other", "sum(total) OVER whole - total", "sum(squares) OVER whole - squares")}
                   AS other,
               -- The shift's variance were dates shuffled. As a floor, it keeps a lone odd article from being a shift.
               (sum(squares) OVER whole - (sum(total) OVER whole) ** 2 / (n + n_other)) / (n * nullif(n_other, 0))
                   AS shuffled
        FROM monthly WINDOW whole AS (PARTITION BY outlet, is_excerpt, model_id)),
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
    "event_articles": View(
        "One row per article in an event",
        "SELECT * EXCLUDE (commit_order, is_withdrawn) FROM stored_event_articles WHERE is_withdrawn IS NOT TRUE",
    ),
    "events": View(
        "One row per news event",
        """WITH votes AS (
               SELECT event_id, topic, count(*) AS n FROM event_articles JOIN stored_article_topics USING (article_id)
               GROUP BY ALL),
           -- A tie goes to the more specific topic.
           chosen AS (
               SELECT event_id, arg_min(topic, (topic = 'Other', -n, topic = 'Politics', topic)) AS commonest
               FROM votes GROUP BY event_id)
           SELECT * EXCLUDE (commit_order, commonest) REPLACE (coalesce(commonest, topic) AS topic),
                  topic AS source_topic
           FROM stored_events LEFT JOIN chosen USING (event_id)
           ANTI JOIN (SELECT event_id FROM stored_event_articles GROUP BY 1 HAVING bool_and(is_withdrawn IS TRUE))
           USING (event_id)""",
    ),
    "articles": View(
        "One row per article, duplicates merged",
        f"""SELECT article_id, outlet, coalesce(label, o.rating) AS rating,
                   {_side("coalesce(label, o.rating)")} AS side, url, headline, text, is_excerpt, date, split,
                   authors, coalesce(t.topic, a.topic) AS topic, may_train, may_input, origin, a.run_id,
                   a.topic AS source_topic
            FROM stored_articles a LEFT JOIN outlets o USING (outlet) LEFT JOIN stored_splits USING (article_id)
            LEFT JOIN stored_article_topics t USING (article_id)""",
    ),
    "headline_pairs": View(
        f"One row per left and right headline of one event. An event with over {PAIRED_AT_ONCE} articles on both sides "
        "is cut into groups by date, and headlines are paired within their group",
        f"""WITH ranked AS (
                SELECT event_id, article_id, side, headline, split, m.run_id, count(*) OVER own_side AS n,
                       row_number() OVER (own_side ORDER BY date, article_id) - 1 AS place
                FROM event_articles m JOIN articles USING (article_id)
                WHERE headline IS NOT NULL AND side IN ('left', 'right')
                WINDOW own_side AS (PARTITION BY event_id, side)),
            member AS (
                SELECT *, {_words("headline")} AS words,
                       place * ceil(min(n) OVER (PARTITION BY event_id) / {PAIRED_AT_ONCE})::BIGINT // n AS part
                FROM ranked)
            SELECT event_id, l.article_id AS left_article_id, r.article_id AS right_article_id,
                   l.headline AS left_headline, r.headline AS right_headline,
                   len(list_intersect(l.words, r.words))
                       / greatest(len(list_distinct(list_concat(l.words, r.words))), 1) AS similarity,
                   CASE WHEN l.split = r.split THEN l.split END AS split, greatest(l.run_id, r.run_id) AS run_id
            FROM member l JOIN member r USING (event_id, part) WHERE l.side = 'left' AND r.side = 'right'""",
    ),
    "reference_summaries": View(
        "One row per article and source of a reference summary. Source 'event' is the editors' summary of its event",
        """SELECT * EXCLUDE (commit_order) FROM stored_reference_summaries WHERE summary IS NOT NULL
           UNION ALL SELECT article_id, 'event', arg_min(summary, event_id), arg_min(m.run_id, event_id)
           FROM event_articles m JOIN events USING (event_id) WHERE summary <> '' GROUP BY article_id""",
    ),
    "models": View(
        "One row per trained model",
        """SELECT m.* EXCLUDE (commit_order, run_id), c.model_id IS NOT NULL AS is_current, m.run_id
           FROM stored_models m LEFT JOIN stored_current_models c USING (model_id)""",
    ),
    "stances": View(
        "One row per article: its stance according to the stance model, or else the small model",
        """SELECT s.* EXCLUDE (commit_order, input_hash) FROM stored_stances s
           JOIN stored_current_models c ON c.model_id = s.model_id AND c.role IN ('stance', 'small')
           JOIN stored_articles a ON a.article_id = s.article_id AND a.text_hash = s.input_hash
           QUALIFY c.role = 'stance' OR count(*) OVER (PARTITION BY s.article_id) = 1""",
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
        _MARKED,
    ),
    "scores": _stored("scores", "One row per output, metric and scorer"),
    "summary_sentences": View(
        "One row per sentence of a current summary, with the article's sentences that support it",
        """SELECT output_id, article_id, method, t.* EXCLUDE (output_id, commit_order)
           FROM stored_summary_sentences t JOIN summaries USING (output_id)""",
    ),
    "summary_trust": View(
        "One row per current summary: how far to trust it, and why",
        """WITH traced AS (
               SELECT output_id, count(*) AS n_sentences, count(*) FILTER (support = 1) AS n_copied,
                      min(support) AS least_support, arg_min(fault, position) AS fault
               FROM stored_summary_sentences GROUP BY output_id),
           judged AS (SELECT output_id, value = 1 AS keeps_stance FROM scores WHERE metric = 'suc' AND scorer = 'judge')
           SELECT output_id, article_id, method, summary,
                  CASE WHEN fault IS NOT NULL THEN 'low'
                       WHEN keeps_stance AND least_support >= 0.8 AND NOT is_excerpt THEN 'high'
                       ELSE 'medium' END AS trust,
                  keeps_stance, least_support, n_sentences, n_copied, fault, is_fallback, is_excerpt AS is_of_excerpt,
                      s.run_id
           FROM summaries s JOIN traced USING (output_id) LEFT JOIN judged USING (output_id)
           JOIN articles USING (article_id)""",
    ),
    "timings": _stored("timings", "One row per output: how long it took"),
    "analyses": _stored("analyses", "One row per analysis of the corpus: the sample that it last used"),
    "evaluations": View(
        "One row per figure, from the latest evaluation of each task, data set and summary or flip method. An "
        "earlier evaluation of a method is also shown if it had more articles than all later ones",
        f"""WITH latest AS (
               SELECT *, max(n) OVER own AS size, max(commit_order) OVER own AS place
               FROM (SELECT *, if(task IN {BY_METHOD}, method, '') AS subject FROM stored_evaluations e
                     ANTI JOIN analyses a ON a.analysis = e.task AND a.sample_id <> e.sample_id
                     QUALIFY run_id = arg_max(run_id, commit_order)
                             OVER (PARTITION BY task, dataset, origin, subject, if(subject = '', '', e.sample_id)))
               WINDOW own AS (PARTITION BY task, dataset, origin, subject, run_id))
           SELECT * EXCLUDE (commit_order, subject, size, place) FROM latest
           QUALIFY coalesce(size > max(size) OVER (PARTITION BY task, dataset, origin, subject ORDER BY place
                                                   RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), true)""",
    ),
    "cases": View(
        "The best and worst summaries of each method's latest evaluation, each next to the baseline's summary",
        """SELECT * EXCLUDE (commit_order) FROM stored_cases
           SEMI JOIN (FROM evaluations WHERE task = 'summarize') USING (dataset, sample_id, method)""",
    ),
    "outlet_counts": View(
        "One row per rating and outlet: how many articles it has",
        """SELECT rating, side, outlet, count(*) AS n, count(*) FILTER (NOT is_excerpt) AS n_full_texts,
                  max(run_id) AS run_id FROM articles GROUP BY ALL""",
    ),
    "rating_counts": View(
        "One row per rating: its outlets and articles (Table 1 of Chen et al.)",
        """SELECT rating, side, count(outlet) AS n_outlets, sum(c.n)::BIGINT AS n,
                  sum(n_full_texts)::BIGINT AS n_full_texts,
                  first(outlet ORDER BY c.n DESC, outlet) FILTER (outlet IS NOT NULL) AS top_outlet,
                  max(c.n) FILTER (outlet IS NOT NULL) AS top_outlet_n, max(run_id) AS run_id
           FROM outlet_counts c GROUP BY ALL""",
    ),
    "headline_agreement": View(
        "One row per side: how the stance model classifies its headlines (section 3.3 of Chen et al.)",
        """SELECT side, max(n) AS n, max(value) FILTER (metric = 'read_as_left') AS read_as_left,
                  max(value) FILTER (metric = 'read_as_center') AS read_as_center,
                  max(value) FILTER (metric = 'read_as_right') AS read_as_right,
                  max(value) FILTER (metric = 'own_to_opposite') AS own_to_opposite,
                  max(ci_low) FILTER (metric = 'own_to_opposite') AS ci_low,
                  max(ci_high) FILTER (metric = 'own_to_opposite') AS ci_high, model_id, run_id
           FROM evaluations WHERE task = 'headline_agreement' AND side <> 'all' GROUP BY ALL""",
    ),
    "word_bias": _analysed(
        "word_bias", "word_bias", "One row per word: how one-sided its use is (Table 3 of Chen et al.)"
    ),
    "topic_terms": _analysed(
        "topic_terms",
        "topics",
        "One row per topic and term: a phrase that one side favours, or a person who is often named",
    ),
    "framing_sentences": _analysed(
        "framing_sentences",
        "topics",
        "One sentence from each side, for the ten events of each topic that were framed most differently",
    ),
    "granularity": View(
        "One row per test set, text length and weighting: how well an SVM tells left from right (Table 4 of "
        "Chen et al.)",
        """SELECT dataset, s.settings ->> 'segment' AS segment,
                  (s.settings ->> 'is_normalised')::BOOLEAN AS is_normalised, s.value AS accuracy, s.ci_low, s.ci_high,
                  m.value AS majority, s.n, s.run_id
           FROM evaluations s JOIN evaluations m USING (task, dataset, settings)
           WHERE task = 'granularity' AND s.method = 'svm' AND m.method = 'majority'""",
    ),
    "outlet_drift": View(
        "One row per outlet, month and stance model: the mean lean of the articles that the model was not "
        "trained on. Excerpts have separate rows",
        _DRIFT,
    ),
    "review_items": _stored(
        "review_items", "One row per article and method in a blind review: which output each item on the sheets is"
    ),
    "reviews": _stored("reviews", "One row per reviewer's answer"),
    "fetches": _stored("fetches", "One row per request"),
    "fetch_rates": View(
        "One row per run and outlet: how many of its articles' pages gave a full text",
        """SELECT outlet, side, count(*) AS tried, count(*) FILTER (outcome = 'ok') AS fetched,
                  mode(nullif(outcome, 'ok')) AS usual_fault, run_id
           FROM fetches WHERE kind = 'article' GROUP BY ALL""",
    ),
    "rejects": _stored("rejects", "One row per rejected input row"),
    "set_aside": _stored(
        "set_aside", "One row per value that was not kept, because it was corrected, in conflict or a site's notice"
    ),
    "runs": _stored("runs", "One row per execution of a flow"),
    "slant_labels": _stored("slant_labels", "One row per article and language model that labelled its slant"),
    "all_stances": _stored("stances", "Stances by every model, current or not"),
    "all_summaries": _stored("summaries", "Every summary, current or not"),
    "all_flips": View(
        "Every machine-written flip, current or not", f"SELECT * EXCLUDE (commit_order){_MARKED} FROM stored_flips"
    ),
    "all_evaluations": _stored("evaluations", "The figures of every evaluation"),
    "event_sides": View(
        "One row per article of an event: the sides next to each other, with stance, summary and machine-written flip",
        f"""SELECT event_id, e.title AS event_title, e.date AS event_date, coalesce(e.topic, a.topic) AS topic, side,
                  outlet, article_id, a.headline, a.url, stance, p_left, p_center, p_right, s.summary, flipped,
                  is_machine_written, m.run_id, slant, stances.reason AS no_stance_reason, is_trained_on,
                  stances.model_id AS stance_model_id, summary_method, flipped_to
           FROM events e JOIN event_articles m USING (event_id) JOIN articles a USING (article_id)
           LEFT JOIN stances USING (article_id)
           LEFT JOIN (SELECT article_id, arg_min(summary, (method <> 'guided', method)) AS summary,
                             arg_min(method, (method <> 'guided', method)) AS summary_method
                      FROM summaries WHERE NOT is_baseline AND summary IS NOT NULL
                      GROUP BY article_id) s USING (article_id)
           LEFT JOIN (SELECT article_id, arg_min(flipped, place) AS flipped, arg_min(to_side, place) AS flipped_to,
                             true AS is_machine_written
                      FROM (SELECT *, (NOT {IS_BY_ENDPOINT}, method <> 'reframe', method, to_side) AS place FROM flips)
                      WHERE NOT is_baseline AND flipped IS NOT NULL
                      GROUP BY article_id) USING (article_id)""",
        is_stored=False,
    ),
    "topic_coverage": View(
        "One row per topic and month: how much each side wrote on it",
        """SELECT coalesce(e.topic, a.topic) AS topic, date_trunc('month', coalesce(a.date, e.date))::DATE AS month,
                  count(DISTINCT event_id) AS n_events, count(DISTINCT article_id) FILTER (side = 'left') AS n_left,
                  count(DISTINCT article_id) FILTER (side = 'center') AS n_center,
                  count(DISTINCT article_id) FILTER (side = 'right') AS n_right, max(a.run_id) AS run_id
           FROM articles a LEFT JOIN event_articles USING (article_id) LEFT JOIN events e USING (event_id) GROUP BY 1,
               2""",
        is_stored=False,
    ),
    "topic_shares": View(
        "One row per topic, month and side with articles in that month: the share of that side's articles "
        "that are on the topic",
        coverage.TOPIC_SHARES,
        is_stored=False,
    ),
    "story_events": View(
        "One row per event that has a dated article: the story that it is part of",
        "SELECT * EXCLUDE (commit_order) FROM stored_story_events SEMI JOIN event_articles USING (event_id)",
    ),
    "story_articles": View("One row per article of a story", coverage.STORY_ARTICLES, is_stored=False),
    "stories": View(
        "One row per story, which is a series of related events over several days", coverage.STORIES, is_stored=False
    ),
    "story_verdicts": View(
        f"One row per story of {coverage.MIN_OUTLETS} or more rated outlets, and side: whether the side ignored it",
        coverage.STORY_VERDICTS,
        is_stored=False,
    ),
    "blindspots": View(
        "One row per story that the collected outlets of the left or the right largely ignored",
        coverage.BLINDSPOTS,
        is_stored=False,
    ),
    "event_framing": View(
        "One row per event with a left and a right article: how far apart their texts' slants are",
        coverage.EVENT_FRAMING,
        is_stored=False,
    ),
    "leaderboard": View(
        "One row per data set, summary method and its settings: the main figures",
        """SELECT dataset, rank() OVER (PARTITION BY dataset, sample_id ORDER BY suc DESC) AS rank, * EXCLUDE (dataset)
           FROM (SELECT dataset, method, max(value) FILTER (metric = 'suc' AND scorer = 'judge') AS suc,
                        max(ci_low) FILTER (metric = 'suc' AND scorer = 'judge') AS ci_low,
                        max(ci_high) FILTER (metric = 'suc' AND scorer = 'judge') AS ci_high,
                        max(n) FILTER (metric = 'suc') AS n,
                        max(value) FILTER (metric = 'suc_gain' AND scorer = 'judge') AS suc_gain,
                        max(value) FILTER (metric = 'dist' AND scorer = 'judge') AS dist,
                        max(value) FILTER (metric = 'suc' AND scorer = 'self-graded') AS suc_self_graded,
                        max(value) FILTER (metric = 'faithfulness') AS faithfulness,
                        max(value) FILTER (metric = 'seconds') AS seconds, model_id, settings, sample_id, run_id
                 FROM evaluations WHERE task = 'summarize' AND side = 'all' GROUP BY ALL)
           WHERE suc IS NOT NULL""",
        is_stored=False,
    ),
    "summary_lineage": View(
        "One row per current summary, with the article, model and run that it came from",
        """SELECT output_id, summary, method, s.model_id, s.settings, verdict AS model_verdict, article_id, outlet,
                  headline, url, date, origin, flow, started_at AS written_at, s.run_id
           FROM summaries s JOIN articles USING (article_id) LEFT JOIN models USING (model_id)
           LEFT JOIN runs r ON r.run_id = s.run_id""",
        is_stored=False,
    ),
    "paired_corpus": View(
        "One row per pair, with both articles whole, and a center article where the event has one",
        """WITH centers AS (
               SELECT event_id, split, arg_min(article_id, (is_excerpt, article_id)) AS center_article_id
               FROM event_articles JOIN articles USING (article_id)
               WHERE side = 'center' AND may_train AND may_input GROUP BY ALL)
           SELECT p.event_id, title AS event_title, e.date AS event_date, p.split, similarity, left_article_id,
                  l.outlet AS left_outlet, l.url AS left_url, left_headline, l.text AS left_text, right_article_id,
                  r.outlet AS right_outlet, r.url AS right_url, right_headline, r.text AS right_text,
                  l.may_train AND r.may_train AS may_train, l.may_input AND r.may_input AS may_input, p.run_id,
                  l.rating AS left_rating, r.rating AS right_rating, l.is_excerpt AS left_is_excerpt,
                  r.is_excerpt AS right_is_excerpt, center_article_id, c.outlet AS center_outlet, c.url AS center_url,
                  c.headline AS center_headline, c.text AS center_text, c.is_excerpt AS center_is_excerpt
           FROM headline_pairs p JOIN events e USING (event_id) JOIN articles l ON l.article_id = left_article_id
           JOIN articles r ON r.article_id = right_article_id
           LEFT JOIN centers ON centers.event_id = p.event_id AND centers.split IS NOT DISTINCT FROM p.split
           LEFT JOIN articles c ON c.article_id = center_article_id""",
        is_stored=False,
    ),
}
