"""The tables that close a run, and that `p3 status` shows."""

from typing import TYPE_CHECKING

from p3.terminal import plain, print_table, say
from warehouse.store import Row, Warehouse

if TYPE_CHECKING:
    from tasks.intake import Counts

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
    FROM evaluations WHERE side = 'all' AND task IN ('summarize', 'flip')
    AND (metric IN ('suc', 'dist', 'suc_gain', 'flip_rate', 'coverage')
         OR metric = 'rouge1' AND scorer <> 'reference:headline')
    AND NOT (scorer = 'self-graded' AND metric <> 'suc')
    ORDER BY task DESC, scorer, metric DESC, method"""
_STANCE_FIGURES = """
    SELECT *, settings ->> 'segment' AS segment FROM evaluations WHERE task = 'stance'
    AND (segment, metric) IN (('article', 'macro_f1'), ('lead', 'macro_f1'), ('headline', 'left_right_f1'),
                              ('article', 'calibration_error'), ('article', 'name_swap'))
    AND (method = 'stance' OR (segment, metric) = ('article', 'macro_f1'))
    ORDER BY dataset, metric <> 'macro_f1', metric, segment, value DESC"""
_UNRATED = """
    SELECT outlet, count(*) AS n FROM articles WHERE rating IS NULL AND outlet IS NOT NULL
    GROUP BY outlet ORDER BY n DESC, outlet"""
_FETCH_RATES = """
    SELECT coalesce(side, 'unrated') AS side, outlet, sum(fetched) AS fetched, sum(tried) AS tried,
           arg_max(usual_fault, tried - fetched) AS fault
    FROM (FROM fetch_rates WHERE run_id = ?) GROUP BY GROUPING SETS ((side, outlet), (side))
    HAVING outlet IS NOT NULL OR grouping(outlet) = 1 ORDER BY outlet IS NOT NULL, 1, tried DESC, outlet"""
_UNRATED_SHOWN = 15
_FEW = 30


def rows_read(counts: "Counts") -> str:
    """Reports the first rejects on standard error, and returns the line that accounts for every row."""
    for reject in counts.first_rejects:
        say(f"Rejected {reject}")
    if more := counts.rejected - len(counts.first_rejects):
        say(f"and {more:,} more, which the table `rejects` lists")
    return (
        f"Rows read {counts.read:,} = stored {counts.stored:,} + merged as duplicates {counts.merged:,} "
        f"+ rejected {counts.rejected:,}"
    )


def report_unrated(warehouse: Warehouse) -> None:
    if unrated := warehouse.rows(_UNRATED):
        names = ", ".join(f"{row['outlet']} ({row['n']:,})" for row in unrated[:_UNRATED_SHOWN])
        more = f" and {len(unrated) - _UNRATED_SHOWN:,} more" if len(unrated) > _UNRATED_SHOWN else ""
        say(f"Outlets without a rating: {names}{more}. Rate them in p3.toml, or ingest a ratings table.")


def print_fetch_rates(warehouse: Warehouse, run_id: str) -> None:
    rows = [
        (
            r["side"],
            r["outlet"] or "all",
            f"{r['fetched']} of {r['tried']}",
            f"{r['fetched'] / r['tried']:.0%}",
            r["fault"],
        )
        for r in warehouse.rows(_FETCH_RATES, run_id)
    ]
    if rows:
        print_table(("side", "outlet", "full texts", "rate", "usual fault"), rows, "Fetch rates")


def print_contents(warehouse: Warehouse) -> None:
    (counts,) = warehouse.rows("SELECT " + ", ".join(f"(SELECT count(*) FROM {name}) AS {name}" for name in _COUNTED))
    print_table(_COUNTED, [[f"{count:,}" for count in counts.values()]], "Rows")


def print_figures(warehouse: Warehouse) -> None:
    if rows := warehouse.rows(_FIGURES):
        header = ("task", "method", "metric", "scorer", "value", "95% interval", "n")
        title = "Figures on test articles. Self-graded ones never rank methods; suc_gain is over plain."
        print_table(header, [[*(row[name] for name in header[:4]), *_figure(row)] for row in rows], title)
        if (n := max((row["n"] for row in rows), default=_FEW)) < _FEW:
            print(f"{n} test articles are too few to rank the methods: mind the intervals.")


def print_stance_figures(warehouse: Warehouse) -> None:
    if rows := warehouse.rows(_STANCE_FIGURES):
        header = ("dataset", "scorer", "segment", "metric", "method", "value", "95% interval", "n")
        print_table(header, [[*(row[name] for name in header[:5]), *_figure(row)] for row in rows], "Stance models")


def print_location(warehouse: Warehouse) -> None:
    print(plain(f"\nResults: duckdb -readonly {warehouse.folder / 'p3.duckdb'}"))
    print(plain(f"     or: p3 query --warehouse {warehouse.folder} 'SHOW TABLES'"))


def _figure(row: Row) -> tuple[str, str, int]:
    digits = 1 if row["metric"].startswith("rouge") else 2
    return f"{row['value']:.{digits}f}", f"{row['ci_low']:.{digits}f} to {row['ci_high']:.{digits}f}", row["n"]
