import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

from p3core.diffusion.sampler import gradient
from p3core.errors import ModelError
from p3core.inference.pretrained import checkpoint, on_device, tokenizer
from p3core.records import RATINGS, SIDES
from p3core.stance.calibration import Calibration
from p3core.stance.reader import Reader
from p3core.stance.soft import soften
from p3core.stance.transformer import TransformerStance
from tests.models import checked_gradient
from tests.news import ARTICLE, prose

WORD_PIECES, BYTE_PAIRS = "sentence-transformers/all-MiniLM-L6-v2", "facebook/bart-base"
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "initializer_range": 0.3}
DECODER = {"decoder_layers": 1, "decoder_attention_heads": 2, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
KINDS = {
    "bert": (WORD_PIECES, {"intermediate_size": 16, "max_position_embeddings": 40}),
    "roberta": (BYTE_PAIRS, {"intermediate_size": 16, "max_position_embeddings": 40}),
    "bart": (BYTE_PAIRS, {"max_position_embeddings": 40, "init_std": 0.3, **DECODER}),
    "gpt2": (BYTE_PAIRS, {"n_positions": 40}),
}
TEXT = "The council raised the minimum wage, and owners objected."


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    monkeypatch.setattr("p3core.training.loop.has_bfloat16", lambda: False)


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    """Makes the folder of a tiny classifier with random weights and a real tokenizer."""
    tokenizers = {
        name: transformers.AutoTokenizer.from_pretrained(checkpoint(name)) for name in (WORD_PIECES, BYTE_PAIRS)
    }

    def make(kind="bert", labels=SIDES, head=transformers.AutoModelForSequenceClassification):
        folder, (name, sizes) = tmp_path_factory.mktemp(kind), KINDS[kind]
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(tokenizers[name]), id2label=dict(enumerate(labels)), **SIZES, **sizes
        )
        torch.manual_seed(0)
        head.from_config(config).save_pretrained(folder)
        tokenizers[name].save_pretrained(folder)
        return folder

    return make


@pytest.fixture
def model(classifier, request):
    return TransformerStance.pretrained(str(classifier(getattr(request, "param", "bert"))))


def as_transformers_reads(folder, text):
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    return network(**inputs).logits.softmax(dim=-1)[0].detach().numpy()


def candidates(model, text, count=1, padding=0):
    """The text's tokens as each position's likeliest, with others after them."""
    ids = torch.tensor([model.reader.tokens([text])[0] + [model.reader.pad] * padding])
    return on_device(ids[..., None] + 7 * torch.arange(count))


@pytest.mark.parametrize("kind", KINDS)
def test_it_reads_as_transformers_does_alone_and_among_other_texts(classifier, kind):
    folder = classifier(kind)
    model = TransformerStance.pretrained(str(folder))
    read = model.probabilities(["", ARTICLE, TEXT, "Taxes \ud83d", " \n"])
    assert np.allclose(read[2], as_transformers_reads(folder, TEXT), atol=1e-5)
    assert np.allclose(read.sum(axis=1), 1) and not np.allclose(read[1], read[2], atol=1e-3)
    assert model.probabilities([]).shape == (0, 3)


def test_many_texts_keep_their_order(model):
    texts = [prose(n, sentences=1)[: n % 50] for n in range(600)]
    assert np.allclose(model.probabilities(texts)[::59], model.probabilities(texts[::59]), atol=1e-5)


def test_bfloat16_changes_little(classifier, monkeypatch):
    folder = str(classifier())
    exact = TransformerStance.pretrained(folder).probabilities([TEXT, ARTICLE])
    monkeypatch.setattr("p3core.training.loop.has_bfloat16", lambda: True)
    model = TransformerStance.pretrained(folder)
    assert np.allclose(model.probabilities([TEXT, ARTICLE]), exact, atol=0.02)
    ids = candidates(model, TEXT, 3)
    found = gradient(soften(model, model.reader.tokenizer, 9), ids, 0.0 * ids, on_device([0]))
    assert found.isfinite().all() and found.any()


@pytest.mark.parametrize(
    ("own", "given", "members"),
    [
        (["Conservative", "LIBERAL", "neutral"], None, [[1], [2], [0]]),
        (RATINGS, None, [[0, 1], [2], [3, 4]]),
        (["right", "left"], None, [[1], [], [0]]),
        (["left", "mixed", "right"], None, [[0], [], [2]]),
        (["LABEL_0", "LABEL_1", "LABEL_2"], ["center", "right", "left"], [[2], [0], [1]]),
    ],
)
def test_labels_add_up_into_sides_by_name(classifier, own, given, members):
    folder = classifier(labels=own)
    sums = np.array([as_transformers_reads(folder, TEXT)[outputs].sum() for outputs in members])
    read = TransformerStance.pretrained(str(folder), labels=given).probabilities([TEXT])[0]
    assert np.allclose(read, sums / sums.sum(), atol=1e-5) and (read[1] == 0) == (not members[1])


@pytest.mark.parametrize(
    ("given", "message"),
    [(None, "not all ratings"), (["left"], "has 2 outputs, not 1"), (["left", "center"], "both left and right")],
)
def test_unusable_labels_say_how_to_supply_others(classifier, given, message):
    with pytest.raises(ModelError, match=rf"{message}.*Give `labels`.*LABEL_0, LABEL_1"):
        TransformerStance.pretrained(str(classifier(labels=["LABEL_0", "LABEL_1"])), labels=given)


def test_what_is_no_classifier_is_refused(classifier, tmp_path):
    with pytest.raises(ModelError, match="not a trained classifier"):
        TransformerStance.pretrained(str(classifier(head=transformers.AutoModel)))
    folder = classifier()
    with pytest.raises(ModelError, match="not a p3 model"):
        TransformerStance.load(folder)
    for file in ("config.json", "model.safetensors"):
        shutil.copy(folder / file, tmp_path)
    with pytest.raises(ModelError, match="no tokenizer"):
        TransformerStance.pretrained(str(tmp_path))
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(ModelError, match="does not load pickles"):
        TransformerStance.pretrained(str(tmp_path))


def test_a_classifier_that_a_warehouse_stores_whole_still_reads(classifier):
    folder = classifier()
    (folder / "reading.json").write_text(
        json.dumps({"names": ["Evening Trumpet"], "window_tokens": 24, "max_windows": 8})
    )
    read = TransformerStance.load(folder).probabilities([f"Evening Trumpet {TEXT}"])
    assert np.allclose(read[0], as_transformers_reads(folder, TEXT), atol=1e-5)


def test_a_model_that_needs_its_own_code_is_refused(classifier):
    folder = classifier()
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    with pytest.raises(ModelError, match="custom code"):
        TransformerStance.pretrained(str(folder))


def test_names_and_furniture_change_nothing(model):
    texts = [f"{name} {TEXT}" for name in ("CNN", "FOX NEWS", "The Washington Times", "Daily Caller")]
    texts.append(f"By Dana Whitlow\n\nWASHINGTON (Reuters) - {TEXT}\n\nSign up for our daily newsletter.")
    assert np.allclose(model.probabilities(texts), model.probabilities([TEXT]), atol=1e-5)


def test_only_names_are_masked(classifier):
    folder = classifier()
    parts = transformers.AutoConfig.from_pretrained(folder), transformers.AutoTokenizer.from_pretrained(folder)
    text = "It is time, Time and the Sun Times told Timely and bugle.example today."
    masked = Reader.of(*parts, ["Time", "Sun", "Sun-Times", "bugle.example", "", "?"]).masked(text)
    assert masked == "It is time, and told Timely and today."
    assert Reader.of(*parts, []).masked(text) == text


@pytest.mark.parametrize("model", ["bert", "roberta"], indirect=True)
def test_special_tokens_in_a_text_stay_text(model):
    special = set(model.reader.tokenizer.get_added_tokens_decoder())
    assert special and not special & set(model.reader.tokens(["a [SEP] [CLS] [PAD] </s> <s> <pad> <mask>"])[0])


def test_windows_cover_a_text_from_end_to_end_and_are_bounded(model):
    width = model.reader.width
    for length in (0, 1, width, width + 1, 4 * width):
        windows = model.reader.windows(length)
        assert {position for window in windows for position in range(length)[window]} == set(range(length))
    windows = model.reader.windows(100_000)
    assert (len(windows), windows[0].start, windows[-1].stop) == (4, 0, 100_000)


@pytest.mark.parametrize("model", ["bert", "roberta"], indirect=True)
def test_one_hot_tokens_read_as_their_text(model):
    model.calibration = Calibration([0.5, 2.0, 3.0, 4.0])
    ids = candidates(model, TEXT)
    read = soften(model, model.reader.tokenizer, 9)(ids, torch.ones_like(ids).float())
    assert np.allclose(read.exp().cpu(), model.probabilities([TEXT]), atol=1e-5)


@pytest.mark.parametrize(("kind", "labels"), [("bert", SIDES), ("roberta", RATINGS), ("bert", ["left", "right"])])
def test_the_gradient_matches_finite_differences_and_skips_padding(classifier, kind, labels):
    model = TransformerStance.pretrained(str(classifier(kind, labels)))
    model.network.double()
    found = checked_gradient(soften(model, model.reader.tokenizer, 9), candidates(model, TEXT, 4, padding=3))
    assert not found[0, -3:].any()


@pytest.mark.parametrize(
    ("model", "message"),
    [("bert", "same tokenizer"), ("bart", "gradients"), ("gpt2", "gradients")],
    indirect=["model"],
)
def test_a_model_that_cannot_guide_says_why(model, message):
    with pytest.raises(ModelError, match=message):
        soften(model, tokenizer(checkpoint(BYTE_PAIRS), 512), 9)


def test_importing_loads_no_neural_library():
    code = "import sys, p3core.stance.teach; print({'torch', 'transformers'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_the_settings_put_a_classifier_in_the_guides_place(classifier, p3):
    folder = classifier("bert", ["LABEL_0", "LABEL_1"])
    settings = {"P3_GUIDE__MODEL": str(folder), "P3_GUIDE__LABELS": "right,left"}
    result = p3("summarize", "-", "--method", "lead", "--json", input=ARTICLE, env=settings)
    expected = TransformerStance.pretrained(str(folder), ["right", "left"]).probabilities([ARTICLE]).argmax()
    assert json.loads(result.stdout)["article_stance"] == SIDES[expected]
    result = p3("summarize", "-", input=ARTICLE, env=settings | {"P3_JUDGE__MODEL": str(folder)})
    assert result.returncode == 2 and "both guide and judge" in result.stderr
