"""What `p3 forget` removed, and is not to be collected again. URLs and texts are kept only as hashes."""

from collections.abc import Iterable

from warehouse.store import Warehouse


def alias_name(alias: int | None) -> str:
    return f"alias {alias}"


class Forgotten:
    def __init__(self, warehouse: Warehouse) -> None:
        self._names = {row["name"] for row in warehouse.rows("SELECT name FROM stored_forgotten WHERE reason NOT NULL")}

    def has(self, outlet: str | None, aliases: Iterable[int | None] = ()) -> bool:
        return bool(self._names) and not self._names.isdisjoint([outlet, *map(alias_name, aliases)])
