import pytest

from p3core.events import Grouper
from tasks.common.settings import Settings
from tasks.corpus import group
from tests.news import ingest, row
from warehouse.runs import recorded_run


def test_a_stretch_that_is_too_full_is_committed_in_parts_and_resumed(warehouse, news, monkeypatch):
    rows = [row(n, headline=one.headline, text=one.text, date=str(one.date)) for n, one in enumerate(news.values())]
    ingest(warehouse, rows)
    monkeypatch.setattr(group, "PART_ARTICLES", 3)

    class Interrupted(Grouper):
        def group(self, *arguments):
            if self.encoder.embedded:
                raise InterruptedError
            return super().group(*arguments)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError), recorded_run(warehouse, "test") as run:
        patch.setattr(group, "Grouper", Interrupted)
        group.group_events(run, Settings())
    committed = warehouse.rows("FROM event_articles")
    assert len(committed) == 3

    with recorded_run(warehouse, "test") as run:
        group.group_events(run, Settings())
    assert all(member in warehouse.rows("FROM event_articles") for member in committed)
    sizes = warehouse.rows("SELECT count(*) AS n FROM event_articles GROUP BY event_id ORDER BY n")
    assert [size["n"] for size in sizes] == [1, 2, 3]
