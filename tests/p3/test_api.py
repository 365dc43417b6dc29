import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

import p3
from p3core.errors import InputError
from p3core.training.cards import STARTERS, Model
from tasks.common import models
from tests.news import ARTICLE, corpus, ingest
from warehouse.runs import recorded_run


def test_each_text_gets_a_row_in_order():
    read, empty, missing = p3.stance(iter([ARTICLE, " ", float("nan")]))
    assert read["p_left"] + read["p_center"] + read["p_right"] == pytest.approx(1)
    assert empty == missing == dict.fromkeys(read) | {"reason": "no text", "is_trained_on": False}
    summary, nothing = p3.summarize([ARTICLE, None], method="extractive", support=True)
    assert summary["article_stance"] == summary["summary_stance"] and summary["sentences"][0]["support"] == 1
    assert (nothing["summary"], nothing["reason"]) == (None, "the article has no text")
    (steered,) = p3.summarize(
        [ARTICLE], method="extractive", words=50, headlines=["Chamber of commerce weighs a lawsuit"]
    )
    assert "lawsuit" in steered["summary"]
    with pytest.raises(InputError, match="one headline for each text"):
        p3.summarize([ARTICLE], headlines=[])
    (flipped,) = p3.flip(["Senate passes gun safety bill"], to="Right")
    assert "gun" in flipped["flipped"] and "safety" not in flipped["flipped"] and flipped["is_machine_written"]
    assert p3.stance([]) == p3.summarize([]) == p3.flip([], "left") == []


def test_a_pandas_column_may_have_gaps_and_broken_characters_but_a_whole_table_is_refused():
    table = pd.DataFrame({"text": pd.array([ARTICLE, None], "string"), "n": [1, 2]})
    read, missing = p3.stance(table["text"], small=True)
    assert read["stance"] and (missing["stance"], missing["reason"]) == (None, "no text")
    broken, sound = p3.stance([ARTICLE.replace("wage", "wage\ud83d"), ARTICLE], explain=True, small=True)
    assert broken == sound and broken["stance"] == read["stance"]
    for whole in (table, table.to_dict("list")):
        with pytest.raises(TypeError, match="one column"):
            p3.stance(whole)


def test_a_notebook_sends_no_telemetry():
    code = "import p3; from huggingface_hub import constants; print(constants.HF_HUB_DISABLE_TELEMETRY)"
    env = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name and name != "DO_NOT_TRACK"}
    assert subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True).stdout == "True\n"


def test_wrong_arguments_say_what_is_right():
    with pytest.raises(TypeError, match="list of texts"):
        p3.stance(ARTICLE)
    with pytest.raises(InputError, match="left, center, right"):
        p3.flip(["A headline"], "up")


def test_it_works_beside_a_notebooks_own_packages_and_leaves_no_file(tmp_path):
    for name in (own := ["flows.py", "tasks.py", "warehouse.py"]):
        (tmp_path / name).write_text("mine = True")
    code = """import tasks, p3
print(p3.summarize(['A b.'], method='lead')[0]['summary'], len(p3.Pipeline().query('FROM articles')))
import flows, warehouse, tasks as again
print(again is tasks, flows.mine, warehouse.mine)"""
    result = subprocess.run([sys.executable, "-B", "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "A b. 0\nTrue True True\n", result.stderr
    assert sorted(file.name for file in tmp_path.iterdir()) == own


def test_after_a_promotion_the_api_and_the_command_give_the_same_probabilities(warehouse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pipeline, (before,) = p3.Pipeline(), p3.stance([ARTICLE], small=True)
    with recorded_run(warehouse, "test") as run:
        models.register_starters(run)
        folder = shutil.copytree(STARTERS / "judge", run.scratch() / "other")
        card = replace(Model.at(folder).card, model_id="other", role="small")
        models.store(run, Model(folder, card), None, None, "nothing")
    command = [sys.executable, "-m", "p3", "stance", "-", "--small", "--json"]
    printed = json.loads(subprocess.run(command, input=ARTICLE, capture_output=True, text=True).stdout)
    (after,) = pipeline.stance([ARTICLE], small=True)
    assert printed == {"id": 1} | after and [after] == p3.stance([ARTICLE], small=True)
    assert after["p_left"] != before["p_left"]


def test_a_query_gives_a_data_frame_and_a_misspelt_setting_is_refused(warehouse):
    ingest(warehouse, corpus(2))
    table = p3.Pipeline(warehouse.folder).query("SELECT count(*) AS n FROM articles WHERE side = ?", "left")
    assert table.to_dict("list") == {"n": [2]}
    with pytest.raises(InputError, match=r"The nearest is runner\.gpu"):
        p3.Pipeline(runner={"gpus": True})
