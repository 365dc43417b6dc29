"""What each column means: the comments in the snapshot, and docs/dictionary.md (`python -m warehouse.dictionary`)."""

import tempfile

from duckdb import DuckDBPyConnection

from warehouse.schema import TABLES
from warehouse.store import Warehouse
from warehouse.views import VIEWS

# Columns that views derive. The others are described where they are stored.
_DERIVED = {
    "rating": "The rating that the dump or page gave the article, or else its outlet's rating",
    "side": "left, center or right, from the rating. Null where the outlet is mixed or unrated",
    "split": "train, validation or test. Null for a pair whose articles are in different splits",
    "left_article_id": "The left article",
    "right_article_id": "The right article",
    "left_headline": "The left article's headline",
    "right_headline": "The right article's headline",
    "similarity": "The Jaccard similarity of the two headlines' words of three letters or more",
    "is_current": "Whether it is the model in use for its role",
    "tried": "The number of article pages requested",
    "fetched": "How many of those gave a full text",
    "usual_fault": "The most common outcome of the failed requests",
    "n": "The number of articles",
    "n_full_texts": "The number of articles that are not excerpts",
    "n_outlets": "The number of outlets that have articles with the rating",
    "top_outlet": "The outlet with the most articles",
    "top_outlet_n": "That outlet's number of articles",
    "ci_low": "The low end of the previous column's 95% interval",
    "ci_high": "The high end of that interval",
    "read_as_left": "The share of the headlines whose stance is left",
    "read_as_center": "The share whose stance is center",
    "read_as_right": "The share whose stance is right",
    "own_to_opposite": "Headlines classified as their own side, divided by those classified as the opposite side. "
    "Null if there are none of those",
    "dataset": "'seen outlets', or 'unseen outlets' for publishers that were left out of training",
    "segment": "What is classified: an article, a paragraph (a run of ten sentences) or a sentence",
    "is_normalised": "Whether each side's ten commonest publishers weigh the same, in training and in test",
    "accuracy": "The share of test segments that the classifier puts on their article's side",
    "majority": "The accuracy of always predicting the side with more test segments",
    "month": "The first day of the month of publication",
    "is_excerpt": "Whether the row covers excerpts, which are compared only with each other",
    "lean": "The mean of p_right - p_left, from -1 (left) to 1 (right)",
    "n_other": "The number of the outlet's articles in its other months",
    "shift": "The month's lean minus that of the outlet's other months. Null if there are no others",
    "shift_low": "The low end of the shift's 95% interval",
    "shift_high": "The high end of the shift's 95% interval",
    "is_shifted": "Whether that interval excludes 0, which happens by chance in up to about one month in twenty",
    "output_id": "The summary or flip",
    "article_id": "The article",
    "method": "The summary or flip method",
    "summary": "The machine-written summary",
    "trust": "low if a sentence fails a check. high if the summary keeps the stance, every sentence has a support "
    "of at least 0.8, and the article is not an excerpt. Otherwise medium. It is a hint, not a proof",
    "keeps_stance": "Whether the judge gives the summary the same stance as its article",
    "least_support": "The lowest support of any of its sentences, from summary_sentences",
    "n_sentences": "The number of sentences in the summary",
    "n_copied": "How many of them are copied from the article",
    "fault": "What is wrong with its first faulty sentence",
    "is_fallback": "Whether the method fell back on the article's own sentences",
    "is_of_excerpt": "Whether the summary was made from an excerpt",
    "is_machine_written": "Always true: no outlet published the flipped headline",
    "no_stance_reason": "Why the text has no side: no text, not in English, or not about politics",
    "stance_model_id": "The model that predicted the stance",
    "summary_method": "The method that wrote the summary",
    "flipped_to": "The side whose framing the flip imitates",
    "event_title": "The event's title",
    "event_date": "The event's day",
    "topic": "The event's topic, or else the article's",
    "source_topic": "The topic that the source gave",
    "story_id": "The story, by the id of its earliest event",
    "title": "The story's title: that of the largest event on its busiest day",
    "first_date": "The day of the story's first article",
    "last_date": "The day of the story's last article",
    "n_output": "The number of the side's articles in that month, on any topic",
    "share": "The side's articles on the subject, as a share of n_output",
    "n_opposite": "The number of the opposite side's articles on the story",
    "n_opposite_outlets": "The number of outlets that those articles are from",
    "n_opposite_output": "The number of the opposite side's articles in the same period, on any subject",
    "opposite_share": "n_opposite as a share of n_opposite_output",
    "p_value": "Fisher's one-sided p-value: the probability of so few articles if the side covered the story as the "
    "others did. Null if there is no verdict",
    "is_blindspot": "Whether the side largely ignored the story. Null if there is no verdict",
    "no_verdict_reason": "Why there is no verdict: a side was not collected, or articles are not grouped",
    "missed_by": "The side that largely ignored the story",
    "gap": "right_slant minus left_slant",
    "left_slant": "The mean slant of the left's articles",
    "right_slant": "The mean slant of the right's articles",
    "n_events": "The number of events that the articles are in",
    "n_left": "The number of articles from left outlets",
    "n_center": "The number of articles from center outlets",
    "n_right": "The number of articles from right outlets",
    "left_outlet": "The left article's outlet",
    "right_outlet": "The right article's outlet",
    "left_text": "The left article's text, which may be an excerpt",
    "right_text": "The right article's text, which may be an excerpt",
    "left_url": "The left article's address",
    "right_url": "The right article's address",
    "left_rating": "The left article's rating: left or lean left",
    "right_rating": "The right article's rating: right or lean right",
    "left_is_excerpt": "Whether left_text is only the article's opening, or missing",
    "right_is_excerpt": "Whether right_text is only the article's opening, or missing",
    "center_article_id": "A center article from the same event and split, if models may use it. Full texts come first",
    "center_outlet": "The center article's outlet",
    "center_url": "The center article's address",
    "center_headline": "The center article's headline",
    "center_text": "The center article's text, which may be an excerpt",
    "center_is_excerpt": "Whether center_text is only the article's opening, or missing",
    "rank": "The method's rank by suc, among the methods measured on the same sample",
    "suc": "The share of summaries that have their article's stance, according to the judge",
    "suc_gain": "suc minus that of the baseline method plain, on the same articles",
    "suc_self_graded": "suc according to the guide, which also steers summaries. Do not rank methods by it",
    "dist": "The mean distance between the summary's and the article's stance, with left -1, center 0 and right 1",
    "faithfulness": "The mean probability that the article entails a summary's sentence",
    "seconds": "The time that a summary took",
    "flow": "The command or scheduled flow that wrote it",
    "written_at": "When that run started, in UTC",
    "model_verdict": "Why the model was put in use, if it is stored in the warehouse",
    "model_id": "The model behind the row",
    "outlet": "The publisher's canonical name",
    "event_id": "The event",
    "run_id": "The run that wrote the row",
}

# Where a view takes a column over from a table, its description is the first of these tables'.
_TAKEN_FROM = ("articles", "stances", "flips", "summaries", "evaluations")
_OWN = {
    ("leaderboard", "dataset"): "The split or dump that the evaluated articles came from",
    ("articles", "topic"): "Its topic, from p3's list. Until a run has classified the article, this is source_topic",
    **{(view, "topic"): "The article's topic" for view in ("topic_shares", "story_articles")},
    **{(view, "topic"): "The commonest topic of the story's articles" for view in ("stories", "blindspots")},
    **{(view, "n_outlets"): "The number of outlets that covered the story" for view in ("stories", "blindspots")},
    ("topic_shares", "n"): "The number of the side's articles on the topic in that month",
    ("story_verdicts", "n"): "The number of the side's articles on the story",
    **{
        (
            view,
            "n_output",
        ): "The number of the side's articles on any subject, from three days before the story to three days after it"
        for view in ("story_verdicts", "blindspots")
    },
    ("event_framing", "left_article_id"): "The left article whose slant is furthest left",
    ("event_framing", "right_article_id"): "The right article whose slant is furthest right",
    ("event_framing", "is_trained_on"): "Whether the stance model was trained on one of the articles",
    ("events", "topic"): "The commonest topic of its articles",
}


def column_doc(view: str, column: str) -> str:
    def described(table: str) -> str | None:
        return (
            next((each.doc for each in TABLES[table].columns if each.name == column), None) if table in TABLES else None
        )

    own = _OWN.get((view, column)) or described(view.removeprefix("all_")) or _DERIVED.get(column)
    return own or next(filter(None, map(described, _TAKEN_FROM)))


def columns_table(connection: DuckDBPyConnection, view: str) -> str:
    """In Markdown."""
    columns = connection.execute(f"DESCRIBE {view}").fetchall()
    rows = (f"| `{column}` | {kind} | {column_doc(view, column)} |" for column, kind, *_ in columns)
    return "\n".join(["| Column | Type | Means |", "|---|---|---|", *rows])


def dictionary() -> str:
    lines = ["# Data dictionary", "", "Written by `python -m warehouse.dictionary`, from the comments in `p3.duckdb`."]
    with tempfile.TemporaryDirectory() as empty, Warehouse(empty).connect() as connection:
        for name, view in sorted(VIEWS.items()):
            lines += ["", f"## {name}", "", f"{view.doc}."]
            if name.removeprefix("all_") != name:
                lines[-1] += f" See `{name.removeprefix('all_')}`."
                continue
            lines += ["", columns_table(connection, name)]
    return "\n".join(lines)


if __name__ == "__main__":
    print(dictionary())
