"""Summary and flip methods, set up with a warehouse's current models."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import msgspec

from p3core import flip, summarize
from p3core.flip.method import Flipper
from p3core.stance.model import load_stance
from p3core.summarize.method import Summarizer
from p3core.text.hashing import text_digest
from p3core.training.cards import Model, untrained
from tasks.common.models import models_in_use
from tasks.common.settings import Settings
from warehouse.store import IN_LIST, Warehouse


class Methods:
    """The methods share their models, and load them on first use. A Ray worker keeps them loaded between batches."""

    def __init__(self, warehouse: Warehouse, settings: Settings, in_use: dict[str, Model] | None = None) -> None:
        self.warehouse, self.settings = warehouse, settings
        self.in_use = in_use or models_in_use(warehouse, settings)  # fixed now, since a promotion may come meanwhile
        self.summarizer, self.flipper = lru_cache(4)(self._summarizer), lru_cache(4)(self._flipper)
        self._summary_tools = lru_cache(self._load_summary_tools)

    def __reduce__(self) -> tuple[Callable[[bytes], "Methods"], tuple[bytes]]:
        return _loaded, (self._described(),)

    def shared(self) -> "Methods":
        """The same methods, with the models that this process has already loaded for them."""
        return _loaded(self._described())

    def _described(self) -> bytes:
        return msgspec.json.encode([self.warehouse.folder, self.settings, self.in_use], enc_hook=str)

    def _summarizer(self, name: str) -> Summarizer:
        return summarize.summarizer(name, self._summary_tools())

    def _flipper(self, name: str) -> Flipper:
        settings = self.settings
        tools = flip.Tools(
            self.in_use["flipper"],
            settings.entailment_model,
            settings.language_model,
            self._trained,
        )
        return flip.flipper(name, tools)

    def _load_summary_tools(self) -> summarize.Tools:
        settings, guide = self.settings, self.in_use["guide"]
        return summarize.Tools(
            load_stance(guide),
            guide.model_id,
            settings.summary_model,
            settings.entailment_model,
            settings.language_model,
            settings.summary_words,
            settings.p3sum,
            self._trained,
            self._written,
            self.in_use["summarizer"],
            settings.summary_writer,
        )

    def _written(self, method: Summarizer, texts: list[str]) -> dict[str, str]:
        if not self.warehouse.exists():
            return {}
        by_hash = {text_digest(text): text for text in texts}
        sql = f"""SELECT input_hash, summary FROM all_summaries WHERE method = ? AND model_id IS NOT DISTINCT FROM ?
                  AND settings = ? AND summary NOT NULL AND input_hash {IN_LIST} ORDER BY output_id"""
        rows = self.warehouse.rows(sql, method.name, method.model_id, json.dumps(method.settings), list(by_hash))
        return {by_hash[row["input_hash"]]: row["summary"] for row in rows}

    def _trained(self, role: str) -> Model:
        return self.in_use.get(role) or untrained(role)


@lru_cache(2)
def _loaded(described: bytes) -> Methods:
    shape = tuple[str, Settings, dict[str, Model]]
    folder, settings, in_use = msgspec.json.decode(described, type=shape, dec_hook=lambda _, text: Path(text))
    return Methods(Warehouse(folder), settings, in_use)
