"""One source's copy of an article, in the form that is stored, and the aliases by which other copies are found."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import xxhash

from p3core.corpus.fingerprints import Fingerprints, fingerprint_each
from p3core.corpus.identity import channel_alias, folded, sentence_alias, url_alias
from p3core.corpus.urls import canonical_url
from p3core.corpus.words import Words, hash_each
from p3core.records import Article
from p3core.text.hashing import number, text_digest

AT_ONCE = 12  # more would not fit the processor's cache
MIN_DISTINCTIVE_WORDS = 50  # a shorter text can be a teaser that many articles share
NO_TEXT = text_digest(None)  # comparing this hash avoids reading the texts


@dataclass
class Copy:
    """A row of the table `articles`, with its reference summaries."""

    article_id: str
    outlet: str | None
    label: str | None
    url: str | None
    headline: str | None
    text: str | None  # None if the row was read back from the warehouse. Use `text_hash` then
    is_excerpt: bool
    date: dt.date | None
    authors: str | None
    topic: str | None
    may_train: bool
    may_input: bool
    origin: str
    text_hash: str
    headline_hash: str | None
    fingerprints: Fingerprints
    references: dict[str, str] = field(default_factory=dict)

    @property
    def has_text(self) -> bool:
        return self.text_hash != NO_TEXT

    @property
    def completeness(self) -> int:
        """0 without a text, 1 for an excerpt and 2 for a full text."""
        return self.has_text + (not self.is_excerpt)


class Aliases(NamedTuple):
    """Lookup keys for an article. Several articles may share a key, so a match is only a candidate duplicate."""

    url: int | None
    text: int | None  # of a full text that is long enough to belong to one story
    wording: int  # of the outlet, headline and text together
    day: int | None  # of the outlet, headline and date
    dump_id: int | None  # of the outlet and the dump's own id, for a row that has no URL
    other_url: int | None  # another hash of the address, by which `p3 forget` finds the article
    row: int  # of the file's name and the whole row, to recognise a row that was read before

    def given(self) -> list[int]:
        return [alias for alias in self if alias is not None]


class Incoming(NamedTuple):
    """A record that is being read, ready to be compared with the articles that are known."""

    record: Article
    copy: Copy
    aliases: Aliases
    n_words: int


def prepare(records: Sequence[Article], outlets: Sequence[str | None]) -> list[Incoming]:
    """`outlets` are the records' canonical outlets. It is quickest with about AT_ONCE records at a time."""
    hashed = hash_each([each or "" for record in records for each in (record.headline, record.text)])
    headlines, texts = hashed[::2], hashed[1::2]
    return list(map(_incoming, records, outlets, texts, fingerprint_each(headlines, texts)))


def _incoming(record: Article, outlet: str | None, words: Words, fingerprints: Fingerprints) -> Incoming:
    copy = Copy(
        article_id="",
        outlet=outlet,
        label=record.rating,
        url=canonical_url(record.url),
        headline=record.headline or None,
        text=record.text or None,
        is_excerpt=record.is_excerpt or not record.text,
        date=record.date or (record.event.date if record.event else None),
        authors=record.authors,
        topic=record.topic,
        may_train=record.may_train,
        may_input=record.may_input,
        origin=record.origin,
        text_hash=text_digest(record.text),
        headline_hash=text_digest(record.headline) if record.headline else None,
        fingerprints=fingerprints,
        references=dict(record.references),
    )
    return Incoming(record, copy, _aliases(record, copy, words), len(words))


def _aliases(record: Article, copy: Copy, words: Words) -> Aliases:
    wording = xxhash.xxh3_64_intdigest(words.tobytes()) if len(words) else (record.text, record.date)
    url = None if record.is_sentence else url_alias(record.url)
    headline, day = folded(record.headline), copy.date and copy.date.toordinal()
    said = (record.outlet, copy.label, copy.url, copy.headline_hash, copy.text_hash, copy.is_excerpt, day)
    return Aliases(
        url=url,
        text=number("text", wording) if len(words) >= MIN_DISTINCTIVE_WORDS and not copy.is_excerpt else None,
        wording=number("excerpt", copy.outlet, headline, wording),
        day=number("day", copy.outlet, headline, day) if headline else None,
        dump_id=number("id", copy.outlet, str(record.id)) if record.id is not None and url is None else None,
        other_url=(sentence_alias if record.is_sentence else channel_alias)(record.url),
        row=number("row", copy.origin, said, copy.authors, copy.topic, copy.references, record.event),
    )
