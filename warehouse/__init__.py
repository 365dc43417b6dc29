"""The folder that holds every table and model: immutable Parquet batches behind one manifest."""
