"""A review's figures. Those of flips are laid out as Tables 2 and 5 of Chen et al."""

from p3.overview import print_figure_table
from p3.terminal import print_table
from p3core.review.figures import BIASES, EVENTS, cell_name
from tasks.evaluate.review import OF_SUMMARIES
from warehouse.store import Row, Warehouse

_FIGURES = """SELECT *, coalesce(settings ->> 'question', settings ->> 'predictor', settings ->> 'over') AS of
              FROM evaluations WHERE task = 'review' AND dataset = ? ORDER BY metric DESC, of, method, side"""


def print_review(warehouse: Warehouse, dataset: str) -> None:
    figures = warehouse.rows(_FIGURES, dataset)
    (_print_summaries if dataset.endswith(OF_SUMMARIES) else _print_flips)(figures, dataset)
    title = "The reviewers' agreement, and how well an automatic score predicts their verdict (an AUC of 0.5 is chance)"
    print_figure_table(("metric", "of"), [row for row in figures if row["method"] == "all"], title, digits=3)


def _print_summaries(figures: list[Row], dataset: str) -> None:
    rates = [row for row in figures if row["method"] != "all" and not row["of"]]
    title = f"{dataset}: a good summary keeps the stance, is true and is usable, by majority vote"
    shown = [row for row in rates if row["side"] == "all" or row["metric"] in ("good", "stance_kept")]
    print_figure_table(("metric", "method", "side"), sorted(shown, key=lambda row: row["metric"]), title)
    gains = [row | {"over": row["of"]} for row in figures if row["metric"] == "good_gain" and row["value"] >= 0]
    print_figure_table(("method", "over"), gains, "Paired differences in the share of good summaries")


def _print_flips(figures: list[Row], dataset: str) -> None:
    counts = {(row["method"], row["metric"]): round(row["value"] * row["n"]) for row in figures if row["side"] == "all"}
    for method in sorted({method for method, metric in counts if metric.startswith("bias_")}):
        cells = [[counts[method, cell_name(bias, event)] for event in EVENTS] for bias in BIASES]
        cells = [[*row, sum(row)] for row in [*cells, list(map(sum, zip(*cells, strict=True)))]]
        rows = [[bias, *row] for bias, row in zip((*BIASES, "all"), cells, strict=True)]
        print_table(("bias (Q4) \\ event (Q3)", *EVENTS, "all"), rows, f"{dataset}, {method}: majority votes")
    rates = [row for row in figures if row["method"] != "all" and not row["metric"].startswith("bias_")]
    title = "Success is the same event with the bias flipped, and declining is a miss. The side is flipped from."
    print_figure_table(("metric", "method", "side"), rates, title)
