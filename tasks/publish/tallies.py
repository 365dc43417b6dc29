"""The counts and figures that are shown at the end of a run, on the terminal and in Prefect."""

from warehouse.store import Row, Warehouse

_COUNTED = (
    "outlets",
    "events",
    "articles",
    "headline_pairs",
    "stances",
    "summaries",
    "flips",
    "evaluations",
    "rejects",
)
_FIGURES = """
    FROM evaluations WHERE side = 'all' AND task IN ('summarize', 'flip') AND list_contains(?, dataset)
    AND (metric IN ('suc', 'dist', 'suc_gain', 'agreement', 'faithfulness', 'seconds', 'coverage', 'flip_rate')
         OR metric = 'good_chance'
         OR regexp_matches(metric, '^(suc|faithfulness)_gain_over:')
         OR regexp_matches(metric, '^rouge1($|_gain_over:)') AND scorer <> 'reference:headline')
    AND (metric = 'suc' OR scorer <> 'self-graded' AND method NOT LIKE 'reference:%')
    ORDER BY dataset, task DESC, scorer, metric DESC, method, settings"""


def row_counts(warehouse: Warehouse) -> Row:
    return warehouse.rows("SELECT " + ", ".join(f"(SELECT count(*) FROM {name}) AS {name}" for name in _COUNTED))[0]


def main_figures(warehouse: Warehouse, datasets: list[str]) -> list[Row]:
    return warehouse.rows(_FIGURES, datasets)
