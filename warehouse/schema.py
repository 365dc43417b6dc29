"""The stored tables. Each has a key, and of the rows that share one, the last committed is current."""

from dataclasses import dataclass
from typing import NamedTuple

FORMAT_VERSION = 2


class Column(NamedTuple):
    name: str
    doc: str
    type: str = "VARCHAR"


@dataclass(frozen=True)
class Table:
    name: str
    key: tuple[str, ...]
    own_columns: tuple[Column, ...]

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.own_columns, Column("run_id", "The run that wrote the row"))


def _table(name: str, key: str, *columns: Column) -> tuple[str, Table]:
    return name, Table(name, tuple(key.split()), columns)


_ARTICLE = Column("article_id", "The article")
_EVENT = Column("event_id", "The event")
_OUTLET = Column("outlet", "The publisher's canonical name")
_OUTPUT = Column("output_id", "A hash of the output's article, input text, method, model and settings")
_METHOD = Column("method", "The summary or flip method")
_MODEL = Column("model_id", "The model used: an id in models, or a checkpoint's name. Null if the method needs none")
_SETTINGS = Column("settings", "The settings used, as JSON")
_INPUT = Column("input_hash", "A hash of the text that the model was given")
_REASON = Column("reason", "Why the output is null or a fallback")
_DATASET = Column("dataset", "The split or dump that the evaluated articles came from")
_METRIC = Column("metric", "What was measured")
_SCORER = Column("scorer", "What gave the score, such as judge, self-graded, checker, gates or a reference's source")
_SCORER_MODEL = Column("scorer_model_id", "The model behind the scorer")
_SIGNALS = (
    Column("may_train", "False where the site signals ai-train=no: no model trains on the text", "BOOLEAN"),
    Column("may_input", "False where the site signals ai-input=no: no model reads the text", "BOOLEAN"),
)
_INTERVAL = (
    Column("ci_low", "The low end of its 95% interval", "DOUBLE"),
    Column("ci_high", "The high end of its 95% interval", "DOUBLE"),
)
_SAMPLE = Column("sample_id", "A hash of the analysis's input. Only results with the latest hash are current")
_URL = Column("url", "The address that was asked for")
_FINAL_URL = Column("final_url", "The address after redirects")
_KIND = Column("kind", "What was asked for: list, story, link, ratings, feed, feed_page or article")

TABLES = dict(
    [
        _table(
            "outlets",
            "outlet tier",
            _OUTLET,
            Column("tier", "The rating's source. In order of precedence: settings, table, package or dump"),
            Column("rating", "left, lean left, center, lean right, right or none; null where no source says"),
            Column("domain", "The outlet's web domain"),
            Column("rating_source", "Who gave the rating"),
        ),
        _table(
            "events",
            "event_id",
            _EVENT,
            Column("title", "The event's title; for a grouped event, its most central headline"),
            Column("summary", "The editors' summary, where the source has one"),
            Column("topic", "The event's topic"),
            Column("date", "The event's day", "DATE"),
            Column("url", "The page that describes the event"),
            Column("origin", "The file or page that named the event, or 'grouping'"),
            *_SIGNALS,
        ),
        _table(
            "articles",
            "article_id",
            _ARTICLE,
            _OUTLET,
            Column("label", "The rating that the dump or page gave this article. It overrides the outlet's"),
            Column("url", "The article's address, without tracking parameters"),
            Column("headline", "The headline"),
            Column("text", "The body, or an excerpt of it"),
            Column("is_excerpt", "Whether text is only the article's opening, or missing", "BOOLEAN"),
            Column("date", "The day of publication; null where the source has none or an impossible one", "DATE"),
            Column("authors", "The byline"),
            Column("topic", "The topic that the source gave"),
            *_SIGNALS,
            Column("origin", "The file or page that the text came from"),
            Column("text_hash", "A hash of text"),
            Column("headline_hash", "A hash of headline"),
            Column("fingerprints", "Hashes for finding near-duplicates", "UBIGINT[]"),
        ),
        _table(
            "aliases",
            "alias target_id",
            Column("alias", "A hash of a URL, a text, a row of a dump or a source's name for an event", "UBIGINT"),
            Column("target_id", "An article or event that has this alias"),
        ),
        _table("splits", "article_id", _ARTICLE, Column("split", "train, validation or test. Written once")),
        _table(
            "event_articles",
            "event_id article_id",
            _EVENT,
            _ARTICLE,
            Column("is_withdrawn", "True once a correction has taken the article out of the event", "BOOLEAN"),
        ),
        _table("story_events", "event_id", _EVENT, Column("story_id", "The story, by the id of its earliest event")),
        _table(
            "article_topics",
            "article_id",
            _ARTICLE,
            Column("topic", "The article's topic, from p3's list"),
            Column("model_id", "The topic model"),
            Column("input_hash", "A hash of the headline, text and source topic that were classified"),
        ),
        _table(
            "reference_summaries",
            "article_id source",
            _ARTICLE,
            Column("source", "Who or what wrote the summary"),
            Column("summary", "The summary"),
        ),
        _table(
            "stances",
            "article_id model_id",
            _ARTICLE,
            _MODEL,
            Column("stance", "The likeliest of left, center and right. Null where the text has no side"),
            Column("p_left", "The probability of left", "DOUBLE"),
            Column("p_center", "The probability of center", "DOUBLE"),
            Column("p_right", "The probability of right", "DOUBLE"),
            Column("is_trained_on", "Whether the model was trained on the article or a near-duplicate", "BOOLEAN"),
            _INPUT,
            Column(
                "slant",
                "From -3 (openly left) to 3 (openly right). Null if the model was trained only on ratings",
                "DOUBLE",
            ),
            Column("p_political", "The probability that the text is about politics at all", "DOUBLE"),
            Column("reason", "Why the text has no side: no text, not in English, or not about politics"),
        ),
        _table(
            "slant_labels",
            "article_id labeller",
            _ARTICLE,
            Column("labeller", "The language model that labelled the article's opening"),
            Column("label", "The slant, a whole number from -3 to 3, or x where the text is not about politics"),
            _INPUT,
        ),
        _table(
            "summaries",
            "output_id",
            _OUTPUT,
            _ARTICLE,
            _METHOD,
            _MODEL,
            Column("summary", "The machine-written summary; null where none could be made"),
            Column("is_fallback", "Whether the method fell back on the article's own sentences", "BOOLEAN"),
            _REASON,
            Column(
                "is_baseline", "Whether the method is a baseline for comparison, whose output is not checked", "BOOLEAN"
            ),
            _SETTINGS,
            _INPUT,
        ),
        _table(
            "summary_sentences",
            "output_id position",
            _OUTPUT,
            Column("position", "The sentence's place in its summary, from 1", "BIGINT"),
            Column("sentence", "The sentence"),
            Column("sources", "The article's sentences that support it best", "VARCHAR[]"),
            Column(
                "support",
                "The probability that the sources entail the sentence. It is 1 for a copied sentence",
                "DOUBLE",
            ),
            Column("fault", "The first check that the sentence fails. Null if it passes them all"),
        ),
        _table(
            "timings",
            "output_id",
            _OUTPUT,
            Column("seconds", "The output's share of its batch's time, including loading the model", "DOUBLE"),
        ),
        _table(
            "cases",
            "dataset sample_id method kind rank",
            _DATASET,
            Column("sample_id", "The sample, as in evaluations"),
            _METHOD,
            Column("kind", "best or worst"),
            Column("rank", "1 for the very best or worst", "BIGINT"),
            _OUTPUT,
            _ARTICLE,
            Column("headline", "The article's headline"),
            Column("opening", "The article's first words"),
            Column("article_stance", "The article's stance, according to the judge"),
            Column("summary", "The method's summary"),
            Column("summary_stance", "The summary's stance, according to the judge"),
            Column("plain_summary", "The baseline method plain's summary, if there is one"),
            Column("plain_stance", "The stance of plain_summary, according to the judge"),
            Column(
                "margin",
                "The judge's probability that summary has the article's stance, minus that for plain_summary",
                "DOUBLE",
            ),
        ),
        _table(
            "flips",
            "output_id",
            _OUTPUT,
            _ARTICLE,
            _METHOD,
            _MODEL,
            Column("from_side", "The article's side"),
            Column("to_side", "The side whose framing was asked for"),
            Column("headline", "The outlet's own headline"),
            Column("flipped", "The machine-written headline, which no outlet published; null where none passed"),
            _REASON,
            Column(
                "is_baseline", "Whether the method is a baseline for comparison, whose output is not checked", "BOOLEAN"
            ),
            _SETTINGS,
            _INPUT,
        ),
        _table(
            "scores",
            "output_id metric scorer",
            _OUTPUT,
            _METRIC,
            _SCORER,
            _SCORER_MODEL,
            Column("value", "The score", "DOUBLE"),
        ),
        _table(
            "evaluations",
            "task dataset sample_id method model_id settings side metric scorer scorer_model_id",
            Column("task", "summarize, flip, review, stance, or the name of an analysis"),
            _METHOD,
            _MODEL,
            _SETTINGS,
            _DATASET,
            Column("sample_id", "A hash of which articles were measured: figures that share it can be compared"),
            Column("side", "The articles' side, or 'all'"),
            _METRIC,
            _SCORER,
            _SCORER_MODEL,
            Column("value", "The figure", "DOUBLE"),
            *_INTERVAL,
            Column("n", "The number of articles measured", "BIGINT"),
            Column("n_left_out", "Test articles left out because a model was trained on their text", "BIGINT"),
            Column("origin", "The dump that was measured, by its whole path; null for the warehouse's own articles"),
        ),
        _table(
            "analyses",
            "analysis",
            Column("analysis", "word_bias, headline_agreement, granularity or topics"),
            _SAMPLE,
            Column("n_articles", "The number of articles analysed", "BIGINT"),
        ),
        _table(
            "word_bias",
            "word",
            Column("word", "The word, in lower case"),
            Column("left_count", "How often it occurs in the sampled left articles", "BIGINT"),
            Column("right_count", "How often it occurs in the sampled right articles", "BIGINT"),
            Column(
                "ratio",
                "Its relative frequency on the right divided by that on the left. A count of 0 is taken as 0.5",
                "DOUBLE",
            ),
            *_INTERVAL,
            Column("n_texts", "The number of articles that use it", "BIGINT"),
            Column("n_outlets", "The number of outlets that use it", "BIGINT"),
            Column(
                "top_outlet_share",
                "The largest share of its uses from one outlet. Near 1, the word is house style",
                "DOUBLE",
            ),
            _SAMPLE,
        ),
        _table(
            "topic_terms",
            "topic kind term",
            Column("topic", "The topic whose left and right articles were compared"),
            Column("kind", "phrase or person"),
            Column("side", "The side that uses it more. Null for a person whom both sides name alike"),
            Column("term", "The phrase or name, as it is most often written"),
            Column("z", "The z-score of its weighted log-odds. Above 0, the right uses it more", "DOUBLE"),
            Column("n_left", "The number of sampled left articles that use it", "BIGINT"),
            Column("n_right", "The number of sampled right articles that use it", "BIGINT"),
            Column("left_share", "The share of sampled left articles that use it", "DOUBLE"),
            Column("right_share", "The share of sampled right articles that use it", "DOUBLE"),
            Column(
                "n_outlets", "The number of its side's outlets that use it, or of both sides' if side is null", "BIGINT"
            ),
            Column("example", "A sentence that contains it"),
            Column("article_id", "The article that the example is from"),
            _SAMPLE,
        ),
        _table(
            "framing_sentences",
            "event_id side",
            _EVENT,
            Column("side", "left or right"),
            Column("article_id", "The side's most slanted article on the event"),
            Column("sentence", "That article's sentence that contrasts most with one from the other side"),
            Column("slant", "The sentence's slant from -3 to 3, according to the small stance model", "DOUBLE"),
            _SAMPLE,
        ),
        _table(
            "review_items",
            "dataset article_id method",
            _DATASET,
            _ARTICLE,
            Column("method", "The flip or summary method, or 'pair' for the other side's real headline"),
            _OUTPUT,
            Column("from_side", "The article's side"),
            Column("headline", "The outlet's own headline"),
            Column(
                "shown",
                "The summary or second headline that reviewers saw, which is real only for 'pair'. Null if the method "
                "gave none",
            ),
            Column("sample_id", "A hash of the exported sheets. Only a data set's latest export is counted"),
        ),
        _table(
            "forgotten",
            "name",
            Column("name", "An outlet, or 'alias' and a hash of a URL or a text, that is not to be collected again"),
            Column(
                "reason", "The outlet, or a hash of the URL, that was asked to be forgotten; null once that is undone"
            ),
        ),
        _table(
            "reviews",
            "output_id reviewer question",
            _OUTPUT,
            Column("reviewer", "Who answered"),
            Column("question", "What was asked"),
            Column("answer", "The answer"),
        ),
        _table(
            "fetches",
            "run_id kind url",
            _URL,
            _KIND,
            _OUTLET,
            Column("side", "The side of the article or feed, as known at the time"),
            Column("status", "The HTTP status; null where no answer came or nothing was asked", "BIGINT"),
            Column("outcome", "ok, or the name of what went wrong"),
            Column("detail", "What went wrong, in words"),
            _FINAL_URL,
            Column("should_retry", "Whether the failure may be temporary, so that a later run should retry", "BOOLEAN"),
            Column("fetched_at", "When, in UTC", "TIMESTAMP"),
            Column("etag", "A feed's ETag header, which is sent back so that an unchanged feed is not sent again"),
            Column("last_modified", "A feed's Last-Modified header, which is used in the same way"),
        ),
        _table(
            "pages",
            "kind url",
            _URL,
            _KIND,
            _FINAL_URL,
            Column("content", "The page as it was served", "BLOB"),
            Column("content_type", "Its Content-Type header"),
            *_SIGNALS,
        ),
        _table(
            "rejects",
            "origin position reason",
            Column("origin", "The file or page that the row is in"),
            Column("position", "The row's number in that file or page", "BIGINT"),
            Column("reason", "Why the row was rejected"),
        ),
        _table(
            "set_aside",
            "article_id field value_hash",
            _ARTICLE,
            Column("field", "The value's field, such as text, headline, rating, date or event summary"),
            Column("value", "The value that was not kept"),
            Column("value_hash", "A hash of value"),
            Column(
                "reason",
                "corrected (a later row replaced it), conflict (the stored value was kept instead) or notice (it was "
                "a paywall, cookie or error message)",
            ),
            Column("origin", "The file or page of the row that replaced the value, or else of the row that gave it"),
            Column("position", "That row's number in its file or page", "BIGINT"),
        ),
        _table(
            "runs",
            "run_id",
            Column("flow", "The command or scheduled flow"),
            Column("status", "running, completed, degraded (a source stopped giving news), failed or killed"),
            Column("started_at", "When it started, in UTC", "TIMESTAMP"),
            Column("ended_at", "When it ended, in UTC", "TIMESTAMP"),
            Column("error", "Why it did not complete"),
            Column("flow_run_id", "Prefect's id for the run"),
            Column("inputs_hash", "A hash of its settings and dumps, used to detect that a rerun has nothing to do"),
        ),
        _table(
            "models",
            "model_id",
            Column("model_id", "The model's role and a hash of its data and settings"),
            Column("role", "stance, small, guide, judge, flipper, p3sum, or a flip baseline"),
            Column("is_starter", "Whether it came with the package", "BOOLEAN"),
            Column("n_train", "The number of examples that it was trained on", "BIGINT"),
            _SETTINGS,
            Column("figures", "What it scored on held-out articles, as JSON"),
            Column("verdict", "Why it did or did not replace the previous model"),
        ),
        _table(
            "current_models",
            "role",
            Column("role", "stance, small, guide, judge, flipper, p3sum, or a flip baseline"),
            Column("model_id", "The model in use"),
            Column("earlier", "The models that were in use before it, oldest first", "VARCHAR[]"),
        ),
    ]
)
