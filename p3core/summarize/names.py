"""How an article introduces its people and its abbreviations."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from p3core.summarize.wording import SPEAKS, Wording

WORD = r"[A-Z](?:[a-zà-ÿ]|['’-]?[A-Z][a-zà-ÿ])[a-zà-ÿ]*(?:-?[A-Z][a-zà-ÿ]+)?"
HONORIFIC = r"(?:Mrs?|Ms)\.? "
FULL_NAME = re.compile(rf"(?<![\w'’-])(?=({WORD}(?: [A-Z]\.)? ({WORD}))\b(?!-| [A-Z]))")
is_opener = re.compile(
    "The|An?|It|If|When|While|In|On|At|For|As|With|This|That|These|There|What|No|Not|All|Most|Many|We|Our|By|After"
    "|But|And|Even|Despite|Although|Since|Because|Now|One|Some|From"
).fullmatch
_OFFICE = (
    r"(?:Sen|Rep|Gov|Gen|Adm|Lt|Col|Sgt|Dr|Rev)\.|Senator|Governor|President|Speaker|Leader|Whip|Chair(?:man|woman)?"
    r"|Secretary(?: of [A-Z]\w+)?|General|Director|Judge|Justice|Mayor|Minister|Chancellor|Ambassador|Commissioner"
    r"|Administrator|Attorney|Sheriff|Chief|Counsel|CEO|Officer|[Pp]rofessor|press secretary|chief of staff|counsel"
    r"|spokes(?:man|woman|person)|advis[eo]r|nominee|candidate|director|chairman|lawyer|attorney|host|anchor"
    r"|columnist|strategist|economist|analyst|founder"
)
_ENDS_IN_OFFICE = re.compile(rf"\b(?:{_OFFICE}) $")
_TITLE = re.compile(
    r"(?:(?<=^)|(?<=[,;] )|(?<=\b[a-z] )|(?<=[a-z]{2} ))"
    r"(?:(?:[Ff]ormer|[Aa]cting|deputy|senior|top|state) |[Tt]hen-|[Ee]x-)?"
    rf"(?:(?:[A-Z][\w.]*|presidential|national security|campaign|special) ){{0,4}}(?:{_OFFICE}) $"
)
_STARTS_A_PHRASE = re.compile(
    r"(?:^|[,;] |\b(?:by|with|from|that|to|said|says|told|when|after|before|against|on|as|but|including|\w+day) )$"
)
_NO_PERSON_FOLLOWS = re.compile(r"(?:\b(?:[Tt]he|[Aa]n?|[Ii]n|de|van|bin|von)|[A-Z][\w.]*[’”\"')]?|_) $")
_NO_FIRST_NAME = re.compile(rf"{_OFFICE}|Mrs?|Ms|(?:North|South|East|West)(?:ern)?|New|\w+day")
_DESCRIPTION = re.compile(  # "Glen Marsh, an economist at Harrow College, said"
    r", ((?:an?|the|\w+['’]s|(?:executive |vice |co-)?(?:president|director|founder|head|owner|chair\w*|professor))"
    r" [^,_;:()—–]{5,70}?)(?:, (?:said|says|told|wrote|who|was|is|has|had|[a-z]+ed)\b|\.$)"
)
_ABBREVIATED = re.compile(r"((?:[A-Z][\w'’-]+ (?:(?:of|for|and|on|the) ){0,2}){2,8})\(([A-Z]{3,6})\)")


class Person(NamedTuple):
    name: str  # with the title that the article gives
    description: str  # that follows the name between commas, or empty


class Names:
    def __init__(self, wordings: Sequence[Wording]) -> None:
        self._wordings = wordings
        self._text = " ".join(wording.sentence for wording in wordings)
        self._capitalised = {name for wording in wordings for name in wording.names}
        self._lower_case = set(re.findall(r"\b[a-z]+\b", self._text))

    def is_name(self, word: str) -> bool:
        """Whether it has its capital anywhere in a sentence."""
        return word in self._capitalised and word.lower() not in self._lower_case

    @cached_property
    def abbreviations(self) -> dict[str, str]:
        """What each stands for, where the article spells that out with the same initials."""
        found = {}
        for words, short in _ABBREVIATED.findall(self._text):
            starts = [each.start() for each in re.finditer(r"(?<!\S)[A-Z]", words)][-len(short) :]
            if "".join(words[start] for start in starts) == short:
                found[short] = words[starts[0] :].strip()
        return found

    @cached_property
    def people(self) -> dict[str, Person]:
        """By surname. One is left out if two people may share it, as "President Quill" and "Mary Quill" do."""
        found: dict[str, dict[str, Person | None]] = defaultdict(dict)
        acts, earlier = self._acts(), Counter[str]()
        officials = set(re.findall(rf"\b(?:{_OFFICE}) ({WORD})", self._text))
        for wording in self._wordings:
            for each in FULL_NAME.finditer(wording.bare):
                before, first, surname = wording.bare[: each.start()], each[1].split()[0], each[2]
                title = _TITLE.search(before[-80:]) if _ENDS_IN_OFFICE.search(before[-30:]) else None
                if _NO_FIRST_NAME.fullmatch(first) or is_opener(first):
                    continue
                if first.lower() in self._lower_case and not title:
                    continue
                is_sole = earlier[surname] < 2 and surname not in officials
                is_person = title or (acts[surname] and is_sole and not is_modified(before))
                described = not title and _DESCRIPTION.match(wording.unquoted, each.end(1))
                person = Person(self._title(title) + each[1], described[1] if described else "")
                found[surname].setdefault(first, person if is_person else None)
            earlier.update(re.findall(WORD, wording.bare))
        return {surname: one for surname, own in found.items() if len(own) == 1 for one in own.values() if one}

    def _acts(self) -> Counter[str]:
        """How often each word stands where a person's name would."""
        patterns = (
            rf"({WORD})(?={SPEAKS})",
            rf"\b{HONORIFIC}({WORD})",
            rf"({WORD})(?:['’]s)?(?: [a-z]+){{1,3}} (?:s?he|his|her|himself|herself)\b",
            rf"[.,][”\"]? ({WORD})(?:, who| (?:has |had )?[a-z]+ed)\b",
        )
        return Counter(word for pattern in patterns for word in re.findall(pattern, self._text))

    def _title(self, found: re.Match[str] | None) -> str:
        """Empty where more words belong to it than were found, as in "his former campaign adviser"."""
        if not found or not _STARTS_A_PHRASE.search(found.string[: found.start()]):
            return ""
        opening = re.split(r"\W", found[0])[0]
        if opening in ("Former", "Acting", "Then", "Ex"):
            return found[0][0].lower() + found[0][1:]
        return found[0] if found.start() or opening in self._capitalised or opening in _OFFICE else ""


def is_modified(before: str) -> bool:
    """Whether the words before a name make it part of a longer one, or the name of a thing."""
    if is_opener(before.strip()):
        return before in ("The ", "A ", "In ")
    return bool(_NO_PERSON_FOLLOWS.search(before[-30:]) or _ENDS_IN_OFFICE.search(before[-30:]))
