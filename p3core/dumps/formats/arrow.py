"""Parquet and Arrow files, a batch at a time."""

import json
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from p3core.dumps.streams import File, naming_damage
from p3core.dumps.table import Row, Table
from p3core.errors import InputError

BATCH_ROWS = 1024


def read_parquet(file: File) -> Iterator[Table]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if file.head.startswith(b"PARE"):
        raise InputError(f"{file.origin}: is encrypted. Save it without a password or key")

    def batches() -> Iterator[Any]:
        with file.seekable() as stream, naming_damage(file.origin, pa.ArrowException):
            # Without a buffer size a whole column of a row group is read at once, and one group can be the file.
            parquet = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            yield from parquet.iter_batches(BATCH_ROWS, use_threads=False)

    yield Table(file.origin, arrow_rows(file.origin, batches()))


def read_arrow(file: File) -> Iterator[Table]:
    import pyarrow as pa

    def batches() -> Iterator[Any]:
        with file.seekable() as stream, naming_damage(file.origin, pa.ArrowException):
            if file.head.startswith(b"ARROW1"):
                reader = pa.ipc.open_file(stream)
                yield from map(reader.get_batch, range(reader.num_record_batches))
            else:
                yield from pa.ipc.open_stream(stream)

    yield Table(file.origin, arrow_rows(file.origin, batches()))


def arrow_rows(origin: str, batches: Iterable[Any], schema: Any = None) -> Iterator[Row]:
    """Rows numbered from 1. Integers that Hugging Face's metadata declares a ClassLabel become their names."""
    positions = count(1)
    for batch in batches:
        labels = _class_labels(schema or batch.schema)
        is_plain = all(map(_is_plain, batch.columns))
        for start in range(0, len(batch), BATCH_ROWS):
            with naming_damage(origin, OverflowError, ValueError):
                rows = batch.slice(start, BATCH_ROWS).to_pylist()
            for cells in rows:
                for column, names in labels.items():
                    cells[column] = names.get(cells[column])  # -1 means unlabelled
                yield Row(next(positions), cells, None, is_plain)


def _is_plain(column: Any) -> bool:
    """Arrow keeps a column's strings in one buffer of UTF-8, where NULs are found far faster than in each string."""
    import numpy as np
    import pyarrow as pa

    if column.type not in (pa.string(), pa.large_string()) or not isinstance(column, pa.Array):
        return bool(pa.types.is_primitive(column.type))
    return bool(np.frombuffer(column.buffers()[2] or b"", np.uint8).min(initial=1))


def _class_labels(schema: Any) -> dict[str, dict[int, str]]:
    metadata = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return {
        column: dict(enumerate(feature["names"]))
        for column, feature in metadata.get("info", {}).get("features", {}).items()
        if column in schema.names and isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }
