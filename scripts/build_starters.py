"""Rebuild the starter models, or those of the roles named, from the training split of a warehouse.

python scripts/build_starters.py WAREHOUSE [ROLE...]
"""

import logging
import shutil
import sys
import tempfile
from pathlib import Path

from p3core.cards import STARTERS, Model
from p3core.entailment import Entailment
from tasks import train_flipper, train_stance
from tasks.models import ROLES
from tasks.settings import Settings
from warehouse.store import Warehouse


def build(warehouse: Warehouse, role: str, folder: Path, state: Path) -> Model:
    if role != "flipper":
        rows = train_stance.training_articles(warehouse)[role]
        return train_stance.fit_stance(warehouse, train_stance.stance_card(role, rows), rows, folder, state)
    settings, lexicon = Settings(), train_flipper.learn_lexicon(warehouse)
    rows = train_flipper.examples(warehouse, "train", lexicon, Entailment(settings.entailment_model))
    card = train_flipper.flipper_card(settings.flipper_base, rows)
    return train_flipper.fit_flipper(card, rows, lexicon, folder, state, None)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for role in sys.argv[2:] or ROLES:
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
            model = build(Warehouse(sys.argv[1]), role, Path(folder), Path(scratch) / "state")
            model.card.model_id = f"starter-{model.model_id}"
            model.card.save(model.folder)
            shutil.rmtree(STARTERS / role, ignore_errors=True)
            (STARTERS / role).mkdir()
            for file in model.folder.iterdir():
                shutil.copyfile(file, STARTERS / role / file.name)
