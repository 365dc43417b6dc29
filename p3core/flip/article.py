"""Flipping a whole article: its slanted sentences are reworded, and every other character stays."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from p3core.corpus.prose import has_open_quotation, is_finished, paragraphs, split_sentences
from p3core.flip.method import Flipper, Request, wrong_sides
from p3core.text import facts

MAX_SENTENCE_WORDS = 60
MAX_ARTICLE_WORDS = 20_000
_SIGNED = re.compile(r"\(@\w+\)")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur|us)\b")


class Change(NamedTuple):
    before: str
    after: str


def flip_article(text: str, request: Request, flipper: Flipper) -> tuple[str | None, list[Change], str | None]:
    """The flipped text and its changes, or None and the reason."""
    if why := wrong_sides(request) or (None if text.strip() else "the row has no text"):
        return None, [], why
    if len(text.split()) > MAX_ARTICLE_WORDS:
        return None, [], f"an article has at most {MAX_ARTICLE_WORDS:,} words"
    spans = list(_own_sentences(text))
    sentences = [" ".join(text[start:end].split()) for start, end in spans]
    outputs = flipper.write_sentences(sentences, str(request.to_side)) if spans else []
    pieces, changes, done = [], [], 0
    for (start, end), sentence, output in zip(spans, sentences, outputs, strict=True):
        if output.text and facts.capitalised(sentence) <= facts.capitalised(output.text):  # a title is a name too
            pieces += [text[done:start], output.text]
            changes.append(Change(sentence, output.text))
            done = end
    if not changes:
        return None, [], f"no sentence has a slant that the flipper can turn to the {request.to_side}"
    return "".join([*pieces, text[done:]]), changes, None


def _own_sentences(text: str) -> Iterator[tuple[int, int]]:
    """Where the author's sentences are, but for those that may lie in a quotation, or report what someone said.

    Posts and block quotations have no marks. They are known by a colon before, a handle after, or the first person.
    """
    done = 0
    for paragraph in paragraphs(text):
        start = text.index(paragraph, done)
        done, at = start + len(paragraph), start
        quoted = [(start + first, start + last) for first, last in facts.quoted_spans(paragraph)]
        is_set_off = text[max(start - 20, 0) : start].rstrip().endswith(":") or _SIGNED.search(text, start, done + 80)
        for sentence in [] if is_set_off or has_open_quotation(paragraph) else split_sentences(paragraph):
            if found := re.compile(r"\s+".join(map(re.escape, sentence.split()))).search(text, at, done):
                first, at = found.span()
                is_cut = any(opens < edge < closes for opens, closes in quoted for edge in found.span())
                is_someones = is_cut or has_open_quotation(sentence) or _FIRST_PERSON.search(_unquoted(sentence))
                is_prose = is_finished(sentence) and sentence.count(" ") < MAX_SENTENCE_WORDS
                if is_prose and not is_someones and not facts.names_a_speaker(sentence):
                    yield first, at


def _unquoted(sentence: str) -> str:
    for start, end in reversed(facts.quoted_spans(sentence)):
        sentence = sentence[:start] + sentence[end:]
    return sentence
