"""The commands that put p3 on a schedule."""

import os
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from p3.pipeline import Pipeline
from p3core.errors import InputError

File = Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="Your own copy of prefect.yaml.")]


def serve(
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="The port of the local Prefect server that it starts.")
    ] = 4200,
    file: File = None,
) -> None:
    """Run the scheduled flows on this machine. It serves this folder's warehouse until you stop it."""
    from p3.terminal import say

    pipeline = Pipeline()
    for method in (
        *map(pipeline.summarizer, pipeline.settings.summary_methods),
        *map(pipeline.flipper, pipeline.settings.flip_methods),
    ):
        method.require_model()  # a misspelt or untrained method is refused now, and not at night
    (warehouse := pipeline.warehouse).create()
    if is_own := not os.environ.get("PREFECT_API_URL"):  # Prefect reads these as it is imported
        os.environ["PREFECT_API_URL"] = f"http://127.0.0.1:{port}/api"
        os.environ["PREFECT_HOME"] = str(warehouse.folder / "prefect")
    from flows import deploy

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # which is how a service is told to stop
    with ExitStack() as stack:
        if is_own:
            stack.enter_context(deploy.own_server(port))
        say(f"Prefect is at {os.environ['PREFECT_API_URL'].removesuffix('/api')}")
        deploy.serve(warehouse, file)
    say("p3: Prefect's worker has stopped")
    raise typer.Exit(1)


def deploy(
    pool: Annotated[str | None, typer.Option(metavar="NAME", help="The work pool. By default p3.")] = None,
    gpu_pool: Annotated[
        str | None, typer.Option(metavar="NAME", help="A second work pool, for training and generation on a GPU.")
    ] = None,
    file: File = None,
) -> None:
    """Register the deployments with your Prefect server. It uses PREFECT_API_URL, and this folder's warehouse."""
    if not os.environ.get("PREFECT_API_URL"):
        raise InputError("set PREFECT_API_URL to your Prefect server, or use `p3 serve`, which starts one")
    from flows.deploy import deploy as register

    for each in register(file, pool, gpu_pool):
        print(f"p3-{each['name']}/{each['name']} on the work pool {each['work_pool']['name']}")
