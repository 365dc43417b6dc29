"""The parts of a text that no rewriting may add: names, numbers, quotations and negation."""

import re

_WORD = re.compile(r"[^\W\d_]+")
# Not "one", which is mostly a pronoun.
_TWO_ON = "two three four five six seven eight nine ten eleven twelve"
_COUNTS = {word: str(value) for value, word in enumerate(_TWO_ON.split(), 2)} | {"zero": "0"}
_CURRENCIES = {"dollar": "$", "usd": "$", "us$": "$", "euro": "€", "eur": "€", "pound": "£", "gbp": "£", "yen": "¥"}
_SPELLINGS = _COUNTS | _CURRENCIES | {"percent": "%", "per cent": "%", "−": "-"}
_NUMBER = re.compile(
    r"\d+(?:[.,]\d+)*|[%‰¼-¾⅐-⅞]|(?<=\d)(?:[kmbt]|[mbt]n)\b|(?<![^\s(])[-−+](?=[$€£]?\d)"
    r"|(?:\b[a-z]{1,2})?\$|[¢-¥\u20a0-\u20c0]|\b(?:usd|eur|gbp)\b"
    rf"|\b(?:{'|'.join(_COUNTS)}|per ?cent|half|twice|first|second|third|fourth|fifth"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|(?:dozen|hundred|thousand|[mb]illion|trillion)s?)\b"
)
# What a number counts, where another would make it another quantity. These are ordinary words anywhere else.
_MONEY_AFTER = re.compile(r"[ -]?(dollar|euro|pound|yen|yuan|rupee|peso|ruble|rouble|franc|cent)s?\b")
_UNIT_AFTER = re.compile(
    r"[ -]?(minute|hour|day|week|month|year|decade|mile|km|kilomet|met(?=er|re)|acre|kg|ton|mph|point|°[cf]"
    r"|[ap](?=\.?m\b))(?:ers?|res?|s|\.?m)?\b"
)
_NEGATIONS = re.compile(r"\b(?:not|no|never|none|nobody|nothing|neither|nor|without|cannot)\b|n['’]t\b")
_SAID = re.compile(
    r"(?i)\b(?:sa(?:id|ys?|ying)|t(?:old|ells?)|according to|claim\w*|argu\w+|alleg\w+|accus\w+|warn\w*|insist\w*"
    r"|wr(?:ote|ites?)|believ\w+|contend\w*|tweet\w*|report\w*|suggest\w*|assert\w*|call(?:ed|s|ing)|add(?:ed|s)"
    r"|not(?:ed|es)|deni\w+)\b|\w: "
)
_QUOTATION = re.compile(r"[\"“]([^\"“”]{1,5000})[\"”]|(?<![\w'’])['‘](\w(?:[^'‘’]|['’](?=\w)){0,200})['’](?!\w)")


def words(text: str) -> list[str]:
    """Lower-case words, with "U.S." as "us" and without the "s" of a possessive."""
    return _WORD.findall(re.sub(r"['’]s\b|(?<=\b\w)\.(?=\w\b)", "", text.lower()))


def longer_words(text: str) -> set[str]:
    """Those that say what a text is about, roughly."""
    return {word for word in words(text) if len(word) > 3}


def capitalised(text: str) -> set[str]:
    """The words that ordinary prose capitalises after a sentence's start, and a speaker's before a colon."""
    return {
        word for found in re.findall(r"(?<=[\w,;] )[A-Z][\w.]*|\b[A-Z]\w{0,30}(?=:)", text) for word in words(found)
    }


def numbers_in_order(text: str, with_units: bool = True) -> list[str]:
    """Every figure, count, sign, currency and unit, repeats included, with "two" as "2" and "1,000" as "1000"."""
    text, found = text.lower(), []
    for number in _NUMBER.finditer(text):
        unit = _MONEY_AFTER.match(text, number.end()) or (with_units and _UNIT_AFTER.match(text, number.end()))
        found += [re.sub(r",(?=\d{3})", "", number[0]), *([unit[1]] if unit else [])]
    return [_SPELLINGS.get(each, each) for each in found]


def numbers(text: str) -> set[str]:
    """Without units, since a summary may write "aged 17" as "a 17-year-old"."""
    return set(numbers_in_order(text, with_units=False))


def negations(text: str) -> int:
    return len(_NEGATIONS.findall(text.lower()))


def quotations_in_order(text: str) -> list[str]:
    return [" ".join(words(double or single)) for double, single in _QUOTATION.findall(text)]


def quotations(text: str) -> set[str]:
    return set(quotations_in_order(text))


def quoted_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _QUOTATION.finditer(text)]


def names_a_speaker(sentence: str) -> bool:
    """Whether it may report what someone said or holds."""
    return bool(_SAID.search(sentence))


def listed(things: set[str]) -> str:
    return ", ".join(map(repr, sorted(things)))
