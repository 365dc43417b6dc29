import os
import subprocess
import sys

import pandas as pd
import pytest

import p3
from p3core.errors import InputError
from tests.news import ARTICLE


def test_each_text_gets_a_row_in_order():
    read, empty, missing = p3.stance(iter([ARTICLE, " ", float("nan")]))
    assert read["p_left"] + read["p_center"] + read["p_right"] == pytest.approx(1)
    assert empty == missing == dict.fromkeys(read) | {"reason": "no text", "is_trained_on": False}
    summary, nothing = p3.summarize([ARTICLE, None], method="extractive", support=True)
    assert summary["article_stance"] == summary["summary_stance"] and summary["sentences"][0]["support"] == 1
    assert (nothing["summary"], nothing["reason"]) == (None, "the article has no text")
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


def test_it_works_beside_a_notebooks_own_tasks_and_leaves_no_file(tmp_path):
    (tmp_path / "tasks.py").write_text("mine = True")
    code = "import tasks, p3; print(p3.summarize(['A b.'], method='lead')[0]['summary'], tasks.mine)"
    result = subprocess.run([sys.executable, "-B", "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "A b. True\n" and [file.name for file in tmp_path.iterdir()] == ["tasks.py"]
