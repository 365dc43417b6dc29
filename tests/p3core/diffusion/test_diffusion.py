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
from p3core.diffusion.sampler import Sampler, gradient
from p3core.diffusion.settings import PRESETS, SAMPLING
from p3core.diffusion.shortlist import Shortlist
from p3core.diffusion.simplex import Noise
from p3core.diffusion.train import Example, Job, Step, losses, train_denoiser
from p3core.errors import ModelError
from p3core.inference.int8 import has_int8
from p3core.inference.pretrained import on_device, torch_device
from p3core.stance.transformer import TransformerStance
from tests.models import tiny_roberta, toy_guide, word_tokenizer
from tests.news import SIDE_WORDS
from tests.p3core.diffusion import transcription

WORDS = [word for own in SIDE_WORDS.values() for word in own[:4]]
SHORT = {"source_tokens": 8, "target_tokens": 5}


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    for module in ("p3core.training.loop", "p3core.diffusion.sampler"):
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
    return toy_guide()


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
    sampler = Sampler(denoiser, replace(SAMPLING["paper"], steps=12), guide)
    table = guide.network.get_input_embeddings().weight

    def classify(weights):
        mask = torch.nn.functional.pad((weights.argmax(dim=-1) > 2).long(), (1, 1), value=1)
        inputs = torch.cat([table[:1], weights @ table, table[2:3]])
        return guide.network(inputs_embeds=inputs[None], attention_mask=mask[None]).logits[0].log_softmax(dim=0)

    sources, stances = denoiser.source_ids([" ".join(WORDS[:3]), " ".join(WORDS[3:9])]), on_device([0, 2])
    noise, same_noise, tokens, estimate, n_steered = Noise([3, 4]), Noise([3, 4]), on_device([[0] * 5] * 2), None, 0
    for time in simplex.times(1, 12, is_focused=False):
        before, normal = (tokens, estimate), torch.special.ndtri(same_noise.uniform(5, denoiser.vocabulary))
        uniform = same_noise.uniform(5)
        with torch.no_grad():
            tokens, estimate = sampler.step(sampler.prepare(sources, tokens, stances, noise), *before, time)
        for row, source in enumerate(sources):
            last = None if before[1] is None else before[1].logits[row]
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
            assert torch.allclose(estimate.logits[row], expected_estimate, atol=1e-4)
            assert torch.equal(tokens[row], expected)
            n_steered += not torch.equal(expected, transcription.step(denoiser, classify, 0, *given)[0])
    assert n_steered > 5
    assert torch.equal(sampler.sample(sources, stances, Noise([3, 4])), tokens)


def test_a_token_survives_the_noise_as_often_as_the_schedule_says():
    torch.manual_seed(0)
    tokens = torch.zeros(2, 100).long()
    kept = (simplex.noised(tokens, torch.tensor([0.2, 0.5]), torch.rand(2, 100, 50_265)).argmax(dim=2) == 0).sum(dim=1)
    assert kept[0] >= 90 and kept[1] <= 6


@pytest.mark.parametrize("time", [0.0002, 0.22, 0.3, 0.4, 1.0])
def test_the_sparse_posterior_is_that_of_the_whole_noise(time):
    torch.manual_seed(0)
    tokens, at, size = torch.full((1, 3000), 7), torch.tensor([time]), 2000
    kept = transcription.alpha_bar(time)
    whole = (simplex.noised(tokens, at, torch.rand(1, 3000, size)) * 2 * kept**0.5 / (5 * (1 - kept))).softmax(dim=2)
    ids, weights = simplex.posterior(tokens, at, Noise([0]).uniform(3000, 33).cpu(), size)
    assert (ids[..., 0] == 7).all() and (ids[..., 1:] != 7).all()
    rival = whole.index_fill(2, torch.tensor([7]), 0).amax(dim=2)
    for found, expected in ((weights[..., 0], whole[..., 7]), (weights[..., 1], rival)):
        assert found.mean().item() == pytest.approx(expected.mean().item(), rel=0.1, abs=1e-6)
        assert found.std().item() == pytest.approx(expected.std().item(), rel=0.1, abs=1e-6)


def test_a_target_ends_with_a_whole_sentence(tmp_path):
    tiny_roberta(transformers.RobertaForMaskedLM, tmp_path)
    denoiser = Denoiser(str(tmp_path), PRESETS["small"]._replace(target_tokens=10))
    summaries = [
        "The bill passed. It goes to the Senate next week.",
        "One two three four five six seven eight nine ten",
    ]
    assert denoiser.texts(denoiser.target_ids(summaries)) == ["The bill passed.", summaries[1].removesuffix(" ten")]


@torch.no_grad()
def test_a_shortlist_has_the_common_tokens_and_a_rows_own_once_each(base):
    denoiser, own = Denoiser(base, PRESETS["small"]._replace(**SHORT)), on_device([[9, 2, 9, 12], [15, 15, 15, 1]])
    states = on_device(torch.randn(2, 5, 32, generator=torch.Generator().manual_seed(0)))
    found = Shortlist(denoiser.model.lm_head.decoder, 6).with_tokens(own, 4)(states)
    for row, listed in enumerate(([*range(6), 9, 12], [*range(6), 15])):
        likeliest, places = denoiser.logits(states)[row][:, listed].topk(4)
        assert torch.allclose(found.likeliest[row], likeliest, atol=1e-5)
        assert torch.equal(found.ids[row], on_device(listed)[places])
    assert found.ids.max() > 5


@pytest.mark.skipif(not has_int8(), reason="int8 is for x86 processors")
def test_int8_keeps_the_estimate_and_the_guides_direction(base, classifier):
    guide, found = TransformerStance.pretrained(classifier), []
    read = guide.probabilities(WORDS)
    for int8 in (False, True):
        denoiser = Denoiser(base, PRESETS["small"]._replace(**SHORT)).requires_grad_(False)
        sampler, sources = Sampler(denoiser, replace(SAMPLING["small"], int8=int8), guide), denoiser.source_ids(WORDS)
        drafts, stances = denoiser.target_ids([" ".join(WORDS)] * len(WORDS)), sources[:, 0]
        _, estimate = sampler.step(sampler.prepare(sources, drafts, stances, Noise(range(12))), drafts, None, 0.2)
        first = found[0][0] if found else estimate
        found.append((estimate, gradient(sampler.guide, first.ids, first.likeliest, stances)))
    for exact, rounded in ((found[0][0].logits, found[1][0].logits), (found[0][1], found[1][1])):
        assert 0 < (exact - rounded).norm() < 0.15 * exact.norm()
    assert (guide.probabilities(WORDS) == read).all()


def test_training_learns_a_small_task_from_noise(base, tmp_path):
    recipe, _ = train(base, tmp_path, updates=400, batch_size=32, learning_rate=5e-3, is_focused=False)
    denoiser, new = Denoiser(str(tmp_path), recipe), examples(40, seed=1)
    sources, sampler = denoiser.source_ids([each.article for each in new]), Sampler(denoiser, SAMPLING["small"])
    written = denoiser.texts(sampler.sample(sources, sources[:, 0], Noise(range(40))))
    assert sum(text == each.summary for text, each in zip(written, new, strict=True)) >= 37
    assert denoiser.texts(sampler.sample(sources[7:8], sources[:1, 0], Noise([7]))) == written[7:8]


def test_guidance_moves_a_draft_toward_each_rows_own_stance(base, linear):
    denoiser = Denoiser(base, PRESETS["small"]._replace(source_tokens=8, target_tokens=12))
    sampler = Sampler(denoiser, replace(SAMPLING["small"], weight=100, draft_noise=0.27), linear)
    stances, texts = on_device([0, 1, 2] * 4), [" ".join(WORDS)] * 12
    found = denoiser.texts(
        sampler.sample(denoiser.source_ids(texts), stances, Noise(range(12)), denoiser.target_ids(texts))
    )
    assert (linear.probabilities(found).argmax(axis=1) == stances.tolist()).sum() >= 9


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
        train(base, tmp_path / str(processes), processes, updates=6, accumulation=3, learning_rate=1e-2)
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
    sampler = Sampler(denoiser, replace(SAMPLING[preset], shortlist=8, int8=False), guide)
    sources, noise = denoiser.source_ids(WORDS[:2]), Noise([0, 1])
    for reader in ("tolist", "numpy", "cpu"):
        monkeypatch.setattr(torch.Tensor, reader, None)
    with NoReadingBack():
        sampler.step(sampler.prepare(sources, sources, sources[:, 0], noise), on_device([[0] * 5] * 2), None, 0.3)
        losses(denoiser, Step(examples(2), [0.2, 0.4], [0, 1], True)).mean().backward()
        with pytest.raises(AssertionError):
            sources.sum().item()


@pytest.mark.skipif(torch_device() != "cuda", reason="needs a GPU")
@pytest.mark.parametrize("preset", PRESETS)
def test_on_a_gpu_the_host_never_waits_inside_a_step(base, classifier, linear, preset, monkeypatch):
    monkeypatch.undo()
    denoiser = Denoiser(base, PRESETS[preset]._replace(**SHORT))
    guide = linear if preset == "small" else TransformerStance.pretrained(classifier)
    sampler, sources = (
        Sampler(denoiser, replace(SAMPLING[preset], steps=3, shortlist=8, patience=0), guide),
        denoiser.source_ids(WORDS),
    )
    weights = [weight for weight in denoiser.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, fused=True)
    torch.cuda.set_sync_debug_mode("error")
    try:
        sampler.sample(sources, sources[:, 0], Noise(range(len(WORDS))))
        with sampler.precision():
            loss = losses(denoiser, Step(examples(2), [0.2, 0.4], [0, 1], True)).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimizer.step()
        with pytest.raises(RuntimeError, match="synchronizing"):
            loss.item()
    finally:
        torch.cuda.set_sync_debug_mode("default")


def test_a_base_that_does_not_fit_says_why(base):
    with pytest.raises(ModelError, match="512 positions, but P³SUM needs 514"):
        Denoiser(base, PRESETS["paper"])
