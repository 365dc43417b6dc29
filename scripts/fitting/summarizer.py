"""The packaged summariser, taught from the package's labels alone."""

from collections.abc import Mapping
from pathlib import Path

from p3core.events.encoder import DEFAULT_ENCODER, Encoder
from p3core.inference.defaults import ENTAILMENT_MODEL
from p3core.summarize import lexicon, merit, teach
from p3core.summarize.chooser import Chooser
from p3core.summarize.cues import Article
from p3core.summarize.encoder import WordEncoder
from p3core.summarize.labels import Label, Marks, Verdict, packaged
from p3core.summarize.lessons import Hearing, from_marks, from_verdicts
from p3core.text.hashing import digest
from p3core.training.cards import Card
from tasks.corpus.articles import with_texts
from tasks.train.lifecycle import Plan, trained_on
from tasks.train.summarizer import lessons, taught, whole_articles
from warehouse.store import Row, Warehouse


def plan(warehouse: Warehouse) -> Plan:
    picked = [row for row in taught(warehouse, "train") if row["picks"]]
    marked = _labelled(warehouse, packaged(Marks, "marks.parquet"))
    reviewed = _labelled(warehouse, packaged(Verdict, "verdicts.parquet"))  # of articles that taught neither network
    if not (picked and marked and reviewed):
        raise SystemExit("the warehouse lacks the labelled articles")
    recipes, encoder = (teach.ChooserRecipe(), teach.ClarityRecipe()), WordEncoder(ENTAILMENT_MODEL)

    def fit(folder: Path, state: Path) -> float:
        lexicon.build([row["text"] for row in with_texts(warehouse, picked)], Encoder().embed, folder)
        chooser = Chooser(folder, encoder)
        done = teach.teach(list(lessons(warehouse, picked, chooser.lexicon)), recipes[0], None, folder, state, None)
        hearings: list[Hearing] = []
        for row in marked:
            hearings += from_marks(Article(row["text"], row["headline"], chooser.lexicon), row["labels"], encoder)
        teach.teach_clarity(hearings, recipes[1], folder, state)
        readings = ((chooser.read(row["text"], row["headline"]), row["labels"]) for row in reviewed)
        merit.fit([list(from_verdicts(*each)) for each in readings], folder)
        return done

    described = {"encoder": encoder.name, "lexicon": DEFAULT_ENCODER, "start": None}
    settings = described | {"chooser": recipes[0]._asdict(), "clarity": recipes[1]._asdict()}
    rows = [*picked, *marked, *reviewed]
    shown = [(row["text_hash"], row.get("picks"), row.get("labels")) for row in rows]
    card = Card(f"summarizer-{digest(settings, shown)}", "summarizer", len({r["article_id"] for r in rows}), settings)
    return Plan(card, trained_on(rows), fit, lambda *_: None, "log-likelihood")


def _labelled(warehouse: Warehouse, labels: Mapping[int, list[Label]]) -> list[Row]:
    rows = (row | {"labels": labels.get(row["fingerprints"][0])} for row in whole_articles(warehouse, "train"))
    return with_texts(warehouse, [row for row in rows if row["labels"]])
