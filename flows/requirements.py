"""What a run needs before it starts: sound settings, trained models, and the pretrained models on disk."""

from collections.abc import Iterable, Iterator

from flows.graph import GPU, GRAPH
from flows.request import Request
from p3core.diffusion.settings import PRESETS
from p3core.errors import InputError
from p3core.inference.methods import Method
from p3core.inference.pretrained import is_on_disk
from p3core.stance.model import checkpoints_of
from p3core.summarize.metrics import checker_checkpoints
from tasks.common.methods import Methods
from tasks.common.settings import Settings
from tasks.evaluate.stance import ROLES
from tasks.evaluate.summaries import method_names
from warehouse.store import Warehouse

# These flows store the news even if the model that groups it is missing, because feeds soon drop their entries.
_COLLECTING = ("ingest", "scrape")


def missing_models(settings: Settings, request: Request) -> list[str]:
    """The pretrained models that this machine will load, and lacks. It raises for a stage or method that cannot run."""
    stages = set(request.stages)
    if ("ingest" in stages) != bool(request.dumps):
        raise InputError("the stage ingest and a PATH go together: give both, or neither")
    if "export" in stages and not settings.export.to:
        raise InputError("the stage export needs an address in the setting export.to")
    if "train-flip-baselines" in stages and not request.training.flip_baselines:
        raise InputError("name the baseline to train, as in `p3 train autoencoder`")
    methods = Methods(Warehouse(settings.warehouse), settings)
    here = [name for name in request.stages if not (request.gpu_deployment and GRAPH[name].load is GPU)]
    needed = dict.fromkeys(each for name in here for each in _of_stage(name, methods, request))
    return [name for name in needed if name and not is_on_disk(name)]


def _of_stage(stage: str, methods: Methods, request: Request) -> Iterator[str | None]:
    settings, training = methods.settings, request.training

    def of_roles(*roles: str) -> Iterator[str]:
        return (name for role in roles for name in checkpoints_of(methods.in_use[role]))

    def of_methods(chosen: Iterable[Method], with_baselines: bool = True) -> Iterator[str]:
        for method in chosen:
            if not any(name.startswith("train-") for name in request.stages):
                method.require_model()
            yield from method.checkpoints if with_baselines or not method.is_baseline else ()

    match stage:
        case "group" if settings.group and request.flow not in _COLLECTING:
            yield settings.event_encoder
        case "score" | "analyse":
            yield from of_roles("stance", "small")
        case "evaluate-stance":
            yield from of_roles(*ROLES)
        case "summarize" | "flip" if request.articles.limit == 0:
            pass
        case "evaluate-summaries" | "evaluate-flips" if settings.limit == 0:
            pass
        case "summarize":
            yield from of_roles("guide")
            yield from of_methods(map(methods.summarizer, settings.summary_methods), with_baselines=False)
        case "flip":
            yield from of_methods(map(methods.flipper, settings.flip_methods), with_baselines=False)
        case "evaluate-summaries":
            yield from (settings.entailment_model, *of_roles("guide", "judge"))
            for trial in request.summary_trials:
                yield from of_methods(map(methods.summarizer, method_names(settings, trial)))
                if trial.reference and trial.reference.startswith("prompted"):
                    yield from methods.summarizer(trial.reference).checkpoints
                if trial.is_thorough:
                    yield from (*checker_checkpoints(settings.faithfulness_model), settings.fluency_model)
        case "evaluate-flips":
            yield from of_roles("judge")
            for trial in request.flip_trials:
                flippers = list(map(methods.flipper, trial.methods or settings.flip_methods))
                yield from of_methods(flippers)
                yield from (name for each in flippers if each.kind != "copy" for name in each.tools.checkpoints)
                yield settings.fluency_model if trial.is_thorough else None
        case "train-flipper":
            yield from (training.base or settings.flipper_base, settings.entailment_model)
        case "train-stance" | "train-summarizer":
            card = methods.in_use[stage.removeprefix("train-")].card
            yield training.base or card.settings.get("base") or card.settings.get("encoder")
        case "train-p3sum":
            yield training.base or PRESETS[training.preset or "small"].base
    if stage.startswith("train-") and training.learn_from:
        yield from methods.summarizer(training.learn_from).checkpoints
