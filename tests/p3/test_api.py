import subprocess
import sys

import pytest

import p3
from p3core.errors import InputError
from tests.news import ARTICLE


def test_each_text_gets_a_row_in_order():
    read, empty, missing = p3.stance(iter([ARTICLE, " ", float("nan")]))
    assert read["p_left"] + read["p_center"] + read["p_right"] == pytest.approx(1)
    assert empty == missing == dict.fromkeys(read)
    summary, nothing = p3.summarize([ARTICLE, None], method="extractive", support=True)
    assert summary["article_stance"] == summary["summary_stance"] and summary["sentences"][0]["support"] == 1
    assert (nothing["summary"], nothing["reason"]) == (None, "the article has no text")
    (flipped,) = p3.flip(["Senate passes gun safety bill"], to="Right")
    assert "gun" in flipped["flipped"] and "safety" not in flipped["flipped"] and flipped["is_machine_written"]
    assert p3.stance([]) == p3.summarize([]) == p3.flip([], "left") == []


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
