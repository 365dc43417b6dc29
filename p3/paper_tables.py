"""The figures of summaries, laid out as the tables of the P³SUM paper: methods down, and data sets across."""

from typing import NamedTuple

from p3.overview import method_name
from p3.terminal import print_table
from warehouse.store import Row, Warehouse


class Layout(NamedTuple):
    title: str
    scorer: str  # how its name starts
    columns: dict[str, tuple[str, float, int]]  # by heading: the metric, its factor, and its digits


_ROUGE = {"R-1": "rouge1", "R-2": "rouge2", "R-L": "rougeL", "R-avg": "rouge_avg"}
LAYOUTS = (
    Layout("Table 1: stance kept, by the judge", "judge", {"SUC": ("suc", 100, 1), "DIST": ("dist_halved", 1, 2)}),
    Layout("Tables 2 and 8: ROUGE against {}", "reference:", {name: (each, 1, 1) for name, each in _ROUGE.items()}),
    Layout("Table 3: abstractiveness, where lower copies less", "article", {"density": ("density", 1, 1)}),
    Layout("Table 6: factuality", "checker", {"score": ("faithfulness", 100, 1)}),
)
# Where a method was evaluated twice, the larger sample comes last and wins.
_FIGURES = """FROM evaluations WHERE task = 'summarize' AND side = 'all' AND list_contains(?, dataset)
              AND scorer <> 'reference:headline' ORDER BY n"""


def print_paper_tables(warehouse: Warehouse, datasets: list[str]) -> None:
    figures = warehouse.rows(_FIGURES, datasets)
    for layout in LAYOUTS:
        metrics = {metric for metric, _, _ in layout.columns.values()}
        for scorer in sorted({row["scorer"] for row in figures if row["scorer"].startswith(layout.scorer)}):
            if own := [row for row in figures if row["scorer"] == scorer and row["metric"] in metrics]:
                _print(layout, scorer.removeprefix(layout.scorer), own, datasets)


def _print(layout: Layout, source: str, figures: list[Row], datasets: list[str]) -> None:
    found = {(method_name(row), row["dataset"], row["metric"]): row for row in figures}
    shown = [dataset for dataset in dict.fromkeys(datasets) if any(row["dataset"] == dataset for row in figures)]

    def cells(method: str, dataset: str) -> list[object]:
        forms = layout.columns.values()
        rows = [found.get((method, dataset, metric)) for metric, _, _ in forms]
        values = [r and f"{factor * r['value']:.{digits}f}" for r, (_, factor, digits) in zip(rows, forms, strict=True)]
        return [*values, rows[0] and rows[0]["n"]]

    first, *others = *layout.columns, "n"
    header = ["method", *(name for dataset in shown for name in (f"{dataset}\n{first}", *others))]
    methods = sorted({method for method, _, _ in found})
    rows = [[method, *(cell for dataset in shown for cell in cells(method, dataset))] for method in methods]
    print_table(header, rows, f"P³SUM's {layout.title.format(source)}")
