"""Small edits that let a sentence stand outside its article. None adds a word that the article does not vouch for."""

import re
from collections.abc import Sequence

from p3core.summarize.names import FULL_NAME, HONORIFIC, WORD, Names, is_modified, is_opener
from p3core.summarize.wording import SPEAKS, Wording
from p3core.text.diff import word_diff

_MENTION = re.compile(rf"(?<![\w'’.-])({HONORIFIC})?(?:{WORD} )??({WORD})\b(?!-| [A-Z]| v\.)")
_ABBREVIATION = re.compile(r"(?<![\w(-])[A-Z]{3,6}(?=[ ,.])")
_PRONOUN = re.compile(rf"^(?:He|She)\b(?!['’])|\b(?:he|she)(?={SPEAKS})")
_CLUTTER = re.compile(  # a stock's ticker, and the gap that a link leaves before a mark
    r" [A-Z]{1,6}(?:\.[A-Z])?, [-+]\d+\.\d+%| \([A-Z]{1,6}\.[A-Z]{1,2}\)|(?<=\w) (?=[,;](?: |$)|\.$|['’]s\b)"
)
_TAKES_A_DESCRIPTION = re.compile(rf"{SPEAKS}| (?:is|was|has|had)\b|\.$").match
_IS_NO_STATEMENT = re.compile(r"^\W|^_|^Let\b|[?!]\W?$|:|\b[Yy]our?\b").search
_IS_A_LABEL = re.compile(  # "the Obama administration" is no place for a first name
    r" (?:administration|campaign|era|team|camp|family|presidency|government|regime|official|aide|supporter|voter"
    r"|all(?:y|ies)|advis[eo]r|donor|year|report|probe|investigation|dossier|polic(?:y|ies)|plan|agenda)s?\b"
).match
_MAX_GAP = 3  # sentences between a pronoun and its name


class Editor:
    def __init__(self, wordings: Sequence[Wording]) -> None:
        self._wordings, self._names = wordings, Names(wordings)

    def can_move(self, index: int) -> bool:
        """Whether it can be edited to stand away from the sentence before it."""
        return not self._wordings[index].has_loose_pronoun or bool(self.antecedent(index))

    def summary(self, chosen: Sequence[int]) -> list[str]:
        told: list[str] = []
        for place, index in enumerate(chosen):
            told.append(self.edited(index, " ".join(told), bool(place) and chosen[place - 1] == index - 1))
        return told

    def edited(self, index: int, earlier: str, follows: bool) -> str:
        """The sentence, to be read after the text `earlier`. `follows` says that this ends as the article does here."""
        wording = self._wordings[index]
        sentence = wording.sentence if follows else self.unconnected(index)
        if not follows and wording.has_loose_pronoun and (surname := self.antecedent(index)):
            sentence = _outside_quotations(_PRONOUN, sentence, surname)
        return self._spelled_out(self._with_full_names(_CLUTTER.sub("", sentence), earlier), earlier)

    def unconnected(self, index: int) -> str:
        """Without a "But", a "however" or an "also"."""
        return _capitalised(self._wordings[index].unconnected)

    def bracketed(self, index: int, edited: str) -> str:
        """An edited sentence that is to be quoted, with brackets round the words that its author did not write."""
        runs = word_diff(_CLUTTER.sub("", self.unconnected(index)), _capitalised(Wording(edited).unconnected))
        return " ".join(new if new == old else f"[{new}]" for old, new in runs if new)

    def attributed(self, sentence: str, is_first: bool) -> str:
        """A column's sentence as its author's. One that says "I" is quoted, and one of an unusual form is left."""
        wording = Wording(sentence)
        if wording.is_first_person:
            inner = re.sub(r'(?<![^\s(])"', "‘", _capitalised(wording.bare)).translate(str.maketrans('“”"', "‘’’"))
            return f"The author {'writes' if is_first else 'adds'}: “{inner}”"
        opening = re.split(r"\W", wording.bare)[0]
        if _IS_NO_STATEMENT(wording.unquoted):
            return sentence
        if is_opener(opening) and opening not in ("That", "Not"):
            return f"The author argues that {wording.bare[0].lower()}{wording.bare[1:]}"
        if self._names.is_name(opening):
            return f"The author argues that {wording.bare}"
        return re.sub(r"(?<=\w)\.$", ", the author argues.", sentence)  # its first word may need its capital

    def antecedent(self, index: int) -> str | None:
        """The surname that the sentence's "he" or "she" stands for, where no other person has come between."""
        if not _PRONOUN.search(self._wordings[index].unquoted):
            return None
        for before in reversed(self._wordings[max(0, index - _MAX_GAP) : index]):
            surnames = {found[2] for found in FULL_NAME.finditer(before.unquoted)}
            surnames |= set(re.findall(r"\w+", before.unquoted)) & self._names.people.keys()
            if surnames:
                surname = surnames.pop()
                is_subject = re.search(rf"^(?:{HONORIFIC})?{surname} [a-z]|{surname}{SPEAKS}", before.unquoted)
                return surname if is_subject and not surnames and surname in self._names.people else None
            if before.has_speaker and not before.has_loose_pronoun:
                return None
        return None

    def _with_full_names(self, sentence: str, earlier: str) -> str:
        """Each person whom the summary has not named yet, as the article introduces them."""
        wording = Wording(sentence)
        text = wording.bare
        for found in reversed(list(_MENTION.finditer(wording.unquoted))):
            if not (person := self._names.people.get(found[2])):
                continue
            start = found.start() if found[1] or person.name.endswith(found[0]) else found.start(2)
            before, name = text[:start], person.name
            is_known = re.search(rf"\b{found[2]}\b", f"{earlier} {before}")
            is_introduced = start < found.start(2) and not found[1] and self._introduces(found[0], sentence)
            if is_known or is_introduced or is_modified(before) or _IS_A_LABEL(text, found.end()):
                continue
            if person.description and _TAKES_A_DESCRIPTION(text, found.end()):
                name += f", {person.description}{',' * (text[found.end()] == ' ')}"
            text = before + (name if before else _capitalised(name)) + text[found.end() :]
        return wording.connective + text

    def _introduces(self, name: str, sentence: str) -> bool:
        """Whether this is the sentence in which the article first has the name."""
        first = next((each for each in self._wordings if name in each.sentence), None)
        return not first or _CLUTTER.sub("", first.unconnected)[1:] in Wording(sentence).unconnected

    def _spelled_out(self, sentence: str, earlier: str) -> str:
        for short in dict.fromkeys(_ABBREVIATION.findall(sentence)):
            long = self._names.abbreviations.get(short)
            if long and not any(each in earlier for each in (short, long)) and long not in sentence:
                sentence = _outside_quotations(re.compile(rf"\b{short}(?=[ ,.])"), sentence, f"{long} ({short})")
        return sentence


class Copier:
    """In the editor's place, it changes nothing."""

    def __init__(self, wordings: Sequence[Wording]) -> None:
        self._wordings = wordings

    def can_move(self, index: int) -> bool:
        wording = self._wordings[index]
        return wording.unconnected == wording.sentence and not wording.has_loose_pronoun

    def edited(self, index: int, earlier: str, follows: bool) -> str:
        return self._wordings[index].sentence


def _capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def _outside_quotations(pattern: re.Pattern[str], sentence: str, replacement: str) -> str:
    wording = Wording(sentence)
    if not (found := pattern.search(wording.unquoted)):
        return sentence
    return wording.connective + wording.bare[: found.start()] + replacement + wording.bare[found.end() :]
