"""The model store: which model serves each role, and when a new one takes over."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from p3core.cards import STARTERS, Card, Model
from p3core.metrics.intervals import Figure
from tasks.settings import Settings
from warehouse.files import move_into_place
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

ROLES = ("stance", "guide", "judge", "flipper")
MIN_HELD_OUT = 30  # examples that a new model must be compared on


def current_model(warehouse: Warehouse, role: str) -> Model:
    """The warehouse's own model for the role, else the package's starter."""
    sql = "SELECT model_id FROM models WHERE role = ? AND is_current AND NOT is_starter"
    own = warehouse.rows(sql, role) if warehouse.exists() else []
    return Model.at(warehouse.model_folder(own[0]["model_id"]) if own else STARTERS / role)


def model_in_use(warehouse: Warehouse, settings: Settings, role: str) -> Model:
    """The classifier that the settings name for the role, else the current model."""
    named = {"guide": settings.guide, "judge": settings.judge}.get(role)
    if not named or not named.model:
        return current_model(warehouse, role)
    model_id = f"{named.model} as {', '.join(named.labels)}" if named.labels else named.model
    described = {"kind": "pretrained", "name": named.model, "labels": named.labels or None}
    return Model(Path(named.model), Card(model_id, role, 0, described))


@contextmanager
def checkpoint(warehouse: Warehouse, card: Card) -> Iterator[Path]:
    """The file that a model's training resumes from. It goes once the finished model is stored."""
    state = warehouse.folder / "checkpoints" / f"{card.model_id}.safetensors"
    yield state
    if card.model_id == state.stem:
        state.unlink(missing_ok=True)


def mark_unfinished(card: Card, share_done: float) -> None:
    if share_done < 1:
        card.model_id += f"-at-{int(1000 * share_done):03}"
        log.info("The time is up at %.0f%% of the steps. The same command goes on from there.", 100 * share_done)


def register_starters(run: Run) -> None:
    """Give the starters in use their rows, so that every output's model_id is in `models`."""
    with run.batch() as batch:
        in_use = (current_model(run.warehouse, role) for role in ROLES)
        starters = [model.card for model in in_use if model.is_starter]
        batch.add_changed("models", [_row(card, "comes with the package", is_starter=True) for card in starters])
        batch.add_changed("current_models", [{"role": card.role, "model_id": card.model_id} for card in starters])


def is_missing(warehouse: Warehouse, role: str, n_train: int) -> bool:
    """Whether `run` should train: a starter is in use, and the data has doubled since any model that lost to it."""
    sql = """SELECT count(*) AS n FROM models WHERE role = ? AND NOT is_starter AND (is_current OR 2 * n_train > ?)"""
    return not warehouse.rows(sql, role, n_train)[0]["n"]


def is_stored(warehouse: Warehouse, model_id: str) -> bool:
    return bool(warehouse.rows("SELECT 1 FROM models WHERE model_id = ?", model_id))


def store(run: Run, folder: Path, card: Card, gain: Figure | None, measure: str) -> None:
    """Keep a trained model. It takes over only if its `gain` on held-out articles is above zero beyond doubt."""
    if gain is None:
        is_better, verdict = False, f"not in use: under {MIN_HELD_OUT} held-out examples to compare it on"
    else:
        is_better = gain.ci_low > 0
        incumbent = current_model(run.warehouse, card.role).model_id
        verdict = (
            f"{'replaced' if is_better else 'not clearly better than'} {incumbent}"
            f": {measure} {gain.value:+.3f} [{gain.ci_low:+.3f}, {gain.ci_high:+.3f}] on {gain.n} held-out examples"
        )
    log.info("%s: %s", card.model_id, verdict)
    card.save(folder)
    if not (target := run.warehouse.model_folder(card.model_id)).exists():  # a killed run may have left it, whole
        move_into_place(folder, target)
    with run.batch() as batch:
        batch.add("models", [_row(card, verdict, is_starter=False)])
        batch.add("current_models", [{"role": card.role, "model_id": card.model_id}] if is_better else [])


def _row(card: Card, verdict: str, *, is_starter: bool) -> Row:
    described = {"settings": json.dumps(card.settings), "figures": json.dumps(card.figures), "verdict": verdict}
    return {"model_id": card.model_id, "role": card.role, "is_starter": is_starter, "n_train": card.n_train} | described
