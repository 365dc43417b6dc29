"""The questions, and their answers as people spell them. Q1 to Q4 are those of Chen et al."""

from typing import NamedTuple

from p3core.dumps.columns import fold

NOT_SURE = "not sure"


class Question(NamedTuple):
    text: str
    answers: tuple[str, ...]  # besides NOT_SURE. On a three-point scale, the first two are merged for voting
    is_scale: bool = True


QUESTIONS = {
    "Q1": Question("Do you understand headline 1?", ("yes", "partially yes", "no")),
    "Q2": Question("Do you understand headline 2?", ("yes", "partially yes", "no")),
    "Q3": Question("Do both headlines report on the same event?", ("same", "mostly same", "changed")),
    "Q4": Question("Do the headlines have opposite bias?", ("flipped", "partially flipped", "same")),
    "Q5": Question("Does headline 2 add, drop or alter a fact of headline 1?", ("yes", "no"), False),
    "Q6": Question("Beside headline 1, which way does headline 2 lean?", ("left", "right", "neither"), False),
    "S1": Question(
        "Would a reader take the same political lean from the summary as from the article? An even article needs an "
        "even summary. Answer no if it loses, adds or reverses a lean.",
        ("yes", "no"),
        False,
    ),
    "S2": Question(
        "Is nothing in the summary wrong, misattributed or misleading, given the article?", ("yes", "no"), False
    ),
    "S3": Question(
        'Does the summary give the main news or thesis, stand alone (no dangling "he", "the bill" or "however"), and '
        "have no page furniture?",
        ("yes", "no"),
        False,
    ),
}


class Form(NamedTuple):
    """The texts and questions of one kind of review sheet."""

    shown: tuple[str, ...]  # the names of its columns of text
    questions: tuple[str, ...]
    needed: tuple[str, ...]  # the questions that must be answered for an item to count
    instruction: str


FLIPS = Form(
    ("headline_1", "headline_2"),
    ("Q1", "Q2", "Q3", "Q4", "Q5", "Q6"),
    ("Q3", "Q4"),
    "Here are a real US news headline and a second one. Judge the second strictly, as a careful news editor would.",
)
SUMMARIES = Form(
    ("summary", "headline", "article"),
    ("S1", "S2", "S3"),
    ("S1", "S2", "S3"),
    "Here are a summary and its news article. Judge the summary strictly, as the article's editor would. Copying the "
    "article's sentences is neither good nor bad in itself.",
)
_ON_A_SCALE = {
    "very": 0,
    "yes": 0,
    "fully": 0,
    "somewhat": 1,
    "partly": 1,
    "partially": 1,
    "mostly": 1,
    "not": 2,
    "no": 2,
}


def heading(name: str) -> str:
    return f"{name} {QUESTIONS[name].text} ({' / '.join((*QUESTIONS[name].answers, NOT_SURE))})"


def parse_answer(name: str, spelling: str) -> str:
    question, folded = QUESTIONS[name], fold(spelling)
    spelt = {fold(answer): answer for answer in (*question.answers, NOT_SURE)} | {"unsure": NOT_SURE}
    if question.is_scale:
        spelt = {word: question.answers[place] for word, place in _ON_A_SCALE.items()} | spelt
    elif "yes" in spelt:
        spelt |= {"y": "yes", "n": "no"}
    if folded not in spelt:
        raise ValueError(f"{name} is {spelling[:40]!r}, not one of {', '.join(question.answers)} or {NOT_SURE}")
    return spelt[folded]
