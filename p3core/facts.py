"""The parts of a text that no rewriting may add: names, numbers, quotations and negation."""

import re

_WORD = re.compile(r"[^\W\d_]+")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {word: str(value) for value, word in enumerate(_COUNTS.split()) if word != "one"}
_QUANTITIES = re.compile(
    r"\b(?:(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|half|twice|first"
    r"|second|third|fourth|fifth|(?:dozen|hundred|thousand|[mb]illion|trillion)s?)\b|%|\bper ?cent\b|(?<=\d)[kmbt]\b"
)
_NEGATIONS = re.compile(r"\b(?:not|no|never|none|nobody|nothing|neither|nor|without|cannot)\b|n['’]t\b")
_QUOTATION = re.compile(r"[\"“]([^\"“”]{1,500})[\"”]|(?<![\w'’])['‘](\w(?:[^'‘’]|['’](?=\w)){0,200})['’](?!\w)")


def words(text: str) -> list[str]:
    """Lower-case words, with "U.S." as "us" and without the "s" of a possessive."""
    return _WORD.findall(re.sub(r"['’]s\b|(?<=\b\w)\.(?=\w\b)", "", text.lower()))


def capitalised(text: str) -> set[str]:
    """The words that ordinary prose capitalises after a sentence's start: names and dates."""
    return {word for found in re.findall(r"(?<=[\w,;] )[A-Z][\w.]*", text) for word in words(found)}


def numbers(text: str) -> set[str]:
    lower = text.lower()
    spelled = {_NUMBER_WORDS[word] for word in _WORD.findall(lower) if word in _NUMBER_WORDS}
    quantities = {"%" if "cent" in found else found for found in _QUANTITIES.findall(lower)}
    return {found.replace(",", "") for found in _DIGITS.findall(text)} | spelled | quantities


def negations(text: str) -> int:
    return len(_NEGATIONS.findall(text.lower()))


def quotations(text: str) -> set[str]:
    return {" ".join(words(double or single)) for double, single in _QUOTATION.findall(text)}


def listed(things: set[str]) -> str:
    return ", ".join(map(repr, sorted(things)))
