"""Where texts have a phrase, and where they name a person."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3core.wording.tokens import Flags, Keys, Tokens, before

Numbers = NDArray[np.int64]

LONGEST_PHRASE = 4
_FRAGMENT_SHARE = 0.75
_OPENERS = ("the", "a", "an", "to")  # a whole phrase may always follow one of these
_MIX = np.uint64(0x9E3779B97F4A7C15)  # makes a phrase's key from its words' keys
_FUNCTION_WORDS = """
    a about above according across after again against ago all almost along already also although am among an and
    another any are around as at back be because been before being between both but by can can't cannot could did
    didn't do does doesn't doing don't down during each either even ever every few for from get gets got had has
    have having he her here him his how however i if in including inside into is isn't it its just last less like
    many may me might more most much must my near nearly new next no nor not now of off often on once one only onto
    or other others our out outside over own per said same say saying says she should since so some still such than
    that the their them then there these they this those though three through to told too toward towards two under
    until up upon us very via was we were what when where whether which while who whom whose why will with within
    without would yet you your mr. mrs. ms. v. monday tuesday wednesday thursday friday saturday sunday ala
    ariz calif colo conn fla ga ky md mich minn neb nev okla ore pa tenn va vt wis wyo"""
_TITLES = """
    mr. mrs. ms. dr. sen. sens. rep. reps. gov. gen. lt. sgt. col. rev. president senator representative congressman
    congresswoman governor mayor secretary speaker leader justice judge general director chairman chairwoman
    minister chancellor ambassador administrator commissioner sheriff officer chief attorney adviser counsel pope
    professor senators sens state democrat republican candidate nominee president-elect then-president lady"""
_BODIES = "republicans democrats americans party department committee council news times post house institute"
_PREFIXES = "pro anti non hurricane department emeritus"  # capitalised before a name, and no part of it
_SPEECH = "said says told tells wrote writes added argued asked tweeted testified noted explained"
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split()) | frozenset(_FUNCTION_WORDS.replace("'", "’").split())
_NOT_NAMES = FUNCTION_WORDS - {"will", "may"} | {*_TITLES.split(), *_PREFIXES.split()}


class Runs(NamedTuple):
    """Runs of words. Those that are the same phrase, or name the same person, share a `key`."""

    key: Keys
    start: Numbers
    length: Numbers


def phrases(tokens: Tokens, is_left_out: Flags) -> Runs:
    """Runs of a few words between marks, none of which `is_left_out`.

    None starts or ends with a function word, or within a name or a hyphenated word.
    """
    is_open = (tokens.word > 0) & ~is_left_out
    is_function = tokens.is_among(FUNCTION_WORDS)
    is_content, is_named = is_open & ~is_function, tokens.is_capitalised & ~is_function
    is_tied = before(tokens.has_hyphen) | tokens.is_joined & is_named & before(is_named)  # to the word before it
    is_end = is_content & ~before(is_tied, -1) & ~tokens.has_hyphen
    starts = np.flatnonzero(is_content & ~is_tied)
    keys, found = tokens.key[starts], []
    for length in range(1, LONGEST_PHRASE + 1):
        if length > 1:
            goes_on = before(tokens.is_joined & is_open, 1 - length)[starts]
            starts = starts[goes_on]
            keys = keys[goes_on] * _MIX ^ tokens.key[starts + length - 1]
        is_whole = is_end[starts + length - 1]
        found.append((keys[is_whole], starts[is_whole], np.full(is_whole.sum(), length)))
    return Runs(*map(np.concatenate, zip(*found, strict=True)))


def people(tokens: Tokens) -> Runs:
    """Names of two or three capitalised words that behave as a person's do, and titles with such a name's surname.

    A person gets a title, speaks, or is called by the surname alone. Bodies and places seldom are, and take "the".
    """
    is_title = tokens.is_among(set(_TITLES.split()))
    is_name = tokens.is_capitalised & ~tokens.is_among(_NOT_NAMES)
    is_initial = tokens.is_among({f"{letter}." for letter in "abcdefghijklmnopqrstuvwxyz"})
    is_part = is_name | is_initial
    goes_on = is_part & tokens.is_joined & before(is_part)
    starts, ends = np.flatnonzero(is_part & ~goes_on), np.flatnonzero(is_part & ~before(goes_on, -1))
    lengths, surnames = ends - starts + 1, tokens.word[ends]
    is_body = tokens.is_among(_BODIES.split())[ends]
    has_title = (before(is_title) & tokens.is_joined)[starts]
    has_article = (before(tokens.is_among({"the", "a", "in", "at"})) & tokens.is_joined)[starts]
    is_speech = tokens.is_among(set(_SPEECH.split()))
    speaks = before(is_speech, -1)[ends] | (before(tokens.is_among({"said", "says"})) & tokens.is_joined)[starts]

    is_full = (lengths >= 2) & (lengths <= 3) & is_name[starts] & is_name[ends] & ~is_body
    is_alone = (lengths == 1) & ~has_article & (tokens.is_joined[starts] | speaks)
    in_text = tokens.text[starts] * len(tokens.vocabulary) + surnames
    is_called = np.isin(in_text, in_text[is_alone])
    is_personal = np.isin(in_text, in_text[(is_alone | is_full) & (has_title | speaks) & ~has_article])

    _, names = np.unique((tokens.word[starts] * len(tokens.vocabulary) + surnames)[is_full], return_inverse=True)
    uses = np.bincount(names)

    def share(flags: Flags) -> NDArray[np.float64]:
        return np.bincount(names, flags[is_full]) / uses

    is_likely = (share(is_called | has_title) >= 0.3) & (share(is_personal) >= 0.1)
    is_person = (share(has_article) < 0.15) & (is_likely | (share(is_called) >= 0.7))
    # "President Trump" names whoever has that surname nearly every time.
    bearers, surname_of = np.full(len(tokens.vocabulary), -1), np.zeros(len(uses), int)
    surname_of[names] = surnames[is_full]
    is_usual = is_person & (uses >= 0.7 * np.bincount(surname_of, uses * is_person)[surname_of])
    bearers[surname_of[is_usual]] = np.flatnonzero(is_usual)
    terms = np.where((lengths == 1) & ~has_article & (has_title | speaks), bearers[surnames], -1)
    terms[is_full] = np.where(is_person[names], names, -1)
    return Runs(terms[terms >= 0].astype(np.uint64), starts[terms >= 0], lengths[terms >= 0])


def is_fragment(tokens: Tokens, starts: Numbers, length: int) -> bool:
    """Whether a phrase is mostly part of a longer one, as "care premiums" and "right to keep" are.

    It is, if one of its ends mostly joins a content word, or mostly joins the same word.
    """
    if tokens.has_hyphen[starts[:, None] + np.arange(length - 1)].all(axis=1).any():  # one word, as "pro-life" is
        return False
    after = np.minimum(starts + length, len(tokens.word) - 1)
    for places, allowed in ((starts[tokens.is_joined[starts]] - 1, _OPENERS), (after[tokens.is_joined[after]], ())):
        words = [tokens.vocabulary[word] for word in tokens.word[places]]
        repeats = Counter(word for word in words if word not in allowed)
        n_content = sum(word not in FUNCTION_WORDS for word in words)
        if max([n_content, *repeats.values()]) >= _FRAGMENT_SHARE * len(starts):
            return True
    return False


def is_in_a_name(tokens: Tokens, named: Runs) -> Flags:
    """For each word, whether it is in one of these names, or is the surname of someone who is named often."""
    surnames, terms = tokens.word[named.start + named.length - 1], named.key.astype(np.int64)
    flags = tokens.is_capitalised & np.isin(tokens.word, surnames[np.bincount(terms)[terms] > 3])
    for offset in range(named.length.max(initial=0)):
        flags[named.start[named.length > offset] + offset] = True
    return flags
