"""The rows that `p3 stance`, `summarize` and `flip` print, and that the Python API returns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from p3core.flip.method import Flipper, Request
    from p3core.stance.reading import StanceReader
    from p3core.summarize.method import Summarizer

Answer = dict[str, Any]


def stance_answers(reader: "StanceReader", texts: Sequence[str], explain: bool) -> list[Answer]:
    from p3core.corpus.fingerprints import text_fingerprint
    from p3core.stance.explain import Explanation
    from p3core.stance.explain import explain as explanation

    is_seen, rows = reader.is_trained_on([text_fingerprint(text).tolist() for text in texts]), []
    for text, reading, seen in zip(texts, reader(texts), is_seen, strict=True):
        row: Answer = reading._asdict() | {"is_trained_on": seen and bool(text.strip())}
        if explain and reading.stance:
            found = explanation(reader, text, reading.stance)._asdict()
            row |= {name: [part._asdict() for part in parts] for name, parts in found.items()}
        elif explain:
            row |= dict.fromkeys(Explanation._fields)
        rows.append(row)
    return rows


def summary_answers(
    method: "Summarizer", texts: Sequence[str], headlines: Sequence[str | None], support: bool
) -> list[Answer]:
    from p3core.corpus.furniture import own_sentences
    from p3core.stance.model import stances
    from p3core.summarize.faithfulness import Faithfulness

    outputs, rows = method(texts, headlines), []
    read = stances(method.tools.guide.probabilities([*texts, *(output.text or "" for output in outputs)]))
    for text, (summary, reason), before, after in zip(texts, outputs, read, read[len(texts) :], strict=False):
        row: Answer = {"method": method.name, "summary": summary}
        row |= {"article_stance": summary and before, "summary_stance": summary and after}
        row |= {"is_fallback": bool(summary and reason), "reason": reason}
        if support:
            traced = Faithfulness(own_sentences(text), lambda: method.tools.entailment).traced(summary or "")
            row["sentences"] = [each._asdict() for each in traced]
        rows.append(row)
    return rows


def flip_answers(method: "Flipper", requests: Sequence["Request"]) -> list[Answer]:
    return [
        {"method": method.name, **request._asdict(), "flipped": text, "reason": reason, "is_machine_written": True}
        for request, (text, reason) in zip(requests, method(requests), strict=True)
    ]


def article_answer(method: "Flipper", text: str, request: "Request") -> Answer:
    """The request's headline, where it has one, is flipped too."""
    from p3core.flip.article import flip_article

    (row,), (flipped, changes, reason) = flip_answers(method, [request]), flip_article(text, request, method)
    own = {"flipped_headline": row["flipped"], "flipped": flipped, "reason": reason}
    return row | own | {"changes": [change._asdict() for change in changes]}
