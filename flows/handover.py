"""Have a deployment on the GPU's work pool run one stage, and wait for it."""

import time
from dataclasses import asdict
from pathlib import Path

from prefect.deployments import run_deployment

from flows.request import Work
from p3core.errors import ModelError


def hand_over(stage: str, work: Work) -> None:
    request = work.request
    parameters: dict[str, object] = {"folder": str(Path.cwd()), "only": [stage]}
    if stage.startswith("train-"):
        parameters["models"] = [stage.removeprefix("train-")]
    else:
        minutes_left = None if request.minutes is None else max(work.run.deadline - time.monotonic(), 0) / 60
        parameters |= {"articles": asdict(request.articles), "minutes": minutes_left, "regenerate": request.regenerate}
    state = run_deployment(request.gpu_deployment, parameters=parameters).state  # type: ignore[arg-type,union-attr]
    if not (state and state.is_completed()):
        raise ModelError(
            f"the deployment {request.gpu_deployment} ended as {state and state.name}: {state and state.message}"
        )
