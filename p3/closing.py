"""What a command prints when its flow has ended, or in place of running it."""

from typing import TYPE_CHECKING

import typer

from p3 import overview
from p3.options import DEGRADED
from p3.paper_tables import print_paper_tables
from p3.terminal import plain, print_table
from tasks.publish.tallies import main_figures
from warehouse.store import Warehouse

if TYPE_CHECKING:
    from flows.plan import Plan
    from flows.request import Outcome

_EXAMPLE = """
    SELECT event_title, side, outlet, headline, flipped, flipped_to FROM event_sides
    QUALIFY event_id = first(event_id) OVER (ORDER BY flipped IS NULL, event_date DESC, event_id)
    ORDER BY list_position(['left', 'center', 'right'], side), outlet"""
_TOTALS = """SELECT
    (SELECT count(DISTINCT article_id) FROM summaries WHERE summary IS NOT NULL AND NOT is_baseline) AS summarised,
    (SELECT count(DISTINCT article_id) FROM flips WHERE flipped IS NOT NULL AND NOT is_baseline) AS flipped"""


def after_collecting(warehouse: Warehouse, outcome: "Outcome", is_sample: bool = False) -> None:
    """After `p3 run`, `p3 ingest` and `p3 scrape`."""
    if outcome.had_nothing_to_do:
        print(
            "There is nothing to do: the dumps, settings and warehouse have not changed since this run was last made."
        )
    else:
        if outcome.has_collected:
            print(overview.rows_read(outcome.counts))
        overview.report_unrated(warehouse)
        overview.print_fetch_rates(warehouse, outcome.run_id)
    if is_sample:
        _print_example(warehouse)
    figures = main_figures(warehouse, outcome.datasets) if outcome.datasets else []
    if (n := max((int(row["n"]) for row in figures), default=0)) >= overview.ENOUGH_TO_RANK:
        overview.print_figures(warehouse, outcome.datasets)
        overview.print_stance_figures(warehouse)
    totals = outcome.rows | warehouse.rows(_TOTALS)[0]
    print(
        "\nThe warehouse has {articles:,} articles in {events:,} events. "
        "{summarised:,} have a summary, and {flipped:,} a flipped headline.".format(**totals)
    )
    if 0 < n < overview.ENOUGH_TO_RANK:
        print(f"The methods were tested on only {n} of them, which is too few to compare. `p3 status` has the figures.")
    overview.print_location(warehouse)
    if outcome.lost_sources:
        raise typer.Exit(DEGRADED)


def after_training(warehouse: Warehouse) -> None:
    overview.print_models(warehouse)
    overview.print_location(warehouse)


def after_evaluating(warehouse: Warehouse, outcome: "Outcome", tasks: list[str]) -> None:
    overview.print_figures(warehouse, outcome.datasets)
    if "summarize" in tasks:
        print_paper_tables(warehouse, outcome.datasets)
        overview.print_cases(warehouse, outcome.datasets)
    if "stance" in tasks:
        overview.print_stance_figures(warehouse)
    overview.print_location(warehouse)


def print_plan(plan: "Plan") -> None:
    rows = [(step.stage, step.work, _duration(step.seconds) if step.seconds else "") for step in plan.steps]
    print_table(("stage", "would do", "about"), rows)
    print(
        f"\nThe steps that have an estimate would take about {_duration(plan.seconds)} together. Nothing was changed."
    )
    if plan.downloads:
        print(plain(f"These models would be downloaded first: {', '.join(plan.downloads)}"))


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _print_example(warehouse: Warehouse) -> None:
    if rows := warehouse.rows(_EXAMPLE):
        lines = [f"\nOne event, as each side told it: {rows[0]['event_title']}"]
        for row in rows:
            lines += ["  {outlet} ({side}): {headline}".format(**row)]
            lines += (
                ["      reworded by machine for the {flipped_to}: {flipped}".format(**row)] if row["flipped"] else []
            )
        print(plain("\n".join(lines)))
