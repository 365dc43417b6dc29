from p3core.summarize import teach
from tasks.common.methods import Methods
from tasks.common.models import current_model
from tasks.common.settings import Settings
from tasks.train.summarizer import train_summarizer
from tests.news import ingest, prose, row
from warehouse.runs import recorded_run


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
