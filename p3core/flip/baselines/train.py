"""Training a baseline, and loading it."""

import json
from importlib import import_module
from pathlib import Path

import torch
from safetensors.torch import load_file, save_model

from p3core.flip.baselines.network import Corpus, Network
from p3core.flip.baselines.recipes import BASELINES, BaselineRecipe
from p3core.flip.baselines.vocabulary import Vocabulary
from p3core.inference.pretrained import torch_device
from p3core.training.cards import Model
from p3core.training.loop import Schedule, fit


def train_baseline(
    role: str, corpus: Corpus, recipe: BaselineRecipe, folder: Path, state: Path, minutes: float | None
) -> float:
    """Write the model to `folder`, and return the share of the steps done. The file `state` lets a later call go on."""
    texts = [words for kind in (corpus.headlines, corpus.sentences) for side in kind.values() for words in side]
    vocabulary, memory = Vocabulary.learn(texts, recipe.min_uses, recipe.max_words), _kind(role).remember(corpus)
    torch.manual_seed(0)
    network = _kind(role)(vocabulary, recipe, memory)
    steps = network.steps(corpus)
    as_shen = {"has_dropout": True, "is_steady": True, "betas": (0.5, 0.999), "max_norm": 30.0, "is_mixed": False}
    schedule = Schedule(recipe.epochs, recipe.batch_size, recipe.learning_rate)._replace(**as_shen)  # type: ignore[arg-type]
    done = fit(f"Training {role}", network, steps, network.loss, schedule, state, minutes)
    save_model(network.cpu(), str(folder / "model.safetensors"))
    (folder / "words.json").write_text(json.dumps({"vocabulary": vocabulary.words, "memory": memory}))
    return done / len(steps)


def load_baseline(model: Model) -> Network:
    words = json.loads((model.folder / "words.json").read_bytes())
    network = _kind(model.card.role)(
        Vocabulary(words["vocabulary"]), BaselineRecipe(**model.card.settings), words["memory"]
    )
    network.load_state_dict(load_file(model.folder / "model.safetensors"))
    return network.to(torch_device()).eval().requires_grad_(False)


def _kind(role: str) -> type[Network]:
    module, name, _ = BASELINES[role]
    return getattr(import_module(f"p3core.flip.baselines.{module}"), name)
