import json

import pytest

from p3core.corpus.publishers import is_test_publisher
from p3core.errors import InputError
from tasks.evaluate.stance import evaluate_stance, evaluate_stance_on, evaluate_unseen_outlets
from tasks.ingest import Dumps
from tasks.settings import Settings
from tasks.train_stance import train_stance
from tests.news import SIDE_WORDS, contents, corpus, ingest, prose, row, write_jsonl
from warehouse.runs import recorded_run
from warehouse.store import Warehouse


def figures(warehouse, dataset, metric="macro_f1"):
    sql = "FROM evaluations WHERE dataset = ? AND metric = ? AND (settings ->> 'segment') = 'article'"
    return {each["method"]: each for each in warehouse.rows(sql, dataset, metric)}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("trained") / "warehouse")
    ingest(warehouse, corpus(200))
    with recorded_run(warehouse, "train") as run:
        train_stance(run, only_missing=True)
    return warehouse


def test_each_role_stands_beside_the_majority_and_a_second_time_changes_nothing(trained):
    def evaluate():
        with recorded_run(trained, "evaluate") as run:
            evaluate_stance(run, Settings())
        return contents(trained)

    assert evaluate() == evaluate()
    found = figures(trained, "test")
    assert min(found[role]["value"] for role in ("stance", "guide", "judge")) > 0.9
    assert found["majority"]["value"] == pytest.approx(1 / 6)
    assert figures(trained, "test", "name_swap")["stance"]["value"] == 0


@pytest.mark.parametrize("is_political", [True, False])
def test_house_style_scores_nothing_on_unseen_outlets(warehouse, is_political):
    names = [f"Paper {letter}{other}" for letter in "ABCDEFGH" for other in "abcdefgh"]
    held, others = ([name for name in names if is_test_publisher(name) == kind][:6] for kind in (True, False))
    rows = []
    for index, name in enumerate([*held, *others]):
        side, style = list(SIDE_WORDS)[index % 3], f"style{name[-2:]}"
        for n in range(60):
            text = prose((name, n), side if is_political else None).replace(".", f" {style}.")
            rows.append(row(f"{index}-{n}", side, outlet=name, url=None, text=text, headline=None))
    ingest(warehouse, rows)
    with recorded_run(warehouse, "evaluate") as run:
        evaluate_unseen_outlets(run)
    found = figures(warehouse, "unseen outlets")["stance"]
    assert found["value"] > 0.9 if is_political else found["value"] < 0.6


def test_peoples_labels_are_the_truth_and_training_articles_are_left_out(trained, tmp_path):
    spelt = {"left": "Slightly Liberal", "center": "Moderate", "right": "Conservative"}
    rows = [row(n, side, rating="left", human_stance=spelt[side]) for n in range(900, 920) for side in spelt]
    (seen,) = trained.rows("SELECT text FROM articles WHERE split = 'train' LIMIT 1")
    dump = write_jsonl(tmp_path / "labelled.jsonl", [*rows, seen | {"human_stance": "Liberal"}])
    with recorded_run(trained, "evaluate") as run:
        evaluate_stance_on(run, Settings(), Dumps((str(dump),)))
    found = figures(trained, "labelled.jsonl")
    assert (found["stance"]["scorer"], found["stance"]["n"], found["stance"]["n_left_out"]) == ("people", 60, 1)
    assert found["stance"]["value"] > 0.9 and found["rating"]["value"] == pytest.approx(1 / 6)


def test_labels_in_files_beside_the_articles_are_joined_by_name(trained, tmp_path):
    (folder := tmp_path / "basil").mkdir()
    for side, label in {"left": "liberal", "center": "center", "right": "conservative"}.items():
        article = {"triplet-uuid": "1", "source": "fox", "body-paragraphs": [[prose("basil", side)]]}
        (folder / f"{side}.json").write_text(json.dumps(article))
        (folder / f"{side}_ann.json").write_text(json.dumps({"article-level-annotations": {"relative_stance": label}}))
    with recorded_run(trained, "evaluate") as run:
        evaluate_stance_on(run, Settings(), Dumps((str(folder),)))
    assert figures(trained, "basil")["stance"]["value"] == 1


@pytest.mark.parametrize(("cells", "message"), [({}, "no article with a rating"), ({"human_stance": "x"}, "row 1")])
def test_a_dump_without_usable_labels_is_refused(trained, tmp_path, cells, message):
    dump = write_jsonl(tmp_path / "a.jsonl", [{"text": prose("bare")} | cells])
    with pytest.raises(InputError, match=message), recorded_run(trained, "evaluate") as run:
        evaluate_stance_on(run, Settings(), Dumps((str(dump),)))
