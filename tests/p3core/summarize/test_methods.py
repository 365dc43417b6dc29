from dataclasses import replace

import pytest

from p3core import facts
from p3core.cards import STARTERS
from p3core.corpus.prose import is_finished, sentences, split_sentences
from p3core.errors import InputError, ModelError
from p3core.selection import select
from p3core.stance.bag import BagStance
from p3core.summarize import SUMMARIZERS, summarizer
from p3core.summarize.compose import Article
from p3core.summarize.faithfulness import Faithfulness
from p3core.summarize.guided import _whole_sentences
from p3core.summarize.method import Tools
from tests.models import tiny_checkpoint, toy_guide
from tests.news import ARTICLE, SIDE_WORDS, prose


@pytest.fixture(scope="module")
def tools():
    return Tools(BagStance.load(STARTERS / "guide"), "guide")


@pytest.mark.parametrize("method", ["guided", "plain"])
def test_articles_excerpts_and_empty_texts_each_get_a_sensible_result(tools, method):
    excerpt = "The council voted on Tuesday. Its members then went on to..."
    article, short, empty, long = SUMMARIZERS[method](tools)([ARTICLE, excerpt, None, f"{ARTICLE}\n\n" * 40])
    for output in (article, long):
        assert output.reason is None and "raise" in output.text and 25 < len(output.text.split()) < 110
    assert short.text == "The council voted on Tuesday." and "own summary" in short.reason
    assert empty == (None, "the article has no text")


def test_guided_writes_whole_sentences_from_the_articles_own_facts(tools):
    (output,) = SUMMARIZERS["guided"](tools)([ARTICLE.replace("Advertisement", "A </s> tag is only text here.")])
    assert is_finished(output.text) and facts.numbers(output.text) <= {"17", "40000", "2", "3", "second"}


def test_lead_skips_furniture_and_is_bounded(tools):
    opening, endless = SUMMARIZERS["lead"](tools)([f"Advertisement\n\n{ARTICLE}", "word " * 5000])
    assert opening.text.startswith("The Harrow County") and opening.text.endswith("give up a second job.")
    assert len(endless.text.split()) == 150


def test_a_draft_gains_the_sentence_that_carries_the_stance_however_late_and_only_if_it_needs_it():
    guide = toy_guide()
    slanted = {side: " ".join(words[:10]).capitalize() + "." for side, words in SIDE_WORDS.items()}
    parts = [*(prose(("filler", n), sentences=1) for n in range(80)), slanted["left"], slanted["right"]]
    for side in ("left", "right"):
        article = Article(parts, guide.probabilities([slanted[side]])[0], guide)
        article.is_political = True
        assert article.compose([parts[:2]], 30) == " ".join([*parts[:2], slanted[side]])
        assert article.compose([[parts[0], slanted[side]]], 30) == f"{parts[0]} {slanted[side]}"
    assert article.compose([[]], 30) is None


@pytest.mark.parametrize("method", ["lead", "extractive", "guided:lead"])
def test_the_length_setting_holds(tools, method):
    short, long = (summarizer(method, replace(tools, words=words))([ARTICLE])[0].text for words in (25, 90))
    assert len(short.split()) <= 38 and len(long.split()) >= 60


def test_a_t5_gets_its_own_prefix_and_guided_wraps_it(tools):
    for name in ("plain:google-t5/t5-small", "guided:plain:google-t5/t5-small"):
        (output,) = (method := summarizer(name, tools))([ARTICLE])
        assert (method.name, method.model_id) == (name, "google-t5/t5-small") and "raise" in output.text


def test_a_writer_that_ctranslate2_lacks_runs_and_its_nonsense_gives_way_to_the_articles_sentences(tools, tmp_path):
    import transformers

    sizes = {"d_model": 8, "encoder_layers": 1, "decoder_layers": 1, "attention_window": 4, "init_std": 1.0}
    heads = {"encoder_attention_heads": 1, "decoder_attention_heads": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    tiny_checkpoint(transformers.LEDForConditionalGeneration, tmp_path, **sizes, **heads)
    tools = replace(tools, words=20)
    (raw,), (gated,) = (summarizer(f"{wrap}plain:{tmp_path}", tools)([ARTICLE]) for wrap in ("", "guided:"))
    assert raw.text and raw.text not in ARTICLE
    assert gated.text == summarizer("extractive", tools)([ARTICLE])[0].text and "no candidate passed" in gated.reason


def test_a_method_that_cannot_be_had_says_why(tools):
    with pytest.raises(InputError, match="not one of guided"):
        summarizer("lead:x", tools)
    with pytest.raises(ModelError, match="p3 train p3sum"):
        summarizer("p3sum", tools)([ARTICLE])
    with pytest.raises(ModelError, match="no encoder-decoder"):
        summarizer(f"plain:{tools.entailment_checkpoint}", tools)([ARTICLE])


def test_each_sentence_is_traced_to_its_sources(tools):
    copy, false = Faithfulness(parts := sentences(ARTICLE), lambda: tools.entailment).traced(
        f"{parts[1]} The raise covers 9 workers."
    )
    assert copy == (parts[1], [parts[1]], 1, None)
    assert any("40,000" in source for source in false.sources) and "'9'" in false.fault


def test_neither_a_title_nor_a_stray_apostrophe_moves_a_sentences_end():
    middle = [prose(n, sentences=1) for n in range(9)]
    parts = ["It was news to Ms. Whitlow.", "‘We were poor in the first half.", *middle, "That was the owners’ view."]
    assert split_sentences(" ".join(parts)) == parts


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
    assert mended([true, bare]) == [true, "Business owners warned that the mandate would force them to cut hours."]
    assert mended([bare]) == []


def test_a_full_stop_comes_back_only_where_the_quotation_had_ended():
    article = ["Marsh called it “a mistake.”", "Owners fear the “living wage” Law."]
    draft = "Marsh called it “a mistake” Owners fear the “living wage” Law. They will"
    assert _whole_sentences(draft, article) == article
