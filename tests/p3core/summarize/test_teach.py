import json
import shutil

import numpy as np

from p3core.summarize import merit, teach
from p3core.summarize.chooser import FILES, Chooser
from p3core.summarize.labels import Marks, sentence_key
from p3core.summarize.lessons import from_marks
from p3core.training.cards import STARTERS
from tests.news import ARTICLE


def test_clarity_learns_the_marks_and_skips_a_sentence_that_was_shown_otherwise(tmp_path):
    for name in FILES:
        shutil.copyfile(STARTERS / "summarizer" / name, tmp_path / name)
    article = Chooser(tmp_path, None).read(ARTICLE, None).article
    first, second = keys = list(map(sentence_key, article.parts[:2]))
    marks = [Marks(keys, shown, [[1], []], [False] * 2, [False] * 2) for shown in ([first, second], [first, 0])]
    hearings = list(from_marks(article, marks, None))
    assert len(hearings) == 3
    teach.teach_clarity(hearings, teach.ClarityRecipe(epochs=30), tmp_path, tmp_path / "state")
    reading, told = Chooser(tmp_path, None).read(ARTICLE, None), list(enumerate(article.parts[:2]))
    marked, unmarked = (np.exp(reading.is_faultless(told[:at], [told[at]])[0, 0]) for at in (0, 1))
    assert marked < 0.5 < unmarked


def test_merit_is_fitted_within_articles_and_gives_length_no_weight(tmp_path):
    def reviewed(headline, length, is_good):
        return merit.Reviewed({"headline": headline, "length": length, "first_is_clear": -headline}, 0.5, is_good)

    merit.fit([[reviewed(n + 1, 1, True), reviewed(n, 0, False)] for n in range(20)], tmp_path)
    weights = json.loads((tmp_path / merit.FILE).read_text())
    assert min(weights["headline"]) > merit.PRIOR["headline"] and weights["length"] == [0, 0]
    assert 0 <= max(weights["first_is_clear"]) < merit.PRIOR["first_is_clear"]
