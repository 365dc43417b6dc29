"""Rebuild the starter models, or those of the roles named, from the training split of a warehouse."""

import argparse
import logging
import shutil
import tempfile
from pathlib import Path

from p3core.training.cards import STARTERS, Model
from scripts.fitting import summarizer
from scripts.fitting.flip_checker import fit_checker
from tasks.common.models import ROLES
from tasks.common.settings import Settings
from tasks.corpus.articles import with_texts
from tasks.train import flipper as train_flipper
from tasks.train import slant as train_slant
from tasks.train import stance as train_stance
from tasks.train.lifecycle import Plan, fitted
from warehouse.store import Warehouse

STANCE_BASE = "answerdotai/ModernBERT-large"


def plan(warehouse: Warehouse, role: str, start: Model | None) -> Plan:
    if role == "flipper":
        settings, current = Settings(), Model.at(STARTERS / role)
        return train_flipper.flipper_plan(warehouse, settings, current, settings.flipper_base, start)
    if role == "summarizer":
        return summarizer.plan(warehouse)
    articles = train_stance.training_articles(warehouse)
    material = train_slant.Material(role, with_texts(warehouse, articles.get(role, articles["stance"])), [])
    if role != "stance":
        return train_slant.bag_plan(warehouse, material, n_read=0)
    return train_slant.encoder_plan(warehouse, material, None if start else STANCE_BASE, None, start)


def install(model: Model) -> None:
    model.card.model_id = f"starter-{model.model_id}"
    model.card.save(model.folder)
    shutil.rmtree(target := STARTERS / model.card.role, ignore_errors=True)
    target.mkdir()
    for file in model.folder.iterdir():
        shutil.copyfile(file, target / file.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse", type=Warehouse)
    parser.add_argument("roles", nargs="*", default=ROLES)
    parser.add_argument(
        "--start", type=Path, help="the folder of a stance model or a flipper to teach further, not a new one"
    )
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for role in arguments.roles:
        chosen = plan(arguments.warehouse, role, arguments.start and Model.at(arguments.start))
        state = arguments.warehouse.folder / "checkpoints" / f"{chosen.card.model_id}.safetensors"
        with tempfile.TemporaryDirectory() as folder:
            model = fitted(chosen, Path(folder), state)
            if role == "flipper":
                fit_checker(arguments.warehouse, model)
            install(model)
        state.unlink(missing_ok=True)
