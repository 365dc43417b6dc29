"""Teaching a flipper: a LoRA adapter that rewords a headline in the framing of the side asked for, and its checker."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from p3core.cards import Model
from p3core.flip.checker import Checker
from p3core.flip.clues import clues_of
from p3core.flip.lessons import Example, Labelled
from p3core.flip.page import Page, Writer
from p3core.pretrained import checkpoint, end_tokens, on_device
from p3core.progress import progress

# Of a real pair's headlines. Above the second, two outlets ran one wire headline, which would teach copying.
MIN_SIMILARITY, MAX_SIMILARITY = 0.25, 0.6


class Recipe(NamedTuple):
    framed: int = 400  # model-written framings
    good: int = 400  # of the flipper's own candidates that were labelled good
    pairs: int = 400  # real pairs, the most similar first
    rank: int = 8
    epochs: int = 1
    batch_size: int = 8
    learning_rate: float = 1e-4


FURTHER = Recipe()  # for an adapter that already flips
AFRESH = Recipe(framed=20_000, good=2000, pairs=1200, epochs=2, learning_rate=5e-4)


def teach(
    base: str,
    start: Path | None,
    examples: Sequence[Example],
    recipe: Recipe,
    folder: Path,
    state: Path,
    minutes: float | None,
) -> float:
    """Write the adapter to `folder`, and return the share of the steps done.

    That is under 1 only if `minutes` ran out. The file `state` then lets a later call go on.
    """
    from p3core.training import Schedule, batches, fit, save_adapter

    schedule = Schedule(recipe.epochs, recipe.batch_size, recipe.learning_rate)
    (model, tokenizer), end = _adapted(base, start, recipe.rank), end_tokens(base)[0]

    def tokens(example: Example) -> tuple[list[int], list[int]]:
        prompt, flip = tokenizer([example.prompt, f" {example.flip}"], add_special_tokens=False).input_ids
        return prompt, [*flip, end]

    def loss(step: list[tuple[list[int], list[int]]]) -> Any:
        longest = max(len(prompt + flip) for prompt, flip in step)
        ids = [(prompt + flip + [end] * longest)[:longest] for prompt, flip in step]
        labels = [([-100] * len(prompt) + flip + [-100] * longest)[:longest] for prompt, flip in step]
        return model(on_device(ids), labels=on_device(labels), use_cache=False).loss

    steps = batches(list(map(tokens, examples)), lambda each: len(each[0] + each[1]), schedule)
    done = fit("Training the flipper", model, steps, loss, schedule, state, minutes)
    save_adapter(model, base, folder)
    return done / len(steps)


def teach_checker(base: str, adapter: Path, labelled: Sequence[Labelled]) -> Checker:
    writer, clues = Writer(base, adapter), []
    with progress("Teaching the flipper's checker", len(labelled)) as advance:
        for headline, to_side, answers in labelled:
            clues += clues_of(Page(writer, headline, to_side), list(answers))
            advance(1)
    return Checker.fit(clues, [verdict for each in labelled for verdict in each.answers.values()])


def losses(model: Model, examples: Sequence[Example]) -> list[float]:
    """Each flip's negative log-likelihood, which does not depend on how a model cuts it into tokens."""
    writer = Writer(model.card.settings["base"], model.folder)
    return [-float(Page(writer, *each[:2]).read([each.flip])[0].likelihoods.sum()) for each in examples]


def _adapted(base: str, start: Path | None, rank: int) -> tuple[Any, Any]:
    import torch
    from peft import LoraConfig, PeftModel, get_peft_model
    from transformers import AutoTokenizer

    from p3core.decoder.graph import open_network

    network = open_network(base, "float32")
    torch.manual_seed(0)
    lora = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    model = PeftModel.from_pretrained(network, start, is_trainable=True) if start else get_peft_model(network, lora)
    return model, AutoTokenizer.from_pretrained(checkpoint(base))
