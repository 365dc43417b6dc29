"""Each side's phrases and people, and the sentences of events: for a brief's subject, and stored for every topic."""

from collections import defaultdict
from functools import cached_property

from duckdb import DuckDBPyConnection

from p3core.stance.model import load_stance
from p3core.stance.slant import SlantModel
from p3core.wording.background import Background
from p3core.wording.sentences import differing_sentences
from p3core.wording.terms import TEXT_CHARS, Text, one_sided_terms
from tasks.common.models import current_model
from warehouse.store import Row, Warehouse, is_among_few, literal

ARTICLES_A_SIDE = 800  # of each subject, and of the background


class Subjects:
    """The articles of a period, by subject, and a sample of each subject's left and right texts."""

    def __init__(self, connection: DuckDBPyConnection, conditions: dict[str, str], period: str = "true") -> None:
        """An article has the first subject whose SQL condition it meets. The new table `subjects` lists them.

        Unpacking the texts is most of a brief's time, so one pass matches and draws. Ids are hashes, so the first
        ones are a fair sample.
        """
        sides = {side: _articles_where(f"side = '{side}' AND may_input") for side in ("left", "right")}
        connection.execute(
            f"""CREATE TABLE scanned AS
                SELECT subject, side, list(article_id) AS ids, min(article_id, {ARTICLES_A_SIDE}) AS drawn,
                       min_by(text, article_id, {ARTICLES_A_SIDE}) AS texts
                FROM (SELECT article_id, {_first_met(conditions)} AS subject, {_first_met(sides)} AS side,
                             coalesce(text, headline, '') AS text FROM stored_articles WHERE {period}) GROUP BY ALL;
                CREATE TABLE subjects AS SELECT subject, unnest(ids) AS article_id FROM scanned WHERE subject NOTNULL"""
        )
        drawn = f"""SELECT subject, row_number() OVER (PARTITION BY side ORDER BY article_id) <= {ARTICLES_A_SIDE},
                           article_id, side, outlet, date, left(d.text, {TEXT_CHARS})
                    FROM (SELECT subject, unnest(drawn) AS article_id, unnest(texts) AS text FROM scanned
                          WHERE side IS NOT NULL) d JOIN articles USING (article_id) ORDER BY article_id"""
        self.texts: dict[str | None, list[Text]] = defaultdict(list)
        self._background_texts = {}
        for name, is_background, *row in connection.execute(drawn).fetchall():
            self.texts[name].append(text := Text(*row))
            if is_background:
                self._background_texts[text.article_id] = text.text

    @cached_property
    def _background(self) -> Background:
        return Background(self._background_texts)

    def terms(self, name: str) -> list[Row]:
        """Its phrases and people, as rows of `topic_terms`."""
        return [term._asdict() for term in one_sided_terms(self.texts[name], self._background)]


def on_topic(topic: str) -> str:
    """The condition. Until a run has read an article, its source's topic stands in, in any letter case."""
    return _articles_where(f"lower(topic) = lower({literal(topic)})")


def _articles_where(condition: str) -> str:
    return f"article_id IN (SELECT article_id FROM articles WHERE {condition})"


def _first_met(conditions: dict[str, str]) -> str:
    return f"CASE {' '.join(f'WHEN {condition} THEN {literal(name)}' for name, condition in conditions.items())} END"


def sentences(warehouse: Warehouse, connection: DuckDBPyConnection, events: list[Row]) -> list[Row]:
    """For each row of `event_framing`, a sentence of each side. The small model reads them, since it takes no time."""
    model = load_stance(current_model(warehouse, "small")) if events else None
    if not isinstance(model, SlantModel):
        return []
    wanted = is_among_few(event[f"{side}_article_id"] for event in events for side in ("left", "right"))
    sql = f"SELECT article_id, left(text, {TEXT_CHARS}) FROM stored_articles WHERE {wanted}"
    texts, found = dict(connection.execute(sql).fetchall()), []
    for event in events:
        ids = (event["left_article_id"], event["right_article_id"])
        pair = differing_sentences(model, texts[ids[0]], texts[ids[1]])
        for side, article_id, sentence in zip(("left", "right"), ids, pair, strict=False):
            found.append({"event_id": event["event_id"], "side": side, "article_id": article_id, **sentence._asdict()})
    return found
