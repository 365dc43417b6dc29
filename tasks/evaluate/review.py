"""Export blind sheets of flips or summaries, have them filled in, import the answers, and store the figures."""

import logging
import re
from collections import defaultdict
from pathlib import Path

from p3core.corpus.furniture import without_hover_cards
from p3core.errors import InputError
from p3core.inference.language_model import LanguageModelSettings, load_language_model
from p3core.progress import progress
from p3core.review import reviewer
from p3core.review.figures import PAIR, Item, flip_figures, summary_figures
from p3core.review.questions import FLIPS, SUMMARIES, Form
from p3core.review.sheets import ITEM_PREFIX, SHEET_SUFFIXES, read_items, read_sheet, shuffled, write_sheet
from p3core.sequences import in_batches
from p3core.text.hashing import digest
from tasks.common.settings import Settings
from tasks.evaluate.figures import store_figures
from tasks.evaluate.flips import sample_flips
from tasks.evaluate.summaries import sample_summaries
from tasks.evaluate.trial import Trial
from warehouse.runs import Run
from warehouse.store import IN_LIST, Row

log = logging.getLogger(__name__)

OF_SUMMARIES = ", summaries"  # ends the data set's name, so that a review of its flips stays beside it
_ITEMS = """FROM stored_review_items WHERE dataset = ?
            QUALIFY sample_id = arg_max(sample_id, commit_order) OVER () ORDER BY article_id, method"""
_ASKED_AT_ONCE = 8


def export_sheets(
    run: Run, settings: Settings, trial: Trial, folder: Path, reviewers: int, form: Form = FLIPS
) -> list[Path]:
    files = [folder / f"reviewer-{number}.csv" for number in range(1, reviewers + 1)]
    if taken := [file for file in files if file.exists()]:
        raise InputError(f"{taken[0]} exists, and may hold answers. Name another folder with --out")
    outputs = _flips(run, settings, trial) if form is FLIPS else sample_summaries(run, settings, trial)
    if not (shown := {row["output_id"]: _shown(form, row) for row in outputs if row["output"]}):
        raise InputError(f"there is no {'flip' if form is FLIPS else 'summary'} of {trial.dataset} to review")
    dataset = trial.dataset + ("" if form is FLIPS else OF_SUMMARIES)
    about = {"dataset": dataset, "sample_id": digest([row["output_id"] for row in outputs])}
    kept = ("article_id", "method", "output_id", "headline")
    items = [{name: row[name] for name in kept} | {"from_side": row["side"], "shown": row["output"]} for row in outputs]
    with run.batch() as batch:
        batch.add("review_items", [item | about for item in items])
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        write_sheet(file, form, shuffled(list(shown.values()), file.stem))
    return files


def _flips(run: Run, settings: Settings, trial: Trial) -> list[Row]:
    sample, outputs = sample_flips(run, settings, trial)
    real = [row | {"method": PAIR, "output": row["other"]} for row in sample.rows if row["other"]]
    return [*outputs, *(row | {"output_id": digest(row["headline"], row["other"])} for row in real)]


def _shown(form: Form, row: Row) -> dict[str, str]:
    if form is FLIPS:
        texts = [row["headline"], row["output"]]
    else:
        texts = [row["output"], row["headline"] or "", without_hover_cards(row["text"])]
    return {"item": ITEM_PREFIX + row["output_id"], **dict(zip(form.shown, texts, strict=True))}


def fill_sheet(settings: LanguageModelSettings, sheet: Path) -> Path:
    """Writes the model's own copy of the sheet, beside it. A later call asks only for what that copy lacks."""
    form, items = read_items(sheet)
    file = sheet.with_name(f"model-{re.sub(r'[^A-Za-z0-9.]+', '-', Path(settings.model).name)}.csv")
    earlier = {item["item"]: item for item in read_items(file)[1]} if file.exists() else {}
    if earlier.keys() - {item["item"] for item in items}:
        raise InputError(f"{file} holds answers to another review. Move it away first")
    items = [earlier.get(i["item"]) or {k: v for k, v in i.items() if k not in form.questions} for i in items]
    todo = [item for item in items if not item.keys() >= set(form.questions)]
    model = load_language_model(settings)
    with progress(f"Reviewing with {settings.model}", len(items), len(items) - len(todo)) as advance:
        for some in in_batches(todo, _ASKED_AT_ONCE):
            for item, answers in zip(some, reviewer.answers(model, form, some), strict=True):
                item |= answers
            write_sheet(file, form, items)
            advance(len(some))
    if left := sum(not item.keys() >= set(form.questions) for item in items):
        log.warning("%s did not answer every question of %d of the %d items", settings.model, left, len(items))
    return file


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
    for row in run.warehouse.rows(f"FROM scores WHERE scorer <> 'self-graded' AND output_id {IN_LIST}", ids):
        scores[row["output_id"]][row["metric"]] = row["value"]
    form, figures = (SUMMARIES, summary_figures) if dataset.endswith(OF_SUMMARIES) else (FLIPS, flip_figures)
    # An article counts only once all its items are answered. Its declined ones would else weigh too much.
    given = (row for row in rows if row["shown"] is not None)
    waiting = {row["article_id"] for row in given if not answers[row["output_id"]].keys() >= set(form.needed)}
    if waiting:
        lacking = " or ".join(form.needed)
        log.warning(
            "%d articles of %s have no answer to an item's %s, and are left out", len(waiting), dataset, lacking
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
        store_figures(batch, "review", dataset, [figure | about for figure in figures(items)])
