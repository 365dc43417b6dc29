"""Export blind sheets of flips, import the answers, and store the review's figures."""

import logging
from collections import defaultdict
from pathlib import Path

from p3core.errors import InputError
from p3core.hashing import digest
from p3core.review.figures import PAIR, Item, review_figures
from p3core.review.sheets import SHEET_SUFFIXES, read_sheet, write_sheet
from tasks.evaluate.flips import sample_flips
from tasks.evaluate.trial import Trial
from tasks.figures import store_figures
from tasks.settings import Settings
from warehouse.runs import Run
from warehouse.store import IN_LIST, Row

log = logging.getLogger(__name__)

_ITEMS = """FROM stored_review_items WHERE dataset = ?
            QUALIFY sample_id = arg_max(sample_id, commit_order) OVER () ORDER BY article_id, method"""


def export_sheets(run: Run, settings: Settings, trial: Trial, folder: Path, reviewers: int) -> list[Path]:
    files = [folder / f"reviewer-{number}.csv" for number in range(1, reviewers + 1)]
    if taken := [file for file in files if file.exists()]:
        raise InputError(f"{taken[0]} exists, and may hold answers. Name another folder with --out")
    sample, outputs = sample_flips(run, settings, trial)
    real = [row | {"method": PAIR, "output": row["other"]} for row in sample.rows if row["other"]]
    outputs += [row | {"output_id": digest(row["headline"], row["other"])} for row in real]
    if not (shown := {row["output_id"]: (row["headline"], row["output"]) for row in outputs if row["output"]}):
        raise InputError(f"there is no flip of {trial.dataset} to review")
    about = {"dataset": trial.dataset, "sample_id": digest([row["output_id"] for row in outputs])}
    kept = ("article_id", "method", "output_id", "headline")
    items = [{name: row[name] for name in kept} | {"from_side": row["side"], "shown": row["output"]} for row in outputs]
    with run.batch() as batch:
        batch.add("review_items", [item | about for item in items])
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        write_sheet(file, shown)
    return files


def import_sheets(run: Run, paths: list[Path]) -> list[str]:
    """Returns the data sets reviewed. A sheet is named for its reviewer. All are stored, or none."""
    files = [file for path in paths for file in (_sheets_in(path) if path.is_dir() else [path])]
    if len({file.stem for file in files}) < len(files):
        raise InputError("two sheets have the same name, which would make them one reviewer's")
    known = {row["output_id"] for row in run.warehouse.rows("SELECT output_id FROM review_items")}
    answers, unlisted = [], {}
    for file in files:
        dataset = file.resolve().parent.name
        for output_id, position, question, answer in read_sheet(file):
            if output_id is None:
                item = {"dataset": dataset, "article_id": f"row {position}", "method": PAIR, "shown": ""}
                output_id = digest(dataset, position)
                unlisted[output_id] = item | {"output_id": output_id, "sample_id": dataset}
            elif output_id not in known:
                raise InputError(f"{file} row {position}: this warehouse exported no such item")
            answers.append({"output_id": output_id, "reviewer": file.stem, "question": question, "answer": answer})
    if not answers:
        raise InputError(f"{', '.join(map(str, paths))} holds no answer")
    with run.batch() as batch:
        batch.add_changed("review_items", list(unlisted.values()))
        batch.add_changed("reviews", answers)
    sql = f"SELECT DISTINCT dataset FROM review_items WHERE output_id {IN_LIST} ORDER BY 1"
    datasets = [row["dataset"] for row in run.warehouse.rows(sql, [answer["output_id"] for answer in answers])]
    for dataset in datasets:
        _store_figures(run, dataset)
    return datasets


def _sheets_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("[!.~]*") if file.suffix.lower() in SHEET_SUFFIXES)


def _store_figures(run: Run, dataset: str) -> None:
    rows = run.warehouse.rows(_ITEMS, dataset)
    ids = [row["output_id"] for row in rows]
    answers: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    scores: dict[str, Row] = defaultdict(dict)
    reviewers = set()
    for row in run.warehouse.rows(f"FROM reviews WHERE output_id {IN_LIST} ORDER BY reviewer", ids):
        answers[row["output_id"]][row["question"]].append(row["answer"])
        reviewers.add(row["reviewer"])
    for row in run.warehouse.rows(f"FROM scores WHERE output_id {IN_LIST}", ids):
        scores[row["output_id"]][row["metric"]] = row["value"]
    # A headline counts only once all its items are answered. Its declined ones would else weigh too much.
    waiting = {
        r["article_id"] for r in rows if r["shown"] is not None and not answers[r["output_id"]].keys() >= {"Q3", "Q4"}
    }
    if waiting:
        log.warning(
            "%d headlines of %s have an item with no answer to Q3 or Q4, and are left out", len(waiting), dataset
        )
    items = [
        Item(
            row["article_id"],
            row["method"],
            row["from_side"],
            dict(answers[row["output_id"]]),
            scores[row["output_id"]],
        )
        for row in rows
        if row["article_id"] not in waiting
    ]
    about = {"sample_id": rows[0]["sample_id"], "scorer": ", ".join(sorted(reviewers))}
    with run.batch() as batch:
        store_figures(batch, "review", dataset, [figure | about for figure in review_figures(items)])
