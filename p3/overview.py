"""The counts and tables that `p3 status` and the end of a run print."""

import json
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from p3.terminal import plain, print_table, say
from tasks.publish.tallies import main_figures
from warehouse.files import REPORT
from warehouse.store import Row, Warehouse

if TYPE_CHECKING:
    from tasks.collect.intake import Counts

_CASES = """FROM cases WHERE rank = 1 AND list_contains(?, dataset) AND plain_summary IS NOT NULL
            AND method NOT LIKE 'reference:%'
             ORDER BY dataset, method, kind"""
# By segment, metric and side, in the order shown.
_STANCE_FIGURES = {
    ("article", "auc", "all"): "left against right, AUC",
    ("article", "opposite_side", "all"): "given the opposite side",
    ("article", "own_side", "all"): "given their own side",
    ("article", "name_swap", "all"): "moved by a false byline",
    ("lead", "auc", "all"): "first sentences, AUC",
    ("headline", "auc", "all"): "headlines, AUC",
    ("sentence", "own_side", "all"): "partisan sentences read right",
    ("sentence", "own_side", "left"): "of the left ones",
    ("sentence", "own_side", "right"): "of the right ones",
    ("not politics", "no_side", "all"): "not politics, and given no side",
}
_STANCE_ROWS = """
    SELECT *, settings ->> 'segment' AS segment FROM evaluations
    WHERE task = 'stance' AND (method = 'stance' OR (segment, metric) = ('article', 'auc'))
    ORDER BY method <> 'stance', value DESC, method"""
_UNRATED = """
    SELECT outlet, count(*) AS n FROM articles WHERE rating IS NULL AND outlet IS NOT NULL
    GROUP BY outlet ORDER BY n DESC, outlet"""
_FETCH_RATES = """
    SELECT coalesce(side, 'unrated') AS side, outlet, sum(fetched) AS fetched, sum(tried) AS tried,
           arg_max(usual_fault, tried - fetched) AS fault
    FROM (FROM fetch_rates WHERE run_id = ?) GROUP BY GROUPING SETS ((side, outlet), (side))
    HAVING outlet IS NOT NULL OR grouping(outlet) = 1 ORDER BY outlet IS NOT NULL, 1, tried DESC, outlet"""
_UNRATED_SHOWN = 15
ENOUGH_TO_RANK = 30  # test articles


def rows_read(counts: "Counts") -> str:
    """Reports the first rejects and conflicts on standard error, and returns the line that accounts for every row."""
    for reject in counts.first_rejects:
        say(f"Rejected {reject}")
    if more := counts.rejected - len(counts.first_rejects):
        say(f"and {more:,} more, which the table `rejects` lists")
    for conflict in counts.first_conflicts:
        say(f"Conflict in {conflict}")
    if counts.updated or counts.conflicts:
        say("The table `set_aside` keeps any value of an article that was replaced or overruled.")
    return (
        f"Rows read {counts.read:,} = stored {counts.stored:,} + merged as duplicates {counts.merged:,} "
        f"+ rejected {counts.rejected:,} + updated {counts.updated:,} + conflicts {counts.conflicts:,}"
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


def print_contents(counts: Row) -> None:
    print_table(list(counts), [[f"{count:,}" for count in counts.values()]], "Rows")


def print_models(warehouse: Warehouse) -> None:
    if rows := warehouse.rows(
        "SELECT role, model_id, is_current, n_train, verdict FROM models ORDER BY 1, 3 DESC, run_id"
    ):
        print_table(list(rows[0]), [list(row.values()) for row in rows], "Models")


def print_figures(warehouse: Warehouse, datasets: list[str]) -> None:
    for dataset in dict.fromkeys(datasets):
        rows = [row | {"method": method_name(row)} for row in main_figures(warehouse, [dataset])]
        title = f"Figures on {dataset}. suc is the share that keeps the stance, and suc_gain its gain over plain."
        print_figure_table(("task", "method", "metric", "scorer"), rows, title)
        if (n := max((int(row["n"]) for row in rows), default=ENOUGH_TO_RANK)) < ENOUGH_TO_RANK:
            print(f"{n} articles are too few to rank the methods, as the intervals show.")


def print_cases(warehouse: Warehouse, datasets: list[str]) -> None:
    rows = [
        (
            f"{r['method']}, {r['kind']}",
            *(
                f"{r[f'{name}_stance']}: {text}"
                for name, text in (
                    ("article", r["headline"] or r["opening"]),
                    ("summary", r["summary"]),
                    ("plain", r["plain_summary"]),
                )
            ),
        )
        for r in warehouse.rows(_CASES, datasets)
    ]
    if rows:
        print_table(
            ("case", "article", "summary", "plain"), rows, "Best and worst by the judge. The table `cases` has more."
        )


def print_stance_figures(warehouse: Warehouse) -> None:
    found = warehouse.rows(_STANCE_ROWS)
    rows = [
        row | {"figure": name}
        for key, name in _STANCE_FIGURES.items()
        for row in found
        if (row["segment"], row["metric"], row["side"]) == key
    ]
    rows.sort(key=lambda row: (row["dataset"] != "unseen outlets", row["scorer"] != "people", row["dataset"]))
    print_figure_table(("dataset", "scorer", "figure", "method"), rows, "Stance models")


def print_figure_table(names: Sequence[str], rows: list[Row], title: str, digits: int = 2) -> None:
    def cells(row: Row) -> list[object]:
        value, low, high = (
            f"{row[c]:.{1 if row['metric'].startswith('rouge') else digits}f}" for c in ("value", "ci_low", "ci_high")
        )
        return [*(row[name] for name in names), value, f"{low} to {high}", row["n"]]

    if rows:
        print_table((*names, "value", "95% interval", "n"), map(cells, rows), title)


def print_location(warehouse: Warehouse) -> None:
    print()
    if (report := warehouse.folder / REPORT).exists():
        print(plain(f"Open the report: {report.as_uri()}"))
    print(plain(f"Query the tables: p3 query --warehouse {shlex.quote(str(warehouse.folder))} 'SHOW TABLES'"))
    print(plain(f"Or in DuckDB: duckdb -readonly {shlex.quote(str(warehouse.folder / 'p3.duckdb'))}"))


def method_name(figure: Row) -> str:
    """The method's name, with its settings if it was evaluated at several."""
    settings = json.loads(figure["settings"] or "{}")
    return figure["method"] + (" (weight {weight:g}, {steps} steps)".format(**settings) if "weight" in settings else "")
