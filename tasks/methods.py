"""Summary and flip methods, set up with a warehouse's current models."""

from p3core.flip import FLIPPERS
from p3core.flip import method as flip
from p3core.stance.model import load_stance
from p3core.summarize import SUMMARIZERS
from p3core.summarize import method as summarize
from tasks.models import current_model, model_in_use
from tasks.settings import Settings
from warehouse.store import Warehouse


def summarizers(warehouse: Warehouse, settings: Settings) -> dict[str, summarize.Summarizer]:
    """Every method, by name. They share their models, and load them on first use."""
    guide = model_in_use(warehouse, settings, "guide")
    tools = summarize.Tools(load_stance(guide), guide.model_id, settings.summary_model, settings.entailment_model)
    return {name: method(tools) for name, method in SUMMARIZERS.items()}


def flippers(warehouse: Warehouse, settings: Settings) -> dict[str, flip.Flipper]:
    tools = flip.Tools(current_model(warehouse, "flipper"), settings.entailment_model)
    return {name: method(tools) for name, method in FLIPPERS.items()}
