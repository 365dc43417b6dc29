import pytest

from p3core import facts
from p3core.cards import STARTERS
from p3core.corpus.prose import is_finished
from p3core.stance.linear import LinearStance
from p3core.stance.train import Example, train_linear
from p3core.summarize import SUMMARIZERS
from p3core.summarize.guided import invented
from p3core.summarize.method import Tools
from p3core.summarize.source import Choice, choose_sentences
from tests.news import ARTICLE, SIDE_WORDS, prose


@pytest.fixture(scope="module")
def tools():
    return Tools(LinearStance.load(STARTERS / "guide"), "guide", "facebook/bart-large-cnn")


@pytest.mark.parametrize("method", ["guided", "plain"])
def test_articles_excerpts_and_empty_texts_each_get_a_sensible_result(tools, method):
    excerpt = "The council voted on Tuesday. Its members then went on to..."
    article, short, empty, long = SUMMARIZERS[method](tools)([ARTICLE, excerpt, None, f"{ARTICLE}\n\n" * 40])
    for output in (article, long):
        assert output.reason is None and "wage" in output.text and 25 < len(output.text.split()) < 110
    assert short.text == "The council voted on Tuesday." and "own summary" in short.reason
    assert empty == (None, "the article has no text")


def test_guided_writes_whole_sentences_from_the_articles_own_facts(tools):
    (output,) = SUMMARIZERS["guided"](tools)([ARTICLE.replace("Advertisement", "A </s> tag is only text here.")])
    assert is_finished(output.text) and facts.numbers(output.text) <= {"17", "40000", "2", "3", "second"}


def test_lead_skips_furniture_and_is_bounded(tools):
    opening, endless = SUMMARIZERS["lead"](tools)([f"Advertisement\n\n{ARTICLE}", "word " * 5000])
    assert opening.text.startswith("The Harrow County") and opening.text.endswith("give up a second job.")
    assert len(endless.text.split()) == 150


def test_the_source_is_the_first_sentence_and_those_with_the_stance_however_late():
    examples = [Example(None, prose(n, side), None, side) for n in range(40) for side in SIDE_WORDS]
    guide = train_linear(examples, [], lambda stages: None)
    slanted = {side: " ".join(words[:10]).capitalize() + "." for side, words in SIDE_WORDS.items()}
    parts = [*(prose(("filler", n), sentences=1) for n in range(80)), slanted["left"], slanted["right"]]
    assert choose_sentences(parts, 2, guide, Choice(words=20)) == [parts[0], slanted["right"]]
    assert choose_sentences(parts, 0, guide, Choice(words=20)) == [parts[0], slanted["left"]]


@pytest.mark.parametrize(
    ("summary", "added"),
    [
        ("The raise covers 40,000 workers, said Dana Whitlow.", None),
        ("The raise covers 50,000 workers.", "'50000'"),
        ("The raise was backed by Mayor Quill.", "'mayor', 'quill'"),
        ("Avlon: the council voted.", "'avlon'"),
    ],
)
def test_invented_names_and_numbers_are_caught(summary, added):
    assert invented(ARTICLE, summary) == (added and f"has {added}, which the article lacks")
