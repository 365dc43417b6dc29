"""Summaries that a user brings, joined to their articles by id, or else by text."""

import logging
import re
from collections import Counter

from p3core.dumps.named import NamedRow, read_named
from p3core.errors import InputError
from p3core.text.hashing import digest, text_digest
from warehouse.runs import Run
from warehouse.store import Row

log = logging.getLogger(__name__)

_FIELDS = {
    "id": "id article_id doc_id",
    "text": "text article document source_text",
    "summary": "prediction generated_summary generated output hypothesis candidate summary",
}
_SHOWN = 5


class OwnSummaries:
    def __init__(self, location: str, name: str) -> None:
        self._name, self._rows = name, list(read_named(location, _FIELDS, ["summary"]))
        if not any(row.values.keys() & {"id", "text"} for row in self._rows):
            raise InputError(f"{location} has no row with an id or a text to join it by")
        self._by_key = {key: row for row in self._rows if not row.fault for key in _keys(row)}
        ids = Counter(row.values["id"] for row in self._rows if "id" in row.values and not row.fault)
        if twice := [each for each, count in ids.items() if count > 1]:
            raise InputError(f"{location} has {ids[twice[0]]} rows with the id {twice[0]!r}. Keep one")
        self._matched: set[tuple[str, int]] = set()

    def row_for(self, article: Row) -> NamedRow | None:
        row = self._by_key.get(("text", article["text_hash"])) or self._by_key.get(
            ("id", _plain_id(str(article["id"])))
        )
        if row:
            self._matched.add((row.origin, row.position))
        return row

    def report_unmatched(self, run: Run, dataset: str) -> None:
        unmatched = [
            {"origin": r.origin, "position": r.position, "reason": r.fault or f"matches no article of {dataset}"}
            for r in self._rows
            if (r.origin, r.position) not in self._matched
        ]
        for reject in unmatched[:_SHOWN]:
            log.warning("%(origin)s row %(position)d: %(reason)s", reject)
        log.info("Summaries read %d = matched %d + unmatched %d", len(self._rows), len(self._matched), len(unmatched))
        with run.batch() as batch:
            batch.add_changed("rejects", unmatched)
        if not self._matched:
            raise InputError(f"no summary matches an article of {dataset}. --export-sample FILE gives their ids")

    def outputs(self, sample: list[Row]) -> list[Row]:
        found = [(article, row.values.get("summary")) for article in sample if (row := self.row_for(article))]
        return [brought_output(article, self._name, summary) for article, summary in found]


def brought_output(article: Row, method: str, summary: str | None) -> Row:
    """The row of an output that was not written by one of p3's methods."""
    made = {"output_id": digest(article["article_id"], article["text_hash"], method, summary), "method": method}
    return article | made | {"model_id": None, "settings": "{}", "input": article["text"], "output": summary}


def _plain_id(spelling: str) -> str:
    """pandas writes a column of whole numbers that has a gap as 12.0."""
    return re.sub(r"^(\d+)\.0+$", r"\1", spelling)


def _keys(row: NamedRow) -> list[tuple[str, str]]:
    found = [("id", _plain_id(row.values["id"]))] if "id" in row.values else []
    return [*found, ("text", text_digest(row.values["text"]))] if "text" in row.values else found
