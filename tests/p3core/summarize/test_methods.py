import pytest

from p3core import facts
from p3core.cards import STARTERS
from p3core.corpus.prose import is_finished, sentences
from p3core.selection import select
from p3core.stance.bag import BagStance
from p3core.stance.examples import Example
from p3core.stance.train import train_bag
from p3core.summarize import SUMMARIZERS
from p3core.summarize.faithfulness import Faithfulness
from p3core.summarize.guided import _whole_sentences
from p3core.summarize.method import Tools
from p3core.summarize.source import Choice, choose_sentences
from tasks.settings import Settings
from tests.news import ARTICLE, SIDE_WORDS, prose


@pytest.fixture(scope="module")
def tools():
    return Tools(BagStance.load(STARTERS / "guide"), "guide", Settings().summary_model, Settings().entailment_model)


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
    guide = train_bag(examples, [], lambda stages: None)
    slanted = {side: " ".join(words[:10]).capitalize() + "." for side, words in SIDE_WORDS.items()}
    parts = [*(prose(("filler", n), sentences=1) for n in range(80)), slanted["left"], slanted["right"]]
    assert choose_sentences(parts, 2, guide, Choice(words=20)) == [parts[0], slanted["right"]]
    assert choose_sentences(parts, 0, guide, Choice(words=20)) == [parts[0], slanted["left"]]


def test_extractive_gives_the_articles_own_sentences_in_order(tools):
    (output,) = SUMMARIZERS["extractive"](tools)([ARTICLE])
    places = [sentences(ARTICLE).index(sentence) for sentence in sentences(output.text)]
    assert places[0] == 0 and places == sorted(places) and 1 < len(places) < 5


@pytest.mark.parametrize(
    ("summary", "fault"),
    [
        ("The raise covers about 40,000 workers. The council voted to raise the minimum wage.", None),
        ("Organizers said that corporate profits had grown.", None),
        ("The raise covers 50,000 workers.", "'50000'"),
        ("The raise was backed by Mayor Quill.", "'mayor', 'quill'"),
        ("Avlon: the council voted.", "'avlon'"),
        ('Owners called the raise "a job killer".', "'a job killer'"),
        ("Taxpayers and customers would pay for it in the end.", "gives as fact"),
        ("The mandate would force them to cut hours.", "gives as fact"),
        ("The council voted to lower the minimum wage.", "does not support"),
        ('"The raise would let her give up a second job."', "without its speaker"),
        ("Organizers said “corporate profits had grown’ The raise covers workers.", "where a quotation"),
        ("Penguins swim quickly.", "does not support"),
    ],
)
def test_the_gates_pass_only_what_the_article_says(tools, summary, fault):
    output = select([summary], [0], Faithfulness(sentences(ARTICLE), lambda: tools.entailment).gates())
    assert fault in output.reason if fault else output.text == summary


def test_a_sentence_that_fails_gives_way_to_the_articles_own(tools):
    mended = Faithfulness(sentences(ARTICLE), lambda: tools.entailment).mended
    true, bare = "The raise covers about 40,000 workers.", "The mandate would force them to cut hours."
    assert mended(f"{true} {bare}") == f"{true} Business owners warned that the mandate would force them to cut hours."
    assert mended(bare) == ""


def test_a_full_stop_comes_back_only_where_the_quotation_had_ended():
    article = ["Marsh called it “a mistake.”", "Owners fear the “living wage” Law."]
    draft = "Marsh called it “a mistake” Owners fear the “living wage” Law. They will"
    assert _whole_sentences(draft, article) == " ".join(article)
