"""Teaching an encoder, converting it, and steering by it, on tiny networks with random weights."""

import numpy as np
import pytest
import torch
import transformers

from p3core.diffusion.sampler import gradient
from p3core.inference.pretrained import on_device
from p3core.stance import network
from p3core.stance.encoder import EncoderStance
from p3core.stance.lessons import lesson, unrated_lesson
from p3core.stance.model import stances
from p3core.stance.rubric import parse_label
from p3core.stance.soft import soften
from p3core.stance.teach import AFRESH, FURTHER, Job, teach
from tests.models import knowing_encoder
from tests.news import SIDE_WORDS, prose

pytestmark = pytest.mark.usefixtures("own_cache")

LABELS = {"left": "-2", "center": "0", "right": "2", None: "x"}
RECIPE = AFRESH._replace(window_tokens=48, max_windows=3, accumulation=1, learning_rate=4e-3)


def text(seed, side, sentences=3):
    return prose((seed, side), side, sentences).lower()


def lessons(count):
    return [unrated_lesson(text(n, side), label) for n in range(count) for side, label in LABELS.items()]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return knowing_encoder(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="module")
def adapter(base, tmp_path_factory):
    """Moved from where it was written."""
    place = tmp_path_factory.mktemp("taught")
    assert (
        teach(Job(base, None, lessons(1000), ["Evening Trumpet"], RECIPE), place / "first", place / "state", None) == 1
    )
    return (place / "first").rename(place / "moved")


def test_it_learns_the_slant_and_what_is_not_political_and_reads_long_texts_in_windows(base, adapter):
    model, sides = EncoderStance(base, adapter), ["left", "center", "right"] * 20
    read = model.slants([text(("new", n), side, 8) for n, side in enumerate(sides)])
    assert np.mean(np.array(stances(read.probabilities)) == sides) > 0.85
    assert read.slant[::3].mean() < -1 < 1 < read.slant[2::3].mean() and read.p_political.mean() > 0.8
    assert model.slants([text(("new", n), None, 8) for n in range(20)]).p_political.mean() < 0.4
    assert {file.suffix for file in adapter.iterdir()} == {".json", ".safetensors"}


def test_it_steers_by_a_gradient_that_agrees_with_its_reading(base, adapter, monkeypatch):
    monkeypatch.setattr("p3core.training.loop.has_bfloat16", lambda: False)
    model, words = EncoderStance(base, adapter), text("new", "right")
    ids = torch.tensor(model.reader.tokens([words]))[..., None]
    read = soften(model, model.reader.tokenizer, 36)(on_device(ids), on_device(torch.ones_like(ids).float()))
    assert stances(read.exp().cpu().numpy()) == stances(model.probabilities([words])) == ["right"]
    others = [model.reader.tokenizer.token_to_id(SIDE_WORDS[side][0]) for side in ("left", "center")]
    ids = on_device(torch.cat([ids, torch.tensor(others).expand(1, ids.shape[1], 2)], dim=2))
    logits = on_device([3.0, 0, 0]).expand(ids.shape)
    toward_left = gradient(soften(model, model.reader.tokenizer, 36), ids, logits, on_device([0])).sum(dim=1)[0]
    assert toward_left[1] > max(toward_left[2], 0)


def test_teaching_further_resumes_exactly_and_leaves_the_lower_layers_alone(base, adapter, tmp_path):
    from safetensors.torch import load_file

    job = Job(base, adapter, lessons(24), [], FURTHER._replace(frozen_share=0.5, learning_rate=0.01))

    def train(name, minutes):
        share = teach(job, tmp_path / name, tmp_path / f"{name}.state", minutes)
        return share, (tmp_path / name / "adapter_model.safetensors").read_bytes()

    unbroken, stopped = train("a", None), train("b", 0)
    assert stopped[0] < 1 and stopped[1] != unbroken[1] and train("b", None) == unbroken
    before, after = (load_file(each / "adapter_model.safetensors") for each in (adapter, tmp_path / "a"))
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert any("layer.1." in name for name in changed) and not any("layer.0." in name for name in changed)


@pytest.fixture
def modernbert():
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2}
    config = transformers.ModernBertConfig(
        local_attention=8, classifier_pooling="mean", initializer_range=0.3, attn_implementation="eager", **sizes
    )
    torch.manual_seed(0)
    ids, mask = torch.randint(9, 99, (2, 120)), (torch.arange(120) < torch.tensor([[120], [70]])).long()
    return transformers.ModernBertForSequenceClassification(config).eval(), ids, mask


def test_a_network_that_keeps_every_token_reads_as_transformers_does(modernbert, monkeypatch):
    classifier, ids, mask = modernbert
    monkeypatch.setattr(network, "NARROWINGS", {4: {0: 1.0}})
    assert torch.allclose(network.Network(classifier)(ids, mask), classifier(ids, mask).logits, atol=1e-4)


def test_narrowing_keeps_the_same_tokens_of_a_window_in_any_batch(modernbert, monkeypatch):
    classifier, ids, mask = modernbert
    monkeypatch.setattr(network, "NARROWINGS", {4: {0: 0.5}})
    narrowed = network.Network(classifier)
    together = narrowed(ids, mask)
    assert torch.allclose(together[1:], narrowed(ids[1:, :70], mask[1:, :70]), atol=1e-4)
    assert not torch.allclose(together, classifier(ids, mask).logits, atol=1e-3)


def test_a_label_spreads_to_its_neighbours_and_an_unknown_part_teaches_nothing():
    assert lesson("", "-1", None).targets == (0, 0.06, 0.88, 0.06, 0, 0, 0, 0, 0, 0, 0)
    assert lesson("", None, "right").targets == (0,) * 10 + (1,)
    assert unrated_lesson("", "x").targets == (0,) * 7 + (1, 0, 0, 0)


def test_labels_are_read_as_spreadsheets_and_language_models_spell_them():
    spelt = {"+2": "2", "2.0": "2", "-3,0": "-3", "−1": "-1", " X ": "x", "**-2**": "-2", "-0": "0"}
    assert {spelling: parse_label(spelling) for spelling in spelt} == spelt
    assert [parse_label(each) for each in ("4", "1.5", "left", "", "-x")] == [None] * 5
