import random
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import load_file
from torch.utils._python_dispatch import TorchDispatchMode

from p3core.diffusion import simplex
from p3core.diffusion.denoiser import Denoiser
from p3core.diffusion.sampler import Noise, Sampler
from p3core.diffusion.settings import PRESETS, SAMPLING
from p3core.diffusion.train import Example, Job, losses, train_denoiser
from p3core.errors import ModelError
from p3core.stance.examples import Example as Labelled
from p3core.stance.soft import soften
from p3core.stance.train import train_bag
from p3core.stance.transformer import TransformerStance
from tests.models import tiny_roberta, word_tokenizer
from tests.news import SIDE_WORDS, prose
from tests.p3core.diffusion import transcription

WORDS = [word for own in SIDE_WORDS.values() for word in own[:4]]
SHORT = {"source_tokens": 8, "target_tokens": 5}


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    for module in ("p3core.training", "p3core.diffusion.sampler"):
        monkeypatch.setattr(f"{module}.has_bfloat16", lambda: False)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    tiny_roberta(
        transformers.RobertaForMaskedLM,
        folder := tmp_path_factory.mktemp("base"),
        word_tokenizer([*WORDS, "a"]),
        initializer_range=0.2,
    )
    return str(folder)


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    folder, labels = tmp_path_factory.mktemp("guide"), dict(enumerate(SIDE_WORDS))
    tiny_roberta(
        transformers.RobertaForSequenceClassification,
        folder,
        word_tokenizer([*WORDS, "a"]),
        id2label=labels,
        initializer_range=0.2,
    )
    return str(folder)


@pytest.fixture(scope="module")
def linear():
    return train_bag([Labelled(None, prose(n, s), None, s) for n in range(30) for s in SIDE_WORDS], [], lambda _: None)


def examples(count, seed=0):
    """The summary is the source's first two or three words: three where the first is the left's."""
    sources = [random.Random(f"{seed} {n}").sample(WORDS, 5) for n in range(count)]
    return [Example(" ".join(words), " ".join(words[: 2 + words[0].startswith("l")])) for words in sources]


def train(base, folder, processes=1, minutes=None, **changes):
    recipe = PRESETS["small"]._replace(base=base, trains_embeddings=True, **SHORT | changes)
    folder.mkdir(exist_ok=True)
    return recipe, train_denoiser(
        Job(recipe, examples(2000), [], str(folder), str(folder / "state"), minutes), processes
    )


def test_at_the_papers_settings_each_step_matches_the_equations(base, classifier):
    denoiser, guide = Denoiser(base, PRESETS["paper"]._replace(**SHORT)), TransformerStance.pretrained(classifier)
    torch.nn.init.normal_(denoiser.time.weight)
    sampler = Sampler(denoiser, replace(SAMPLING["paper"], steps=12), soften(guide, denoiser.tokenizer, 5))
    table = guide.network.get_input_embeddings().weight

    def classify(weights):
        mask = torch.nn.functional.pad((weights.argmax(dim=-1) > 2).long(), (1, 1), value=1)
        inputs = torch.cat([table[:1], weights @ table, table[2:3]])
        return guide.network(inputs_embeds=inputs[None], attention_mask=mask[None]).logits[0].log_softmax(dim=0)

    sources, stances = denoiser.source_ids([" ".join(WORDS[:3]), " ".join(WORDS[3:9])]), torch.tensor([0, 2])
    noise, same_noise, tokens, estimate, n_steered = Noise([1, 2]), Noise([1, 2]), torch.zeros(2, 5).long(), None, 0
    for time in simplex.times(1, 12, is_focused=False):
        before, normal, uniform = (tokens, estimate), same_noise.normal(5, denoiser.vocabulary), same_noise.uniform(5)
        with torch.no_grad():
            tokens, estimate = sampler.step(denoiser.encode(sources), *before, time, stances, noise)
        for row, source in enumerate(sources):
            last = None if before[1] is None else before[1][row]
            given = (
                source[source != denoiser.pad],
                before[0][row],
                last,
                time,
                stances[row],
                normal[row],
                uniform[row],
            )
            expected, expected_estimate = transcription.step(denoiser, classify, 125, *given)
            assert torch.allclose(estimate[row], expected_estimate, atol=1e-4) and torch.equal(tokens[row], expected)
            n_steered += not torch.equal(expected, transcription.step(denoiser, classify, 0, *given)[0])
    assert n_steered > 5
    assert torch.equal(sampler.sample(sources, stances, Noise([1, 2])), tokens)


def test_a_token_survives_the_noise_as_often_as_the_schedule_says():
    torch.manual_seed(0)
    tokens = torch.zeros(2, 100).long()
    kept = (simplex.noised(tokens, torch.tensor([0.2, 0.5]), torch.randn(2, 100, 50_265)).argmax(dim=2) == 0).sum(dim=1)
    assert kept[0] >= 90 and kept[1] <= 6


def test_training_learns_a_small_task_from_noise(base, tmp_path):
    recipe, _ = train(base, tmp_path, updates=400, batch_size=32, learning_rate=5e-3, is_focused=False)
    denoiser, new = Denoiser(str(tmp_path), recipe), examples(40, seed=1)
    sources, sampler = denoiser.source_ids([each.article for each in new]), Sampler(denoiser, SAMPLING["small"])
    written = denoiser.texts(sampler.sample(sources, sources[:, 0], Noise(range(40))))
    assert sum(text == each.summary for text, each in zip(written, new, strict=True)) >= 37
    assert denoiser.texts(sampler.sample(sources[7:8], sources[:1, 0], Noise([7]))) == written[7:8]


def test_guidance_moves_a_draft_toward_each_rows_own_stance(base, linear):
    denoiser = Denoiser(base, PRESETS["small"]._replace(source_tokens=8, target_tokens=12))
    sampler = Sampler(denoiser, replace(SAMPLING["small"], weight=2000), soften(linear, denoiser.tokenizer, 12))
    stances, texts = torch.arange(12) % 3, [" ".join(WORDS)] * 12
    found = denoiser.texts(
        sampler.sample(denoiser.source_ids(texts), stances, Noise(range(12)), denoiser.target_ids(texts))
    )
    assert (linear.probabilities(found).argmax(axis=1) == stances.numpy()).sum() >= 9


def weights(folder):
    return torch.cat([each.flatten() for _, each in sorted(load_file(folder / "model.safetensors").items())])


def test_a_resumed_run_equals_an_unbroken_one(base, tmp_path):
    assert train(base, tmp_path / "a", updates=6, accumulation=2)[1] == 1
    assert [train(base, tmp_path / "b", minutes=m, updates=6, accumulation=2)[1] for m in (0, 0, None)] == [
        1 / 6,
        2 / 6,
        1,
    ]
    assert torch.equal(weights(tmp_path / "a"), weights(tmp_path / "b"))


@pytest.mark.slow
def test_two_processes_train_what_one_does(base, tmp_path, monkeypatch):
    monkeypatch.undo()  # the other processes compute in their hardware's precision
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    for processes in (1, 2):
        train(base, tmp_path / str(processes), processes, updates=6, accumulation=2, learning_rate=1e-2)
    moved = (weights(tmp_path / "1") - weights(Path(base))).abs().mean()
    assert (weights(tmp_path / "1") - weights(tmp_path / "2")).abs().mean() < moved / 50


class NoReadingBack(TorchDispatchMode):
    """On a GPU, each of these would make the host wait for the device."""

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        assert function.__name__.split(".")[0] not in (
            "_local_scalar_dense",
            "nonzero",
            "masked_select",
            "is_nonzero",
            "equal",
        )
        return function(*arguments, **options or {})


@pytest.mark.parametrize("preset", PRESETS)
def test_no_step_reads_a_value_back(base, classifier, linear, preset, monkeypatch):
    denoiser = Denoiser(base, PRESETS[preset]._replace(**SHORT))
    guide = linear if preset == "small" else TransformerStance.pretrained(classifier)
    sampler = Sampler(denoiser, SAMPLING[preset], soften(guide, denoiser.tokenizer, 5))
    sources, noise = denoiser.source_ids(WORDS[:2]), Noise([0, 1])
    for reader in ("tolist", "numpy", "cpu"):
        monkeypatch.setattr(torch.Tensor, reader, None)
    with NoReadingBack():
        sampler.step(denoiser.encode(sources), torch.zeros(2, 5).long(), None, 0.3, sources[:, 0], noise)
        losses(denoiser, examples(2), [0.2, 0.4], True).mean().backward()
        with pytest.raises(AssertionError):
            sources.sum().item()


def test_a_base_that_does_not_fit_says_why(base):
    with pytest.raises(ModelError, match="512 positions, and this takes 514"):
        Denoiser(base, PRESETS["paper"])
