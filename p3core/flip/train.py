"""Fine-tuning a flipper: a LoRA adapter that rewords a headline in the framing of the side asked for."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from p3core.flip.teaching import Example
from p3core.inference.pretrained import checkpoint, quiet_transformers, torch_device

MAX_TOKENS = 64


class Recipe(NamedTuple):
    min_similarity: float = 0.25
    max_similarity: float = 0.6  # above it, two outlets ran one wire headline, which would teach copying
    max_examples: int = 1200  # from real pairs, the most similar first
    rank: int = 24
    epochs: int = 1
    batch_size: int = 16
    learning_rate: float = 7e-4


RECIPE = Recipe()


def train_adapter(
    base: str, examples: Sequence[Example], folder: Path, state: Path, minutes: float | None, recipe: Recipe = RECIPE
) -> float:
    """Write the adapter to `folder`, and return the share of the steps done.

    That is under 1 only if `minutes` ran out. The file `state` then lets a later call go on.
    """
    import torch
    from peft import LoraConfig, get_peft_model

    from p3core.training.loop import Schedule, batches, fit, save_adapter

    schedule = Schedule(recipe.epochs, recipe.batch_size, recipe.learning_rate)
    model, tokenizer = _load(base)
    torch.manual_seed(schedule.seed)
    lora = LoraConfig(r=recipe.rank, lora_alpha=2 * recipe.rank, target_modules="all-linear", task_type="SEQ_2_SEQ_LM")
    model = get_peft_model(model, lora)
    steps = batches(examples, lambda each: len(tokenizer(each.prompt + each.target).input_ids), schedule)
    done = fit("Training the flipper", model, steps, partial(_loss, model, tokenizer), schedule, state, minutes)
    save_adapter(model, base, folder)
    return done / len(steps)


def losses(base: str, adapter: Path, examples: Sequence[Example]) -> list[float]:
    """Each target's negative log-likelihood, which does not depend on how a model cuts it into tokens."""
    import torch
    from peft import PeftModel

    model, tokenizer = _load(base)
    model = PeftModel.from_pretrained(model, adapter).merge_and_unload().to(torch_device()).eval()
    with torch.inference_mode():
        return [float(_loss(model, tokenizer, [each])) * len(tokenizer(each.target).input_ids) for each in examples]


def _load(base: str) -> tuple[Any, Any]:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    quiet_transformers()
    folder = checkpoint(base)
    return AutoModelForSeq2SeqLM.from_pretrained(folder, use_safetensors=True), AutoTokenizer.from_pretrained(folder)


def _loss(model: Any, tokenizer: Any, examples: Sequence[Example]) -> Any:
    prompts, targets = map(list, zip(*examples, strict=True))
    inputs = tokenizer(
        prompts, text_target=targets, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
    )
    inputs["labels"][inputs["labels"] == tokenizer.pad_token_id] = -100
    return model(**inputs.to(torch_device()), use_cache=False).loss
