"""The model store: which model serves each role, and when a new one takes over."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

from p3core.corpus.fingerprints import is_among
from p3core.errors import InputError
from p3core.metrics.intervals import Figure
from p3core.stance.model import RATED_BAGS
from p3core.training.cards import STARTERS, Card, Model, untrained
from tasks.common.settings import Settings
from warehouse.checksums import write_checksums
from warehouse.files import move_into_place
from warehouse.runs import Run
from warehouse.store import Row, Warehouse

log = logging.getLogger(__name__)

ROLES = ("stance", "small", "guide", "judge", "summarizer", "flipper")  # that have a starter
OTHER_HALF = {"guide": "judge", "judge": "guide"}
UNFINISHED = "-at-"  # in the id of a model whose time ran out, before its share of the steps in thousandths
MIN_HELD_OUT = 30  # examples that a new model must be compared on
# A flipper from p3 0.1 only ranked a phrasebook's edits. It stays stored, and the starter serves in its place.
_IS_OBSOLETE = "(role = 'flipper' AND json_extract_string(settings, 'kind') IS NULL)"


def _own_folders(warehouse: Warehouse) -> dict[str, Path]:
    sql = f"SELECT role, model_id FROM models WHERE is_current AND NOT is_starter AND NOT {_IS_OBSOLETE}"
    return (
        {row["role"]: warehouse.model_folder(row["model_id"]) for row in warehouse.rows(sql)}
        if warehouse.exists()
        else {}
    )


def own_model(warehouse: Warehouse, role: str) -> Model | None:
    folder = _own_folders(warehouse).get(role)
    return Model.at(folder) if folder else None


def current_model(warehouse: Warehouse, role: str) -> Model:
    """The warehouse's own model for the role, else the package's starter."""
    return own_model(warehouse, role) or (Model.at(STARTERS / role) if role in ROLES else untrained(role))


def model_in_use(warehouse: Warehouse, settings: Settings, role: str) -> Model:
    """The classifier that the settings name for the role, else the current model."""
    return _named(settings, role) or current_model(warehouse, role)


def _named(settings: Settings, role: str) -> Model | None:
    named = {"guide": settings.guide, "judge": settings.judge}.get(role)
    if not named or not named.model:
        return None
    model_id = f"{named.model} as {', '.join(named.labels)}" if named.labels else named.model
    described = {"kind": "pretrained", "name": named.model, "labels": named.labels or None}
    return Model(Path(named.model), Card(model_id, role, 0, described))


def models_in_use(warehouse: Warehouse, settings: Settings) -> dict[str, Model]:
    """The model of each role. A role without a starter is there only once it has been trained."""
    folders = {role: STARTERS / role for role in ROLES} | _own_folders(warehouse)
    return {role: _named(settings, role) or Model.at(folder) for role, folder in folders.items()}


def register_starters(run: Run) -> None:
    """Give the starters their rows, so that every output's model_id is in `models`, and each can be promoted."""
    warehouse = run.warehouse
    with warehouse.lock("models"), run.batch() as batch:
        starters = [Model.at(STARTERS / role).card for role in ROLES]
        sql = "SELECT role, model_id, earlier FROM stored_current_models"
        stored = {row["role"]: row for row in warehouse.rows(sql)}
        own = _own_folders(warehouse)
        in_use = [
            stored.get(card.role, {}) | {"role": card.role, "model_id": card.model_id}
            for card in starters
            if card.role not in own
        ]
        batch.add_changed("current_models", [*in_use, *_retirement(warehouse)])
        batch.add_changed("models", [_row(card, "comes with the package", is_starter=True) for card in starters])


def _retirement(warehouse: Warehouse) -> Iterator[Row]:
    """Replace a bag-of-words model that was trained on outlets' ratings, which reads house style, by the starter.

    This happens only when the warehouse first sees the starter, so a user can put the old model back.
    """
    for role, folder in _own_folders(warehouse).items():
        if (own := Model.at(folder)).card.settings.get("kind") in RATED_BAGS:
            starter = Model.at(STARTERS / role)
            if not is_stored(warehouse, starter.model_id):
                log.info("%s replaces %s. `p3 models rollback %s` undoes that.", starter.model_id, own.model_id, role)
                yield _succession(warehouse, role, starter.model_id)


def is_stored(warehouse: Warehouse, model_id: str) -> bool:
    return bool(warehouse.rows("SELECT 1 FROM models WHERE model_id = ?", model_id))


def store(run: Run, model: Model, incumbent: Model | None, gain: Figure | None, measure: str) -> None:
    """Store a trained model. It is promoted if the whole 95% interval of its held-out `gain` is above zero.

    It also replaces an unfinished version of the same training, unless the whole interval is below zero.
    """
    folder, card = model.folder, model.card
    gain = gain if gain and gain.n >= MIN_HELD_OUT else None
    is_continued = bool(incumbent and incumbent.model_id.startswith(card.model_id.partition(UNFINISHED)[0]))
    if not incumbent:
        is_better, verdict = True, "in use: the first of its role"
    elif is_continued and not (gain and gain.ci_high < 0):
        is_better, verdict = True, f"replaced {incumbent.model_id}, an earlier stage of the same training"
    elif gain is None:
        is_better, verdict = False, f"not in use: under {MIN_HELD_OUT} held-out examples to compare it on"
    else:
        is_better = gain.ci_low > 0
        verdict = (
            f"{'replaced' if is_better else 'not clearly better than'} {incumbent.model_id}"
            f": {measure} {gain.value:+.3f} [{gain.ci_low:+.3f}, {gain.ci_high:+.3f}] on {gain.n} held-out examples"
        )
    log.info("%s: %s", card.model_id, verdict)
    card.save(folder)
    if not (target := run.warehouse.model_folder(card.model_id)).exists():  # a killed run may have left it, whole
        write_checksums(folder)
        move_into_place(folder, target)
    with run.warehouse.lock("models"), run.batch() as batch:
        batch.add("models", [_row(card, verdict, is_starter=False)])
        batch.add("current_models", [_succession(run.warehouse, card.role, card.model_id)] if is_better else [])


def promote(run: Run, model_id: str) -> None:
    """Put a stored model in use, whatever it scored."""
    warehouse = run.warehouse
    if not (found := warehouse.rows("SELECT role, is_starter, is_current FROM models WHERE model_id = ?", model_id)):
        raise InputError(f"{warehouse.folder} has no model {model_id!r}. `p3 models` lists them")
    if not found[0]["is_current"]:
        _put_in_use(run, _succession(warehouse, found[0]["role"], model_id))


def roll_back(run: Run, role: str) -> None:
    """Go back to the model that was in use before the current one."""
    found = run.warehouse.rows("SELECT earlier FROM stored_current_models WHERE role = ?", role)
    if not (earlier := found and found[0]["earlier"]):
        raise InputError(f"no {role} model was in use before the current one. `p3 models` lists the roles")
    _put_in_use(run, {"role": role, "model_id": earlier[-1], "earlier": earlier[:-1] or None})


def _succession(warehouse: Warehouse, role: str, model_id: str) -> Row:
    sql = "SELECT list_append(coalesce(earlier, []), model_id) AS earlier FROM stored_current_models WHERE role = ?"
    return {"role": role, "model_id": model_id} | next(iter(warehouse.rows(sql, role)), {})


def _put_in_use(run: Run, row: Row) -> None:
    warehouse, role = run.warehouse, row["role"]
    sql = f"SELECT is_starter, {_IS_OBSOLETE} AS is_obsolete FROM models WHERE model_id = ?"
    if (found := warehouse.rows(sql, row["model_id"])[0])["is_obsolete"]:
        raise InputError(f"{row['model_id']} is from an earlier p3, and cannot write flips. Run `p3 train flipper`")
    model = Model.at(STARTERS / role if found["is_starter"] else warehouse.model_folder(row["model_id"]))
    if role in OTHER_HALF:
        other = current_model(warehouse, OTHER_HALF[role])
        if is_among([model.fingerprints().tolist()], other.fingerprints())[0]:
            raise InputError(
                f"{model.model_id} shares training articles with {other.model_id}, so they cannot serve together"
            )
    with warehouse.lock("models"), run.batch() as batch:
        batch.add("current_models", [row])


def _row(card: Card, verdict: str, *, is_starter: bool) -> Row:
    described = {"settings": json.dumps(card.settings), "figures": json.dumps(card.figures), "verdict": verdict}
    return {"model_id": card.model_id, "role": card.role, "is_starter": is_starter, "n_train": card.n_train} | described
