"""ROUGE F1, stemmed, on a scale of 0 to 100. ROUGE-L is summary-level, as papers on CNN/DM report it."""

from collections.abc import Sequence

from p3core.corpus.prose import split_sentences
from p3core.metrics import Scores

_METRICS = {"rouge1": "rouge1", "rouge2": "rouge2", "rougeL": "rougeLsum"}


def rouge(references: Sequence[str], texts: Sequence[str]) -> Scores:
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(list(_METRICS.values()), use_stemmer=True)
    found = [scorer.score(_lines(reference), _lines(text)) for reference, text in zip(references, texts, strict=True)]
    scores = {metric: [100.0 * each[name].fmeasure for each in found] for metric, name in _METRICS.items()}
    return scores | {"rouge_avg": [sum(three) / len(three) for three in zip(*scores.values(), strict=True)]}


def _lines(text: str) -> str:
    return "\n".join(sentence for line in text.splitlines() for sentence in split_sentences(line))
