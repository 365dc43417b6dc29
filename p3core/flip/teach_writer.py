"""Teaching the writer: a LoRA adapter that rewords a headline in the framing of the side asked for."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from torch import Tensor

from p3core.flip.lessons import Lesson
from p3core.flip.writer import answer, prompt, writer_tokenizer
from p3core.inference import int8
from p3core.inference.decoder.graph import open_network
from p3core.inference.decoder.tree import HIDDEN, ROOT, Paths
from p3core.inference.pretrained import end_tokens, on_device, torch_device
from p3core.training.adapters import freeze_lowest
from p3core.training.loop import Schedule, batches, fit, has_bfloat16, save_adapter

SCHEDULE = Schedule(epochs=1, batch_size=4, learning_rate=4e-4, betas=(0.9, 0.99))
RANK = 8
FROZEN_SHARE = 1 / 3  # of the layers, from the bottom. Leaving them out of the backward pass saves a sixth of the time


def teach_writer(
    base: str, start: Path | None, lessons: Sequence[Lesson], folder: Path, state: Path, minutes: float | None = None
) -> float:
    """Go on from the adapter `start`, write the new one to `folder`, and return the share of the steps done.

    That is under 1 only if `minutes` ran out. The file `state` then lets a later call go on.
    """
    pupil, steps = _Pupil(base, start), batches(lessons, lambda _: 0, SCHEDULE)
    done = fit(
        "Training the flipper", pupil.model, steps, lambda some: pupil.losses(some).mean(), SCHEDULE, state, minutes
    )
    save_adapter(pupil.model, base, folder)
    return done / len(steps)


@torch.no_grad()
def losses(base: str, adapter: Path, lessons: Sequence[Lesson]) -> list[float]:
    pupil = _Pupil(base, adapter)
    return [each for lesson in lessons for each in pupil.losses([lesson]).tolist()]


class _Pupil:
    def __init__(self, base: str, start: Path | None) -> None:
        self.model = _adapted(base, start)
        self._words, self._end = writer_tokenizer(base), end_tokens(base)[0]

    def losses(self, lessons: Sequence[Lesson]) -> Tensor:
        """The negative log-likelihood of each flip.

        All are read as one tree of tokens, so there is no padding, and a headline is read once for all of its flips.
        """
        tree, nodes, targets, lengths = Paths(), [], [], []
        for lesson in lessons:
            for flip in lesson.flips:
                texts = [prompt(lesson.headline, flip.to_side), answer(flip.aim, flip.text)]
                asked, written = (each.ids for each in self._words.encode_batch(texts, add_special_tokens=False))
                nodes += tree.paths[tree.add(ROOT, asked + written)][len(asked) - 1 :]
                targets += [*written, self._end]
                lengths.append(len(written) + 1)
        paths = [tree.paths[node] for node in range(len(tree.tokens))]
        mask = torch.full((len(paths), len(paths)), HIDDEN, dtype=self.model.dtype)
        for node, path in enumerate(paths):
            mask[node, path] = 0
        logits = self.model(
            on_device([tree.tokens]),
            on_device(mask[None, None]),
            position_ids=on_device([[len(path) - 1 for path in paths]]),
            logits_to_keep=on_device(nodes),
            use_cache=False,
        ).logits[0]
        each_token = torch.nn.functional.cross_entropy(logits.float(), on_device(targets), reduction="none")
        return torch.stack([each.sum() for each in each_token.split(lengths)])


def _adapted(base: str, start: Path | None) -> Any:
    network = open_network(base, "bfloat16")
    if start:
        model = PeftModel.from_pretrained(network, start, is_trainable=True)
    else:
        torch.manual_seed(0)
        model = get_peft_model(network, LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear"))
    parts = freeze_lowest(model, FROZEN_SHARE)
    if has_bfloat16():
        return model.to(torch_device())
    if int8.has_int8():  # twice as fast as float32, in half of the memory
        for part in parts:
            part.base_layer = int8.Linear(part.base_layer, int8.MIXING)
        network.lm_head = int8.Linear(network.lm_head, int8.MIXING)
    return model.float().to(torch_device())
