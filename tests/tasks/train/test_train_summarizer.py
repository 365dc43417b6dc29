from p3core.summarize import teach
from tasks.common.methods import Methods
from tasks.common.models import current_model
from tasks.common.settings import Settings
from tasks.train.summarizer import train_summarizer, whole_articles
from tests.news import ingest, prose, row
from warehouse.runs import Run, recorded_run

SPLITS = ("train", "validation", "test")


def article(number):
    """Its reference is its last sentence, which the starter would not choose."""
    parts = [prose((number, place), sentences=1)[:40].strip() + "." for place in range(4)]
    return row(number, text=" ".join(parts), highlights=parts[-1])


def test_the_summariser_learns_from_a_users_references_and_is_kept_without_any(warehouse, monkeypatch):
    monkeypatch.setattr(teach, "FURTHER", teach.FURTHER._replace(epochs=2, learning_rate=1e-2))
    monkeypatch.setattr("tasks.common.models.MIN_HELD_OUT", 10)
    new = article("new")
    for rows, is_learned in (([row("no reference")], False), (list(map(article, range(150))), True)):
        ingest(warehouse, rows, f"{is_learned}.jsonl")
        with recorded_run(warehouse, "train") as run:
            train_summarizer(run, Settings())
        (output,) = Methods(warehouse, Settings(summary_words=15)).summarizer("extractive")([new["text"]])
        assert current_model(warehouse, "summarizer").is_starter != is_learned == (new["highlights"] in output.text)


def test_an_articles_own_reference_teaches_and_a_forbidden_events_summary_does_not(warehouse):
    event = {"event_id": "e", "event_summary": "The editors' summary."}
    ingest(warehouse, [row(1, highlights="Its own.", **event), row(2, **event)])

    def references():
        return {each["summary"] for split in SPLITS for each in whole_articles(warehouse, split)}

    assert references() == {"Its own.", "The editors' summary."}
    (stored,) = warehouse.rows("SELECT * EXCLUDE (run_id, commit_order) FROM stored_events")
    with Run(warehouse).batch() as batch:
        batch.add("events", [stored | {"may_train": False}])
    assert references() == {"Its own.", None}
