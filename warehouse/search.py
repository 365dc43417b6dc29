"""Full-text search. A query becomes a SQL condition that scans the texts, so there is no index to keep fresh."""

import datetime as dt
import re
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from warehouse.errors import QueryError
from warehouse.store import is_among_few, literal

MAX_TERMS = 50
SORTS = {"date": "date DESC NULLS LAST", "relevance": "mentions DESC, date DESC NULLS LAST"}
_TOKEN = re.compile(r'(-?)(?:"([^"]*)"?|(\S+))')
_WORD = re.compile(r"[^\W_]+")
_APART = r"[^\pL\pN]"
_ACRONYM_LETTERS = 3  # an upper-case word this short matches only in upper case, so ICE does not find ice
_HEADLINE_WEIGHT = 3
_FEW = 200
_FOUND = """SELECT date, side, outlet, topic, headline, nullif(context, '') AS context, url, article_id
            FROM found JOIN contexts USING (article_id) ORDER BY place"""


class Term(NamedTuple):
    words: list[str]
    is_prefix: bool
    is_phrase: bool
    is_excluded: bool

    @property
    def pattern(self) -> str:
        """For RE2. The words hold nothing that needs escaping."""
        words = (
            word if word.isupper() and 1 < len(word) <= _ACRONYM_LETTERS else f"(?i:{word})" for word in self.words
        )
        plural = "(?i:s)?" * (not self.is_phrase and len(self.words[-1]) > 2)
        ending = "" if self.is_prefix else f"{plural}(?:$|{_APART})"
        return f"(?:^|{_APART}){f'{_APART}+'.join(words)}{ending}"

    @property
    def condition(self) -> str:
        # RE2 finds a bare word four times as fast, so that goes first.
        bare, whole = literal(f"(?i){max(self.words, key=len)}"), literal(self.pattern)
        found = " OR ".join(
            f"if(regexp_matches({column}, {bare}), regexp_matches({column}, {whole}), false)"
            for column in ("headline", "text")
        )
        return f"{'NOT ' * self.is_excluded}({found})"


class Query:
    """Every word or "phrase" must be there. OR joins its two neighbours, a * ends a prefix, and a - excludes."""

    def __init__(self, text: str) -> None:
        self.clauses: list[list[Term]] = []
        is_alternative = False
        for token in _TOKEN.finditer(re.sub("[“”]", '"', text)):
            minus, phrase, word = token.groups()
            if token[0] == "OR":
                is_alternative = bool(self.clauses)
            elif token[0] != "AND" and (words := _WORD.findall(given := word or phrase)):
                term = Term(words, given.endswith("*"), not word, bool(minus))
                self.clauses.append([*self.clauses.pop(), term] if is_alternative else [term])
                is_alternative = False
        if re.search(r"[()]|\bNOT\b", re.sub(r'["“][^"”]*["”]?', "", text)):
            raise QueryError(f"{text!r} has brackets or NOT outside quotes. OR needs no brackets, and -word excludes")
        self.wanted = [term for clause in self.clauses for term in clause if not term.is_excluded]
        if not self.wanted:
            raise QueryError(f'{text!r} has no word to look for. Give words or a "phrase in quotes"')
        if sum(map(len, self.clauses)) > MAX_TERMS or len(text) > 40 * MAX_TERMS:
            raise QueryError(f"a query has at most {MAX_TERMS} terms and {40 * MAX_TERMS:,} characters")

    @property
    def condition(self) -> str:
        """The SQL condition. Use it on `stored_articles`: on a view with joins, DuckDB may load every text."""
        return " AND ".join(f"({' OR '.join(term.condition for term in clause)})" for clause in self.clauses)

    @property
    def pattern(self) -> str:
        return f"(?:{'|'.join(term.pattern for term in self.wanted)})"


def within(since: dt.date | None, until: dt.date | None) -> str:
    """The condition that `date` is in a period, both ends included. An article with no date is in none."""
    if since and until and since > until:
        raise QueryError(f"the period starts on {since}, after its end on {until}")
    ends = (f"date {sign} DATE {literal(day)}" for sign, day in ((">=", since), ("<=", until)) if day)
    return " AND ".join(ends) or "true"


class Scope(NamedTuple):
    since: dt.date | None = None
    until: dt.date | None = None
    side: str | None = None
    outlet: str | None = None
    topic: str | None = None


def find(connection: DuckDBPyConnection, query: Query, scope: Scope, sort: str, limit: int | None) -> tuple[int, str]:
    """How many articles match, and the SQL that lists the first of them on this connection."""
    if sort not in SORTS:
        raise QueryError(f"sort is {sort!r}, not {' or '.join(SORTS)}")
    if limit is not None and limit < 0:
        raise QueryError(f"limit is {limit}, and must be 0 or more")
    uses = f"coalesce(len(regexp_extract_all({{}}, {literal(query.pattern)})), 0)"
    mentions = f"{_HEADLINE_WEIGHT} * {uses.format('headline')} + {uses.format('text')}" if sort == "relevance" else 0
    named = {"side": scope.side, "outlet": scope.outlet, "topic": scope.topic}
    equal = " AND ".join(f"lower({name}) = lower({literal(value)})" for name, value in named.items() if value)
    connection.execute(
        f"""CREATE TEMP TABLE matches AS SELECT article_id, {mentions} AS mentions FROM stored_articles
            WHERE {within(scope.since, scope.until)} AND {query.condition};
            CREATE TEMP TABLE found AS
            SELECT date, side, outlet, topic, headline, url, article_id,
                   row_number() OVER (ORDER BY {SORTS[sort]}, article_id) AS place
            FROM articles JOIN matches USING (article_id) WHERE {equal or "true"}"""
    )
    [(total,)] = connection.execute("SELECT count(*) FROM found").fetchall()
    shown = f"SELECT article_id FROM found WHERE place <= {total if limit is None else min(limit, total)}"
    ids = [one for (one,) in connection.execute(f"{shown} LIMIT {_FEW}").fetchall()]
    around = literal(rf"(?:^|\s)[^\n]{{0,70}}?{query.pattern}[^\n]{{0,90}}\S{{0,30}}")
    connection.execute(
        f"""CREATE TEMP TABLE contexts AS
            SELECT article_id, trim(regexp_replace(regexp_extract(' ' || text, {around}), '\\s+', ' ', 'g')) AS context
            FROM stored_articles WHERE {is_among_few(ids) if len(ids) < _FEW else f"article_id IN ({shown})"}"""
    )
    return total, _FOUND
