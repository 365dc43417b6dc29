from collections import Counter

import numpy as np
import pytest
import torch
import transformers

from p3core.errors import InputError
from p3core.pretrained import checkpoint
from p3core.records import SIDES
from p3core.stance.calibration import Calibration
from p3core.stance.examples import Example
from p3core.stance.finetune import Recipe, finetune, pieces
from p3core.stance.model import stances
from p3core.stance.transformer import Reader, TransformerStance
from tasks.models import current_model
from tasks.stances import score_stances
from tasks.train_stance import train_stance
from tests.news import corpus, ingest, prose
from warehouse.runs import recorded_run

# At a higher rate, what so small a network learns depends on the hardware's rounding.
RECIPE = Recipe(window_tokens=24, max_windows=8, article_pieces=32, learning_rate=5e-5)


def example(seed, side, **changes):
    fields = {"headline": prose((seed, side, 0), side, 1), "text": prose((seed, side), side), "outlet": f"{side} Bugle"}
    return Example(**fields | changes, side=side)


def examples(seeds):
    return [example(seed, side) for seed in seeds for side in SIDES]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A tiny encoder with random weights, no head and a real tokenizer."""
    folder = tmp_path_factory.mktemp("base")
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint("sentence-transformers/all-MiniLM-L6-v2"))
    tokenizer.save_pretrained(folder)
    config = transformers.BertConfig(hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32)
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def reader(base):
    config, tokenizer = transformers.AutoConfig.from_pretrained(base), transformers.AutoTokenizer.from_pretrained(base)
    return Reader(config, tokenizer, ["Evening Trumpet"], RECIPE.window_tokens)


@pytest.fixture(scope="module")
def folder(base, tmp_path_factory):
    """A trained model, moved from where it was written."""
    place = tmp_path_factory.mktemp("trained")
    train, held_out = examples(range(60)), examples(range(60, 80))
    assert finetune(base, train, held_out, place / "first", place / "state", None, RECIPE) == 1
    return (place / "first").rename(place / "moved")


def test_it_learns_the_sides_and_calibration_helps(folder):
    model, new = TransformerStance.load(folder), examples(range(100, 120))
    for texts in ([each.text for each in new], [prose(("short", n), each.side, 3) for n, each in enumerate(new)]):
        assert np.mean(np.array(stances(model.probabilities(texts))) == [each.side for each in new]) > 0.85

    def surprise():
        return -np.log(model.probabilities([each.text for each in new])[range(60), [0, 1, 2] * 20]).mean()

    calibrated = surprise()
    model.calibration = Calibration()
    assert calibrated < surprise()


def test_it_masks_the_packaged_names_and_its_own_outlets(folder):
    text = prose("new", sentences=1)
    read = TransformerStance.load(folder).probabilities(
        [f"{name} {text}" for name in ("", "Fox News", "Left Bugle", "Mr.")]
    )
    assert np.allclose(read, read[0])


def test_the_folder_holds_only_data_and_no_path(folder):
    assert {file.suffix for file in folder.iterdir()} == {".json", ".safetensors"}
    assert not any(str(folder.parents[1]).encode() in file.read_bytes() for file in folder.iterdir())


def test_a_resumed_run_equals_an_unbroken_one(base, tmp_path):
    recipe = RECIPE._replace(max_pieces=64)

    def train(name, minutes):
        share = finetune(base, examples(range(4)), [], tmp_path / name, tmp_path / f"{name}.state", minutes, recipe)
        return share, (tmp_path / name / "model.safetensors").read_bytes()

    unbroken, stopped = train("a", None), train("b", 0)
    assert stopped[0] == 0.25 and stopped[1] != unbroken[1]
    assert train("b", None) == unbroken


def test_sides_are_balanced_and_small_outlets_count_for_more(reader):
    sizes = {("left", "big"): 90, ("left", "small"): 10, ("center", "middle"): 20, ("right", "other"): 30}
    articles = [
        example(n, side, outlet=outlet, headline=None, text=f"{outlet} " * 99 + f"{n}.")
        for (side, outlet), size in sizes.items()
        for n in range(size)
    ]
    chosen = pieces(articles, reader, RECIPE._replace(max_pieces=120))
    counts = Counter((SIDES[piece.side], reader.tokenizer.decode(piece.tokens[:1])) for piece in chosen)
    assert counts == dict(zip(sizes, (30, 10, 40, 40), strict=True))


def test_pieces_are_headlines_and_short_windows_without_names_or_boilerplate(reader):
    articles = [
        example(n, side, headline="Evening Trumpet wins", text=f"{prose((n, side), side, 3)}\n\nOur motto ends it.")
        for n in range(5)
        for side in SIDES
    ]
    chosen = pieces(articles, reader, RECIPE)
    texts = [reader.tokenizer.decode(piece.tokens) for piece in chosen]
    assert "wins" in texts and not any("trumpet" in text or "motto" in text for text in texts)
    assert max(len(piece.tokens) for piece in chosen) == RECIPE.window_tokens - 2


def test_no_examples_is_an_error(base, tmp_path):
    with pytest.raises(InputError, match="no articles"):
        finetune(base, [], [], tmp_path / "model", tmp_path / "state", None)


def test_a_fine_tuned_model_goes_on_after_its_time_and_takes_over(base, warehouse, monkeypatch):
    monkeypatch.setattr(finetune, "__defaults__", (RECIPE._replace(article_pieces=16),))
    ingest(warehouse, corpus(150))
    for minutes in (0, None):
        with recorded_run(warehouse, "train") as run:
            train_stance(run, False, ["stance"], base, minutes)
            score_stances(run)
    assert current_model(warehouse, "stance").card.settings["base"] == base
    assert "-at-" not in current_model(warehouse, "stance").model_id
    assert not list((warehouse.folder / "checkpoints").iterdir())
    assert (
        warehouse.rows("SELECT avg((stance = side)::INT) AS a FROM stances JOIN articles USING (article_id)")[0]["a"]
        > 0.8
    )
