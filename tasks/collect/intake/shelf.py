"""The candidate duplicates for a chunk of records: stored articles, and those that this ingest has read so far.

Only one chunk's candidates are held in Python at a time. The rest stay in DuckDB, and their texts in a scratch file.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from p3core.corpus.copies import Copy
from p3core.corpus.corrections import SetAside, Version
from warehouse.batch import Batch, arrow_schema
from warehouse.store import Row, read_parquet

MAX_CANDIDATES = 20  # per alias. Thousands of rows may share a teaser, but their other aliases tell them apart
READS = "stored_articles stored_aliases stored_set_aside stored_reference_summaries"

_ARTICLES = arrow_schema("articles")
_WITHOUT_TEXT = [name for name in _ARTICLES.names if name != "text"]
_TEXTS = pa.schema([(name, pa.string()) for name in ("article_id", "text_hash", "text")])
_STRINGS = pa.map_(pa.string(), pa.string())
_HISTORY = pa.schema(
    [("references", _STRINGS), ("set_aside", _STRINGS), ("read_from", pa.string()), ("settled", pa.list_(pa.string()))]
)
_FILED = f"""
    WITH filed AS (
        SELECT alias, target_id, true AS is_written FROM stored_aliases SEMI JOIN asked USING (alias)
        UNION ALL SELECT alias, target_id, true FROM new_aliases SEMI JOIN asked USING (alias)
        -- An id is one of its article's aliases, so the article is found even where the table of aliases was lost.
        UNION ALL SELECT alias, article_id, false
        FROM asked JOIN stored_articles ON article_id = printf('%016x', alias))
    FROM (SELECT alias, target_id, bool_or(is_written) FROM filed GROUP BY ALL)
    QUALIFY row_number() OVER (PARTITION BY alias ORDER BY target_id) <= {MAX_CANDIDATES} ORDER BY ALL"""
_LATEST = "QUALIFY chunk = max(chunk) OVER (PARTITION BY article_id)"
_VERSIONS = f"""
    SELECT * EXCLUDE (chunk) FROM drafts SEMI JOIN wanted USING (article_id) {_LATEST}
    UNION ALL BY NAME
    SELECT {", ".join(_WITHOUT_TEXT)}, "references", set_aside
    FROM stored_articles SEMI JOIN (FROM wanted ANTI JOIN drafts USING (article_id)) USING (article_id)
    LEFT JOIN (SELECT article_id, map(list(source), list(summary)) AS "references" FROM stored_reference_summaries
               SEMI JOIN wanted USING (article_id) WHERE summary IS NOT NULL GROUP BY 1) USING (article_id)
    LEFT JOIN (SELECT article_id, map(list(field || ' ' || value_hash), list(origin)) AS set_aside
               FROM stored_set_aside SEMI JOIN wanted USING (article_id) GROUP BY 1) USING (article_id)"""


class Shelf:
    def __init__(self, batch: Batch, connection: DuckDBPyConnection, scratch: Path) -> None:
        self.versions: dict[str, Version] = {}
        self.filed: dict[int, list[str]] = {}  # the ids under each alias. After damage, an id may have no version
        self._batch, self._connection, self._chunk = batch, connection, 0
        self._texts_file = scratch / "texts.parquet"
        self._texts = pq.ParquetWriter(
            self._texts_file, _TEXTS, compression="lz4", use_dictionary=False, write_statistics=False
        )
        self._touched: dict[str, bool] = {}  # in this chunk: whether the article changed
        self._new_aliases: dict[str, list] = {"alias": [], "target_id": []}
        self._set_aside: list[Row] = []
        # These rows, and the articles in `_waiting`, need a text that is not in memory.
        self._texts_set_aside: list[Row] = []
        self._waiting: set[str] = set()
        connection.execute("CREATE TEMP TABLE new_aliases (alias UBIGINT, target_id VARCHAR)")
        connection.register("chunk", self._drafts([])[1])
        connection.execute("CREATE TEMP TABLE drafts AS FROM chunk")

    def load(self, aliases: Iterable[int]) -> None:
        """Begin a chunk, with the articles that are filed under its aliases."""
        self._connection.register("asked", pa.table({"alias": np.fromiter(aliases, np.uint64)}))
        self.filed = defaultdict(list)
        for alias, article_id, is_written in self._connection.execute(_FILED).fetchall():
            self.filed[alias].append(article_id)
            if not is_written:
                self._write_alias(alias, article_id)
        self.versions = {}
        if self.filed:
            self._register_ids({article_id for ids in self.filed.values() for article_id in ids})
            rows = self._connection.sql(_VERSIONS).to_arrow_table().to_pylist()
            self.versions = {row["article_id"]: _version(row) for row in rows}

    def put(self, version: Version, aliases: Iterable[int], is_changed: bool) -> None:
        article_id = version.copy.article_id
        self.versions[article_id] = version
        self._touched[article_id] = is_changed or self._touched.get(article_id, False)
        for alias in aliases:
            if article_id not in (ids := self.filed[alias]):
                ids.append(article_id)
                del ids[:-MAX_CANDIDATES]
                self._write_alias(alias, article_id)

    def set_aside(self, version: Version, lost: SetAside, origin: str, position: int, is_replay: bool = False) -> None:
        if version.note(lost, origin, is_replay):
            row = lost._asdict() | {"article_id": version.copy.article_id, "origin": origin, "position": position}
            (self._texts_set_aside if lost.value is None else self._set_aside).append(row)

    def save(self) -> None:
        """End a chunk. An article that changes again is written again, and the batch's last row of it counts."""
        versions = [self.versions[article_id] for article_id in self._touched]
        articles, drafts = self._drafts(versions)
        is_ready = []
        for copy in (version.copy for version in versions):
            is_due = self._touched[copy.article_id] or copy.article_id in self._waiting
            is_ready.append(is_due and (copy.text is not None or not copy.has_text))
            (self._waiting.add if is_due and not is_ready[-1] else self._waiting.discard)(copy.article_id)
        ready = articles if all(is_ready) else articles.filter(is_ready)
        self._batch.add("articles", ready)
        self._texts.write_table(ready.select(_TEXTS.names))
        aliases = pa.table(self._new_aliases, schema=arrow_schema("aliases"))
        self._batch.add("aliases", aliases)
        self._batch.add("set_aside", self._set_aside)
        self._connection.register("chunk", drafts)
        self._connection.register("chunk_aliases", aliases)
        self._connection.execute("INSERT INTO drafts FROM chunk; INSERT INTO new_aliases FROM chunk_aliases")
        self._touched, self._set_aside, self._new_aliases = {}, [], {"alias": [], "target_id": []}
        self._chunk += 1

    def finish(self) -> None:
        """Write the rows that still need a text, by streaming the texts from the warehouse and the scratch file."""
        self._texts.close()
        texts = f"""(SELECT article_id, text_hash, text FROM stored_articles
                     UNION ALL FROM {read_parquet([self._texts_file])}) t"""
        if self._waiting:
            self._register_ids(self._waiting)
            latest = f"(FROM drafts SEMI JOIN wanted USING (article_id) {_LATEST})"
            self._stream("articles", f"FROM {texts} JOIN {latest} USING (article_id, text_hash)")
        if self._texts_set_aside:
            self._connection.register("lost", pa.Table.from_pylist(self._texts_set_aside, arrow_schema("set_aside")))
            same = "t.article_id = lost.article_id AND text_hash = value_hash"
            self._stream("set_aside", f"SELECT lost.* REPLACE (text AS value) FROM {texts} JOIN lost ON {same}")

    def close(self) -> None:
        self._texts.close()

    def usual_labels(self, outlets: Iterable[str]) -> dict[str, str | None]:
        """The commonest label among each of these outlets' articles, as they now stand."""
        sql = f"""
            WITH labels AS (SELECT outlet, label FROM drafts {_LATEST} UNION ALL
                            SELECT outlet, label FROM stored_articles ANTI JOIN drafts USING (article_id))
            SELECT outlet, arg_min(label, (-n, label))
            FROM (SELECT outlet, label, count(*) AS n FROM labels WHERE list_contains(?, outlet) GROUP BY ALL)
            GROUP BY outlet"""
        return dict(self._connection.execute(sql, [names]).fetchall()) if (names := list(outlets)) else {}

    def _write_alias(self, alias: int, article_id: str) -> None:
        self._new_aliases["alias"].append(alias)
        self._new_aliases["target_id"].append(article_id)

    def _register_ids(self, ids: Iterable[str]) -> None:
        self._connection.register("wanted", pa.table({"article_id": pa.array(list(ids), pa.string())}))

    def _stream(self, table: str, sql: str) -> None:
        for rows in self._connection.sql(sql).to_arrow_reader(2048):
            self._batch.add(table, pa.Table.from_batches([rows]))

    def _drafts(self, versions: list[Version]) -> tuple[pa.Table, pa.Table]:
        """The versions as rows of `articles`, and as rows of `drafts`, which is what later chunks compare against."""
        articles = pa.Table.from_pylist([vars(version.copy) for version in versions], _ARTICLES)
        drafts = articles.select(_WITHOUT_TEXT).append_column("chunk", pa.repeat(self._chunk, len(versions)))
        for column in _HISTORY:
            values = [getattr(each.copy if column.name == "references" else each, column.name) for each in versions]
            drafts = drafts.append_column(column, pa.array(values, column.type))
        return articles, drafts


def _version(row: Row) -> Version:
    references, set_aside, read_from, settled = (row.pop(name) for name in _HISTORY.names)
    row |= {
        "text": None,
        "fingerprints": np.array(row["fingerprints"], np.uint64),
        "references": dict(references or ()),
    }
    return Version(Copy(**row), dict(set_aside or ()), read_from, settled or [])
