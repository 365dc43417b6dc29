"""What each column means: the comments in the snapshot, and docs/dictionary.md (`python -m warehouse.dictionary`)."""

import tempfile

from duckdb import DuckDBPyConnection

from warehouse.schema import TABLES
from warehouse.store import Warehouse
from warehouse.views import VIEWS

# Columns that views derive. The others are described where they are stored.
_DERIVED = {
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
    "output_id": "The output",
    "article_id": "The article",
    "method": "The named way in which the output was made",
    "summary": "The machine-written summary",
    "trust": "low: a sentence fails a gate. high: the judge reads the article's stance in it, every sentence has a "
    "support of 0.8, and the whole article was read. Else medium. A prompt to check, not a proof",
    "keeps_stance": "Whether the judge reads the same stance in the summary as in its article",
    "least_support": "The support of its weakest sentence",
    "n_sentences": "Its sentences",
    "n_copied": "Those that are the article's own",
    "fault": "What is wrong with its first faulty sentence",
    "is_fallback": "Whether the article's own sentences stand in for the method's",
    "is_of_excerpt": "Whether only the article's opening was there to summarise",
    "is_machine_written": "Always true: no outlet published the flipped headline",
    "no_stance_reason": "Why the text has no side: no text, not in English, or not about politics",
    "stance_model_id": "The model that read its stance",
    "summary_method": "The method that wrote the summary",
    "flipped_to": "The side whose framing the flip imitates",
    "event_title": "The event's title",
    "event_date": "The event's day",
    "topic": "The event's topic, else the article's",
    "source_topic": "The topic that the source gave",
    "story_id": "The story, by the id of its earliest event",
    "title": "The story's title: that of the largest event on its busiest day",
    "first_date": "The day of the story's first article",
    "last_date": "The day of its last",
    "n_output": "All the side's articles in that month",
    "share": "The side's articles on the subject, as a share of n_output",
    "n_opposite": "The opposite side's articles on the story",
    "n_opposite_outlets": "The outlets that they are from",
    "n_opposite_output": "All the opposite side's articles in the period",
    "opposite_share": "The share of its output that the opposite side gave the story",
    "p_value": "The chance of so little from the side, were it to cover the story like the rest. Null with no verdict",
    "is_blindspot": "Whether the side passed the story over. Null where there is no verdict",
    "no_verdict_reason": "Why there is no verdict: a side was not collected, or articles are not grouped",
    "missed_by": "The side that passed the story over",
    "gap": "right_slant less left_slant",
    "left_slant": "The mean slant of the left's articles",
    "right_slant": "The mean slant of the right's articles",
    "n_events": "The events that they are in",
    "n_left": "The articles of left outlets",
    "n_center": "The articles of center outlets",
    "n_right": "The articles of right outlets",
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
    "center_article_id": "A center article of the event and split that models may use. A full text is preferred",
    "center_outlet": "The center article's outlet",
    "center_url": "The center article's address",
    "center_headline": "The center article's headline",
    "center_text": "The center article's text, which may be an excerpt",
    "center_is_excerpt": "Whether center_text is only the article's opening, or missing",
    "rank": "Its place by the judge's SUC among the methods measured on the same sample",
    "suc": "The share of its summaries that the judge labels as it labels their article",
    "suc_gain": "That less plain's, on the same articles",
    "suc_self_graded": "The same share by the guide. It never ranks methods",
    "dist": "The mean distance between the judge's two labels, on -1, 0, 1",
    "faithfulness": "The checker's mean support for its sentences",
    "seconds": "The time that a summary took",
    "flow": "What the run that wrote it was",
    "written_at": "When that run started, in UTC",
    "model_verdict": "Why the model was put in use, where it is one of the warehouse's",
    "model_id": "The model behind the row",
    "outlet": "The publisher's canonical name",
    "event_id": "The event",
    "run_id": "The run that wrote the row",
}

# Where a view takes a column over from a table, its description is the first of these tables'.
_TAKEN_FROM = ("articles", "stances", "flips", "summaries", "evaluations")
_OWN = {
    ("leaderboard", "dataset"): "Where the articles measured are from: a split, or a dump",
    ("articles", "topic"): "Its topic, from p3's list. Until a run has read the article, source_topic stands in",
    **{(view, "topic"): "The article's topic" for view in ("topic_shares", "story_articles")},
    **{(view, "topic"): "The commonest topic of the story's articles" for view in ("stories", "blindspots")},
    **{(view, "n_outlets"): "The outlets that covered the story" for view in ("stories", "blindspots")},
    ("topic_shares", "n"): "The side's articles on the topic in that month",
    ("story_verdicts", "n"): "The side's articles on the story",
    **{
        (view, "n_output"): "All the side's articles from three days before the story to three days after it"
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
