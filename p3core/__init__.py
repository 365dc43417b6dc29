"""The work of p3, on plain records: no Prefect, no DuckDB, no warehouse."""
