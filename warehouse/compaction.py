"""Merges batches, which is also how rows are deleted.

It is a single commit, so reads and writes can go on meanwhile.
"""

import shutil
from collections.abc import Mapping, Sequence
from itertools import accumulate, takewhile
from pathlib import Path

from warehouse.checksums import refuse_damaged
from warehouse.files import BATCHES, SPARES
from warehouse.manifest import end_old_generations
from warehouse.runs import Run
from warehouse.schema import TABLES
from warehouse.store import MERGED, Warehouse, current_rows, literal

# Small groups let a reader skip the texts that it does not want, and keep the writer's memory low.
_GROUP_ROWS = {"articles": 2048, "pages": 2048}
_GROUP_BYTES = "32MB"
RECENT_BYTES = 64_000_000  # an ordinary run merges the latest batches, up to this size

Doomed = Mapping[str, tuple[str, Sequence[object]]]  # by table: a condition on its rows, and its parameters


def compact(run: Run, max_bytes: int | None = None, doomed: Doomed | None = None) -> int:
    """Merge the latest batches, up to `max_bytes` of them, and return how many. Superseded rows are dropped.

    Rows that match `doomed` are deleted too. The call then waits until no reader needs the old files.
    """
    warehouse = run.warehouse
    with warehouse.lock("compact"):
        batches = warehouse.batches()
        sizes = accumulate(
            sum(f.stat().st_size for f in warehouse.batch_folder(b).glob("*")) for b in reversed(batches)
        )
        count = len(list(takewhile(lambda total: max_bytes is None or total <= max_bytes, sizes)))
        chosen = dict(list(batches.items())[len(batches) - count :])
        if is_due := count > 1 or bool(doomed):
            staged = run.scratch(MERGED)
            files = {name: warehouse.files(name, chosen) for name in TABLES}
            tables = {name: _merge(warehouse, name, own, staged, doomed or {}) for name, own in files.items() if own}
            warehouse.commit(staged, tables, replaced=list(chosen))
        _sweep(warehouse, wait=bool(doomed))
    return count if is_due else 0


def _merge(warehouse: Warehouse, table: str, files: list[Path], staged: Path, doomed: Doomed) -> int:
    refuse_damaged(files)  # or the damage would get a new checksum
    condition, parameters = doomed.get(table, ("false", ()))
    rows = (
        f"SELECT * EXCLUDE (commit_order) FROM ({current_rows(TABLES[table], files)}) WHERE ({condition}) IS NOT TRUE"
    )
    options = f"COMPRESSION zstd, ROW_GROUP_SIZE {_GROUP_ROWS.get(table, 122_880)}"
    with warehouse.connect("") as connection:
        if table in _GROUP_ROWS:  # nothing depends on the order of these, and sorting would hold all their texts
            connection.execute("SET preserve_insertion_order = false")
            options += f", ROW_GROUP_SIZE_BYTES '{_GROUP_BYTES}'"
        else:
            rows += " ORDER BY commit_order"
        copy = f"COPY ({rows}) TO {literal(staged / f'{table}.parquet')} ({options})"
        return connection.execute(copy, parameters).fetchall()[0][0]


def _sweep(warehouse: Warehouse, wait: bool) -> None:
    """Delete the batches that the manifest no longer lists. If one is still being read, the next compaction does it."""
    if end_old_generations(warehouse.folder, wait=wait):
        with warehouse.lock("commit"):
            listed = warehouse.batches()
            unlisted = [
                f for kind in (BATCHES, SPARES) for f in warehouse.folder.glob(f"{kind}/*/") if f.name not in listed
            ]
        for folder in unlisted:
            shutil.rmtree(folder)
