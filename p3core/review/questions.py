"""The questions, and their answers as people spell them. Q1 to Q4 are the paper's."""

from typing import NamedTuple

from p3core.dumps.columns import fold

NOT_SURE = "not sure"


class Question(NamedTuple):
    text: str
    answers: tuple[str, ...]  # besides NOT_SURE. Of three on a scale, the first two are merged before a vote
    is_scale: bool = True


QUESTIONS = {
    "Q1": Question("Do you understand headline 1?", ("yes", "partially yes", "no")),
    "Q2": Question("Do you understand headline 2?", ("yes", "partially yes", "no")),
    "Q3": Question("Do both headlines report on the same event?", ("same", "mostly same", "changed")),
    "Q4": Question("Do the headlines have opposite bias?", ("flipped", "partially flipped", "same")),
    "Q5": Question("Does headline 2 add, drop or alter a fact of headline 1?", ("yes", "no"), False),
    "Q6": Question("Beside headline 1, which way does headline 2 lean?", ("left", "right", "neither"), False),
}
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


def parse_answer(name: str, spelling: str) -> str:
    question, folded = QUESTIONS[name], fold(spelling)
    spelt = {fold(answer): answer for answer in (*question.answers, NOT_SURE)} | {"unsure": NOT_SURE}
    if question.is_scale:
        spelt = {word: question.answers[place] for word, place in _ON_A_SCALE.items()} | spelt
    if folded not in spelt:
        raise ValueError(f"{name} is {spelling[:40]!r}, not one of {', '.join(question.answers)} or {NOT_SURE}")
    return spelt[folded]
