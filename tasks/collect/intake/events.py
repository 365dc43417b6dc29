"""Stores the events that records name. They are matched with stored events last, once all articles are known."""

from collections import defaultdict
from dataclasses import dataclass, field

import pyarrow as pa

from p3core.corpus.corrections import CONFLICT, CORRECTED
from p3core.corpus.same_event import DAYS_WITHOUT_TITLE, Named
from p3core.records import Event, Reject
from p3core.text.hashing import text_digest
from tasks.collect.intake.counts import Counts
from warehouse.batch import Batch
from warehouse.store import IN_LIST, Row

GROUPING = "grouping"  # the origin of an event that no source named
_DESCRIBED = ("title", "summary", "topic", "date", "url")
_MEMBERS = f"""
    SELECT event_id, article_id, is_withdrawn FROM stored_event_articles
    WHERE event_id {IN_LIST} OR event_id IN (SELECT event_id FROM stored_event_articles WHERE article_id {IN_LIST})"""


def event_row(event: Event, origin: str) -> Row:
    described = {name: getattr(event, name) for name in Event.__dataclass_fields__ if name != "key"}
    return described | {"event_id": event.key, "origin": origin}


@dataclass
class _Account:
    """One event as one file describes it, and how that file's rows for it were counted."""

    named: Named
    row: Row
    position: int
    repeats: set[str] = field(default_factory=set)  # the articles whose rows were counted as merged
    n_bare_rows: int = 0
    is_news: bool = False  # whether it has a row that was not read before


class EventLedger:
    def __init__(self, batch: Batch, counts: Counts) -> None:
        self._batch, self._counts = batch, counts
        self._accounts: dict[tuple[str, str], _Account] = {}
        self._events: dict[str, Row] = {}
        self._members: dict[str, set[str]] = defaultdict(set)
        self._events_of: dict[str, set[str]] = defaultdict(set)
        self._withdrawn: set[tuple[str, str]] = set()
        self._filed: dict[int, list[str]] = defaultdict(list)
        self._siblings: dict[object, list[str]] = defaultdict(list)
        self._taken: set[str] = set()
        self._by_file: dict[str, dict[str, _Account]] = defaultdict(dict)  # the events that each file has named
        self._rows: dict[str, list[Row]] = defaultdict(list)

    def add(
        self, event: Event, origin: str, position: int, article_id: str | None, is_repeat: bool, is_news: bool
    ) -> None:
        """Note one row's event. A row without an article is counted here."""
        row = event_row(event, origin)
        account = self._accounts.setdefault((origin, event.key), _Account(Named(event, origin), row, position))
        account.row = _filled(account.row, row)
        account.is_news |= is_news
        if article_id is None:
            account.n_bare_rows += 1
        elif article_id not in account.named.members:
            account.named.members.add(article_id)
            account.repeats |= {article_id} if is_repeat else set()

    def finish(self, misplaced: set[str]) -> None:
        """Write the events. The `misplaced` articles leave the events that grouping found for them."""
        if not (self._accounts or misplaced):
            return
        self._load(misplaced)
        for account in self._accounts.values():
            self._settle(account)
        for named_here in self._by_file.values():
            self._withdraw_moved(named_here)
        self._withdraw_grouped(misplaced)
        self._batch.add_changed("events", list(self._events.values()))
        for table, rows in self._rows.items():
            (self._batch.add_changed if table == "set_aside" else self._batch.add)(table, rows)

    def _load(self, misplaced: set[str]) -> None:
        accounts, warehouse = self._accounts.values(), self._batch.warehouse
        aliases = pa.array({alias for account in accounts for alias in account.named.aliases()}, pa.uint64())
        with warehouse.connect("stored_aliases stored_events stored_event_articles") as connection:
            connection.register("asked", pa.table({"alias": aliases}))
            filed = "SELECT alias, target_id FROM stored_aliases SEMI JOIN asked USING (alias) ORDER BY ALL"
            for alias, event_id in connection.execute(filed).fetchall():
                self._filed[alias].append(event_id)
            ids = {event_id for each in self._filed.values() for event_id in each}
            articles = misplaced.union(*(account.named.members for account in accounts))
            for event_id, article_id, is_withdrawn in connection.execute(_MEMBERS, [[*ids], [*articles]]).fetchall():
                self._link(event_id, article_id, not is_withdrawn)
            sql = f"SELECT * EXCLUDE (run_id, commit_order) FROM stored_events WHERE event_id {IN_LIST}"
            rows = connection.sql(sql, params=[[*ids, *self._members]]).to_arrow_table().to_pylist()
            self._events = {row["event_id"]: row for row in rows}
            taken = "SELECT event_id FROM stored_events UNION SELECT event_id FROM stored_event_articles"
            self._taken = ids | {row[0] for row in connection.execute(taken).fetchall()}

    def _settle(self, account: _Account) -> None:
        named, aliases = account.named, account.named.aliases()
        known = self._find(named, aliases)
        event_id = known or next(each for each in named.new_ids() if each not in self._taken)
        self._taken.add(event_id)
        self._by_file[named.origin][event_id] = account
        self._siblings[named.sibling_key()].append(event_id)
        for alias in aliases:
            if event_id not in self._filed[alias]:
                self._filed[alias].append(event_id)
                self._rows["aliases"].append({"alias": alias, "target_id": event_id})
        is_changed = self._describe(event_id, account)
        joining = {
            article_id
            for article_id in named.members - self._members[event_id]
            if (event_id, article_id) not in self._withdrawn or self._may_correct(event_id, account)
        }
        for article_id in sorted(joining):
            self._write_link(event_id, article_id, True)
        n_updated = len(account.repeats if is_changed else account.repeats & joining)
        self._counts.count("merged", account.n_bare_rows - n_updated)
        self._counts.count("updated", n_updated)
        if account.n_bare_rows and (is_changed or not known):
            self._counts.count("merged", -1)
            self._counts.count("updated" if known else "stored")

    def _find(self, named: Named, aliases: dict[int, int | None]) -> str | None:
        sharing = sorted({each for article_id in named.members for each in self._events_of[article_id]})
        sharing = [each for each in sharing if not self._is_grouped(each) and each not in self._by_file[named.origin]]
        found = list(filter(named.has_id, sharing))
        places = [(self._filed[alias], days) for alias, days in aliases.items()]
        places += [(self._siblings[key], DAYS_WITHOUT_TITLE)] if (key := named.sibling_key()) else []
        for ids, days in places:
            found += [
                each for each in ids if each not in self._events or named.is_within(days, self._events[each]["date"])
            ]
        found += [each for each in sharing if len(named.members) > 1 and self._members[each] == named.members]
        return found[0] if found else None

    def _describe(self, event_id: str, account: _Account) -> bool:
        """Fill in or correct the event's row, and return whether a stored one changed.

        A file that has only some of the event's articles fills in what is missing, and corrects nothing.
        """
        new, old = account.row | {"event_id": event_id}, self._events.get(event_id)
        if not old:
            self._events[event_id] = new
            return False
        is_whole = account.named.members >= self._members[event_id]
        differing = [name for name in _DESCRIBED if None not in (old[name], new[name]) and old[name] != new[name]]
        is_correction = bool(differing) and is_whole and self._may_correct(event_id, account)
        self._events[event_id] = _filled(new, old) if is_correction else _filled(old, new)
        for signal in ("may_train", "may_input"):
            self._events[event_id][signal] = old[signal] and new[signal]
        for name in sorted({"title", "summary"} & {*differing}) if account.is_news and account.named.members else ():
            value, reason = (old[name], CORRECTED) if is_correction else (new[name], CONFLICT)
            self._rows["set_aside"].append(
                {"article_id": min(account.named.members), "field": f"event {name}", "value": value, "reason": reason}
                | {"value_hash": text_digest(value), "origin": account.named.origin, "position": account.position}
            )
            if reason == CONFLICT and account.repeats:
                account.repeats.pop()
                self._counts.count("merged", -1)
                why = f"has a different {name} for event {event_id}. The stored value was kept"
                self._counts.conflict(Reject(account.named.origin, account.position, why))
        return self._events[event_id] != old

    def _may_correct(self, event_id: str, account: _Account) -> bool:
        """Whether this file may correct the event.

        Reading an old dump again must not undo another file's correction.
        """
        return account.is_news or self._events[event_id]["origin"] == account.named.origin

    def _withdraw_moved(self, named_here: dict[str, _Account]) -> None:
        """Remove an article from the event that a dump gave it before, if that dump now lists it under another."""
        for event_id, account in named_here.items():
            origin = account.named.origin
            for article_id in sorted(account.named.members & self._members[event_id]):
                for other in sorted(self._events_of[article_id] & self._events.keys()):
                    if other in named_here and article_id in named_here[other].named.members:
                        continue
                    if self._events[other]["origin"] == origin or (other in named_here and account.is_news):
                        self._write_link(other, article_id, False)
                        self._events[other]["origin"] = origin

    def _withdraw_grouped(self, misplaced: set[str]) -> None:
        """Remove the `misplaced` articles from their grouped events, and retitle any event named after one."""
        left = [(each, one) for one in sorted(misplaced) for each in self._events_of[one] if self._is_grouped(each)]
        for event_id, article_id in left:
            self._write_link(event_id, article_id, False)
        staying = [one for event_id, _ in left for one in self._members[event_id]]
        sql = f"SELECT article_id, headline FROM stored_articles WHERE article_id {IN_LIST}"
        headlines = (
            {r["article_id"]: r["headline"] for r in self._batch.warehouse.rows(sql, staying)} if staying else {}
        )
        for event_id, _ in left:
            titles = sorted(filter(None, map(headlines.get, self._members[event_id])))
            if self._events[event_id]["title"] not in titles:
                self._events[event_id]["title"] = titles[0] if titles else None

    def _is_grouped(self, event_id: str) -> bool:
        return self._events.get(event_id, {}).get("origin") == GROUPING

    def _write_link(self, event_id: str, article_id: str, is_member: bool) -> None:
        self._link(event_id, article_id, is_member)
        row = {"event_id": event_id, "article_id": article_id, "is_withdrawn": not is_member}
        self._rows["event_articles"].append(row)

    def _link(self, event_id: str, article_id: str, is_member: bool) -> None:
        if is_member:
            self._members[event_id].add(article_id)
            self._events_of[article_id].add(event_id)
        else:
            self._members[event_id].discard(article_id)
            self._events_of[article_id].discard(event_id)
            self._withdrawn.add((event_id, article_id))


def _filled(row: Row, more: Row) -> Row:
    return more | {column: value for column, value in row.items() if value is not None}
