"""What the wording of one sentence shows: what it leans on, and who speaks in it."""

import re
from collections.abc import Set
from functools import cached_property

from p3core.text import facts

CONNECTIVE = re.compile(
    r"(?:(?:But|And|Yet|Thus|Hence)(?! (?:yet|so|for|then again)\b),?|And (?:yet|so),?|So,"
    r"|(?:So|Still)(?= (?:the|it|if|when|while|now)\b)"
    r"|(?:Still|However|Meanwhile|Indeed|Instead|Nevertheless|Nonetheless|Moreover|Furthermore|Also|Thus|Therefore"
    r"|Besides|Additionally|Similarly|Likewise|Finally|First|Second|Third|Well|Again|Rather|Plus|Even so|That said"
    r"|In (?:fact|short|addition|other words|the meantime|any case|any event|contrast)|By contrast|Of course|After all"
    r"|For (?:example|instance|one thing)|At the same time|On the other hand|What['’]s more|As a result),) (?=[\w\"“])"
)
ASIDE = re.compile(
    r", (?:however|though|meanwhile|nevertheless|for (?:example|instance)|on the other hand)(?:,|(?=\.$))"
)
_TIE = re.compile(rf"{ASIDE.pattern}|(?<!\bbut)(?<!\band)(?<![,;]) also(?! known| called)(?= )")
SPEAKS = (
    r" (?:also )?(?:said|says|told|wrote|writes|(?:argue|note)[ds]|tweeted|continued|(?:add|explain|warn)(?:ed|s))\b"
)
_SPEAKER = re.compile(
    rf"\b(?!(?:He|She|They|It) )([A-Z][\w'’-]+)(?:, [^,]{{1,80}},)?(?: has| had)?{SPEAKS}"
    r"|(?:[,_] said|[Aa]ccording to) (?:[A-Z][\w.'’-]* )*([A-Z][\w'’-]+)"
)
_TOKEN = re.compile(r"[^\W_]+|[?!:;\"“”(—]")
_PRONOUN = re.compile(r"\b(?:[Hh](?:e|is|im)|[Ss]he|[Hh]er)\b")
_NAME = re.compile(r"(?<=[\w,;.] )[A-Z][a-z]\w*")
_DEFINITE = re.compile(r"\b(?:[Tt]h(?:e|is|ese|ose)|That|[Ss]uch|[Bb]oth)(?=((?: [a-z][a-z-]*){1,4}))")
_POINTER = re.compile(r"(?i)(?:it|they|th(?:is|at|ese|ose)|such|both|its|their|here)\b")
_NEEDS_THE_LAST = re.compile(
    r"^(?:They|Their|Th(?:is|at|ese|ose)(?! (?:week|month|year|morning|who)\b)|Such|Another|Other|Then|Both|Especially"
    r"|Which|Or|Nor|Neither|No(?=,)|Yes|Here|Likely(?=,)|It(?:['’]s| is| was) also)\b|^.{0,20}\bsuch an?\b"
    r"|^Because [^,]*$"
    r"|\b(?:such(?! as\b| an?\b| that\b)|however|the (?:latter|following))\b"
)
_DEMONSTRATIVE = re.compile(
    r"\b(?:this|these|those)(?! (?:week|month|year|morning|past|country|nation|president|administration|who|days|time"
    r"|point|election|summer|fall|spring|winter|weekend|of|in|with|that)\b)((?: [a-z-]+){0,2})"
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me)\b(?!\.\w)")
_LINKS = (
    " of that who which to for in on by with from at about between against over and or is was are were has have had "
    "will would could can may also said says as not "
)
_COMPLETES = frozenset(["of", "that", "who", "which", "to", "between"])  # "the bill to end it" says which bill
_STEM = 5  # letters


def stem(word: str) -> str:
    return word.removesuffix("s")[:_STEM]


def stems(words: list[str]) -> set[str]:
    return {stem(word) for word in words if len(word) > 2}


class Wording:
    def __init__(self, sentence: str) -> None:
        self.sentence = sentence
        opening = CONNECTIVE.match(sentence)
        self.connective = opening[0] if opening else ""
        self.bare = sentence[len(self.connective) :]
        self.tokens = _TOKEN.findall(self.bare.lower())
        self.stems = stems(self.tokens)
        self.length = sentence.count(" ") + 1

    @cached_property
    def unquoted(self) -> str:
        """With each quotation blanked out, so that the rest keeps its place."""
        text = self.bare
        for start, end in facts.quoted_spans(text):
            text = text[:start] + "_" * (end - start) + text[end:]
        return text

    @cached_property
    def unconnected(self) -> str:
        """Without the words, outside its quotations, that only tie it to the sentence before."""
        text = self.bare
        for found in reversed(list(_TIE.finditer(self.unquoted))):
            if "not only" in self.unquoted[: found.start()] or "not just" in self.unquoted[: found.start()]:
                continue
            text = text[: found.start()] + text[found.end() :]
        return text

    @cached_property
    def names(self) -> set[str]:
        return set(_NAME.findall(self.bare))

    @cached_property
    def has_speaker(self) -> bool:
        return facts.names_a_speaker(self.unquoted)

    @cached_property
    def speeches(self) -> list[tuple[str, str]]:
        """Each named speaker, with what follows up to the next. Where little follows, their words came before."""
        found = list(_SPEAKER.finditer(self.unquoted))
        ends = [*(each.start() for each in found[1:]), len(self.bare)]
        after = [self.bare[each.end() : end] for each, end in zip(found, ends, strict=False)]
        return [
            (each[1] or each[2], said if said.count(" ") > 4 else self.bare[: each.start()] + said)
            for each, said in zip(found, after, strict=True)
        ]

    @cached_property
    def is_first_person(self) -> bool:
        return bool(_FIRST_PERSON.search(self.unquoted))

    @cached_property
    def is_bare_quotation(self) -> bool:
        """Lifted out without its speaker, it would read as the author's view."""
        return self.bare.startswith(("“", '"')) and self.bare.endswith(("”", '"')) and not self.has_speaker

    @cached_property
    def opens_with_a_pointer(self) -> bool:
        return bool(_POINTER.match(self.bare))

    @cached_property
    def has_loose_pronoun(self) -> bool:
        """Whether "he" or "she" comes before any name."""
        found = _PRONOUN.search(self.unquoted)
        return bool(found and not _NAME.search(self.bare[: found.start()]))

    @cached_property
    def _definites(self) -> list[tuple[list[str], set[str]]]:
        phrases = []
        for found in _DEFINITE.finditer(self.bare):
            words = found[1].split()
            end = next((at for at, word in enumerate(words) if f" {word} " in _LINKS), len(words))
            if end and not (end < len(words) and words[end] in _COMPLETES):
                phrases.append((words[: min(end, 2)], stems(words[: min(end, 2)])))
        return phrases

    def unintroduced(self, known: Set[str]) -> list[str]:
        """The nouns of phrases such as "the bill", of which a reader who has met these stems knows nothing."""
        return [word for phrase, own in self._definites if own.isdisjoint(known) for word in phrase]

    def points_outside(self, known: Set[str]) -> bool:
        """Whether it surely needs the sentence before it, as "That failed" does, or "these rules" if none are known."""
        return self._needs_the_last or any(own.isdisjoint(known) for own in self._demonstratives)

    @cached_property
    def _needs_the_last(self) -> bool:
        return self.is_bare_quotation or bool(_NEEDS_THE_LAST.search(ASIDE.sub("", self.unquoted)))

    @cached_property
    def _demonstratives(self) -> list[set[str]]:
        """The stems of each, unless an earlier clause of this sentence may be what it points at."""
        found = (each for each in _DEMONSTRATIVE.finditer(self.unquoted) if ", " not in self.unquoted[: each.start()])
        return [stems(each[1].split()) for each in found]
