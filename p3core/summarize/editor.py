"""Small edits that let a sentence stand outside its article. None adds a word that the article does not vouch for."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from p3core.summarize.wording import SPEAKS, Wording

_WORD = r"[A-Z](?:[a-zà-ÿ]|['’-]?[A-Z][a-zà-ÿ])[a-zà-ÿ]*(?:-?[A-Z][a-zà-ÿ]+)?"
_HONORIFIC = r"(?:Mrs?|Ms)\.? "
_OFFICE = (
    r"(?:Sen|Rep|Gov|Gen|Adm|Lt|Col|Sgt|Dr|Rev)\.|Senator|Governor|President|Speaker|Leader|Whip|Chair(?:man|woman)?"
    r"|Secretary(?: of [A-Z]\w+)?|General|Director|Judge|Justice|Mayor|Minister|Chancellor|Ambassador|Commissioner"
    r"|Administrator|Attorney|Sheriff|Chief|Counsel|CEO|Officer|[Pp]rofessor|press secretary|chief of staff|counsel"
    r"|spokes(?:man|woman|person)|advis[eo]r|nominee|candidate|director|chairman|lawyer|attorney"
)
_ENDS_IN_OFFICE = re.compile(rf"\b(?:{_OFFICE}) $")
_TITLE = re.compile(
    r"(?:(?<=^)|(?<=[,;] )|(?<=\b[a-z] )|(?<=[a-z]{2} ))(?:(?:[Ff]ormer|[Aa]cting|deputy|senior|top) |[Tt]hen-|[Ee]x-)?"
    rf"(?:(?:[A-Z][\w.]*|presidential|national security|campaign|special) ){{0,4}}(?:{_OFFICE}) $"
)
_FULL_NAME = re.compile(rf"(?<![\w'’-])(?=({_WORD}(?: [A-Z]\.)? ({_WORD}))\b(?!-| [A-Z]))")
_ALONE = re.compile(rf"(?<![\w'’.-])({_HONORIFIC})?({_WORD})\b(?!-| [A-Z]| v\.)")
_NO_PERSON_FOLLOWS = re.compile(r"(?:\b(?:[Tt]he|[Aa]n?|[Ii]n|de|van|bin|von)|[A-Z][\w.]*[’”\"')]?|_) $")
_PRONOUN = re.compile(rf"^(?:He|She)\b(?!['’])|\b(?:he|she)(?={SPEAKS})")
_IS_OPENER = re.compile(
    "The|An?|It|If|When|While|In|On|At|For|As|With|This|That|These|There|What|No|Not|All|Most|Many|We|Our|By|After"
    "|But|And|Even|Despite|Although|Since|Because|Now|One|Some|From"
).fullmatch
_IS_NO_STATEMENT = re.compile(r"^\W|^_|^Let\b|[?!]\W?$|:|\b[Yy]our?\b").search
_IS_A_LABEL = re.compile(  # "the Obama administration" is no place for a first name
    r" (?:administration|campaign|era|team|camp|family|presidency|government|regime|official|aide|supporter|voter"
    r"|all(?:y|ies)|advis[eo]r|donor|year|report|probe|investigation|dossier|polic(?:y|ies)|plan|agenda)s?\b"
).match
_MAX_GAP = 3  # sentences between a pronoun and its name


class Editor:
    def __init__(self, wordings: Sequence[Wording]) -> None:
        self._wordings = wordings
        self._text = " ".join(wording.sentence for wording in wordings)

    def edited(self, index: int, earlier: str, follows: bool) -> str:
        """The sentence, to be read after the text `earlier`. `follows` says that this ends as the article does here."""
        wording = self._wordings[index]
        sentence = wording.sentence if follows else self.unconnected(index)
        if not follows and wording.has_loose_pronoun and (surname := self.antecedent(index)):
            sentence = _outside_quotations(_PRONOUN, sentence, surname)
        return self._with_full_names(sentence, earlier)

    def unconnected(self, index: int) -> str:
        """Without a "But", a "however" or an "also"."""
        return _capitalised(self._wordings[index].unconnected)

    def attributed(self, sentence: str, is_first: bool) -> str:
        """A column's sentence as its author's. One that says "I" is quoted, and one of an unusual form is left."""
        wording = Wording(sentence)
        if wording.is_first_person:
            inner = re.sub(r'(?<![^\s(])"', "‘", _capitalised(wording.bare)).translate(str.maketrans('“”"', "‘’’"))
            return f"The author {'writes' if is_first else 'adds'}: “{inner}”"
        opening = re.split(r"\W", wording.bare)[0]
        if _IS_NO_STATEMENT(wording.unquoted):
            return sentence
        if _IS_OPENER(opening):
            return f"The author argues that {wording.bare[0].lower()}{wording.bare[1:]}"
        if opening in self._names and opening.lower() not in self._lower_case:
            return f"The author argues that {wording.bare}"
        return re.sub(r"(?<=\w)\.$", ", the author argues.", sentence)  # its first word may need its capital

    def antecedent(self, index: int) -> str | None:
        """The surname that the sentence's "he" or "she" stands for, where no other person has come between."""
        if not _PRONOUN.search(self._wordings[index].unquoted):
            return None
        for before in reversed(self._wordings[max(0, index - _MAX_GAP) : index]):
            surnames = {found[2] for found in _FULL_NAME.finditer(before.unquoted)}
            surnames |= set(re.findall(r"\w+", before.unquoted)) & self._people.keys()
            if surnames:
                surname = surnames.pop()
                is_subject = re.search(rf"^(?:{_HONORIFIC})?{surname} [a-z]|{surname}{SPEAKS}", before.unquoted)
                return surname if is_subject and not surnames and surname in self._people else None
            if before.has_speaker and not before.has_loose_pronoun:
                return None
        return None

    def _with_full_names(self, sentence: str, earlier: str) -> str:
        wording = Wording(sentence)
        start = len(wording.connective)
        for found in reversed(list(_ALONE.finditer(wording.unquoted))):
            before = wording.bare[: found.start()]
            is_known = re.search(rf"\b{found[2]}\b", f"{earlier} {before}")
            if found[2] in self._people and not (
                is_known or _is_modified(before) or _IS_A_LABEL(wording.bare, found.end())
            ):
                name = self._people[found[2]]
                name = name if before else _capitalised(name)
                sentence = sentence[: start + found.start()] + name + sentence[start + found.end() :]
        return sentence

    @cached_property
    def _names(self) -> set[str]:
        return {name for wording in self._wordings for name in wording.names}

    @cached_property
    def _lower_case(self) -> set[str]:
        return set(re.findall(r"\b[a-z]+\b", self._text))

    @cached_property
    def _people(self) -> dict[str, str]:
        """By surname, as the article introduces them. A surname that two people share is left out."""
        names: dict[str, dict[str, str]] = defaultdict(dict)
        acts = Counter(re.findall(rf"({_WORD})(?={SPEAKS})", self._text))
        acts.update(re.findall(rf"\b{_HONORIFIC}({_WORD})", self._text))
        acts.update(re.findall(rf"({_WORD})(?:['’]s)?(?: [a-z]+){{1,3}} (?:s?he|his|her)\b", self._text))
        for wording in self._wordings:
            for found in _FULL_NAME.finditer(wording.bare):
                before, first = wording.bare[: found.start()], found[1].split()[0]
                if re.fullmatch(rf"{_OFFICE}|Mrs?|Ms", first) or _IS_OPENER(first) or first.lower() in self._lower_case:
                    continue
                title = _TITLE.search(before[-80:]) if _ENDS_IN_OFFICE.search(before[-30:]) else None
                is_person = title or (acts[found[2]] and not _is_modified(before))
                names[found[2]].setdefault(first, self._title(title) + found[1] if is_person else "")
        return {surname: name for surname, own in names.items() if len(own) == 1 for name in own.values() if name}

    def _title(self, found: re.Match[str] | None) -> str:
        """Empty where more words belong to it than were found, as in "his former campaign adviser"."""
        if not found or not re.search(
            r"(?:^|[,;] |\b(?:by|with|from|that|to|said|when|after|against|on) )$", found.string[: found.start()]
        ):
            return ""
        opening = re.split(r"\W", found[0])[0]
        if opening in ("Former", "Acting", "Then", "Ex"):
            return found[0][0].lower() + found[0][1:]
        return found[0] if found.start() or opening in self._names or opening in _OFFICE else ""


def _is_modified(before: str) -> bool:
    """Whether the words before a name make it part of a longer one, or the name of a thing."""
    if _IS_OPENER(before.strip()):
        return before in ("The ", "A ", "In ")
    return bool(_NO_PERSON_FOLLOWS.search(before[-30:]) or _ENDS_IN_OFFICE.search(before[-30:]))


def _capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def _outside_quotations(pattern: re.Pattern[str], sentence: str, replacement: str) -> str:
    found = pattern.search(Wording(sentence).unquoted)
    return sentence[: found.start()] + replacement + sentence[found.end() :] if found else sentence
