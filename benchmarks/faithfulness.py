"""How well the summary gates tell faithful summaries from others, as people labelled them.

python benchmarks/faithfulness.py factuality.jsonl.gz

Each line has `document`, `summary`, `origin` and `is_faithful`.
"""

import gzip
import hashlib
import json
import sys

from sklearn.metrics import balanced_accuracy_score

from p3core.corpus.furniture import own_sentences
from p3core.inference.entailment import Entailment
from p3core.inference.selection import first_fault
from p3core.summarize.faithfulness import Faithfulness
from tasks.common.settings import Settings

if __name__ == "__main__":
    model = Entailment(Settings().entailment_model)
    with gzip.open(sys.argv[1], "rt") as lines:
        rows = list(map(json.loads, lines))
    for row in rows:
        checked = Faithfulness(own_sentences(row["document"]), lambda: model)
        row["passes"] = not first_fault(row["summary"], checked.gates())
        row["passes on facts"] = not first_fault(row["summary"], [checked.invents_nothing, checked.is_supported])
        row["half"] = "held-out half" if hashlib.md5(row["id"].encode()).digest()[0] % 2 else "tuning half"
    for part in ("all", "tuning half", "held-out half", *sorted({row["origin"] for row in rows})):
        own = [row for row in rows if part in ("all", row["origin"], row["half"])]
        truth = [row["is_faithful"] for row in own]
        whole, facts = (balanced_accuracy_score(truth, [row[c] for row in own]) for c in ("passes", "passes on facts"))
        print(
            f"{part:14} {len(own)} summaries, balanced accuracy {whole:.3f}; without the rules on speakers {facts:.3f}"
        )
