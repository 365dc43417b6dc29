"""The second copy of each batch, in spares/, from which a damaged file is restored byte for byte."""

import shutil
from pathlib import Path

from warehouse.files import move_into_place, twin


def has_spare(file: Path) -> bool:
    """Raw pages get no spare: they are larger than all other tables together, and only `--reparse` needs old ones."""
    return file.name != "pages.parquet"


def copy_batch(batch: Path, spare: Path) -> None:
    """The copy is not flushed to the disk, since its checksums show if a power cut has spoiled it."""
    spare.mkdir(parents=True, exist_ok=True)
    for file in filter(has_spare, batch.glob("*")):
        shutil.copyfile(file, spare / file.name)


def restore(file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(twin(file.parent) / file.name, partial := file.with_suffix(".partial"))
    move_into_place(partial, file)
