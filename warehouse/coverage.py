"""The SQL of the views that compare the sides: shares of output, stories, blindspots and framing.

They stay views in the snapshot, so they use only what DuckDB 1.2 can read from it: CASE, and neither `if` nor lambdas.
"""

MIN_OUTLETS, MIN_OPPOSITE_OUTLETS = 5, 3  # of a story that gets a verdict, and of the side that did cover a blindspot
MARGIN_DAYS = 3  # a story's period is its own days, and so many before and after
MIN_COLLECTED = 5  # other articles of a side in that period
MAX_P = 0.025  # for each of the two sides, so 0.05 for a story
MAX_RATIO = 0.25  # of the side's share of output to the opposite side's
FRAMED_EVENTS, MIN_GAP = 10, 0.5  # a subject's events that get sentences, and the least gap in slant that is listed


def wilson(hits: str, n: str) -> str:
    """The columns `share`, `ci_low` and `ci_high`. They are null where `n` is 0."""
    total = f"nullif({n}, 0)"
    centre, half = f"({hits} + 1.9207)", f"1.96 * sqrt({hits} * ({n} - {hits}) / {total} + 0.9604)"
    return f"""{hits} / {total} AS share,
               CASE WHEN share = 0 THEN 0 ELSE ({centre} - {half}) / ({n} + 3.8415) END AS ci_low,
               CASE WHEN share = 1 THEN 1 ELSE ({centre} + {half}) / ({n} + 3.8415) END AS ci_high"""


def _log_choices(n: str, k: str) -> str:
    return f"(lgamma({n} + 1) - lgamma({k} + 1) - lgamma({n} - ({k}) + 1))"


TOPIC_SHARES = f"""
    WITH counts AS (SELECT topic, date_trunc('month', date)::DATE AS month, side, count(*) AS n, max(run_id) AS run_id
                    FROM articles WHERE side IS NOT NULL AND date IS NOT NULL GROUP BY ALL),
    output AS (SELECT month, side, sum(n)::BIGINT AS n_output, max(run_id) AS run_id FROM counts GROUP BY ALL)
    SELECT topic, month, side, n, n_output, {wilson("n", "n_output")}, run_id
    FROM (SELECT topic, month, side, coalesce(n, 0) AS n, n_output, o.run_id
          FROM (SELECT DISTINCT topic FROM counts WHERE topic IS NOT NULL) CROSS JOIN output o
          LEFT JOIN counts USING (topic, month, side))"""

STORY_ARTICLES = """
    SELECT story_id, article_id, min(event_id) AS event_id, side, outlet, date, topic, headline, url,
           max(s.run_id) AS run_id
    FROM story_events s JOIN event_articles USING (event_id) JOIN articles USING (article_id) GROUP BY ALL"""

STORIES = """
    WITH members AS MATERIALIZED (FROM story_articles),
    sized AS (
        SELECT story_id, event_id, title, n, sum(n) OVER (PARTITION BY story_id, date) AS n_that_day
        FROM (SELECT story_id, event_id, count(*) AS n FROM members GROUP BY ALL) JOIN events USING (event_id)),
    largest AS (
        SELECT story_id, arg_min(title, (title IS NULL, -n_that_day, -n, event_id)) AS title
        FROM sized GROUP BY story_id),
    commonest AS (
        SELECT story_id, arg_min(topic, (-n, topic)) AS topic
        FROM (SELECT story_id, topic, count(*) AS n FROM members GROUP BY ALL) GROUP BY story_id),
    counts AS (
        SELECT story_id, min(date) AS first_date, max(date) AS last_date, count(DISTINCT event_id) AS n_events,
               count(*) AS n, count(DISTINCT outlet) AS n_outlets, count(*) FILTER (side = 'left') AS n_left,
               count(*) FILTER (side = 'center') AS n_center, count(*) FILTER (side = 'right') AS n_right,
               max(run_id) AS run_id
        FROM members GROUP BY story_id)
    FROM largest JOIN commonest USING (story_id) JOIN counts USING (story_id)"""

# Fisher's one-sided test. An outlet's articles of one day are not independent, so a story's `size` counts them once.
_FISHER = f"""(SELECT sum(exp({_log_choices("size", "i")} + {_log_choices("n_other_all", "hits + n_other - i")}
                           - {_log_choices("size + n_other_all", "hits + n_other")}))
               FROM (SELECT unnest(range(greatest(hits + n_other - n_other_all, 0), hits + 1)) AS i))"""

STORY_VERDICTS = f"""
    WITH sides AS (SELECT unnest(['left', 'right']) AS side, unnest(['right', 'left']) AS opposite),
    dated AS (FROM story_articles WHERE side IS NOT NULL AND date IS NOT NULL),
    own AS (
        SELECT story_id, s.side, min(date) AS first_date, max(date) AS last_date, count(*) AS n_all,
               count(DISTINCT outlet || date::TEXT) AS size, count(*) FILTER (a.side = s.side) AS n,
               count(*) FILTER (a.side = opposite) AS n_opposite,
               count(DISTINCT outlet) FILTER (a.side = opposite) AS n_opposite_outlets, max(run_id) AS run_id
        FROM (FROM dated WHERE story_id IN (SELECT story_id FROM dated GROUP BY 1
                                            HAVING count(DISTINCT outlet) >= {MIN_OUTLETS})) a, sides s
        GROUP BY ALL),
    daily AS (
        SELECT date, s.side, count(a.side) AS n_all, count(*) FILTER (a.side = s.side) AS n,
               count(*) FILTER (a.side = opposite) AS n_opposite,
               count(*) FILTER (a.side IS NOT NULL AND is_ungrouped) AS n_ungrouped
        FROM (SELECT date, side, article_id NOT IN (SELECT article_id FROM event_articles
                                                    SEMI JOIN story_events USING (event_id)) AS is_ungrouped
              FROM articles) a, sides s
        GROUP BY ALL),
    period AS (
        SELECT story_id, o.side, sum(d.n)::BIGINT AS n_output, sum(d.n_opposite)::BIGINT AS n_opposite_output,
               sum(d.n_all)::BIGINT AS n_all_output, sum(n_ungrouped) AS n_ungrouped,
               -- The side's articles that an even rate would put on the story's own days, and those that are there.
               sum(d.n) / sum(d.n_all) * sum(d.n_all) FILTER (date BETWEEN first_date AND last_date) AS n_due,
               sum(d.n) FILTER (date BETWEEN first_date AND last_date) AS n_meanwhile
        FROM (SELECT *, first_date + unnest(range(-{MARGIN_DAYS}, last_date - first_date + {MARGIN_DAYS + 1}))::INT
                        AS date FROM own) o JOIN daily d USING (side, date) GROUP BY ALL),
    compared AS (
        SELECT *, ceil(n * size / n_all)::BIGINT AS hits, n_output - n AS n_other, n_all_output - n_all AS n_other_all,
               n / nullif(n_output, 0) AS share, n_opposite / nullif(n_opposite_output, 0) AS opposite_share,
               CASE WHEN n_ungrouped > 0 THEN 'articles of these days are not grouped'
                    WHEN n_output < {MIN_COLLECTED} OR n_meanwhile < n_due / 4 THEN 'the side was not collected'
                    WHEN n_opposite_output < {MIN_COLLECTED} THEN 'the opposite side was not collected'
               END AS no_verdict_reason
        FROM own JOIN period USING (story_id, side))
    SELECT story_id, side, n, n_output, share, n_opposite, n_opposite_outlets, n_opposite_output, opposite_share,
           p_value, CASE WHEN p_value IS NOT NULL THEN p_value <= {MAX_P} AND share <= {MAX_RATIO} * opposite_share
                         AND n_opposite_outlets >= {MIN_OPPOSITE_OUTLETS} END AS is_blindspot,
           no_verdict_reason, run_id
    FROM (SELECT *, CASE WHEN no_verdict_reason IS NULL THEN round({_FISHER}, 10) END AS p_value FROM compared)"""

BLINDSPOTS = """
    SELECT story_id, side AS missed_by, title, topic, first_date, last_date, n_outlets, n_left, n_center, n_right,
           n_output, share, opposite_share, p_value, v.run_id
    FROM story_verdicts v JOIN stories USING (story_id) WHERE is_blindspot"""

EVENT_FRAMING = """
    WITH sides AS (
        SELECT event_id, count(*) FILTER (side = 'left') AS n_left, count(*) FILTER (side = 'right') AS n_right,
               avg(slant::DECIMAL(9, 6)) FILTER (side = 'left') AS left_slant,  -- exact, whatever the rows' order
               avg(slant::DECIMAL(9, 6)) FILTER (side = 'right') AS right_slant,
               arg_min(article_id, (slant, article_id)) FILTER (side = 'left') AS left_article_id,
               arg_max(article_id, (slant, article_id)) FILTER (side = 'right') AS right_article_id,
               bool_or(is_trained_on) AS is_trained_on, max(s.run_id) AS run_id
        FROM event_articles JOIN articles USING (article_id) JOIN stances s USING (article_id)
        WHERE slant IS NOT NULL AND side IN ('left', 'right') AND may_input
        GROUP BY event_id HAVING n_left > 0 AND n_right > 0)
    SELECT event_id, title AS event_title, date AS event_date, topic, right_slant - left_slant AS gap,
           s.* EXCLUDE (event_id)
    FROM sides s JOIN events USING (event_id)"""
