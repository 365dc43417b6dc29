"""The pipeline's stages and their order. `python -m flows.graph` prints the diagram and the table for the docs."""

from collections.abc import Callable, Collection, Sequence
from enum import Enum
from typing import NamedTuple

from flows import stages
from flows.request import Work
from p3core.errors import InputError


class Load(Enum):
    LIGHT = "light"  # it runs beside any other stage
    HEAVY = "heavy"  # it runs a model on every core, so it counts towards `runner.heavy_stages`
    GPU = "heavy, GPU"  # heavy, and it goes to a GPU where there is one


class Stage(NamedTuple):
    name: str
    after: tuple[str, ...]
    run: Callable[[Work], None]
    load: Load
    does: str
    survives_failure: bool = False  # whether it also runs after an earlier stage has failed


LIGHT, HEAVY, GPU = Load
_RESULTS = ("analyse", "evaluate-stance", "evaluate-summaries", "evaluate-flips")

# A stage is listed after those that it waits for. Heavy stages start in this order, so the slow flips come last.
# fmt: off
_STAGES = (
    Stage("ingest", (), stages.ingest, LIGHT,
          "Reads the dumps"),
    Stage("scrape", (), stages.scrape, LIGHT,
          "Collects news from AllSides, feeds and portals"),
    Stage("group", ("ingest", "scrape"), stages.group, HEAVY,
          "Groups new articles into events, and events into stories"),
    Stage("split", ("group",), stages.split, LIGHT,
          "Puts new articles in the training, validation or test split"),
    Stage("topics", ("group",), stages.topics, LIGHT,
          "Gives each new article a topic"),
    Stage("train-stance", ("split",), stages.train_stance, GPU,
          "Trains the stance models on slant labels"),
    Stage("train-summarizer", ("split",), stages.train_summarizer, GPU,
          "Trains the summariser on reference summaries"),
    Stage("train-p3sum", ("split",), stages.train_p3sum, GPU,
          "Trains P³SUM's diffusion model"),
    Stage("train-flipper", ("split",), stages.train_flipper, GPU,
          "Trains the model that flips headlines"),
    Stage("train-flip-baselines", ("split",), stages.train_flip_baselines, GPU,
          "Trains the flip models of Chen et al."),
    Stage("score", ("train-stance",), stages.score, HEAVY,
          "Reads the stance of each new article"),
    Stage("analyse", ("score", "topics"), stages.analyse, HEAVY,
          "Finds the words and phrases that each side prefers"),
    Stage("summarize", ("train-stance", "train-summarizer", "train-p3sum"), stages.summarize, GPU,
          "Summarises the chosen articles"),
    Stage("evaluate-summaries", ("summarize",), stages.evaluate_summaries, GPU,
          "Compares the summary methods on test articles, and traces summaries to their sources"),
    Stage("evaluate-stance", ("train-stance",), stages.evaluate_stance, HEAVY,
          "Measures the stance models on test articles"),
    Stage("flip", ("train-flipper", "train-flip-baselines"), stages.flip, GPU,
          "Flips the left and right headlines of the chosen articles"),
    Stage("evaluate-flips", ("flip", "train-stance"), stages.evaluate_flips, GPU,
          "Compares the flip methods on test headlines"),
    Stage("compact", _RESULTS, stages.compact, LIGHT,
          "Merges small files, which keeps queries quick", survives_failure=True),
    Stage("report", ("compact",), stages.report, LIGHT,
          "Writes report.html", survives_failure=True),
    Stage("publish", ("report",), stages.publish, LIGHT,
          "Writes the snapshot p3.duckdb", survives_failure=True),
    Stage("export", ("publish",), stages.export, LIGHT,
          "Writes the analysts' tables to the address in export.to"),
)
# fmt: on
GRAPH = {stage.name: stage for stage in _STAGES}

# The parts that flows are put together from.
ARRANGE = ("group", "split", "topics")
GENERATE = ("summarize", "evaluate-summaries", "flip", "evaluate-flips")
FINISH = ("compact", "report", "publish")


def upstream(name: str) -> set[str]:
    """All the stages that come before this one."""
    return {each for parent in GRAPH[name].after for each in (parent, *upstream(parent))}


def edges(names: Collection[str]) -> dict[str, list[str]]:
    """For each of these stages, in the graph's order, the ones among them that it waits for directly."""
    before = {name: upstream(name) & set(names) for name in GRAPH if name in names}
    return {
        name: [each for each in before if each in own and not any(each in before[other] for other in own)]
        for name, own in before.items()
    }


def narrowed(names: Collection[str], only: Sequence[str] = (), start: str | None = None) -> tuple[str, ...]:
    """A flow's stages, or `only` those named, or those from `start` on. The snapshot is published in every case."""
    if only and start:
        raise InputError("give --only or --from, not both")
    if unknown := [name for name in (*only, *filter(None, [start])) if name not in GRAPH]:
        raise InputError(f"there is no stage {unknown[0]!r}. The stages are {', '.join(GRAPH)}")
    if start:
        names = [start, *(name for name in names if start in upstream(name))]
    return tuple(name for name in GRAPH if name in (only or names) or name == "publish")


def as_markdown() -> str:
    arrows = [f"    {parent} --> {name}" for name, parents in edges(GRAPH).items() for parent in parents]
    rows = [f"| `{stage.name}` | {stage.does} | {stage.load.value} |" for stage in _STAGES]
    return "\n".join(
        ["```mermaid", "flowchart LR", *arrows, "```", "", "| Stage | Does | Load |", "|---|---|---|", *rows]
    )


if __name__ == "__main__":
    print(as_markdown())
