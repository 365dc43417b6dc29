"""How well the summary gates tell faithful summaries from others, as people labelled them.

python benchmarks/faithfulness.py factuality.jsonl.gz

Each line has `document`, `summary`, `origin` and `is_faithful`.
"""

import gzip
import json
import sys

from sklearn.metrics import balanced_accuracy_score

from p3core.corpus.prose import sentences
from p3core.entailment import Entailment
from p3core.selection import select
from p3core.summarize.faithfulness import Faithfulness
from tasks.settings import Settings

if __name__ == "__main__":
    model = Entailment(Settings().entailment_model)
    with gzip.open(sys.argv[1], "rt") as lines:
        rows = list(map(json.loads, lines))
    for row in rows:
        gates = Faithfulness(sentences(row["document"]), lambda: model).gates()
        row["passes"] = bool(select([row["summary"]], [0], gates).text)
    for origin in ("all", *sorted({row["origin"] for row in rows})):
        truth, passes = zip(
            *((r["is_faithful"], r["passes"]) for r in rows if origin in ("all", r["origin"])), strict=True
        )
        print(f"{origin:6} {len(truth)} summaries, balanced accuracy {balanced_accuracy_score(truth, passes):.3f}")
