"""A table as a Hugging Face data set, with a card that says what it holds and what may be done with it."""

from pathlib import Path

import datasets
import pyarrow as pa
import yaml
from duckdb import DuckDBPyConnection

from warehouse.dictionary import columns_table
from warehouse.runs import now
from warehouse.views import VIEWS

_CARD = """---
{metadata}---

# {name}

{doc}. p3 exported it from a warehouse of US political news on {day}.

```python
import datasets

data = datasets.load_from_disk("PATH/TO/THIS/FOLDER")
```

## Rows

| Split | Rows |
|---|---|
{sizes}

Where there are several splits, an event's articles and an article's near-duplicates are kept in one of them. A row
that belongs to no single split is in `other`.

## Columns

{columns}

## Rights and limits

- Headlines and texts belong to their publishers. This export grants no licence to them, so check your rights before
  you share it.
- Do not train on a row whose `may_train` is false, or give a model one whose `may_input` is false. Its site forbids it.
- A rating is the outlet's, unless the source rated the article itself. It is no judgement of the text. The ratings
  that come with p3 are AllSides', under CC BY-NC 4.0.
- An excerpt is only an article's opening, and may be empty.
- Stances, summaries and flips are made by models, and can be wrong. No outlet published a flip.
"""


def write_data_set(connection: DuckDBPyConnection, name: str, folder: Path, batch_rows: int) -> None:
    """Write a folder for `datasets.load_from_disk`.

    A table with a column `split` becomes a DatasetDict, in which rows without a split are under `other`.
    """

    def part(split: str, query: str) -> datasets.Dataset:
        batches = connection.sql(query).to_arrow_reader(batch_rows)
        with pa.ipc.new_stream(file := str(folder.with_name(f"{split}.arrow")), batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
        return datasets.Dataset.from_file(file)

    datasets.disable_progress_bars()
    named = f"(SELECT *, coalesce(split, 'other') AS _part FROM {name})"
    splits = (
        connection.execute(f"SELECT DISTINCT _part FROM {named} ORDER BY 1").fetchall()
        if "split" in connection.sql(f"FROM {name}").columns
        else []
    )
    parts = {each: part(each, f"SELECT * EXCLUDE (_part) FROM {named} WHERE _part = '{each}'") for (each,) in splits}
    parts = parts or {"all": part("all", f"FROM {name}")}
    (datasets.DatasetDict(parts) if splits else parts["all"]).save_to_disk(str(folder))
    (folder / "README.md").write_text(_card(connection, name, {each: len(parts[each]) for each in parts}), "utf-8")


def _card(connection: DuckDBPyConnection, name: str, sizes: dict[str, int]) -> str:
    metadata = {"pretty_name": f"p3 {name}", "language": ["en"], "license": "other", "tags": ["news", "media-bias"]}
    return _CARD.format(
        metadata=yaml.safe_dump(metadata),
        name=name,
        doc=VIEWS[name].doc,
        day=f"{now():%Y-%m-%d}",
        sizes="\n".join(f"| {split} | {n:,} |" for split, n in sizes.items()),
        columns=columns_table(connection, name),
    )
