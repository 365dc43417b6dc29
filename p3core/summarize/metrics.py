"""Whether a summary says only what its article does, by a model that had no part in the gates."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from p3core.corpus.furniture import own_sentences
from p3core.corpus.prose import split_sentences
from p3core.inference.entailment import Entailment
from p3core.inference.pretrained import checkpoint, quiet_transformers, torch_device
from p3core.metrics import Scores
from p3core.summarize.faithfulness import Faithfulness

FACTKB, FACTKB_TOKENIZER = "bunsenfeng/FactKB", "FacebookAI/roberta-base"


def faithfulness_by(name: str) -> Callable[[Sequence[str], Sequence[str]], Scores]:
    """A metric from 0 to 1. The model, which loads on first use, is FactKB if its name says so, and else an NLI one."""
    if "factkb" in name.lower():
        return partial(_by_factkb, cache(lambda: _load_factkb(checker_checkpoints(name)[0])))
    return partial(_by_entailment, cache(lambda: Entailment(name)))


def checker_checkpoints(name: str) -> list[str]:
    return [FACTKB if name.lower() == "factkb" else name, *([FACTKB_TOKENIZER] if "factkb" in name.lower() else [])]


def _by_entailment(model: Callable[[], Entailment], articles: Sequence[str], summaries: Sequence[str]) -> Scores:
    """As SummaC does: the mean, over a summary's sentences, of the probability that the article entails it."""
    means = []
    for article, summary in zip(articles, summaries, strict=True):
        checked = Faithfulness(own_sentences(article), model)
        supports = [checked.support(sentence)[0] for line in summary.splitlines() for sentence in split_sentences(line)]
        means.append(sum(supports) / (len(supports) or 1))
    return {"faithfulness": means}


def _load_factkb(name: str) -> tuple[Any, Any]:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    quiet_transformers()
    model = AutoModelForSequenceClassification.from_pretrained(checkpoint(name), use_safetensors=True)
    return model.to(torch_device()).eval(), AutoTokenizer.from_pretrained(checkpoint(FACTKB_TOKENIZER))


def _by_factkb(load: Callable[[], tuple[Any, Any]], articles: Sequence[str], summaries: Sequence[str]) -> Scores:
    """Feng et al. (2023): the summary comes first, and the second label is "factual"."""
    import torch

    (model, tokenizer), found = load(), []
    for article, summary in zip(articles, summaries, strict=True):
        inputs = tokenizer(summary, article, truncation=True, max_length=512, return_tensors="pt")
        with torch.inference_mode():
            found.append(float(model(**inputs.to(torch_device())).logits.softmax(dim=1)[0, 1]))
    return {"faithfulness": found}
