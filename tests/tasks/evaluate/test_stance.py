import json

import pytest

from p3core.errors import InputError
from tasks.collect.ingest import Dumps
from tasks.common.settings import Settings
from tasks.evaluate.stance import evaluate_stance, evaluate_stance_on, evaluate_unseen_outlets, evaluate_written_texts
from tests.news import contents, corpus, ingest, prose, row, teach_the_sides, write_jsonl
from warehouse.runs import recorded_run
from warehouse.store import Warehouse


def figures(warehouse, dataset, metric="macro_f1"):
    sql = "FROM evaluations WHERE dataset = ? AND metric = ? AND (settings ->> 'segment') = 'article'"
    return {each["method"]: each for each in warehouse.rows(sql, dataset, metric)}


@pytest.fixture(autouse=True)
def quick_models(monkeypatch):
    """The small model stands in for the full one, and takes the nonsense here for English about politics."""
    monkeypatch.setattr("tasks.evaluate.stance.ROLES", ("small", "guide", "judge"))
    monkeypatch.setattr("p3core.stance.reading._why_unreadable", lambda text: None)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("trained") / "warehouse")
    ingest(warehouse, corpus(200))
    teach_the_sides(warehouse)
    return warehouse


def test_each_role_stands_beside_the_majority_and_neither_a_second_time_nor_a_quick_run_changes_that(trained):
    def evaluate(is_thorough):
        with recorded_run(trained, "evaluate") as run:
            evaluate_stance(run, Settings(limit=5), is_thorough)
        return contents(trained)

    assert evaluate(False) != evaluate(True) == evaluate(True) == evaluate(False)
    for metric in ("macro_f1", "auc", "own_side"):
        assert min(figures(trained, "test", metric)[role]["value"] for role in ("guide", "judge")) > 0.9
    assert figures(trained, "test")["majority"]["value"] == pytest.approx(1 / 6)
    assert figures(trained, "test", "auc")["majority"]["value"] == 0.5
    assert figures(trained, "test", "opposite_side")["guide"]["value"] == 0
    assert figures(trained, "test", "name_swap")["guide"]["value"] == 0


def test_unseen_outlets_are_those_that_taught_the_model_nothing(warehouse):
    known = [row(n, "right", outlet="Fox News", url=None) for n in range(20)]
    ingest(warehouse, [*known, *corpus(10)])
    with recorded_run(warehouse, "evaluate") as run:
        evaluate_unseen_outlets(run, Settings())
    new = warehouse.rows("FROM articles WHERE outlet LIKE '%Herald' AND split <> 'validation'")
    assert {name: each["n"] for name, each in figures(warehouse, "unseen outlets").items()} == dict.fromkeys(
        ("small", "guide", "judge", "majority"), len(new)
    )


def test_the_written_texts_give_a_figure_for_each_side_and_for_what_is_not_politics(warehouse):
    with recorded_run(warehouse, "evaluate") as run:
        evaluate_written_texts(run, Settings())
    found = {(each["metric"], each["side"]): each for each in warehouse.rows("FROM evaluations WHERE method = 'guide'")}
    assert [found["own_side", side]["n"] for side in ("all", "left", "right")] == [200, 100, 100]
    assert (found["no_side", "all"]["n"], found["no_side", "all"]["value"]) == (200, 0)  # it knows only three sides


def test_peoples_labels_are_the_truth_and_training_articles_are_left_out(trained, tmp_path):
    spelt = {"left": "Slightly Liberal", "center": "Moderate", "right": "Conservative"}
    rows = [row(n, side, rating="left", human_stance=spelt[side]) for n in range(900, 920) for side in spelt]
    (seen,) = trained.rows("SELECT text FROM articles WHERE split = 'train' LIMIT 1")
    dump = write_jsonl(tmp_path / "labelled.jsonl", [*rows, seen | {"human_stance": "Liberal"}])
    with recorded_run(trained, "evaluate") as run:
        evaluate_stance_on(run, Settings(), Dumps((str(dump),)))
    found = figures(trained, "labelled.jsonl")
    assert (found["guide"]["scorer"], found["guide"]["n"], found["guide"]["n_left_out"]) == ("people", 60, 1)
    assert found["guide"]["value"] > 0.9 and found["rating"]["value"] == pytest.approx(1 / 6)


def test_labels_in_files_beside_the_articles_are_joined_by_name(trained, tmp_path):
    (folder := tmp_path / "basil").mkdir()
    for side, label in {"left": "liberal", "center": "center", "right": "conservative"}.items():
        article = {"triplet-uuid": "1", "source": "fox", "body-paragraphs": [[prose("basil", side)]]}
        (folder / f"{side}.json").write_text(json.dumps(article))
        (folder / f"{side}_ann.json").write_text(json.dumps({"article-level-annotations": {"relative_stance": label}}))
    with recorded_run(trained, "evaluate") as run:
        evaluate_stance_on(run, Settings(), Dumps((str(folder),)))
    assert figures(trained, "basil")["guide"]["value"] == 1


@pytest.mark.parametrize(("cells", "message"), [({}, "no article with a rating"), ({"human_stance": "x"}, "row 1")])
def test_a_dump_without_usable_labels_is_refused(trained, tmp_path, cells, message):
    dump = write_jsonl(tmp_path / "a.jsonl", [{"text": prose("bare")} | cells])
    with pytest.raises(InputError, match=message), recorded_run(trained, "evaluate") as run:
        evaluate_stance_on(run, Settings(), Dumps((str(dump),)))
