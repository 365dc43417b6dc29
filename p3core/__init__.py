"""The work of p3, on plain records: no Prefect, no DuckDB, no warehouse."""

LOGGERS = ("p3", "flows", "tasks", "p3core")  # the packages that report progress and warnings
