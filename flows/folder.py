"""What a deployment does in the folder that it is given: read its settings, and wait for its turn."""

import os
from pathlib import Path

from filelock import BaseFileLock

from p3core.errors import InputError
from tasks.common.configuration import load_settings, warehouse_folder
from tasks.common.settings import Settings
from tasks.upkeep.health import early_failure_recorded
from warehouse.store import Warehouse


def settings_in(folder: str, flow: str) -> Settings:
    """If a setting is wrong, a failed run of that flow is recorded."""
    if not (Path(folder).is_absolute() and Path(folder).is_dir()):  # a worker's own folder is deleted after the run
        raise InputError(f"folder {folder!r} is not the absolute path of a folder on this worker")
    os.chdir(folder)
    with early_failure_recorded(warehouse_folder(), flow):
        return load_settings()


def taking_turns(settings: Settings, flow: str) -> BaseFileLock:
    """A lock that keeps two runs of a flow from overlapping.

    The system frees it when its holder is killed. A slot of Prefect's concurrency limits can stay taken for good,
    because its server keeps slots in the database and, by default, their leases only in memory.
    """
    (warehouse := Warehouse(settings.warehouse)).create()
    return warehouse.lock(f"flow-{flow}")
