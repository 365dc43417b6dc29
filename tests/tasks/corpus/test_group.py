import contextlib
from functools import partial

import pyarrow.parquet as pq

from p3core.events import stretches
from tasks.collect.ingest import Dumps, ingest_dumps
from tasks.common.settings import Settings
from tasks.corpus import group
from warehouse.runs import recorded_run
from warehouse.store import Warehouse


def test_grouping_that_is_stopped_after_every_commit_ends_with_the_same_events(public_data, tmp_path, monkeypatch):
    month = [("date", ">=", "2017-03-01"), ("date", "<", "2017-04-15")]
    pq.write_table(pq.read_table(public_data / "articles", filters=month), dump := tmp_path / "month.parquet")
    monkeypatch.setattr(group, "stretches", partial(stretches, size=100))
    unbroken, stopped = Warehouse(tmp_path / "unbroken"), Warehouse(tmp_path / "stopped")
    for warehouse in (unbroken, stopped):
        with recorded_run(warehouse, "ingest") as run:
            ingest_dumps(run, Settings(), Dumps((str(dump),)))
    with recorded_run(unbroken, "ingest") as run:
        group.group_events(run, Settings())

    def commit_and_stop(run, grouping, commit=group._commit):
        commit(run, grouping)
        raise KeyboardInterrupt

    monkeypatch.setattr(group, "_commit", commit_and_stop)
    while stopped.rows("SELECT 1 FROM articles ANTI JOIN event_articles USING (article_id)"):
        with contextlib.suppress(KeyboardInterrupt), recorded_run(stopped, "ingest") as run:
            group.group_events(run, Settings())
    assert len(stopped.rows("FROM runs")) > 4
    for table in ("events", "event_articles"):
        sql = f"SELECT * EXCLUDE (run_id) FROM {table} ORDER BY ALL"
        assert stopped.rows(sql) == unbroken.rows(sql)
