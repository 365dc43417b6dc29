import csv
import re

import pytest

from p3.review_tables import print_review
from p3core.errors import InputError
from p3core.flip.copy import Copy
from p3core.inference.language_model import LanguageModelSettings
from p3core.inference.selection import Output
from p3core.review.questions import SUMMARIES
from p3core.review.votes import agreement, majority
from p3core.summarize.plain import Plain
from tasks.common.settings import Settings
from tasks.evaluate.review import export_sheets, fill_sheet, import_sheets
from tasks.evaluate.samples import flip_sample
from tasks.evaluate.trial import Trial
from tests.chat import completion
from tests.news import corpus, ingest
from warehouse.runs import Run, recorded_run


def read(file):
    with file.open(encoding="utf-8-sig") as stream:
        return list(csv.reader(stream))


def answer(file, header, rows, delimiter=","):
    with file.open("w") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([header, *rows])


@pytest.fixture
def sheets(warehouse, tmp_path, monkeypatch):
    """Of 10 headlines and their real pairs. The method declines those from the right."""
    monkeypatch.setattr(
        Copy, "write", lambda self, asked: [Output(f"=not {h}" if to == "right" else None) for h, to in asked]
    )
    ingest(warehouse, corpus(150))
    with recorded_run(warehouse, "review") as run:
        return export_sheets(run, Settings(limit=10, flip_methods=("copy",)), Trial(), tmp_path / "review", 3)


def imported(warehouse, folder):
    with recorded_run(warehouse, "review") as run:
        import_sheets(run, [folder])
    rows = warehouse.rows("FROM evaluations WHERE task = 'review'")
    return {(row["method"], row["side"], row["metric"]): (row["value"], row["n"]) for row in rows}


def test_sheets_are_blind_shuffled_and_safe_to_open(sheets, warehouse):
    first, second, _ = map(read, sheets)
    assert len(first) == 16 and first != second and sorted(first) == sorted(second)
    assert not re.search("copy|pair", str(first)) and sum(cells[2].startswith("'=not") for cells in first) == 5
    with pytest.raises(InputError, match="may hold answers"), recorded_run(warehouse, "review") as run:
        export_sheets(run, Settings(), Trial(), sheets[0].parent, 1)


def test_a_declined_headline_is_a_miss_however_the_sheets_were_saved(sheets, warehouse):
    for file, flipped, delimiter in zip(sheets, ("Flipped ", "PARTIALLY FLIPPED", "same"), ",;\t", strict=True):
        header, *rows = read(file)
        filled = [[*r[:3], "yes", "Yes", "same", flipped if "=not" in r[2] else "same", "no", "right"] for r in rows]
        answer(file, header, [[], *filled], delimiter)
    found = imported(warehouse, sheets[0].parent)
    assert [found["copy", side, "success"] for side in ("all", "left", "right")] == [(0.5, 10), (1, 5), (0, 5)]
    assert found["copy", "all", "success_as_asked"] == found["copy", "all", "success_where_pair_fails"] == (0.5, 10)
    assert found["copy", "all", "understandable"] == (1, 5) and found["pair", "all", "success"] == (0, 10)


@pytest.mark.parametrize(
    ("cell", "text", "message"), [(6, "purple", "row 2: Q4 is 'purple'"), (0, "item-1", "no such item")]
)
def test_a_bad_sheet_is_named_and_nothing_is_stored(sheets, warehouse, cell, text, message):
    header, first, *_ = read(sheets[1])
    first[3:7] = "yes", "yes", "same", "same"
    answer(sheets[0], header, [first])
    first[cell] = text
    answer(sheets[1], header, [first])
    with pytest.raises(InputError, match=f"reviewer-2.csv.*{message}"):
        imported(warehouse, sheets[0].parent)
    assert warehouse.rows("FROM reviews") == []


def test_a_model_fills_in_its_own_sheet_and_is_asked_again_only_for_what_it_left_out(sheets, warehouse, chat_server):
    url, answers, _, bodies = chat_server
    whole = completion("Q1: yes\nQ2: Partially yes\n**Q3**: same\nq4 - flipped\nQ5: no\nQ6: not sure")
    answers += [*[whole] * 14, completion("Q1: yes\nQ4: purple"), whole]
    for _ in range(2):
        file = fill_sheet(LanguageModelSettings("org/some model", url), sheets[0])
    assert file.name == "model-some-model.csv" and len(bodies) == 16 and not any(read(sheets[0])[1][3:])
    assert imported(warehouse, file.parent)["pair", "all", "success"] == (1, 10)
    assert warehouse.rows("SELECT DISTINCT scorer FROM evaluations") == [{"scorer": "model-some-model"}]


def test_summaries_are_reviewed_blind_beside_their_article_and_paired(sheets, warehouse, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Plain, "drafts", lambda self, texts, count: [["Unrelated words."] for _ in texts])
    with recorded_run(warehouse, "review") as run:
        trial = Trial(methods=("lead", "plain"))
        (file,) = export_sheets(run, Settings(limit=12), trial, tmp_path / "summaries", 1, SUMMARIES)
    header, *rows = read(file)
    assert not re.search("lead|plain", str(rows)) and [r[3] for r in rows[::2]] == [r[3] for r in rows[1::2]]
    assert len({r[1] == "Unrelated words." for r in rows[::2]}) == 2
    answer(file, header, [[*r[:4], "y", "yes" if r[1] in r[3] else "n", "Y"] for r in rows])
    found = imported(warehouse, file.parent)
    assert [found[method, "all", "good"] for method in ("lead", "plain")] == [(1, 12), (0, 12)]
    assert found["plain", "all", "usable"] == found["lead", "all", "good_gain"] == (1, 12)
    judged = warehouse.rows("SELECT avg(value) AS kept FROM scores WHERE metric = 'suc'")[0]["kept"]
    assert found["all", "all", "judge_agreement"] == (judged, 24)
    print_review(warehouse, "test, summaries")
    assert "lead plain 1.00" in " ".join(capsys.readouterr().out.split())


def test_votes_merge_fully_and_partly_and_kappa_does_not():
    assert majority("Q4", ["flipped", "partially flipped", "same"]) == "flipped"
    assert majority("Q4", ["flipped", "not sure", "same"]) == "not sure"
    found = agreement([["a", "a"], ["a", "b"], ["b", "b"], ["b", "b"]])
    assert (found["raw_agreement"].value, found["kappa"].value) == pytest.approx((0.75, 7 / 15))


def test_the_editors_files_give_the_papers_table_2(p3, public_data):
    result = p3("review", "import", public_data / "human-labelled" / "flip-review")
    words = " ".join(result.stdout.split())
    assert "flipped 57 1 0 58 same 28 1 0 29 not sure 10 1 2 13 all 95 3 2 100" in words, result.stderr
    assert re.findall(r"raw_agreement Q\d (\S+)", words) == ["0.967", "0.967", "0.623", "0.303"]
    assert re.findall(r"kappa Q\d (\S+)", words) == ["-0.017", "-0.017", "0.120", "0.015"]


def test_a_headline_that_models_may_not_read_is_no_real_pair(warehouse):
    def others():
        return {each["other"] for each in flip_sample(warehouse, Settings(), Trial()).rows}

    ingest(warehouse, corpus(40))
    assert others() - {None}
    right = "SELECT * EXCLUDE (run_id, commit_order) FROM stored_articles WHERE outlet = 'Right Herald'"
    with Run(warehouse).batch() as batch:
        batch.add("articles", [each | {"may_input": False} for each in warehouse.rows(right)])
    assert others() == {None}
