"""Which model reads which article, and teaching one from a user's labels."""

import json
import logging

import pytest

from p3core.errors import InputError
from p3core.inference.language_model import LanguageModelSettings
from p3core.stance import lessons, teach
from tasks.common.models import current_model
from tasks.common.settings import Settings
from tasks.score.stances import score_stances
from tasks.train.slant import Material
from tasks.train.slant_labels import file_labels, label_articles, stored_labels
from tasks.train.stance import train_stance
from tests.models import knowing_encoder
from tests.news import corpus, ingest, prose, row, write_jsonl
from warehouse.runs import recorded_run

LABELS = {"left": -2, "center": 0, "right": 2}


def score(warehouse, limit):
    with recorded_run(warehouse, "test") as run:
        score_stances(run, Settings(stance_limit=limit))
    sql = "SELECT role FROM stances JOIN models USING (model_id) JOIN articles USING (article_id) ORDER BY date"
    return [each["role"] for each in warehouse.rows(sql)]


def test_the_full_model_reads_the_newest_articles_and_the_small_one_a_backlog(warehouse, caplog):
    ingest(warehouse, [row(day, date=f"2024-03-{day}") for day in range(11, 16)])
    with caplog.at_level(logging.INFO):
        assert score(warehouse, 2) == ["small"] * 3 + ["stance"] * 2
    assert "backlog of 3 articles with the small stance model" in caplog.text
    ingest(warehouse, [row(1, date="2024-03-01")])  # a few old ones are no backlog
    assert score(warehouse, 2) == ["stance"] + ["small"] * 3 + ["stance"] * 2
    assert score(warehouse, 4) == ["stance", "small"] + ["stance"] * 4
    assert warehouse.rows("SELECT DISTINCT stance, reason FROM stances") == [
        {"stance": None, "reason": "not in English"}
    ]


@pytest.fixture
def labels(tmp_path, monkeypatch):
    """A file of nonsense with labels, which the models are made to take for English. No written lesson joins it."""
    monkeypatch.setattr("p3core.stance.reading._why_unreadable", lambda text: None)
    monkeypatch.setattr(lessons, "written_split", lambda is_held_out: [])
    rows = [{"Text": prose((n, side), side, 3).lower(), "Slant": LABELS[side]} for n in range(400) for side in LABELS]
    return str(write_jsonl(tmp_path / "labels.jsonl", rows))


def test_the_bags_of_words_learn_a_users_labels_and_take_over(warehouse, labels):
    ingest(warehouse, corpus(3))
    with recorded_run(warehouse, "train") as run:
        train_stance(run, Settings(limit=0), ["small", "guide", "judge"], labels=labels)
        score_stances(run, Settings(stance_limit=0))
    small, guide, judge = (current_model(warehouse, role) for role in ("small", "guide", "judge"))
    assert min(each.card.figures["validation_accuracy"]["value"] for each in (small, guide, judge)) > 0.9
    assert guide.fingerprints().size and not set(guide.fingerprints()) & set(judge.fingerprints())
    assert len(warehouse.rows("FROM stances JOIN articles USING (article_id) WHERE stance = side")) == 9


@pytest.mark.usefixtures("own_cache")
def test_encoders_as_guide_and_judge_go_on_after_their_time_and_share_no_text(warehouse, labels, tmp_path, monkeypatch):
    base = knowing_encoder(tmp_path / "base")
    monkeypatch.setattr(teach, "AFRESH", teach.AFRESH._replace(batch_size=4, accumulation=1, learning_rate=4e-3))
    ingest(warehouse, corpus(3))
    for roles, minutes in ((["guide"], 0), (["guide", "judge"], None)):
        with recorded_run(warehouse, "train") as run:
            train_stance(run, Settings(), roles, base, minutes, labels)
    guide, judge = (current_model(warehouse, role) for role in ("guide", "judge"))
    assert guide.card.settings["kind"] == judge.card.settings["kind"] == "encoder" and "-at-" not in guide.model_id
    assert guide.fingerprints().size and not set(guide.fingerprints()) & set(judge.fingerprints())
    assert not list((warehouse.folder / "checkpoints").iterdir())


def test_the_guide_and_the_judge_get_different_written_lessons():
    guide, judge = ({each.text for each in Material(role, [], []).labelled(0)} for role in ("guide", "judge"))
    assert min(len(guide), len(judge)) > 1000 and not guide & judge


@pytest.mark.parametrize(("line", "message"), [("Cut taxes,4", "row 3: slant '4' is not"), (",2", "row 3: no text")])
def test_a_wrong_label_is_refused_by_its_row(tmp_path, line, message):
    (tmp_path / "labels.csv").write_text(f"text,slant\nRaise taxes,-2\n{line}\n")
    with pytest.raises(InputError, match=message):
        file_labels(str(tmp_path / "labels.csv"))


def test_the_language_model_labels_each_article_once_and_never_a_test_article(warehouse, site):
    url = site.serve("/v1/chat/completions", json.dumps({"choices": [{"message": {"content": "-2."}}]}))
    ingest(warehouse, corpus(30))
    for _ in range(2):
        with recorded_run(warehouse, "train") as run:
            label_articles(run, Settings(limit=8, language_model=LanguageModelSettings("labeller", url)))
    found = sorted((each["split"], each["label"]) for each in stored_labels(warehouse))
    assert found == [("train", "-2")] * 8 + [("validation", "-2")] * 2
    assert len(warehouse.rows("SELECT DISTINCT run_id FROM slant_labels")) == 1
