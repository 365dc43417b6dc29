"""Decides, record by record, whether an article is new, a repeat, a correction or in conflict."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from p3core.corpus.copies import AT_ONCE, Copy, Incoming, prepare
from p3core.corpus.corrections import CONFLICT, CORRECTED, NOTICE, SetAside, Version
from p3core.corpus.identity import url_alias
from p3core.corpus.same_article import Comparison, fits
from p3core.records import Article
from p3core.scrape.notices import is_notice, is_notice_title
from p3core.sequences import in_batches
from p3core.text.hashing import text_digest
from tasks.collect.forgotten import Forgotten
from tasks.collect.intake.shelf import Shelf
from tasks.collect.outlets import OutletLedger

NOTICE_REPEATS = 3  # a text that one outlet has under this many unrelated headlines is a site notice


class Placed(NamedTuple):
    """What became of a record."""

    record: Article
    outcome: str  # one of OUTCOMES
    article_id: str = ""
    why: str = ""  # for a reject or a conflict
    was_read_before: bool = False


@dataclass
class Changes:
    """The follow-up work that updates to articles cause."""

    texts: set[str] = field(default_factory=set)  # the ids of articles whose text changed
    misplaced: set[str] = field(default_factory=set)  # the ids of corrected articles that must be grouped again
    outlets: set[str] = field(default_factory=set)  # the outlets whose articles' labels changed
    references: list[dict[str, str]] = field(default_factory=list)


class ArticleLedger:
    def __init__(self, shelf: Shelf, outlets: OutletLedger, forgotten: Forgotten) -> None:
        self.changes = Changes()
        self._shelf, self._outlets, self._forgotten = shelf, outlets, forgotten
        self._added: list[tuple[Article, str | None, str | None]] = []  # each with its outlet, and its notice
        self._listed: set[tuple[object, ...]] = set()

    def add(self, record: Article) -> None:
        notice = record.text if is_notice(record.headline, record.text) else None
        if notice:
            record = replace(record, text=None, headline=None if is_notice_title(record.headline) else record.headline)
        self._added.append((record, self._outlets.name_outlet(record), notice))

    def place_chunk(self) -> Iterator[Placed]:
        """The outcome of each record that was added since the last call."""
        if not self._added:
            return
        chunk: list[tuple[Incoming, str | None]] = []
        for added in in_batches(self._added, AT_ONCE):
            records, outlets, notices = zip(*added, strict=True)
            chunk += zip(prepare(records, outlets), notices, strict=True)
        self._added = []
        self._shelf.load(alias for incoming, _ in chunk for alias in incoming.aliases.given())
        self._listed = {(incoming.copy.origin, *_contents(incoming.copy)) for incoming, _ in chunk}
        for incoming, notice in chunk:
            yield self._place(incoming, notice)
        self._shelf.save()

    def _place(self, incoming: Incoming, notice: str | None) -> Placed:
        record, copy, aliases, _ = incoming
        if notice and not copy.headline:
            return Placed(record, "rejected", why=f"has only a site's notice, and no article: {notice[:60]!r}")
        version, was_read_before = self._find(incoming)
        if self._is_forgotten(incoming, was_spared=bool(version or self._shelf.filed.get(aliases.row))):
            return Placed(record, "rejected", why="was removed by `p3 forget`")
        shared_text = self._take_shared_notice(incoming, version)
        if notice := notice or shared_text:
            incoming = prepare([replace(record, text=None)], [copy.outlet])[0]._replace(aliases=aliases)
        if version:
            changed, lost = version.merge(incoming, was_read_before)
            self._note_changes(version.copy, changed, lost)
            outcome = "updated" if changed else "merged"
        else:
            incoming.copy.article_id = self._new_id(incoming)
            version, changed, lost, outcome = Version.first(incoming.copy), [], [], "stored"
        article_id = version.copy.article_id
        if outcome != "merged":
            references = version.copy.references.items()
            self.changes.references += [{"article_id": article_id, "source": s, "summary": t} for s, t in references]
        for value in [*lost, SetAside("text", notice, text_digest(notice), NOTICE)] if notice else lost:
            self._shelf.set_aside(version, value, record.origin, record.position, was_read_before)
        self._shelf.put(version, aliases.given(), is_changed=outcome != "merged")
        # Aggregators often give an excerpt their own headline, so a different one is not a conflict.
        if (overruled := [v.field for v in lost if v.reason == CONFLICT]) and (
            incoming.copy.completeness != 1 or version.copy.is_excerpt or overruled != ["headline"]
        ):
            why = f"has a different {', '.join(overruled)} for article {article_id}. The stored value was kept"
            return Placed(record, "conflicts", article_id, why, was_read_before)
        return Placed(record, outcome, article_id, was_read_before=was_read_before)

    def _find(self, incoming: Incoming) -> tuple[Version | None, bool]:
        """The article that the record is a copy of, and whether this very row was read before."""
        filed, versions, new = self._shelf.filed, self._shelf.versions, incoming.copy
        shared: dict[str, set[int]] = defaultdict(set)
        for alias in incoming.aliases.given():
            for article_id in filter(versions.__contains__, filed.get(alias, ())):
                if alias == incoming.aliases.row:
                    return versions[article_id], True
                shared[article_id].add(alias)
        matches = []
        for article_id, aliases in shared.items():
            known = versions[article_id].copy
            is_listed = (new.origin, *_contents(known)) in self._listed and _contents(known) != _contents(new)
            renamed = replace(known, outlet=self._outlets.current_name(known.outlet))
            comparison = Comparison(
                incoming, renamed, aliases, is_listed or versions[article_id].read_from == new.origin
            )
            if comparison.is_same_article():
                matches.append((comparison.distance, article_id))
        return versions[min(matches)[1]] if matches else None, False

    def _is_forgotten(self, incoming: Incoming, was_spared: bool) -> bool:
        """Whether `p3 forget` bans the record.

        A banned URL always does, and a banned text unless the article was spared.
        """
        aliases, url, has = incoming.aliases, incoming.copy.url, self._forgotten.has
        if has(incoming.copy.outlet, [aliases.url or url_alias(url), aliases.other_url], url):
            return True
        if was_spared or not has(None, aliases):
            return False
        if not aliases.url:
            return has(None, [aliases.text, aliases.wording, aliases.day, aliases.row])
        page = url_alias((url or "").partition("#")[0])
        return has(None, [aliases.text]) or (has(None, [aliases.wording]) and has(None, [aliases.day, page]))

    def _take_shared_notice(self, incoming: Incoming, own: Version | None) -> str | None:
        """Return the record's text if it is a notice that its outlet has under several headlines.

        The text is then also removed from the other articles that have it.
        """
        new, versions = incoming.copy, self._shelf.versions
        ids = self._shelf.filed.get(incoming.aliases.text or 0, ())
        if len(ids) < NOTICE_REPEATS - 1 or not (new.outlet and new.headline):
            return None
        others = [versions[each] for each in ids if each in versions and versions[each] is not own]
        others = [each for each in others if each.copy.outlet == new.outlet and not fits(each.copy.headline, new.text)]
        if len(others) < NOTICE_REPEATS - 1 or fits(new.headline, new.text):
            return None
        for version in [*others, own] if own else others:
            if version.copy.text_hash == new.text_hash:
                version.copy.text = new.text
                self._shelf.set_aside(version, version.drop_text(), new.origin, incoming.record.position)
                self._shelf.put(version, (), is_changed=True)
                self.changes.texts.add(version.copy.article_id)
        return new.text

    def _new_id(self, incoming: Incoming) -> str:
        """The first of the article's aliases that is not in use.

        An article that was lost to damage gets its old id back.
        """
        filed, aliases = self._shelf.filed, incoming.aliases
        same = set(filed.get(aliases.wording, ())).intersection(filed.get(aliases.url or aliases.wording, ()))
        if lost := [each for each in (*filed.get(aliases.row, ()), *sorted(same)) if each not in self._shelf.versions]:
            return lost[0]
        return f"{next(alias for alias in aliases.given() if not filed.get(alias)):016x}"

    def _note_changes(self, copy: Copy, changed: list[str], lost: list[SetAside]) -> None:
        corrected = {value.field for value in lost if value.reason == CORRECTED}
        if "text" in changed:
            self.changes.texts.add(copy.article_id)
        if corrected & {"text", "headline", "date"}:
            self.changes.misplaced.add(copy.article_id)
        if "rating" in corrected and copy.outlet:
            self.changes.outlets.add(copy.outlet)


def _contents(copy: Copy) -> tuple[object, ...]:
    return copy.outlet, copy.text_hash, copy.headline_hash, copy.date
