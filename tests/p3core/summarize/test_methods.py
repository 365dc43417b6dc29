from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from p3core.corpus.prose import is_finished, sentences, split_sentences
from p3core.errors import InputError, ModelError
from p3core.inference.language_model import LanguageModelSettings
from p3core.inference.selection import select
from p3core.stance.bag import BagStance
from p3core.summarize import SUMMARIZERS, summarizer
from p3core.summarize.faithfulness import Faithfulness
from p3core.summarize.guided import _whole_sentences
from p3core.summarize.method import Tools
from p3core.text import facts
from p3core.training.cards import STARTERS
from tests.chat import completion
from tests.models import tiny_checkpoint
from tests.news import ARTICLE, prose

# Model-written. Its thesis comes after an anecdote.
COLUMN = """My grandfather kept bees. Every spring he would lift the lid of a hive and just listen.

He never said much about it. I think of him often these days.

Last month, Gov. Dana Quill proposed a new tax on family farms to pay for a stadium. The plan would cost a typical \
farm $4,000 a year. She says that it will create jobs.

We have heard that before. Stadiums never pay for themselves, as any honest economist will tell you.

But Quill's farm tax is a shameful giveaway to billionaire team owners, and lawmakers should reject it. Taxing \
struggling family farms to build a stadium is bad economics and worse morals.

It really is that simple. My grandfather would have known as much."""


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
    assert is_finished(output.text) and facts.numbers(output.text) <= {"$", "17", "40000", "2", "3", "second"}


def test_lead_skips_furniture_and_is_bounded(tools):
    opening, endless = SUMMARIZERS["lead"](tools)([f"Advertisement\n\n{ARTICLE}", "word " * 5000])
    assert opening.text.startswith("The Harrow County") and opening.text.endswith("give up a second job.")
    assert len(endless.text.split()) == 150


def test_a_columns_late_thesis_is_found_attributed_and_made_to_stand_alone(tools):
    (output,) = summarizer("guided", replace(tools, words=45))([COLUMN])
    assert "shameful giveaway" in output.text and "author" in output.text and "bees" not in output.text
    assert output.text.index("Gov. Dana Quill") + len("Gov. Dana ") == output.text.index("Quill")


@pytest.mark.parametrize("method", ["guided", "extractive"])
def test_a_summary_is_the_same_in_any_batch_and_has_no_furniture(tools, method):
    write = summarizer(method, tools)
    cluttered = (
        f"Media playback is unsupported on your device Media caption Workers cheer the vote in the chamber\n\n{ARTICLE}"
    )
    assert write([COLUMN, cluttered, ARTICLE]) == [*write([COLUMN]), *write([ARTICLE]) * 2]


@pytest.mark.parametrize(
    "text", ["word " * 5000, "“" + "Он сказал это. " * 3 + "слово " * 90, "He did. " * 2 + "- it\n" * 90]
)
def test_a_text_with_no_usable_sentence_still_gets_a_bounded_summary(tools, text):
    for method in ("guided", "extractive"):
        assert 0 < len(summarizer(method, tools)([text])[0].text.split()) <= 180


@pytest.mark.parametrize("method", ["guided", "extractive"])
def test_the_headline_steers_the_choice_and_is_cut_from_a_text_that_runs_on_from_it(tools, method):
    write = summarizer(method, replace(tools, words=50))
    headlines = ["Chamber of commerce weighs a lawsuit", "Raise covers 40,000 workers from July"]
    first, second = write([ARTICLE] * 2, headlines)
    assert "lawsuit" in first.text and "lawsuit" not in second.text and "40,000" in second.text
    text = "\n\n".join(sentences(ARTICLE))
    assert write([f"{headlines[0]} {text}"], headlines[:1]) == write([text], headlines[:1])


@pytest.mark.parametrize("method", ["guided", "extractive"])
def test_a_sentence_is_clearer_once_the_reader_has_met_what_it_points_at(tools, method):
    reading = summarizer(method, tools).chooser.read(COLUMN, None)
    bees, tax, plan = ((at, reading.article.parts[at]) for at in (0, 4, 5))
    lost, met = (np.exp(reading.is_faultless([told], [plan])[0, 0]) for told in (bees, tax))
    assert lost < 0.5 < met


def test_the_guide_chooses_among_the_candidates(tools):
    class Guide:
        def probabilities(self, texts):
            return np.array([[self.word in text, 0.5, 0] for text in texts])

    guide, found = Guide(), []
    for guide.word in ("40,000", "second job"):
        found += summarizer("extractive", replace(tools, guide=guide, words=50))([ARTICLE])
    assert "40,000" in found[0].text and "second job" in found[1].text and found[0] != found[1]


@pytest.mark.parametrize("words", [20, 40, 60, 100])
def test_extractive_takes_a_dependent_sentence_only_after_the_one_that_it_needs(tools, words):
    parts, (output,) = sentences(COLUMN), summarizer("extractive", replace(tools, words=words))([COLUMN])
    places = list(map(parts.index, sentences(output.text)))
    for before, place in pairwise([None, *places]):
        assert before == place - 1 or not parts[place].startswith(("He ", "She ", "But ", "The plan"))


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
    assert gated.text == summarizer("guided", tools)([ARTICLE])[0].text and "no candidate passed" in gated.reason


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
    assert places[0] == 0 and places == sorted(places) and 1 < len(places) <= 5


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
        ("Dana Whitlow said that taxpayers and customers would pay for it in the end.", "gives Whitlow the words"),
        ("The author argues that the mandate would force them to cut hours.", "as the author's"),
        ("The author argues that the raise takes effect in July and covers about 40,000 workers.", None),
        ("The chamber of commerce is weighing 17 lawsuits.", "'17' for something else"),
        ("Penguins swim quickly.", "does not support"),
    ],
)
def test_the_gates_pass_only_what_the_article_says(tools, summary, fault):
    output = select([summary], [0], Faithfulness(sentences(ARTICLE), lambda: tools.entailment).gates())
    assert fault in output.reason if fault else output.text == summary


def test_a_large_writer_gets_the_benefit_of_the_doubt_but_not_for_a_contradiction(tools):
    class Unsure:
        def probabilities(self, pairs):
            return np.array([[0.01, 0.9 if "lower" in pairs[0][1] else 0.01]])

    strict, lenient = (Faithfulness(sentences(ARTICLE), Unsure, is_lenient).passes for is_lenient in (False, True))
    joined = "The council voted to raise the wage, and owners warned of fewer hours."
    assert lenient(joined) and not strict(joined)
    assert not lenient(joined.replace("raise", "lower")) and not lenient("The council bought penguins from abroad.")


def test_an_endpoint_writes_by_the_rubric_and_a_sentence_that_fails_gives_way_to_its_source(tools, chat_server):
    url, answers, _, bodies = chat_server
    true = "The Harrow County council voted to raise the minimum wage."
    answers += [completion(f"{true} The mandate would force them to cut hours. He flew to Mars.")] * 2
    tools = replace(tools, summary_writer="prompted-rubric", language_model=LanguageModelSettings("large", url))
    (output,) = (method := summarizer("guided", tools))([ARTICLE])
    assert output == (f"{true} Business owners warned that the mandate would force them to cut hours.", None)
    assert method.model_id == "large" and "author would sign" in str(bodies[0]) and "newsletter" not in str(bodies)


def test_a_full_stop_comes_back_only_where_the_quotation_had_ended():
    article = ["Marsh called it “a mistake.”", "Owners fear the “living wage” Law."]
    draft = "Marsh called it “a mistake” Owners fear the “living wage” Law. They will"
    assert _whole_sentences(draft, article) == article
