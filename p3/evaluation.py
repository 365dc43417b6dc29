"""The options of `p3 evaluate` and `Pipeline.evaluate`."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from flows import selections
from flows.request import Outcome
from p3.arguments import Names, names
from p3.launch import start
from p3.pipeline import Pipeline
from p3core.dumps.formats.parallel import parallel_files
from p3core.errors import InputError
from p3core.flip import FLIPPERS
from p3core.records import Article
from p3core.summarize import SUMMARIZERS
from tasks.collect.ingest import Dumps
from tasks.common.configuration import changed
from tasks.common.settings import ClassifierSettings, Settings
from tasks.evaluate.own_summaries import OwnSummaries
from tasks.evaluate.samples import summary_sample
from tasks.evaluate.trial import Trial
from warehouse.store import Row

_STAGE_OF_TASK = {
    "stance": "evaluate-stance",
    "summarize": "evaluate-summaries",
    "flip": "evaluate-flips",
    "analyses": "analyse",
}
_METHODS_OF_TASK = {"summarize": list(SUMMARIZERS), "flip": list(FLIPPERS)}


@dataclass
class Evaluation:
    pipeline: Pipeline
    paths: Names = ()  # dumps to evaluate on, in place of the warehouse's articles
    _: KW_ONLY
    tasks: Names = ()  # of stance, summarize, flip and analyses
    methods: Names = ()
    versus: Names = ()  # summary methods to give paired differences from
    split: Literal["test", "validation", "train"] = "test"
    words: int | None = None
    judge: str | None = None
    faithfulness: str | None = None
    reference: str | None = None
    summaries: str | None = None  # a file of your own summaries
    name: str = "own"  # the method that those count as
    weights: Sequence[float] = ()
    steps: Sequence[int] = ()
    quick: bool = False
    columns: Mapping[str, str] | None = None
    day_first: bool | None = None
    encoding: str | None = None

    def run(self) -> Outcome:
        settings, tasks, dumps = self._settings, self.chosen_tasks, self._dumps
        if self.summaries:
            self._check_own_summaries(self.summaries)
        request = selections.evaluate([_STAGE_OF_TASK[task] for task in tasks])
        summaries, flips = self._trials("summarize"), self._trials("flip")
        return start(settings, replace(request, summary_trials=summaries, flip_trials=flips, stance_dumps=dumps))

    def sample(self) -> list[Row]:
        """The articles that summaries would be evaluated on."""
        if len(trials := self._trials("summarize")) > 1:
            raise InputError("--export-sample goes with one PATH at most")
        return summary_sample(self.pipeline.warehouse, self._settings, trials[0]).rows

    @cached_property
    def chosen_tasks(self) -> list[str]:
        asked = list(names(self.tasks))
        if unknown := [task for task in asked if task not in _STAGE_OF_TASK]:
            raise InputError(f"task {unknown[0]!r} is not one of {', '.join(_STAGE_OF_TASK)}")
        if self.paths and "analyses" in asked:
            raise InputError("the analyses are of the warehouse, so ingest the PATH first")
        named = list(self._methods_by_task)
        if any((self.summaries, self.reference, self.faithfulness, self.words, self.weights, self.steps, self.versus)):
            if asked and "summarize" not in asked:
                raise InputError("these options go with --task summarize")
            return asked or ["summarize"]
        return asked or named or ([_task_for(self._dumps)] if self._dumps else list(_STAGE_OF_TASK))

    @cached_property
    def _settings(self) -> Settings:
        own = self.pipeline.settings
        given = {"summary_words": self.words, "faithfulness_model": self.faithfulness}
        changes: Row = {name: value for name, value in given.items() if value is not None}
        if self.judge and self.judge != own.judge.model:  # labels that were set for another model are not this one's
            changes["judge"] = ClassifierSettings(self.judge, () if own.judge.model else own.judge.labels)
        return changed(own, **changes)

    @cached_property
    def _dumps(self) -> Dumps | None:
        if not (paths := names(self.paths)):
            self.pipeline.stored_news("evaluate on")
            return None
        if self.summaries and len(paths) > 1:
            raise InputError("--summaries goes with one PATH at most")
        return Pipeline.dumps(paths, self.columns, self.day_first, self.encoding)

    @cached_property
    def _methods_by_task(self) -> dict[str, tuple[str, ...]]:
        """`prompted` belongs to both tasks. It counts as a summary method unless the task flip is asked for."""
        asked, found = names(self.tasks), dict[str, tuple[str, ...]]()
        kinds = {task: _METHODS_OF_TASK.get(task, []) for task in asked or _METHODS_OF_TASK}
        for name in names(self.methods):
            if not (own := [task for task in kinds if name.partition(":")[0] in kinds[task]]):
                known = dict.fromkeys(kind for each in kinds.values() for kind in each)
                raise InputError(f"method {name!r} is not one of {', '.join(known) or 'those of these tasks'}")
            found |= {task: (*found.get(task, ()), name) for task in (own if asked else own[:1])}
        return found

    def _trials(self, task: str) -> tuple[Trial, ...]:
        """One for each dump, or one for the warehouse."""
        trial = Trial(
            split=self.split,
            methods=self._methods_by_task.get(task),
            is_thorough=not self.quick,
            reference=self.reference,
            summaries=self.summaries,
            name=self.name,
            weights=tuple(self.weights),
            steps=tuple(self.steps),
            versus=tuple(dict.fromkeys(names(self.versus))),
        )
        if not (dumps := self._dumps):
            return (trial,)
        return tuple(replace(trial, dump=replace(dumps, locations=(each,))) for each in dumps.locations)

    def _check_own_summaries(self, location: str) -> None:
        if self.name.partition(":")[0] in (*SUMMARIZERS, "guide", "reference", ""):
            raise InputError(f"--name {self.name!r} is taken by p3. Choose another")
        if not _is_stream(location):
            OwnSummaries(location, self.name)


def _task_for(dumps: Dumps) -> str:
    """What a dump is for: summaries where it has references, flips for Chen et al.'s pairs, and else stance."""
    if parallel_files(Path(dumps.locations[0])):
        return "flip"
    if _is_stream(dumps.locations[0]):
        return "stance"
    first = next((record for record in dumps.read() if isinstance(record, Article)), None)
    return "summarize" if first and first.references else "stance"


def _is_stream(location: str) -> bool:
    """A stream can be read only once, so it cannot be looked at beforehand."""
    return location == "-" or Path(location).is_fifo()
