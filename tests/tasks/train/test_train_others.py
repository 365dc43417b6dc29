"""The models that have no starter."""

from dataclasses import replace

import pytest
import transformers

from p3core.diffusion.settings import PRESETS
from p3core.errors import InputError, ModelError
from p3core.flip.method import Request
from p3core.summarize.lead import Lead
from tasks.common.methods import Methods
from tasks.common.settings import Settings
from tasks.evaluate.summaries import evaluate_summaries
from tasks.evaluate.trial import Trial
from tasks.train.baseline import train_flip_baseline
from tasks.train.p3sum import train_p3sum
from tests.models import tiny_roberta, word_tokenizer
from tests.news import SHARED_WORDS, corpus, ingest
from warehouse.runs import recorded_run


def test_a_flip_baseline_is_missing_until_it_is_trained(warehouse):
    ingest(warehouse, corpus(30))
    request = [Request("Kalo mitor", "left", "right")]
    with pytest.raises(ModelError, match="p3 train autoencoder"):
        Methods(warehouse, Settings()).flipper("autoencoder")(request)
    with recorded_run(warehouse, "train") as run:
        train_flip_baseline(run, "autoencoder", "small", minutes=0)
    assert Methods(warehouse, Settings()).flipper("autoencoder")(request)[0].text


def test_p3sum_learns_from_another_method_and_its_sweep_is_stored(warehouse, tmp_path, monkeypatch):
    tiny_roberta(transformers.RobertaForMaskedLM, tmp_path / "base", word_tokenizer(SHARED_WORDS))
    monkeypatch.setitem(PRESETS, "small", PRESETS["small"]._replace(updates=3, source_tokens=20, target_tokens=10))
    ingest(warehouse, corpus(30))
    settings = Settings(limit=12)
    with recorded_run(warehouse, "train") as run:
        with pytest.raises(InputError, match="--learn-from"):
            train_p3sum(run, settings, "small", None, str(tmp_path / "base"), None)
        train_p3sum(run, settings, "small", None, str(tmp_path / "base"), "lead")
        methods = ("p3sum-raw:lead", "p3sum-unguided", "p3sum")
        trial = Trial(methods=methods, is_thorough=False, weights=(50, 100), steps=(2,))
        drafted, write = [], Lead.write
        monkeypatch.setattr(
            Lead, "write", lambda self, texts, titles: drafted.extend(texts) or write(self, texts, titles)
        )
        evaluate_summaries(run, replace(settings, limit=3), trial)
    assert len(drafted) == 3
    assert warehouse.rows("SELECT n_train FROM models WHERE role = 'p3sum' AND is_current") == [{"n_train": 12}]
    sql = "SELECT method, (settings ->> 'weight')::INT AS weight, n FROM leaderboard ORDER BY ALL"
    swept = [(name, weight, 3) for name in ("p3sum", "p3sum-raw:lead") for weight in (50, 100)]
    assert [tuple(each.values()) for each in warehouse.rows(sql)] == [
        ("lead", None, 3),
        *swept,
        ("p3sum-unguided", 0, 3),
    ]
    sql = "SELECT DISTINCT method FROM evaluations WHERE metric = 'changed' AND value > 0"
    assert warehouse.rows(sql) == [{"method": "p3sum-raw:lead"}]
    assert {each["method"] for each in warehouse.rows("FROM summaries WHERE NOT is_baseline")} == {"p3sum"}
