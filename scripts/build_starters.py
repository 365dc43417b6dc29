"""Rebuild the starter models from the training split of a warehouse.

python scripts/build_starters.py WAREHOUSE
"""

import logging
import shutil
import sys
import tempfile
from pathlib import Path

from p3core.cards import STARTERS, Model
from p3core.flip.train import RECIPE
from tasks import train_flipper, train_stance
from tasks.corpus import unseen
from tasks.settings import Settings
from warehouse.store import Warehouse


def build(warehouse: Warehouse, scratch: Path) -> list[Model]:
    folders = {role: scratch / role for role in ("guide", "judge", "flipper")}
    for folder in folders.values():
        folder.mkdir()
    models = [
        train_stance.fit_stance(warehouse, train_stance.stance_card(role, rows), rows, folders[role])
        for role, rows in train_stance.training_halves(warehouse).items()
    ]
    lexicon = train_flipper.learn_lexicon(warehouse)
    rows = train_flipper.pair_examples(warehouse, "train", lexicon, RECIPE.max_examples)
    card = train_flipper.flipper_card(Settings().flipper_base, rows)
    flipper = train_flipper.fit_flipper(card, rows, lexicon, folders["flipper"], scratch / "state", None)
    held = unseen(train_flipper.pair_examples(warehouse, "validation", lexicon, train_flipper.MAX_HELD_OUT), flipper)
    card.figures["validation_loss"] = train_flipper.loss_figure(train_flipper.held_out_losses(flipper, held))
    return [*models, flipper]


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    with tempfile.TemporaryDirectory() as temporary:
        for model in build(Warehouse(sys.argv[1]), Path(temporary)):
            model.card.model_id = f"starter-{model.model_id}"
            model.card.save(model.folder)
            shutil.rmtree(STARTERS / model.card.role, ignore_errors=True)
            shutil.copytree(model.folder, STARTERS / model.card.role, copy_function=shutil.copyfile)
