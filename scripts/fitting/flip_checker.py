"""The parts of the starter flipper that are not its writer: the lexicon, the phrasing and the checker."""

from itertools import groupby

from p3core.corpus.fingerprints import pooled
from p3core.flip import Tools
from p3core.flip.checker import Checker, Verdict
from p3core.flip.clues import Witnesses
from p3core.flip.lessons import labelled_drafts
from p3core.flip.lexicon import Lexicon
from p3core.flip.phrasing import Phrasing
from p3core.flip.writer import Draft
from p3core.text.hashing import digest
from p3core.training.cards import Model, save_fingerprints
from tasks.corpus.articles import TRAINABLE, with_texts
from tasks.train.flipper import packaged_lessons, training_headlines
from warehouse.store import Warehouse

LEXICON_ARTICLES = 8000


def fit_checker(warehouse: Warehouse, flipper: Model) -> None:
    """Write them into the flipper's folder. Its id changes, which marks its older flips as out of date."""
    folder, taught, known = flipper.folder, packaged_lessons(warehouse), training_headlines(warehouse)
    lessons, rows = [each.lesson for each in taught], labelled_drafts(known)
    sql = f"SELECT article_id FROM {TRAINABLE} WHERE split = 'train' AND NOT is_excerpt ORDER BY 1 LIMIT ?"
    texts = (row["text"] for row in with_texts(warehouse, warehouse.rows(sql, LEXICON_ARTICLES)))
    Lexicon.learn(texts, (flip.text for lesson in lessons for flip in lesson.flips)).save(folder)
    drafted = {row["headline"] for row in rows}  # their lessons would give the checker's clues the answer
    (phrasing := Phrasing.learn(each for each in lessons if each.headline not in drafted)).save(folder)
    tools, clues = Tools(flipper), []
    witnesses = Witnesses(tools.stance, tools.entailment, phrasing)
    for (headline, to_side), some in groupby(rows, lambda row: (row["headline"], row["to_side"])):
        clues += witnesses.clues(headline, to_side, [Draft(row["flip"], row["surprise"]) for row in some])
    (checker := Checker.fit(clues, [Verdict(*(row[name] for name in Verdict._fields)) for row in rows])).save(folder)
    flipper.card.model_id = f"flipper-{digest(flipper.model_id, checker)}"
    seen = [*(each.fingerprints for each in taught), *(known[row["headline"]]["fingerprints"] for row in rows)]
    save_fingerprints(folder, pooled([flipper.fingerprints().tolist(), *seen]))
